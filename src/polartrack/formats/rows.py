"""What every format is written from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from polartrack.geometry import Box
from polartrack.result import Result, Status

GEOMETRY = ("x", "y", "w", "h", "angle", *(f"{axis}{corner}" for corner in "1234" for axis in "xy"))
SMOOTHED = GEOMETRY[:5]


@dataclass(frozen=True, eq=False, kw_only=True)
class Row(Result):
    """A result with its place: one frame of one target. A lost row read from a file has NaN geometry.

    Attributes:
        frame: 0-based frame number.
        time: seconds since the first frame.
        target: the target's name.
        smooth: the smoothed x, y, w, h and angle, where smoothing was asked for.
    """

    frame: int
    time: float
    target: str
    smooth: Sequence[float] | None = None

    @classmethod
    def of(cls, result: Result, frame: int, time: float, target: str) -> Self:
        """Place a tracker's result."""
        fields: dict[str, Any] = vars(result) | {"frame": frame, "time": time, "target": target}
        return cls(**fields)

    @classmethod
    def from_values(
        cls, frame: int, time: float, target: str, status: str, score: float, geometry: Sequence[float]
    ) -> Self:
        """Build a row from plain values, with `geometry` in the order of `GEOMETRY`."""
        box, polygon = Box(*geometry[:4]), np.array(geometry[5:]).reshape(4, 2)
        return cls(box, polygon, geometry[4], score, Status(status), frame=frame, time=time, target=target)

    @property
    def geometry(self) -> tuple[float, ...]:
        """The values that `GEOMETRY` names."""
        return (*self.box, self.angle, *self.polygon.ravel().tolist())

    @property
    def lost(self) -> bool:
        return self.status == Status.LOST


@dataclass(frozen=True)
class Clip:
    """What the labelling formats record about the video.

    Attributes:
        width, height: the displayed size in pixels.
        length: the number of frames, where it is known exactly.
    """

    name: str
    width: int
    height: int
    length: int | None = None
