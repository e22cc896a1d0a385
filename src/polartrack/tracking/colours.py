"""Colour histograms: evidence of the target that owes nothing to the network."""

import cv2
import numpy as np

from polartrack.geometry import Pose
from polartrack.tracking.frames import Picture

_CORE, _SAMPLES = 0.8, 20
_COARSE_BINS, _FINE_BINS = 6, 12
_SAME = 0.88
_SURROUND = 0.7
_FAINT = 50
"""A squared contrast, in grey levels, that noise may give."""


def core(picture: Picture, pose: Pose) -> np.ndarray:
    """The pixels in the middle of a box."""
    return picture.stretched(pose._replace(w=_CORE * pose.w, h=_CORE * pose.h), _SAMPLES)


def likeness(a: np.ndarray, b: np.ndarray) -> float:
    """Bhattacharyya's coefficient of two pictures' colours, scaled so that small changes give 1."""
    return min(float(np.sqrt(_shares(a, _COARSE_BINS) * _shares(b, _COARSE_BINS)).sum()) / _SAME, 1.0)


def colour_map(target: np.ndarray, scene: np.ndarray, w: float, h: float) -> np.ndarray:
    """How much more the target's own colours fill a box round each pixel than they fill its surroundings."""
    own = _shares(target, _FINE_BINS)
    chances = own / (own + 2 * _shares(scene, _FINE_BINS) + 1e-3)
    red, green, blue = cv2.split(scene.astype(np.int16) * _FINE_BINS >> 8)
    pixels = chances.take((red * _FINE_BINS + green) * _FINE_BINS + blue)
    inside, around = _box_means(pixels, w, h)
    return inside - _SURROUND * around


def contrast_map(seen: np.ndarray, pose: Pose, scene: np.ndarray) -> np.ndarray:
    """How far each place of `scene` stands out from its surroundings as `pose` did in `seen`, -1..1.

    It needs no detail, and so serves a target of a few pixels that has turned.
    """
    side = 3 * _core_side(pose.size)
    patch = cv2.getRectSubPix(seen, (side, side), (pose.cx - 0.5, pose.cy - 0.5))
    own, others = (
        cv2.subtract(*_box_means(image, pose.size, pose.size), dtype=cv2.CV_32F) for image in (patch, scene)
    )
    own = own[side // 2, side // 2]
    return others @ (2 * own) / ((others * others) @ np.ones_like(own) + own @ own + _FAINT)


def _box_means(image: np.ndarray, w: float, h: float) -> tuple[np.ndarray, np.ndarray]:
    """The mean of the core of a box round each pixel, and of three times that."""
    across, down = _core_side(w), _core_side(h)
    return cv2.blur(image, (across, down)), cv2.blur(image, (3 * across, 3 * down))


def _core_side(side: float) -> int:
    return int(_CORE * side) | 1


def _shares(image: np.ndarray, bins: int) -> np.ndarray:
    return cv2.calcHist([image], [0, 1, 2], None, [bins] * 3, [0, 256] * 3).ravel() * (3 / image.size)
