"""Reading polartrack's CSV and JSON Lines files, also after a spreadsheet has saved them."""

import csv
import json
import math
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from polartrack.errors import InputError
from polartrack.formats.rows import GEOMETRY, Row
from polartrack.formats.store import Track
from polartrack.formats.tables import COLUMNS, FORMULA_STARTS, JSON_VERSION
from polartrack.result import Status

_Lines = Iterator[tuple[int, str]]
_Records = Iterator[tuple[int, dict[str, str]]]
_LAST_FRAME = 2**31


def read_track(path: str | Path) -> Track:
    """Read a file that `polartrack track` wrote, with its rows in any order."""
    track, count = Track(), 0

    def rows(records: _Records) -> Iterator[Row]:
        nonlocal count
        for line, record in records:
            try:
                yield _row(record)
            except ValueError as error:
                raise InputError(f"line {line}: {error}") from error
            count += 1

    try:
        with Path(path).open(encoding="utf-8-sig", newline="") as file:
            track.add(rows(_records(enumerate(file, 1))))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text: give a track, saved as CSV UTF-8") from error
    except (InputError, csv.Error) as error:
        raise InputError(f"{path}: {error}") from error
    if not count:
        raise InputError(f"{path} has no rows: give a track that `polartrack track` wrote")
    if len(track) < count:
        raise InputError(f"{path} repeats a target's frame {count - len(track)} times: remove the extra rows")
    return track


def _records(lines: _Lines) -> _Records:
    for number, line in lines:
        if line.lstrip().startswith("{"):
            return _json_records(chain([(number, line)], lines))
        for separator in ",;\t|":
            header = [cell.strip().lower() for cell in next(_cells([line], separator), [])]
            if {"frame", "target"} <= set(header):
                return _csv_records(header, number, _cells((text for _, text in lines), separator))
    raise InputError(f"no header line: a track has the columns {','.join(COLUMNS[:10])},...")


def _cells(lines: Any, separator: str) -> Any:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _csv_records(header: list[str], offset: int, reader: Any) -> _Records:
    if unclear := [name for name in COLUMNS if header.count(name) != 1]:
        raise InputError(f"line {offset}: the header must have the column '{unclear[0]}' exactly once")
    for cells in reader:
        cells = [cell.strip() for cell in cells]
        if not any(cells) or [cell.lower() for cell in cells] == header:
            continue
        if any(cells[len(header) :]):
            raise InputError(f"line {offset + reader.line_num} has more cells than the header")
        record = dict(zip(header, cells, strict=False))
        if (name := record.get("target", "")).startswith("'") and name[1:].startswith(FORMULA_STARTS):
            record["target"] = name[1:]
        yield offset + reader.line_num, record


def _json_records(lines: _Lines) -> _Records:
    for number, line in lines:
        if not line.strip():
            continue
        try:
            record = json.loads(line)
            if (version := str(record["version"])) != str(JSON_VERSION):
                raise ValueError(f"it has version {version}, and this release reads {JSON_VERSION}")
            if record["box"]:
                geometry = chain(record["box"], [record["angle"]], *record["polygon"])
                record |= zip(GEOMETRY, geometry, strict=True)
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"line {number} is not a row of a track ({error})") from error
        yield number, {name: str(value) for name, value in record.items() if value is not None}


def _row(record: dict[str, str]) -> Row:
    frame, status = _number(record, "frame"), record.get("status", "").lower()
    if not (frame.is_integer() and 0 <= frame < _LAST_FRAME) or re.search(r"[.,]\d{3}$", record["frame"]):
        raise ValueError(f"frame is {record['frame']!r}: give a whole number from 0, without separators")
    if status not in list(Status):
        raise ValueError(f"status is {status!r}: give one of {', '.join(Status)}")
    if not record.get("target"):
        raise ValueError("target is empty: give a name")
    numbers = "".join(record.get(name, "") for name in ("time", "score", *GEOMETRY))
    if "," in numbers and "." in numbers:
        raise ValueError("its numbers hold both commas and points: save them without thousands separators")
    geometry = [math.nan if status == Status.LOST else _number(record, name) for name in GEOMETRY]
    if geometry[2] <= 0 or geometry[3] <= 0:
        raise ValueError(f"the box is {geometry[2]:g} by {geometry[3]:g}: give a positive w and h")
    time, score = _number(record, "time"), _number(record, "score")
    return Row.from_values(int(frame), time, record["target"], status, score, geometry)


def _number(record: dict[str, str], name: str) -> float:
    text = record.get(name, "")
    try:
        value = float(text.replace(",", "."))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise ValueError(f"{name} is {text!r}: give a plain number")
    return value
