"""Boxes and their conventions.

Coordinates are 0-based floats: pixel (0, 0) covers the square from (0, 0) to (1, 1). Angles are degrees,
clockwise on screen.
"""

import math
import warnings
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from polartrack.errors import InputError, PolartrackWarning

SMALLEST_RELIABLE_SIDE = 6.0
_UNIT_CORNERS = ((-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5))


class Box(NamedTuple):
    """An upright box: left, top, width, height."""

    x: float
    y: float
    w: float
    h: float

    @classmethod
    def from_corners(cls, x1: float, y1: float, x2: float, y2: float) -> Self:
        """Build a box from its top-left and bottom-right corners."""
        return cls(x1, y1, x2 - x1, y2 - y1)

    @classmethod
    def from_center(cls, cx: float, cy: float, w: float, h: float) -> Self:
        """Build a box from its centre and size."""
        return cls(cx - w / 2, cy - h / 2, w, h)


class Pose(NamedTuple):
    """A rotated box: centre, size along its own axes, and tilt."""

    cx: float
    cy: float
    w: float
    h: float
    angle: float = 0.0

    @classmethod
    def from_region(cls, region: ArrayLike) -> Self:
        """Read x, y, w, h, or fit four corners given in order round the box (tilt within 45 degrees)."""
        values = np.asarray(region, float)
        if values.size == 4:
            x, y, w, h = values.ravel().tolist()
            return cls(x + w / 2, y + h / 2, w, h)
        a, b, c, d = values.reshape(4, 2)
        across, down = (b - a + c - d) / 2, (d - a + c - b) / 2
        w = math.hypot(*across)
        h = abs(float(across[0] * down[1] - across[1] * down[0])) / w if w else 0.0
        angle = math.degrees(math.atan2(across[1], across[0]))
        quarters = round(angle / 90)
        if quarters % 2:
            w, h = h, w
        cx, cy = ((a + b + c + d) / 4).tolist()
        return cls(cx, cy, w, h, angle - 90 * quarters)

    @property
    def size(self) -> float:
        """Side of the square of the same area."""
        return math.sqrt(self.w * self.h)

    def shifted(self, across: float, down: float) -> Self:
        """Moved by so many pixels along its own axes."""
        cos, sin = math.cos(math.radians(self.angle)), math.sin(math.radians(self.angle))
        return self._replace(cx=self.cx + cos * across - sin * down, cy=self.cy + sin * across + cos * down)

    def offset_of(self, x: float, y: float) -> tuple[float, float]:
        """The pixels along its own axes from the centre to a point."""
        cos, sin = math.cos(math.radians(self.angle)), math.sin(math.radians(self.angle))
        dx, dy = x - self.cx, y - self.cy
        return cos * dx + sin * dy, cos * dy - sin * dx

    def polygon(self) -> np.ndarray:
        """The (4, 2) corners, clockwise from the box's own top left."""
        cx, cy, w, h, angle = self
        cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
        return np.array(
            [(cx + x * w * cos - y * h * sin, cy + x * w * sin + y * h * cos) for x, y in _UNIT_CORNERS]
        )

    def box(self) -> Box:
        """The upright box round the ellipse that fills this pose: objects seldom reach into the corners."""
        cos, sin = math.cos(math.radians(self.angle)), math.sin(math.radians(self.angle))
        w, h = math.hypot(self.w * cos, self.h * sin), math.hypot(self.w * sin, self.h * cos)
        return Box.from_center(self.cx, self.cy, w, h)


def rotation(angle: float) -> np.ndarray:
    """The 2x2 matrix that turns a vector by `angle` degrees, clockwise on screen."""
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    return np.array([[cos, -sin], [sin, cos]])


def checked_pose(region: ArrayLike, width: int, height: int) -> Pose:
    """Validate a user's box or four corners against a frame, clipping an upright box to it."""
    try:
        values = np.asarray(region, float)
    except (TypeError, ValueError) as error:
        raise InputError(f"box {region!r} is not numbers: give x, y, w, h or four corners") from error
    shown = ",".join(f"{value:g}" for value in values.ravel()[:9])
    if values.squeeze().shape not in {(4,), (8,), (4, 2)}:
        raise InputError(f"box {shown} has shape {values.shape}: give x, y, w, h or four corners (4, 2)")
    if not np.isfinite(values).all():
        raise InputError(f"box {shown} is not finite: give pixel coordinates")
    pose = Pose.from_region(values)
    if pose.w <= 0 or pose.h <= 0:
        raise InputError(f"box {shown} has no area: give a positive width and height, or corners in order")

    corners = pose.polygon()
    low, high = corners.min(0), corners.max(0)
    inner_low, inner_high = np.maximum(low, 0), np.minimum(high, (width, height))
    if (inner_high <= inner_low).any():
        raise InputError(f"box {shown} lies outside the {width}x{height} frame")
    if values.size == 4 and max(*(inner_low - low), *(high - inner_high)) > 1e-6:
        x, y, x2, y2 = values.ravel()
        hint = "; if these are two corners, give x, y, w, h" if x < x2 <= width and y < y2 <= height else ""
        _warn(f"box {shown} was clipped to the {width}x{height} frame{hint}")
        pose = Pose.from_region(np.concatenate([inner_low, inner_high - inner_low]))
    if max(pose.w, pose.h) < 1:
        raise InputError(f"box {shown} is smaller than a pixel: give pixels, not fractions of the frame")
    if max(pose.w, pose.h) > 2 * math.hypot(width, height):
        raise InputError(f"box {shown} is far larger than the {width}x{height} frame")
    if pose.size < SMALLEST_RELIABLE_SIDE:
        _warn(
            f"box {shown} is too small to track reliably: mark at least {SMALLEST_RELIABLE_SIDE:g} px a side"
        )
    return pose


def box_overlap(a: ArrayLike, b: ArrayLike) -> np.ndarray:
    """Intersection over union of x, y, w, h boxes, broadcast over leading axes."""
    a, b = np.asarray(a, float), np.asarray(b, float)
    sides = np.minimum(a[..., :2] + a[..., 2:], b[..., :2] + b[..., 2:]) - np.maximum(a[..., :2], b[..., :2])
    shared = np.maximum(sides, 0).prod(-1)
    return shared / np.maximum(a[..., 2:].prod(-1) + b[..., 2:].prod(-1) - shared, 1e-12)


def _warn(message: str) -> None:
    warnings.warn(message, PolartrackWarning, stacklevel=4)


def short_way[Degrees: (float, np.ndarray)](turn: Degrees) -> Degrees:
    """The same turn within -180..180 degrees."""
    return (turn + 180) % 360 - 180
