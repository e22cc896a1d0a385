"""Frames as users give them, and the uint8 RGB crops that are cut from them.

No step touches more of a frame than the crop covers, so a large frame costs no more than a small one.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import cv2
import numpy as np

from polartrack.crops import GREY
from polartrack.errors import InputError
from polartrack.geometry import Pose

Matrix = list[list[float]]
MAX_SIDE = 8192
_MIN_SIDE = 8
_WARPABLE = (np.uint8, np.uint16, np.float32)
_SURVEY_SIDE, _GLIMPSE = 256, 8
_SPARSE_STEP = 4
"""Samples this far apart gain little from interpolation, which would fetch twice the memory."""
_ALIASING_STEP = 2
_PILLOW_COLOURS = {"P", "PA", "1", "LA", "CMYK", "YCbCr", "HSV"}


@dataclass(frozen=True)
class FrameFormat:
    """What the first frame fixed: the size, the number type, and the values shown as black and white."""

    width: int
    height: int
    dtype: str
    black: float
    white: float


class Window(NamedTuple):
    """A square of the frame: its centre, frame pixels per crop pixel, tilt, and side in crop pixels.

    A crop pixel is the mean of up to `samples` squared points of the frame.
    """

    cx: float
    cy: float
    scale: float
    angle: float
    side: int
    samples: int = 1

    def matrix(self) -> Matrix:
        """The (2, 3) map from crop to frame coordinates."""
        turn, middle = math.radians(self.angle), self.side // 2
        cos, sin = self.scale * math.cos(turn), self.scale * math.sin(turn)
        return [[cos, -sin, self.cx - middle * (cos - sin)], [sin, cos, self.cy - middle * (sin + cos)]]

    def to_frame(self, x: float, y: float) -> tuple[float, float]:
        """A crop point's place in the frame."""
        place = complex(x - self.side // 2, y - self.side // 2) * self._step
        return self.cx + place.real, self.cy + place.imag

    def box_of(self, pose: Pose) -> np.ndarray:
        """A pose as the graphs take it: (1, 4) cx, cy, w, h in the crop."""
        place, middle = complex(pose.cx - self.cx, pose.cy - self.cy) / self._step, self.side // 2
        box = [middle + place.real, middle + place.imag, pose.w / self.scale, pose.h / self.scale]
        return np.array([box], np.float32)

    @property
    def _step(self) -> complex:
        return self.scale * complex(math.cos(math.radians(self.angle)), math.sin(math.radians(self.angle)))


def as_pixels(frame: Any) -> np.ndarray:
    """A frame as an HxW or HxWx3or4 array, without copying one that already is."""
    if getattr(frame, "mode", "RGB") in _PILLOW_COLOURS:
        frame = frame.convert("RGB")
    pixels = np.asarray(frame)
    if pixels.dtype.kind not in "uif" or pixels.ndim not in {2, 3}:
        shown = f"an array of shape {pixels.shape} and type {pixels.dtype}" if pixels.ndim else repr(frame)
        raise InputError(f"the frame is {shown}: give an image as an HxWx3 RGB or HxW grey array")
    if pixels.ndim == 3 and pixels.shape[2] not in {1, 3, 4}:
        raise InputError(f"the frame has shape {pixels.shape}: put 1, 3 or 4 channels last, as HxWxC")
    height, width = pixels.shape[:2]
    if min(width, height) < _MIN_SIDE or max(width, height) > MAX_SIDE:
        raise InputError(f"the frame is {width}x{height}: its sides must be {_MIN_SIDE} to {MAX_SIDE} px")
    return pixels[..., 0] if pixels.shape[2:] == (1,) else pixels


def frame_format(pixels: np.ndarray, target: Pose) -> FrameFormat:
    """Fix the format. 8-bit, 0..1 and 0..255 frames keep their range; others get the first frame's."""
    height, width = pixels.shape[:2]
    black, white = 0.0, 255.0
    if pixels.dtype != np.uint8:
        x, y, w, h = target.box()
        colours = pixels[..., :3] if pixels.ndim == 3 else pixels
        ranges: list[float] = []
        # The target counts by itself, since a small hot one is an outlier of the frame.
        for area in colours, colours[max(0, int(y)) : math.ceil(y + h), max(0, int(x)) : math.ceil(x + w)]:
            step = max(area.shape[:2]) // _SURVEY_SIDE + 1
            values = area[::step, ::step]
            ranges += (
                np.percentile(values[np.isfinite(values)], [0.2, 99.8]).tolist()
                if np.isfinite(values).any()
                else []
            )
        low, high = min(ranges, default=0.0), max(ranges, default=1.0)
        if pixels.dtype.kind == "f" and low >= 0 and high <= 255:
            white = 1.0 if high <= 1 else 255.0
        else:
            black, white = low, high if high > low else low + 1
    return FrameFormat(width, height, pixels.dtype.name, black, white)


class Picture:
    """One frame, checked against the first."""

    def __init__(self, pixels: np.ndarray, format_: FrameFormat) -> None:
        height, width = pixels.shape[:2]
        if (width, height, pixels.dtype) != (format_.width, format_.height, format_.dtype):
            raise InputError(
                f"the frame is {width}x{height} {pixels.dtype.name} but the first was "
                f"{format_.width}x{format_.height} {format_.dtype}: keep one format, or call init again"
            )
        self.format = format_
        self._reversed = pixels.ndim == 3 and pixels.shape[2] == 3 and pixels.strides[2] < 0
        self._pixels = pixels[..., ::-1] if self._reversed else pixels

    def crop(self, window: Window) -> np.ndarray:
        """The window's pixels."""
        samples = min(int(window.scale / _ALIASING_STEP) + 1, window.samples)
        return self._averaged(window.matrix(), window.side, window.side, samples)

    def stretched(self, pose: Pose, side: int) -> np.ndarray:
        """A rotated box's pixels, as a square."""
        cos, sin = math.cos(math.radians(pose.angle)) / side, math.sin(math.radians(pose.angle)) / side
        a, b, c, d, half = cos * pose.w, -sin * pose.h, sin * pose.w, cos * pose.h, (side - 1) / 2
        return self._warp([[a, b, pose.cx - half * (a + b)], [c, d, pose.cy - half * (c + d)]], side, side)

    def thumbnail(self, scale: float) -> np.ndarray:
        """The whole frame at `scale` frame pixels a pixel."""
        width, height = (max(1, int(side / scale)) for side in (self.format.width, self.format.height))
        return self._averaged([[scale, 0, scale / 2], [0, scale, scale / 2]], width, height, 2)

    @cached_property
    def glimpse(self) -> np.ndarray:
        """The whole frame in a few pixels."""
        width, height = self.format.width, self.format.height
        fine = self.stretched(Pose(width / 2, height / 2, width, height), 2 * _GLIMPSE)
        return cv2.resize(fine, (_GLIMPSE, _GLIMPSE))

    def _averaged(self, matrix: Matrix, width: int, height: int, samples: int) -> np.ndarray:
        """As `_warp`, with each pixel the mean of `samples` squared points."""
        if samples == 1:
            return self._warp(matrix, width, height)
        back = (1 - 1 / samples) / 2
        finer = [[a / samples, b / samples, start - back * (a + b)] for a, b, start in matrix]
        fine = self._warp(finer, samples * width, samples * height)
        return cv2.resize(fine, (width, height), interpolation=cv2.INTER_AREA)

    def _warp(self, matrix: Matrix, width: int, height: int) -> np.ndarray:
        """Sample at the frame points that `matrix` gives for each pixel."""
        (a, b, x), (c, d, y) = matrix
        xs, ys = (
            (0, a * width, b * height, a * width + b * height),
            (0, c * width, d * height, c * width + d * height),
        )
        left, top = max(0, int(x + min(xs)) - 2), max(0, int(y + min(ys)) - 2)
        area = self._pixels[top : max(0, int(y + max(ys)) + 3), left : max(0, int(x + max(xs)) + 3)]
        if not area.size:
            return np.full((height, width, 3), GREY, np.uint8)
        black, gain = self.format.black, 255 / (self.format.white - self.format.black)
        sparse = min(math.hypot(a, c), math.hypot(b, d)) >= _SPARSE_STEP
        crop = cv2.warpAffine(
            area if area.dtype in _WARPABLE else area.astype(np.float32),
            np.array([[a, b, x - left - 0.5], [c, d, y - top - 0.5]]),  # OpenCV's pixel centres are whole
            (width, height),
            flags=(cv2.INTER_NEAREST if sparse else cv2.INTER_LINEAR) | cv2.WARP_INVERSE_MAP,
            borderValue=[black + GREY[0] / gain] * 4,
        )
        if crop.dtype != np.uint8:
            crop = (
                np.nan_to_num((crop - np.float32(black)) * np.float32(gain))
                .clip(0, 255)
                .round()
                .astype(np.uint8)
            )
        if crop.ndim == 2:
            return cv2.cvtColor(crop, cv2.COLOR_GRAY2RGB)
        if crop.shape[2] == 4:
            return cv2.cvtColor(crop, cv2.COLOR_RGBA2RGB)
        return cv2.cvtColor(crop, cv2.COLOR_BGR2RGB) if self._reversed else crop
