"""A stand-in for OpenCV's trackers: replace `cv2.TrackerCSRT_create()` with `Tracker()`."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

import polartrack
from polartrack.result import Result, Status


class Tracker:
    """Takes BGR frames and answers like a `cv2.Tracker`. The arguments are those of `polartrack.Tracker`.

    Attributes:
        result: the whole of the latest answer, with its float box, polygon, angle and status.
    """

    def __init__(self, *args: Any, **options: Any) -> None:
        self._tracker = polartrack.Tracker(*args, **options)
        self.result: Result | None = None

    @classmethod
    def create(cls, *args: Any, **options: Any) -> Self:
        """The same as calling the class, in OpenCV's spelling."""
        return cls(*args, **options)

    def init(self, image: np.ndarray, boundingBox: ArrayLike) -> bool:
        """Start, or start afresh. Returns True, which programs written for the older API test."""
        self.result = self._tracker.init(_as_rgb(image), boundingBox)
        return True

    def update(self, image: np.ndarray) -> tuple[bool, tuple[int, int, int, int]]:
        """Whether the target is found, and its x, y, w, h inside the image; zeros while it is lost."""
        self.result = result = self._tracker.update(_as_rgb(image))
        x, y, w, h = result.box
        height, width = np.shape(image)[:2]
        left, top = max(round(x), 0), max(round(y), 0)
        right, bottom = min(round(x + w), width), min(round(y + h), height)
        if result.status == Status.LOST or left >= width or top >= height or min(right, bottom) <= 0:
            return False, (0, 0, 0, 0)
        return True, (left, top, max(right - left, 1), max(bottom - top, 1))

    def getTrackingScore(self) -> float:
        """The latest score, 0..1."""
        return self.result.score if self.result else 0.0


def _as_rgb(image: np.ndarray) -> np.ndarray:
    """A view of BGR or BGRA with no pixel copied. The tracker itself judges anything else."""
    coloured = isinstance(image, np.ndarray) and image.ndim == 3 and image.shape[2] in (3, 4)
    return image[..., 2::-1] if coloured else image
