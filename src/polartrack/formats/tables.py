"""Polartrack's own formats."""

import csv
import io
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from polartrack.formats.base import Writer
from polartrack.formats.files import GrowingFile
from polartrack.formats.rows import Clip, Row
from polartrack.result import Status

GEOMETRY = ("x", "y", "w", "h", "angle", *(f"{axis}{corner}" for corner in "1234" for axis in "xy"))
COLUMNS = ("frame", "time", "target", "status", "score", *GEOMETRY)
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "'")


class CsvWriter(Writer):
    def __init__(self, path: Path, clip: Clip | None) -> None:
        self._file = GrowingFile(path, _csv_text([COLUMNS]))

    def write(self, rows: Sequence[Row], image: np.ndarray | None = None) -> None:
        self._file.append(_csv_text(map(_cells, rows)))


def _cells(row: Row) -> list[object]:
    geometry = [""] * len(GEOMETRY)
    if row.status != Status.LOST:
        geometry = [f"{value:.3f}" for value in (*row.box, row.angle, *row.polygon.ravel().tolist())]
    target = "'" + row.target if row.target.startswith(FORMULA_STARTS) else row.target
    return [row.frame, f"{row.time:.6f}", target, row.status, f"{row.score:.4f}", *geometry]


def _csv_text(lines: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(lines)
    return text.getvalue()
