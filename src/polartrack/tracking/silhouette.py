"""The shape of the head's mask, where a model has one: the axis of a thin target, and its spread."""

import cmath
import math
from typing import NamedTuple

import numpy as np

from polartrack.geometry import Pose, short_way
from polartrack.tracking.frames import Window

_FLOOR, _CLEAR = 0.1, 0.5
"""The mask counts from `_FLOOR` up, and is believed in full once it rises by `_CLEAR` more."""
_REACH = 0.3
"""How far outside the box the mask is read, in the box's sizes."""
_ELONGATIONS = (1.5, 2.5)
"""The ratios of length to width between which an axis is trusted from 0 to 1."""
_AXIS_GAIN, _AXIS_SLACK = 0.8, 4.0
"""RSI is the more precise, so the axis corrects only what goes beyond so many degrees."""


class Silhouette(NamedTuple):
    """A mask's second moments, in frame pixels along the axes of a pose, and how clear it is, 0..1."""

    across: float
    down: float
    diagonal: float
    clarity: float

    @property
    def _stretch(self) -> complex:
        """The difference of the principal moments, at twice the angle of the long axis."""
        return complex(self.across - self.down, 2 * self.diagonal)

    @property
    def axis(self) -> float:
        """Degrees from the pose's own x axis to the long one."""
        return math.degrees(cmath.phase(self._stretch)) / 2

    @property
    def straightness(self) -> float:
        """How far `axis` can be trusted, 0..1."""
        total, apart = self.across + self.down, abs(self._stretch)
        return self.clarity * float(
            np.interp(math.sqrt((total + apart) / (total - apart)), _ELONGATIONS, (0, 1))
        )


def read(mask: np.ndarray, stride: float, window: Window, pose: Pose) -> Silhouette:
    """Measure the part of a crop's mask that lies in and near `pose`."""
    [(cx, cy, w, h)] = window.box_of(pose) / stride
    y, x = np.indices(mask.shape)
    # A thin target that has turned reaches out of its box.
    near = np.hypot(x - cx, y - cy) < max(w, h) / 2 + _REACH * math.sqrt(w * h) + 0.5
    shown = (mask - _FLOOR).clip(0) * near
    shares = shown / (shown.sum() + 1e-6)
    places = x + 1j * y
    places = (places - (shares * places).sum()) * cmath.rect(1, math.radians(window.angle - pose.angle))
    area = (stride * window.scale) ** 2  # of a cell, whose own moments are a twelfth of it
    across, down = (area * (float((shares * part**2).sum()) + 1 / 12) for part in (places.real, places.imag))
    diagonal = area * float((shares * places.real * places.imag).sum())
    return Silhouette(across, down, diagonal, min(float(shown.max()) / _CLEAR, 1))


def turn(first: Silhouette, now: Silhouette) -> float:
    """The degrees that bring a thin target's box back onto its axis."""
    off = short_way(2 * (now.axis - first.axis)) / 2
    return (
        _AXIS_GAIN
        * first.straightness
        * now.straightness
        * math.copysign(max(abs(off) - _AXIS_SLACK, 0), off)
    )


def sides(first: Silhouette, box: Pose, now: Silhouette) -> np.ndarray:
    """The width and height that `box`, whose mask was `first`, has if it has spread as the mask has."""
    return np.array([box.w, box.h]) * np.sqrt([now.across / first.across, now.down / first.down])
