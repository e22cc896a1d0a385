"""What every format is written from."""

from dataclasses import dataclass
from typing import Self

from polartrack.result import Result


@dataclass(frozen=True, eq=False, kw_only=True)
class Row(Result):
    """A result with its place: one frame of one target. A lost row read from a file has NaN geometry.

    Attributes:
        frame: 0-based frame number.
        time: seconds since the first frame.
        target: the target's name.
    """

    frame: int
    time: float
    target: str

    @classmethod
    def of(cls, result: Result, frame: int, time: float, target: str) -> Self:
        """Place a tracker's result."""
        return cls(**vars(result) | {"frame": frame, "time": time, "target": target})


@dataclass(frozen=True)
class Clip:
    """What the labelling formats record about the video: its name and its displayed size in pixels."""

    name: str
    width: int
    height: int
