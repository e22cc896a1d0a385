"""What every source of frames offers."""

from abc import ABC, abstractmethod
from collections.abc import Generator
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple, Self

import cv2
import numpy as np

from polartrack.errors import InputError

DEFAULT_FPS = 30.0


class Frame(NamedTuple):
    """One picture as a player shows it.

    Attributes:
        number: 0-based.
        time: seconds since the first frame.
        image: HxWx3 uint8 RGB with any strides. Deep grey and RGB sources keep their depth (HxW or HxWx3).
    """

    number: int
    time: float
    image: np.ndarray


Frames = Generator[Frame]
Decoding = Literal["threads", "inline", "ahead"]
"""Who decodes a file: FFmpeg's threads; the caller's thread alone, so that it rests when that does; or
FFmpeg's threads, kept at work by one more while the caller converts the colours."""


class Video(ABC):
    """A video file, a run of images or a live stream.

    Attributes:
        name: for messages; holds no password.
        files: what it reads from disk.
        fps: the average rate. Frames carry their true times.
        count_hint: the number of frames as far as it is known without reading; for progress bars.
        live: whether frames are lost when they are not taken in time.
    """

    name: str
    files: list[Path]
    width: int
    height: int
    fps: float
    count_hint: int | None = None
    live = False

    @property
    @abstractmethod
    def times(self) -> np.ndarray:
        """Every frame's time. The first use on a file reads through it once, without decoding."""

    @abstractmethod
    def frames(self, start: int = 0, end: int | None = None, *, decoding: Decoding = "threads") -> Frames:
        """Frames `start` to `end` (exclusive), in order. Several of these may run at once."""

    def frames_backward(self, start: int, end: int) -> Frames:
        """The same frames, last first, in bounded memory."""
        for number in reversed(range(start, min(end, self.count))):
            yield from self.frames(number, number + 1)

    def frame(self, number: int) -> Frame:
        """Exactly the frame that `frames` gives at this place. Safe to call from several threads."""
        self.check_number(number)
        (frame,) = self.frames(number, number + 1)
        return frame

    @property
    def count(self) -> int:
        """The exact number of frames."""
        return len(self.times)

    def number_at(self, time: float) -> int:
        """The first frame at or after `time` seconds, to half a millisecond; `count` if there is none."""
        return int(np.searchsorted(self.times, time - 5e-4))

    def check_number(self, number: int) -> None:
        """Refuse a frame number that the video lacks."""
        if not 0 <= number < self.count:
            raise InputError(f"{self.name} has no frame {number}: its frames are 0 to {self.count - 1}")

    def displayable(self, image: np.ndarray) -> np.ndarray:
        """A frame's image as contiguous 8-bit RGB; deeper ones go through one window, set by frame 0."""
        if image.dtype != np.uint8:
            low, high = self._window
            image = np.nan_to_num((image - low) * (255 / (high - low))).clip(0, 255).astype(np.uint8)
        if image.ndim == 2:
            return cv2.cvtColor(image, cv2.COLOR_GRAY2RGB)
        return np.ascontiguousarray(image)

    @cached_property
    def _window(self) -> tuple[np.float32, np.float32]:
        low, high = np.nanpercentile(self.frame(0).image, (0.1, 99.9)).astype(np.float32)
        return low, high if high > low else low + 1

    def close(self) -> None:  # noqa: B027
        """Let go of whatever is held open."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
