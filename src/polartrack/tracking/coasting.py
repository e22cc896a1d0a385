"""Between passes of the network, a target that looks just as it did is followed by correlating its pixels."""

import cv2
import numpy as np

from polartrack.geometry import Pose
from polartrack.tracking.frames import Picture
from polartrack.tracking.locating import summit
from polartrack.tracking.state import CoastState

_SIDE, _REACH = 20, 5
"""The box's side and the furthest shift, in samples."""
_LEAST_CONTRAST = 4
_LEAST_SIZE = 16
"""Pixels. Anything smaller is mostly its blurred surroundings, which would hold the box back."""
_STRICTER = 0.65
"""The share of the allowed mismatch that is left for each further frame."""


def start_coasting(picture: Picture, pose: Pose, score: float) -> CoastState | None:
    """Keep the pixels in `pose`, unless they are too few or too flat to match."""
    if pose.size < _LEAST_SIZE:
        return None
    patch = _samples(picture, pose, _SIDE)
    return CoastState(patch, score) if cv2.meanStdDev(patch)[1].item() >= _LEAST_CONTRAST else None


def coast(state: CoastState, picture: Picture, expected: Pose, first: float) -> Pose | None:
    """Where the kept pixels are near `expected`, if they correlate: by `first`, and more on later frames."""
    least = 1 - (1 - first) * _STRICTER**state.frames
    area = _samples(picture, expected, _SIDE + 2 * _REACH)
    matches = cv2.matchTemplate(area, state.patch, cv2.TM_CCOEFF_NORMED)
    _, best, _, (column, row) = cv2.minMaxLoc(matches)
    if best < least or _REACH in (abs(column - _REACH), abs(row - _REACH)):
        return None
    across = (summit(matches[row], column) - _REACH) * expected.w / _SIDE
    down = (summit(matches[:, column], row) - _REACH) * expected.h / _SIDE
    return expected.shifted(across, down)


def _samples(picture: Picture, pose: Pose, count: int) -> np.ndarray:
    """A grey square of `count` samples round `pose`, each the mean of four."""
    area = Pose(pose.cx, pose.cy, pose.w * count / _SIDE, pose.h * count / _SIDE, pose.angle)
    fine = cv2.cvtColor(picture.stretched(area, 2 * count), cv2.COLOR_RGB2GRAY)
    return cv2.resize(fine, (count, count), interpolation=cv2.INTER_AREA)
