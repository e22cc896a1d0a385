"""Boxes as people type, paste and save them."""

import csv
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from polartrack.errors import InputError
from polartrack.geometry import Box
from polartrack.pipeline.targets import MAX_TARGETS, Target
from polartrack.text import read_lines

Region = tuple[float, ...]
Record = dict[str, str]

_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?"
_COMMENT = re.compile(r"\s*#+(\s|$)")
_SYNONYMS = {
    **{"left": "x", "xmin": "x", "top": "y", "ymin": "y", "width": "w", "height": "h"},
    **{"right": "x2", "xmax": "x2", "bottom": "y2", "ymax": "y2", "bbox": "box", "name": "target"},
}
_CORNERS = tuple(f"{axis}{corner}" for corner in "1234" for axis in "xy")
_LAYOUTS: dict[tuple[str, ...], Callable[..., Region]] = {
    _CORNERS: lambda *values: values,
    ("x", "y", "w", "h"): Box,
    ("cx", "cy", "w", "h"): Box.from_center,
    ("x1", "y1", "x2", "y2"): Box.from_corners,
    ("x", "y", "x2", "y2"): Box.from_corners,
}
_LABELS = {label for layout in _LAYOUTS for label in layout}


class Mark(NamedTuple):
    """One box, with the name and the frame or time that came with it, if any."""

    name: str | None
    moment: str | None
    region: Region


def parse_box(text: str) -> Region:
    """Read x, y, w, h or four corners, with any usual separators, brackets and labels."""
    plain = unicodedata.normalize("NFKC", text).lower().replace("\N{MINUS SIGN}", "-").strip()
    plain = re.sub(
        r"[a-z_][\w.]*\(|dtype=[\w.]+|px\b|[\"']", " ", plain
    )  # as Python prints arrays and tuples
    if labelled := re.findall(rf"([a-z]\w*)\s*[=:]\s*({_NUMBER}(?:,\d+)?)", plain):
        if (region := _labelled_region({_column(label): value for label, value in labelled})) is None:
            raise InputError(f"box {text!r} has unknown or missing labels: give x, y, w and h")
        return region
    if geometry := re.fullmatch(r"(\d+)x(\d+)([-+]\d+)([-+]\d+)", plain):
        return tuple(float(geometry[place]) for place in (3, 4, 1, 2))
    groups = re.split(r"[;\s]+", plain.strip("()[]{}; "))
    if len(groups) == 4 and all(re.fullmatch(r"-?\d+(,\d+)?", group) for group in groups):
        if all("," in group for group in groups):
            raise InputError(f"box {text!r} may be 4 numbers or 4 corners: write 1.5, or corners as (x,y)")
        return tuple(map(_coordinate, "xywh", groups, strict=True))
    parts = re.findall(r"[^\s,;|()\[\]{}]+", plain)
    if len(parts) not in (4, 8) or not all(re.fullmatch(_NUMBER, part) for part in parts):
        raise InputError(f"box {text!r} is not 4 or 8 numbers: give X,Y,W,H in pixels, or four corners")
    return tuple(map(float, parts))


def parse_mark(text: str) -> Mark:
    """Read `[NAME][@FRAME_OR_TIME]=BOX`, or a bare box."""
    match = re.fullmatch(r"([^=@(\[{]*)(?:@([^=]+))?=(.*)", text.strip(), re.DOTALL)
    if not match or (not match[2] and "=" in match[3] and _column(match[1]) in _LABELS):
        return Mark(None, None, parse_box(text))
    return Mark(match[1].strip() or None, match[2], parse_box(match[3]))


def gather(marks: Iterable[Mark]) -> list[Target]:
    """Marks of one name are one target's keyframes. Each unnamed one is a target, named by a free number."""
    marks = list(marks)
    taken = {mark.name for mark in marks}
    free = (name for name in map(str, range(len(marks) + 1)) if name not in taken)
    keyframes: dict[str, dict[str | None, Region]] = {}
    for name, moment, region in marks:
        own = keyframes.setdefault(name or next(free), {})
        if own.setdefault(moment, region) != region:
            raise InputError(
                f"target {name} has two boxes on one frame: rename one, or give it another frame"
            )
        if len(keyframes) > MAX_TARGETS:
            raise InputError(f"more than {MAX_TARGETS} targets: boxes of one object need the same name")
    return [Target(name, own) for name, own in keyframes.items()]


def read_marks(path: Path) -> list[Mark]:
    """Read a table with a header, such as a track's CSV, or else a box a line as `parse_mark` takes it."""
    lines, marks = read_lines(path), []
    if (records := table(lines)) is not None:
        for number, record in records:
            with at_line(path, number):
                if record.get("status", "").lower() != "lost":
                    marks.append(record_mark(record))
    else:
        for number, line in enumerate(lines, 1):
            titled = not marks and re.match(r"\W*[^\W\d]", line) and len(re.findall(_NUMBER, line)) < 3
            if line.strip(" \t\r\n,;") and not _COMMENT.match(line) and not titled:
                with at_line(path, number):
                    marks.append(parse_mark(line.strip()))
    if not marks:
        raise InputError(f"{path} holds no boxes: give a line X,Y,W,H for each target")
    return marks


@contextmanager
def at_line(path: Path, number: int) -> Iterator[None]:
    """Make an input error inside the block name its line."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}, line {number}: {error}") from error


def table(lines: list[str]) -> list[tuple[int, Record]] | None:
    """The numbered rows under the first line that names a box's columns; None if there is no such line.

    Empty cells are left out, and cells beyond the header go under "".
    """
    for offset, line in enumerate(lines[:20]):
        for separator in ",;\t| ":
            header = [_column(cell) for cell in next(csv.reader([line], delimiter=separator), [])]
            if ("box" in header and separator != " ") or any(
                set(layout) <= set(header) for layout in _LAYOUTS
            ):
                return list(_records(lines, offset + 1, separator))
    return None


def _records(lines: list[str], first: int, separator: str) -> Iterator[tuple[int, Record]]:
    reader = csv.reader(lines[first - 1 :], delimiter=separator, skipinitialspace=True)
    header = [_column(cell) for cell in next(reader)]
    if repeated := [name for name in header if name and header.count(name) > 1]:
        raise InputError(f"the header on line {first} has two columns for '{repeated[0]}': keep one")
    for cells in reader:
        cells = [cell.strip() for cell in cells]
        if any(cells) and not _COMMENT.match(cells[0]) and list(map(_column, cells)) != header:
            record = {name: cell for name, cell in zip(header, cells, strict=False) if name and cell}
            surplus = {"": "surplus"} if any(cells[len(header) :]) else {}
            yield first - 1 + reader.line_num, record | surplus


def record_mark(record: Record) -> Mark:
    """The mark in a row of `table`."""
    if "" in record:
        raise InputError("there are more cells than columns: put quotes round a cell that holds commas")
    region = parse_box(record["box"]) if "box" in record else _labelled_region(record)
    if region is None:
        raise InputError("the box is missing or incomplete: give x, y, w and h")
    if record.get("target", "").lower() == "total":
        raise InputError("this looks like a row of totals: remove it, or rename the target")
    time, frame = record.get("time"), record.get("frame", "").removesuffix(".0")
    moment = frame or record.get("start") or (time and time.removesuffix("s") + "s")
    return Mark(record.get("target"), moment, region)


def _column(name: str) -> str:
    name = re.sub(r"[\s_\"]|\(.*\)", "", name.lower())
    return _SYNONYMS.get(name, name)


def _labelled_region(record: Record) -> Region | None:
    for layout, build in _LAYOUTS.items():
        if all(label in record for label in layout):
            return tuple(build(*(_coordinate(label, record[label]) for label in layout)))
    return None


def _coordinate(label: str, text: str) -> float:
    if re.fullmatch(r"[1-8],\d{3}", text):
        raise InputError(f"{label} is {text!r}, which may be thousands or a decimal: write 1234 or 1.234")
    plain = text.lower().replace(",", ".").replace("\N{MINUS SIGN}", "-")
    if not re.fullmatch(_NUMBER, plain):
        raise InputError(f"{label} is {text!r}: give a plain number of pixels")
    return float(plain)
