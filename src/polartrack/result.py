"""What a tracker says about one frame."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from polartrack.geometry import Box


class Status(StrEnum):
    """How far a result can be trusted."""

    TRACKING = "tracking"
    UNCERTAIN = "uncertain"
    LOST = "lost"


@dataclass(frozen=True, eq=False)
class Details:
    """The tracker's inner view of a frame, in frame pixels.

    Attributes:
        score_map: (H, W) scores in 0..1.
        map_to_frame: (2, 3) affine matrix from a cell's (column, row) to its place in the frame.
        points: (9, 2): the left, top, right and bottom extreme points, then five semantic points.
            Empty with method ``rsinet``.
        sigmas: (4,) standard deviation of each extreme point. Empty with method ``rsinet``.
    """

    score_map: np.ndarray
    map_to_frame: np.ndarray
    points: np.ndarray
    sigmas: np.ndarray


@dataclass(frozen=True, eq=False)
class Result:
    """One target on one frame. While the target is lost, the geometry is the last good one.

    Attributes:
        box: upright box round the object.
        polygon: (4, 2) corners of the rotated box.
        angle: degrees turned since ``init``, clockwise on screen, not wrapped at 360.
        score: 0..1.
        details: only from a tracker made with ``details=True``.
    """

    box: Box
    polygon: np.ndarray
    angle: float
    score: float
    status: Status
    details: Details | None = None
