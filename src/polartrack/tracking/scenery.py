"""How the scene as a whole moves between two frames."""

import math
from functools import cache

import cv2
import numpy as np

from polartrack.tracking.frames import Picture

_AREA, _GRID = 6000, 6
_LEAST_POINTS, _MOST_MISFIT = 10, 0.5
_STIRRED, _GRAIN = 4, 2
"""A change counts in full from so many times the mean one, plus so many grey levels."""


def small_scene(picture: Picture) -> np.ndarray:
    """The whole frame, small and grey."""
    return cv2.cvtColor(picture.thumbnail(_scale(picture)), cv2.COLOR_RGB2GRAY)


def flow(last: np.ndarray, scene: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
    """Where points (N, 2) were in `last`, and where they are in `scene`, if enough can be followed."""
    ends = _grid(*scene.shape)
    starts, found, _ = cv2.calcOpticalFlowPyrLK(scene, last, ends, ends.copy(), winSize=(11, 11), maxLevel=2)
    kept = found.ravel() > 0
    return (starts[kept], ends[kept]) if kept.sum() >= _LEAST_POINTS else None


def camera_move(last: np.ndarray, scene: np.ndarray, picture: Picture) -> np.ndarray:
    """The (2, 3) map of frame coordinates that the scene has undergone: none, unless most points agree."""
    if points := flow(last, scene):
        scale = _scale(picture)
        starts, ends = (scale * (places + 0.5) for places in points)
        move, agreeing = cv2.estimateAffinePartial2D(starts, ends, ransacReprojThreshold=_MOST_MISFIT * scale)
        if agreeing.mean() > 0.5:
            return move
    return np.eye(2, 3)


def stir(last: np.ndarray, scene: np.ndarray, move: np.ndarray, picture: Picture) -> np.ndarray:
    """How far each pixel of `scene` has changed more than the camera's `move` explains, 0..1."""
    moved = cv2.warpAffine(
        last,
        move / (1, 1, _scale(picture)),
        scene.shape[::-1],
        scene.copy(),
        borderMode=cv2.BORDER_TRANSPARENT,
    )
    change = cv2.blur(cv2.absdiff(scene, moved).astype(np.float32), (3, 3))
    return np.minimum(change / (_STIRRED * change.mean() + _GRAIN), 1)


def _scale(picture: Picture) -> float:
    return math.sqrt(picture.format.width * picture.format.height / _AREA)


@cache
def _grid(height: int, width: int) -> np.ndarray:
    steps = np.linspace(0.15, 0.85, _GRID, dtype=np.float32)
    return np.stack(np.meshgrid(steps * width, steps * height), -1).reshape(-1, 2)
