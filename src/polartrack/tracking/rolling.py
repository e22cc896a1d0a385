"""The camera's roll, which turns a target that may show no turn of its own: a blob, or a changing body."""

import math

import cv2
import numpy as np

from polartrack.tracking.frames import Picture
from polartrack.tracking.scenery import flow, small_scene
from polartrack.tracking.state import RollState

_MOST_MISFIT = 0.7
_FITS, _LEAST_SPREAD = 5, 0.05
_UNSEEN_KEPT = 0.98
_ROLLING = 0.7
"""Degrees a frame. Any slower, it is as likely to be the ground turning under an upright target."""
_REST = 8
"""Frames between checks of a scene that does not roll."""


def start_rolling(picture: Picture) -> RollState:
    """The first check comes on the next frame."""
    return RollState(small_scene(picture))


def measure(state: RollState, picture: Picture, frame: int) -> float:
    """The degrees by which the scene has rolled since the last frame, or 0 where that is slow or unknown."""
    if frame < state.frame:
        return 0.0
    last, scene = state.scene, small_scene(picture)
    if frame != state.frame + 1:
        state.scene, state.frame = scene, frame
        return state.rate
    turn = _turn(last, scene, state.rate, state.level)
    state.rate = turn if abs(turn) >= _ROLLING else 0.0
    state.scene, state.frame = scene, frame if state.rate else frame + _REST
    return state.rate


def _turn(last: np.ndarray, scene: np.ndarray, expected: float, level: float) -> float:
    """The turn of the horizon, which lay at `level` degrees.

    Only motion across it counts. Motion along it is mostly parallax, whose shear would pass for a turn.
    """
    height, width = scene.shape
    turning = cv2.getRotationMatrix2D((width / 2, height / 2), -expected, 1)
    last = cv2.warpAffine(last, turning, (width, height), borderMode=cv2.BORDER_REPLICATE)
    if not (points := flow(last, scene)):
        return _UNSEEN_KEPT * expected
    starts, ends = points
    levelling = np.exp(-1j * math.radians(level + expected)) * np.array([1, 1j])
    places, falls = starts @ levelling, ((ends - starts) @ levelling).imag
    terms = np.stack([places.real, places.imag, np.ones(len(places))], 1)
    misfits = falls - _median(falls)
    for _ in range(_FITS):
        spread = max(1.5 * _median(abs(misfits)), _LEAST_SPREAD)
        weighted = terms.T / (1 + (misfits / spread) ** 2) ** 2
        fit = cv2.solve(weighted @ terms, weighted @ falls[:, None])[1][:, 0]
        misfits = falls - terms @ fit
    return expected + math.degrees(fit[0]) if spread < _MOST_MISFIT else _UNSEEN_KEPT * expected


def _median(values: np.ndarray) -> float:
    """NumPy's own takes ten times as long on so few."""
    return float(np.sort(values)[len(values) // 2])
