"""Smoothing of a finished track."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from polartrack.errors import InputError
from polartrack.formats.rows import SMOOTHED, Row
from polartrack.formats.store import Track

MAX_WINDOW = 10.0


def stretches(series: np.ndarray) -> list[np.ndarray]:
    """Split `Track.series` wherever frames are missing or lost."""
    return np.split(series, np.flatnonzero(np.diff(series[:, 0]) > 1) + 1) if len(series) else []


def smoothed(series: np.ndarray, seconds: float) -> np.ndarray:
    """Smooth `Track.series` over a window of `seconds`, never across a gap.

    Each value is replaced by a weighted parabola through its neighbours in time. So the result has no lag,
    keeps a constant acceleration exactly, and is right at a variable frame rate.
    """
    if not 0 < seconds <= MAX_WINDOW:
        raise InputError(f"cannot smooth over {seconds:g} s: give a window above 0 and up to {MAX_WINDOW:g}")
    count = len(series)
    times, values = series[:, 1] / (seconds / 2), series[:, 2:]
    stretch = series[:, 0] - np.arange(count)
    moments, sums = np.zeros((count, 5)), np.zeros((count, 3, len(SMOOTHED)))
    moments[:, 0] = 1
    for offset in range(1, count):
        early, late = slice(None, -offset), slice(offset, None)
        gap = times[late] - times[early]
        weight = np.maximum(1 - np.abs(gap) ** 3, 0) ** 3 * (stretch[late] == stretch[early])
        if not weight.any():
            break
        terms = weight[:, None] * np.vander(gap, 5, increasing=True)
        for here, there, powers in ((early, late, terms), (late, early, terms * (1, -1, 1, -1, 1))):
            moments[here] += powers
            sums[here] += powers[:, :3, None] * (values[there] - values[here])[:, None]
    normal = moments[:, np.add.outer(range(3), range(3))] + np.diag([0, 1e-12, 1e-12])
    return np.column_stack([series[:, :2], values + np.linalg.solve(normal, sums)[:, 0]])


def smoothed_frames(track: Track, seconds: float) -> Iterator[list[Row]]:
    """`Track.frames`, with each row's `smooth` filled in."""
    values = {name: iter(smoothed(track.series(name), seconds)[:, 2:]) for name in track.targets()}
    blank = [math.nan] * len(SMOOTHED)
    return (
        [replace(row, smooth=blank if row.lost else next(values[row.target]).tolist()) for row in rows]
        for rows in track.frames()
    )
