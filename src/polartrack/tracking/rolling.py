"""The camera's roll, which turns a target that may show no turn of its own: a blob, or a changing body."""

import math
from functools import cache

import cv2
import numpy as np

from polartrack.tracking.frames import Picture
from polartrack.tracking.state import RollState

_AREA, _GRID = 6000, 6
_LEAST_AGREEING, _AGREES_WITHIN = 10, 1.0
_UNSEEN_KEPT = 0.98
_ROLLING = 2.0
"""Degrees a frame. Any slower, it is as likely to be the ground turning under an upright target."""
_REST = 8
"""Frames between checks of a scene that does not roll."""


def start_rolling(picture: Picture) -> RollState:
    """The first check comes on the next frame."""
    return RollState(_scene(picture))


def measure(state: RollState, picture: Picture, frame: int) -> float:
    """The degrees by which the scene has rolled since the last frame, or 0 where that is slow or unknown."""
    if frame < state.frame:
        return 0.0
    last, scene = state.scene, _scene(picture)
    if frame != state.frame + 1:
        state.scene, state.frame = scene, frame
        return state.rate
    turn = _turn(last, scene, state.rate)
    state.rate = turn if abs(turn) >= _ROLLING else 0.0
    state.scene, state.frame = scene, frame if state.rate else frame + _REST
    return state.rate


def _scene(picture: Picture) -> np.ndarray:
    scale = math.sqrt(picture.format.width * picture.format.height / _AREA)
    return cv2.cvtColor(picture.thumbnail(scale), cv2.COLOR_RGB2GRAY)


def _turn(last: np.ndarray, scene: np.ndarray, expected: float) -> float:
    """The turn on which most of a grid of points agree."""
    height, width = scene.shape
    turning = cv2.getRotationMatrix2D((width / 2, height / 2), -expected, 1)
    last = cv2.warpAffine(last, turning, (width, height), borderMode=cv2.BORDER_REPLICATE)
    ends = _grid(height, width)
    starts, found, _ = cv2.calcOpticalFlowPyrLK(scene, last, ends, ends.copy(), winSize=(11, 11), maxLevel=2)
    kept = found.ravel() > 0
    if kept.sum() >= _LEAST_AGREEING:
        fit, agreeing = cv2.estimateAffinePartial2D(
            starts[kept], ends[kept], None, cv2.RANSAC, _AGREES_WITHIN, 50
        )
        if agreeing.sum() >= _LEAST_AGREEING:
            return expected + math.degrees(math.atan2(fit[1, 0], fit[0, 0]))
    return _UNSEEN_KEPT * expected


@cache
def _grid(height: int, width: int) -> np.ndarray:
    steps = np.linspace(0.15, 0.85, _GRID, dtype=np.float32)
    return np.stack(np.meshgrid(steps * width, steps * height), -1).reshape(-1, 2)
