"""The training data as subjects: an object with its pixels, drawn at random from a recipe's sources."""

from collections import defaultdict
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cache, cached_property, lru_cache
from pathlib import Path

import cv2
import numpy as np

from polartrack.crops import padded_size
from polartrack.datasets import Sequence, read_dataset
from polartrack.datasets.stills import read_image
from polartrack.errors import InputError
from polartrack.geometry import Pose
from polartrack.training.recipe import Source
from polartrack.video import open_video

_SMALLEST_SIDE = 8
_HEADROOM = 1.3
_REDUCED = {1: cv2.IMREAD_COLOR, 2: cv2.IMREAD_REDUCED_COLOR_2, 4: cv2.IMREAD_REDUCED_COLOR_4}
_AROUND = np.linspace(0, 2 * np.pi, 24, endpoint=False)
_CIRCLE = np.stack([np.cos(_AROUND), np.sin(_AROUND)], 1)
# Stands in for the outline of an object that has only a box.
_ROUNDED_SQUARE = np.sign(_CIRCLE) * np.abs(_CIRCLE) ** 0.8 / 2


@dataclass(frozen=True, eq=False)
class Subject:
    """An RGBA picture whose alpha marks an object. `exact` tells a real mask from a rounded box."""

    pixels: np.ndarray
    exact: bool

    @cached_property
    def outline(self) -> np.ndarray:
        """(N, 2) points round the object."""
        alpha = np.ascontiguousarray(self.pixels[..., 3])
        blobs, _ = cv2.findContours((alpha >= alpha.max() / 2).view(np.uint8), cv2.RETR_EXTERNAL, 2)
        return cv2.convexHull(np.concatenate(blobs))[:, 0].astype(float)

    def marked(self, pose: Pose) -> Subject:
        """The same picture with another box as its object."""
        alpha = np.zeros(self.pixels.shape[:2], np.uint8)
        a, b, _, d = pose.polygon()
        points = (_ROUNDED_SQUARE + 0.5) @ np.stack([b - a, d - a]) + a - 0.5
        # Filling includes the edge's pixels, which adds half a pixel on each side.
        points -= 0.5 * np.sign(_ROUNDED_SQUARE.round(6))
        cv2.fillConvexPoly(alpha, (points * 16).round().astype(np.int32), (255,), shift=4)
        pixels = self.pixels.copy()
        pixels[..., 3] = alpha
        return Subject(pixels, False)

    def cut_out(self) -> Subject:
        """Only the pixels round the object."""
        x, y = np.maximum(self.outline.min(0).astype(int) - 2, 0)
        right, bottom = self.outline.max(0).astype(int) + 3
        return replace(self, pixels=self.pixels[y:bottom, x:right].copy())


class Library:
    """Draws sequences by their sources' weights, and loads them at about `size` pixels an object."""

    def __init__(self, sources: tuple[Source, ...], root: Path, size: float) -> None:
        self.sources, self.size = sources, size * _HEADROOM
        read = cache(read_dataset)
        self.sequences = [
            _chosen(source, read(source.layout, root / source.path, source.split)) for source in sources
        ]
        weights = np.array([source.weight for source in sources])
        self.shares = weights / weights.sum()
        self.masked = [item for items in self.sequences for item in items if item.masks]
        self.kinds = defaultdict(list)
        for items in self.sequences:
            for item in items:
                self.kinds[item.category].append(item)

    def draw(self, rng: np.random.Generator) -> tuple[Sequence, Source]:
        """Any sequence."""
        index = rng.choice(len(self.sources), p=self.shares)
        return self.sequences[index][rng.integers(len(self.sequences[index]))], self.sources[index]

    def subject(self, sequence: Sequence, frame: int | np.integer) -> Subject:
        """The object on one frame."""
        return _load(sequence, int(frame), self.size)

    def photograph(self, rng: np.random.Generator, unlike: Sequence, zoom: float = 1.0) -> Subject | None:
        """Any picture that does not show the object."""
        other = next((item for _ in range(4) if _unrelated(item := self.draw(rng)[0], unlike)), None)
        return _load(other, rng.choice(usable_frames(other)), self.size * zoom) if other else None

    def relative(self, rng: np.random.Generator, sequence: Sequence) -> Subject | None:
        """Another object of the same class, in its own picture."""
        kind = self.kinds[sequence.category]
        other = kind[rng.integers(len(kind))]
        return self.subject(other, rng.choice(usable_frames(other))) if _unrelated(other, sequence) else None

    def cutout(self, rng: np.random.Generator, unlike: Sequence) -> Subject | None:
        """Any other masked object."""
        other = self.masked[rng.integers(len(self.masked))] if self.masked else unlike
        return (
            _cutout(other, rng.choice(usable_frames(other)), self.size) if _unrelated(other, unlike) else None
        )


def usable_frames(sequence: Sequence) -> np.ndarray:
    """The frames on which the object is annotated and not a speck."""
    regions = sequence.regions
    sides = regions[:, 2:] if regions.shape[1] == 4 else np.ptp(regions.reshape(-1, 4, 2), axis=1)
    return np.flatnonzero((sides >= _SMALLEST_SIDE).all(1))


def _unrelated(a: Sequence, b: Sequence) -> bool:
    """Whether two objects are in different footage."""
    first, second = (item.frames if isinstance(item.frames, Path) else item.frames[0] for item in (a, b))
    return first != second


def _chosen(source: Source, sequences: list[Sequence]) -> list[Sequence]:
    kept = [
        item
        for item in sequences
        if (not source.categories or item.category in source.categories)
        and not any(fnmatchcase(item.name, pattern) for pattern in source.exclude)
        and len(usable_frames(item))
    ]
    if not kept:
        raise InputError(f"{source.path} has no object of at least {_SMALLEST_SIDE} px left to train on")
    return kept


def _load(sequence: Sequence, frame: int, size: float) -> Subject:
    pose = Pose.from_region(sequence.regions[frame])
    scale = min(1.0, size / padded_size(pose.w, pose.h))
    reduction = max(factor for factor in _REDUCED if factor * scale <= 1)
    if isinstance(sequence.frames, Path):
        image = cv2.imdecode(_video_frames(sequence.frames)[frame], _REDUCED[reduction])
    else:
        image = read_image(sequence.frames[frame], _REDUCED[reduction])
    assert image is not None
    scale *= reduction
    if scale < 0.9:
        image = cv2.resize(image, None, fx=scale, fy=scale)
    else:
        scale = 1.0
    scale /= reduction
    subject = Subject(cv2.cvtColor(image, cv2.COLOR_BGR2RGBA), True)
    if not sequence.masks:
        return subject.marked(Pose.from_region(scale * sequence.regions[frame]))

    x, y, w, h = sequence.regions[frame].astype(int)
    mask = read_image(sequence.masks[frame], cv2.IMREAD_GRAYSCALE)
    blob = np.zeros_like(mask)
    blob[y : y + h, x : x + w] = mask[y : y + h, x : x + w]
    finer = cv2.resize(blob, None, fx=2 * scale, fy=2 * scale)
    subject.pixels[..., 3] = cv2.resize(finer, image.shape[1::-1])
    return subject


@lru_cache(20_000)
def _cutout(sequence: Sequence, frame: int, size: float) -> Subject:
    return _load(sequence, frame, size).cut_out()


@lru_cache(512)
def _video_frames(file: Path) -> list[np.ndarray]:
    """A video's frames as JPEG data, since pairs need them in any order."""
    with open_video(file, threads=1) as video:
        return [cv2.imencode(".jpg", frame.image[..., ::-1])[1] for frame in video.frames()]
