"""Colour histograms: a check on a weak match that owes nothing to the network."""

import cv2
import numpy as np

from polartrack.geometry import Pose
from polartrack.tracking.frames import Picture

_SPANS = (0.75, 3.0)
"""The target's core and its surroundings, in its widths and heights."""
_SAMPLES, _BINS = 20, 6
_SAME = 0.88


def colours(picture: Picture, pose: Pose) -> np.ndarray:
    """A unit vector for the target and one for its surroundings."""
    rows = []
    for span in _SPANS:
        area = picture.stretched(pose._replace(w=span * pose.w, h=span * pose.h), _SAMPLES)
        rows.append(cv2.calcHist([area], [0, 1, 2], None, [_BINS] * 3, [0, 256] * 3).ravel())
    return np.sqrt(rows) / _SAMPLES


def likeness(known: np.ndarray, picture: Picture, pose: Pose) -> list[float]:
    """0..1 for the target and for its surroundings: Bhattacharyya's coefficient, with 1 for small changes."""
    return np.minimum((known * colours(picture, pose)).sum(1) / _SAME, 1).tolist()
