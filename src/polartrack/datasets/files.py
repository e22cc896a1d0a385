"""The files that data sets are made of: runs of images and rows of numbers."""

import re
from collections import abc
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from polartrack.errors import InputError
from polartrack.text import read_lines
from polartrack.video import list_images

image_files = list_images

_BOX_HEADER = re.compile(r"\W*(x|left)\w*\W+(y|top)\w*\W+w\w*\W+h\w*\W*", re.IGNORECASE)
_FOUR_NAMES = re.compile(r"#? ?(\w+[,;\t] ?){3}\w+")


@dataclass(frozen=True)
class NumberedFrames(abc.Sequence[Path]):
    """Image paths made on demand from a pattern such as ``%08d.jpg``: millions of frames cost no memory."""

    folder: Path
    pattern: str
    numbers: abc.Sequence[int]

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return NumberedFrames(self.folder, self.pattern, self.numbers[index])
        return self.folder / (self.pattern % self.numbers[index])


def read_rows(path: Path) -> list[list[float]]:
    """Rows of numbers split by commas, semicolons or white space. Titles and empty rows are passed over."""
    rows: list[list[float]] = []
    for number, text in enumerate(map(str.strip, read_lines(path)), 1):
        line = text.replace('"', "").rstrip(",;")
        fields = (
            line.replace(",", ".").split(";") if ";" in line else line.split("," if "," in line else None)
        )
        try:
            if fields:
                rows.append(list(map(float, fields)))
        except ValueError:
            if rows or re.match(r"[-+.\d]", line):
                raise InputError(f"{path}, line {number}: {text[:60]!r} is not a row of numbers") from None
            if _FOUR_NAMES.fullmatch(line) and not _BOX_HEADER.fullmatch(line):
                raise InputError(f"{path} has the columns {line!r}: give x, y, w, h in that order") from None
    return rows


def as_regions(rows: list[list[float]], path: Path) -> np.ndarray:
    """Rows as one array: (N, 4) boxes, or (N, 8) if any row holds corners. A lone ``nan`` fills its row."""
    widths = set(map(len, rows))
    if widths in ({4}, {8}):
        return np.array(rows)
    if not rows:
        raise InputError(f"{path} holds no boxes: give one row a frame")
    regions = np.full((len(rows), 8 if 8 in widths else 4), np.nan)
    for index, row in enumerate(rows):
        if len(row) == regions.shape[1]:
            regions[index] = row
        elif len(row) == 4:
            regions[index] = corners(np.array(row)).ravel()
        elif not np.isnan(row).all():
            raise InputError(
                f"{path}, row {index + 1} has {len(row)} numbers: give x,y,w,h or 8 corner values"
            )
    return regions


def read_regions(path: Path, boxes_only: bool = False) -> np.ndarray:
    """An annotation file as an array, with NaN in the rows that enclose nothing."""
    regions = as_regions(read_rows(path), path)
    if boxes_only and regions.shape[1] != 4:
        raise InputError(f"{path} has rows of 8 numbers, where this data set has x,y,w,h")
    sides = regions[:, 2:] if regions.shape[1] == 4 else np.ptp(corners(regions), axis=1)
    regions[~((sides > 0).all(1) & np.isfinite(regions).all(1))] = np.nan
    return regions


def corners(regions: np.ndarray) -> np.ndarray:
    """(..., 4) boxes or (..., 8) corner values as (..., 4, 2) corners."""
    if regions.shape[-1] == 8:
        return regions.reshape(*regions.shape[:-1], 4, 2)
    return regions[..., None, :2] + regions[..., None, 2:] * np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
