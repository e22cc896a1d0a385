"""Timing polartrack beside OpenCV's trackers: the same decoded frames, the same threads, one run."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

import cv2
import numpy as np

import polartrack
from polartrack.choices import DEFAULT_MODEL, Method
from polartrack.datasets.catalogue import BenchmarkSequence
from polartrack.datasets.sequence import Sequence
from polartrack.errors import InputError
from polartrack.evaluation.experiment import Progress, no_progress
from polartrack.evaluation.one_pass import score_one_pass
from polartrack.evaluation.overlap import upright_box
from polartrack.evaluation.report import Code, Run
from polartrack.evaluation.runs import first_annotated, measuring
from polartrack.video import open_video

OURS = "polartrack"
_BLOCK_BYTES = 96 << 20
# Name -> OpenCV's class, and its parameters with the names of the files that they take.
_PEERS: dict[str, tuple[str, dict[str, str]]] = {
    "CSRT": ("TrackerCSRT", {}),
    "NanoTrack v2": (
        "TrackerNano",
        {"backbone": "nanotrack_backbone_sim.onnx", "neckhead": "nanotrack_head_sim.onnx"},
    ),
    "VitTrack": ("TrackerVit", {"net": "object_tracking_vittrack_2023sep.onnx"}),
}


@dataclass
class _Entrant:
    """One tracker and its running totals."""

    create: Callable[[], Any]
    opencv: bool
    tracker: Any = None
    init_seconds: list[float] = field(default_factory=list)
    update_seconds: list[float] = field(default_factory=list)
    boxes: list[Any] = field(default_factory=list)
    runs: dict[BenchmarkSequence, list[Run]] = field(default_factory=dict)

    def start(self, image: np.ndarray, box: np.ndarray) -> float:
        self.tracker, self.boxes, image = self.create(), [box], self._own(image)
        given = tuple(round(value) for value in box) if self.opencv else box
        began = time.perf_counter()
        self.tracker.init(image, given)
        return time.perf_counter() - began

    def step(self, image: np.ndarray) -> float:
        image = self._own(image)
        began = time.perf_counter()
        answer = self.tracker.update(image)
        seconds = time.perf_counter() - began
        if self.opencv:
            self.boxes.append(answer[1] if answer[0] else self.boxes[-1])
        else:
            self.boxes.append(answer.box)
        return seconds

    def _own(self, image: np.ndarray) -> np.ndarray:
        """A fresh frame in the tracker's own channel order, as a decoder would hand it over."""
        return cv2.cvtColor(image, cv2.COLOR_RGB2BGR) if self.opencv else image.copy()


def compare_speed(
    sequences: list[Sequence],
    *,
    threads: int,
    peers: Path | None = None,
    model: str | Path = DEFAULT_MODEL,
    method: str = Method.FUSED,
    device: str = "cpu",
    frames: int | None = None,
    progress: Progress = no_progress,
) -> dict[str, dict[str, float | str]]:
    """Each tracker's figures by name, or under `skipped` why it could not run.

    The frame rate comes from the total time of all `update` calls, so occasional learning steps count.

    Args:
        peers: a folder that holds NanoTrack v2's and VitTrack's ONNX files, at any depth.
        frames: use at most this many of each sequence.
    """
    if peers is not None and not peers.is_dir():
        raise InputError(f"{peers} is not a folder: name the folder that holds the peers' ONNX files")
    with measuring(threads):
        loaded = polartrack.load_model(model, device=device, threads=threads)
        entrants = {OURS: _Entrant(lambda: polartrack.Tracker(model=loaded, method=method), opencv=False)}
        skipped = {}
        for name in _PEERS:
            try:
                entrants[name] = _Entrant(_peer(name, peers), opencv=True)
            except InputError as error:
                skipped[name] = str(error)
        with progress("Timing", len(sequences)) as step:
            for sequence in sequences:
                _race(entrants, sequence, frames)
                step()
    figures = {name: _figures(entrant) for name, entrant in entrants.items()}
    return figures | {name: {"skipped": reason} for name, reason in skipped.items()}


def _peer(name: str, folder: Path | None) -> Callable[[], Any]:
    kind, files = _PEERS[name]
    if not hasattr(cv2, kind):
        raise InputError(f"this OpenCV lacks {kind}: install opencv-contrib-python-headless in its place")
    parameters = getattr(cv2, f"{kind}_Params")()
    for parameter, file in files.items():
        found = sorted(folder.rglob(file)) if folder else []
        if not found:
            raise InputError(f"needs {file} in the --peers folder")
        # NanoTrack's repository has files of the same name for version 1.
        setattr(parameters, parameter, str(max(found, key=lambda path: "v2" in path.parent.name)))

    def create() -> Any:
        # OpenCV 5 logs a warning about its default target for every network that it loads.
        level = cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_ERROR)
        try:
            return getattr(cv2, kind).create(parameters)
        finally:
            cv2.utils.logging.setLogLevel(level)

    return create


def _race(entrants: dict[str, _Entrant], sequence: Sequence, limit: int | None) -> None:
    """The trackers take turns on blocks of frames, so that a change in the machine's load hits all alike."""
    start = first_annotated(sequence)
    box, names = upright_box(sequence.regions[start]), list(entrants)
    for turn, block in enumerate(_blocks(sequence, start, limit)):
        names.append(names.pop(0))
        for name in names:
            entrant = entrants[name]
            try:
                if turn == 0 and not entrant.runs:  # a library's first call pays for its set-up
                    entrant.start(block[0], box)
                    entrant.step(block[0])
                if turn == 0:
                    entrant.init_seconds.append(entrant.start(block[0], box))
                entrant.update_seconds += map(entrant.step, block[turn == 0 :])
            except cv2.error as error:
                raise InputError(f"{name} failed on {sequence.name}: {error.err or error}") from error
        block.clear()
    count = len(entrants[OURS].boxes)
    if count < 2:
        raise InputError(f"{sequence.name} has one frame to time: give at least two")
    truth = np.full((count, sequence.regions.shape[1]), np.nan)
    truth[: len(sequence.regions) - start] = sequence.regions[start : start + count]
    timed = BenchmarkSequence(sequence.name, sequence.frames, truth)
    for entrant in entrants.values():
        entrant.runs[timed] = [Run(np.array(entrant.boxes, float), np.full(count, Code.REGION))]


def _blocks(sequence: Sequence, start: int, limit: int | None) -> Iterator[list[np.ndarray]]:
    # One decoding thread, which is this one: nothing decodes while a tracker is timed.
    with open_video(sequence.frames, threads=1) as video:
        frames = video.frames(start, None if limit is None else start + limit)
        size = max(_BLOCK_BYTES // (video.width * video.height * 3), 1)
        while block := [video.displayable(frame.image) for frame in islice(frames, size)]:
            yield block


def _figures(entrant: _Entrant) -> dict[str, float | str]:
    updates = np.array(entrant.update_seconds)
    figures: dict[str, float | str] = {
        "fps": len(updates) / float(updates.sum()),
        "mean_ms": 1000 * float(updates.mean()),
        "p99_ms": 1000 * float(np.percentile(updates, 99)),
        "init_ms": 1000 * float(np.mean(entrant.init_seconds)),
        "updates": len(updates),
    }
    if all(np.isfinite(sequence.regions[1:]).any() for sequence in entrant.runs):
        figures["auc"] = score_one_pass(entrant.runs).overall["auc"]
    return figures
