"""Running the tracker over one sequence, in one pass or with VOT's resets."""

import hashlib
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
from threadpoolctl import threadpool_limits

import polartrack
from polartrack.choices import Method
from polartrack.datasets.catalogue import BenchmarkSequence
from polartrack.datasets.sequence import Sequence
from polartrack.errors import InputError, ModelError, PolartrackWarning
from polartrack.evaluation.overlap import upright_box
from polartrack.evaluation.report import Code, Run
from polartrack.evaluation.reset import RESTART_AFTER, frame_overlaps
from polartrack.evaluation.results import DECIMALS
from polartrack.runtime.folder import CONFIG, GRAPHS, WEIGHTS, find_model
from polartrack.video import open_video


class Contestant(NamedTuple):
    """The tracker under test, in a form that travels to other processes."""

    folder: Path
    digest: str
    method: Method
    device: str

    @classmethod
    def find(cls, model: str | Path, method: str, device: str) -> Contestant:
        """Pin down a model's files as they are now."""
        if method not in tuple(Method):
            raise InputError(f"method is {method!r}: use {', '.join(Method)}")
        folder = find_model(model).resolve()
        return cls(folder, _model_digest(folder), Method(method), device)

    def model(self) -> Any:
        """The model on one thread, loaded once a process."""
        return _load(self.folder, self.digest, self.device)


def _model_digest(folder: Path) -> str:
    names = (CONFIG, WEIGHTS, *(f"{graph}.onnx" for graph in GRAPHS))
    return hashlib.sha256(b"".join((folder / name).read_bytes() for name in names)).hexdigest()


@lru_cache(1)
def _load(folder: Path, digest: str, device: str) -> Any:
    model = polartrack.load_model(folder, device=device, threads=1)
    if _model_digest(folder) != digest:
        raise ModelError(f"the model in {folder} changed during the evaluation: evaluate a copy of it")
    return model


@contextmanager
def measuring(threads: int) -> Iterator[None]:
    """Hold OpenCV and NumPy to `threads`, and drop the warnings about boxes, which a data set dictates."""
    before = cv2.getNumThreads()
    cv2.setNumThreads(threads)
    try:
        with threadpool_limits(threads), warnings.catch_warnings():
            warnings.simplefilter("ignore", PolartrackWarning)
            yield
    finally:
        cv2.setNumThreads(before)


def first_annotated(sequence: Sequence) -> int:
    """The frame of the first box."""
    annotated = np.flatnonzero(np.isfinite(sequence.regions).all(1))
    if not annotated.size:
        raise InputError(f"{sequence.name} has no annotated frame: give at least its first box")
    return int(annotated[0])


def run_sequence(contestant: Contestant, resets: bool, sequence: BenchmarkSequence) -> tuple[Run, np.ndarray]:
    """Track a sequence on one thread. Returns the run, and the seconds that the tracker took on each frame.

    Where the truth is rotated, so are the start and the answers, except with `rptpp`, which cannot turn.
    """
    truth = sequence.regions
    rotated = truth.shape[1] == 8 and contestant.method != Method.RPTPP
    run = Run(np.full((len(truth), 8 if rotated else 4), np.nan), np.full(len(truth), Code.REGION))
    seconds, start, number = np.zeros(len(truth)), first_annotated(sequence), -1
    with measuring(1), open_video(sequence.frames, threads=1) as video:
        tracker = polartrack.Tracker(model=contestant.model(), method=contestant.method)
        for number, _, image in video.frames():
            if not start <= number < len(truth):
                continue
            began = time.perf_counter()
            if number == start:
                region = truth[number] if rotated else upright_box(truth[number])
                tracker.init(image, region.reshape(4, 2) if rotated else region)
            else:
                result = tracker.update(image)
                region = result.polygon.ravel() if rotated else np.array(result.box)
            seconds[number] = time.perf_counter() - began
            run.regions[number] = region.round(DECIMALS)  # as the result files hold it
            if resets and number == start:
                run.codes[number] = Code.INITIALISED
            elif resets and not frame_overlaps(run.regions[[number]], truth[[number]], sequence)[0]:
                start = number + RESTART_AFTER
                run.codes[number], run.codes[number + 1 : start] = Code.FAILED, Code.SKIPPED
    if number + 1 != len(truth):
        raise InputError(f"it has {number + 1} frames but {len(truth)} annotated rows: give one row a frame")
    run.regions[run.codes != Code.REGION] = np.nan
    return run, seconds
