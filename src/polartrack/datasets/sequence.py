"""The one shape that every data set is read into."""

from collections import abc
from dataclasses import dataclass
from pathlib import Path

import numpy as np


@dataclass(frozen=True, eq=False)
class Sequence:
    """One object over the frames of a clip. An object in a photograph is a sequence of one frame.

    Attributes:
        frames: image files in order, or one video file.
        regions: a row per frame, (N, 4) x, y, w, h or (N, 8) corners; NaN where the object is out of sight
            or not annotated.
        masks: an image per frame, above 127 on the object.
        category: the object's class, where the data set names it.
    """

    name: str
    frames: abc.Sequence[Path] | Path
    regions: np.ndarray
    masks: abc.Sequence[Path] | None = None
    category: str | None = None
