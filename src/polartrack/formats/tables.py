"""Writers of the formats with one line per row: CSV, JSON Lines and MOT."""

import csv
import io
import json
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from polartrack.formats.base import Numbering, Writer
from polartrack.formats.files import GrowingFile
from polartrack.formats.rows import GEOMETRY, SMOOTHED, Row

COLUMNS = ("frame", "time", "target", "status", "score", *GEOMETRY)
JSON_VERSION = 1
# A spreadsheet runs a cell that starts with one of these; a leading apostrophe keeps it text.
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "'")


class CsvWriter(Writer):
    def __init__(self, path: Path, smoothed: bool = False) -> None:
        columns = [*COLUMNS, *(f"smooth_{name}" for name in SMOOTHED if smoothed)]
        self._blank = [""] * (len(columns) - columns.index("x"))
        self._file = GrowingFile(path, _csv_text([columns]))

    def write(self, rows: Sequence[Row], image: np.ndarray | None = None) -> None:
        self._file.append(_csv_text(map(self._cells, rows)))

    def _cells(self, row: Row) -> list[object]:
        values = self._blank if row.lost else [f"{v:.3f}" for v in (*row.geometry, *(row.smooth or ()))]
        target = "'" + row.target if row.target.startswith(FORMULA_STARTS) else row.target
        return [row.frame, f"{row.time:.6f}", target, row.status, f"{row.score:.4f}", *values]


class JsonLinesWriter(Writer):
    def __init__(self, path: Path) -> None:
        self._file = GrowingFile(path)

    def write(self, rows: Sequence[Row], image: np.ndarray | None = None) -> None:
        self._file.append("".join(json.dumps(_json_object(row)) + "\n" for row in rows))


class MotWriter(Writer):
    """MOTChallenge results, where frames, ids and pixels all count from 1."""

    def __init__(self, path: Path) -> None:
        self._file = GrowingFile(path)
        self._ids = Numbering()

    def write(self, rows: Sequence[Row], image: np.ndarray | None = None) -> None:
        self._file.append("".join(self._line(row) for row in rows if not row.lost))

    def _line(self, row: Row) -> str:
        x, y, w, h = row.box
        place = f"{x + 1:.3f},{y + 1:.3f},{w:.3f},{h:.3f}"
        return f"{row.frame + 1},{self._ids[row.target] + 1},{place},{row.score:.4f},-1,-1,-1\n"


def _csv_text(lines: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(lines)
    return text.getvalue()


def _json_object(row: Row) -> dict[str, object]:
    values = np.round((*row.geometry, *(row.smooth or ())), 3).tolist()
    geometry = {"box": values[:4], "angle": values[4], "polygon": [values[i : i + 2] for i in (5, 7, 9, 11)]}
    if row.smooth:
        geometry |= {"smooth_box": values[13:17], "smooth_angle": values[17]}
    return {
        "version": JSON_VERSION,
        "frame": row.frame,
        "time": round(row.time, 6),
        "target": row.target,
        "status": row.status,
        "score": round(float(row.score), 4),
        **(dict.fromkeys(geometry) if row.lost else geometry),
    }
