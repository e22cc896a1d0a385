"""The project file: targets, the boxes drawn for them, their track and the undo history, in SQLite."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import count, pairwise
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel, TypeAdapter

from polartrack.errors import InputError
from polartrack.formats import Clip, Row, Track
from polartrack.geometry import Pose
from polartrack.result import Status

VERSION = 1
UNDO_STEPS = 100
_APPLICATION_ID = int.from_bytes(b"PTRK")
_CODES = {status: code for code, status in enumerate(Status, 1)}
# `history` holds the targets as they were before each step; `replaced`, the rows (no status: there was none).
_SCHEMA = f"""
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {VERSION};
CREATE TABLE project (video TEXT, targets TEXT);
CREATE TABLE history (step INTEGER PRIMARY KEY, label TEXT, targets TEXT);
CREATE TABLE replaced (step, frame, time, target, status, score, geometry, UNIQUE (step, target, frame));
"""


class Subject(BaseModel):
    """A target's name, and the boxes drawn for it by frame."""

    name: str
    keyframes: dict[int, Pose] = {}


_TARGETS = TypeAdapter(dict[str, Subject])


class Project:
    """Every change is on the disk when its method returns. For one thread at a time.

    Attributes:
        targets: by id. The rows of `track` carry these ids, so that renaming touches no row.
    """

    def __init__(self, path: Path, clip: Clip, fingerprint: str) -> None:
        self.path, self.clip = path, clip
        try:
            self._db = sqlite3.connect(path, timeout=0, check_same_thread=False)
            try:
                self._open(fingerprint)
            except BaseException:
                self._db.close()
                raise
        except sqlite3.Error as error:
            reason = "another polartrack ui has it open" if "locked" in str(error) else error
            raise InputError(f"cannot use the project {path} ({reason}): pass another --project") from error

    def _open(self, fingerprint: str) -> None:
        db = self._db
        db.execute("PRAGMA locking_mode = EXCLUSIVE")
        if not self._value("PRAGMA page_count"):
            db.executescript(f"BEGIN; {_SCHEMA}")
            with db:
                db.execute("INSERT INTO project VALUES (?, '{}')", [fingerprint])
        if self._value("PRAGMA application_id") != _APPLICATION_ID:
            raise sqlite3.DatabaseError("it is not a polartrack project")
        if (version := self._value("PRAGMA user_version")) != VERSION:
            raise sqlite3.DatabaseError(f"it has version {version}, and this release reads {VERSION}")
        if self._value("SELECT video FROM project") != fingerprint:
            raise sqlite3.DatabaseError("it belongs to another video")
        db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;")
        self.track = Track(db)
        self._load()

    def close(self) -> None:
        self._db.close()

    @contextmanager
    def step(self, label: str) -> Iterator[None]:
        """One undoable change, saved wholly or not at all. Rows added after it belong to it as well."""
        try:
            with self.track.transaction():
                step = self._db.execute("INSERT INTO history SELECT NULL, ?, targets FROM project", [label])
                self._forget("step <= ?", (step.lastrowid or 0) - UNDO_STEPS)
                yield
                self._db.execute(
                    "UPDATE project SET targets = ?", [_TARGETS.dump_json(self.targets).decode()]
                )
        except BaseException:
            self._load()
            raise

    @property
    def last_step(self) -> str | None:
        """What `undo` would take back."""
        return self._value("SELECT (SELECT label FROM history ORDER BY step DESC LIMIT 1)")

    def undo(self) -> None:
        if (step := self._value("SELECT max(step) FROM history")) is None:
            raise InputError("there is nothing to undo")
        with self.track.transaction():
            for statement in (
                "UPDATE project SET targets = (SELECT targets FROM history WHERE step = ?)",
                "DELETE FROM rows"
                " WHERE (target, frame) IN (SELECT target, frame FROM replaced WHERE step = ?)",
                "INSERT INTO rows SELECT frame, time, target, status, score, geometry FROM replaced"
                " WHERE step = ? AND status IS NOT NULL",
            ):
                self._db.execute(statement, [step])
            self._forget("step = ?", step)
        self._load()

    def new_target(self) -> str:
        """Add a target, within a `step`, and return its id."""
        id = str(max(map(int, self.targets), default=0) + 1)
        taken = {target.name for target in self.targets.values()}
        self.targets[id] = Subject(
            name=next(name for n in count(int(id)) if (name := f"Target {n}") not in taken)
        )
        self._codes[id] = np.zeros(self.clip.length or 0, np.int8)
        return id

    def add(self, rows: list[Row]) -> None:
        """Store rows as part of the latest step."""
        with self.track.transaction():
            self._remember((row.target, row.frame) for row in rows)
            self.track.add(rows)
        for row in rows:
            self._codes[row.target][row.frame] = _CODES[row.status]

    def clear(self, id: str, start: int, end: int) -> None:
        """Remove a target's rows and keyframes from `start` to `end` (exclusive), within a `step`."""
        self._remember((id, start + int(offset)) for offset in np.flatnonzero(self._codes[id][start:end]))
        self._db.execute("DELETE FROM rows WHERE target = ? AND frame >= ? AND frame < ?", [id, start, end])
        self._codes[id][start:end] = 0
        target = self.targets[id]
        target.keyframes = {
            frame: pose for frame, pose in target.keyframes.items() if not start <= frame < end
        }

    def row(self, id: str, frame: int) -> Row | None:
        return next((row for row in self.track.at(frame) if row.target == id), None)

    def found(self, id: str) -> np.ndarray:
        """The frames on which a target has a box."""
        return np.flatnonzero((self._codes[id] != 0) & (self._codes[id] != _CODES[Status.LOST]))

    def spans(self, id: str) -> list[tuple[int, int, Status]]:
        """A target's timeline: the start, exclusive end and status of each stretch."""
        codes, statuses = self._codes[id], list(Status)
        edges = np.flatnonzero(np.diff(codes, prepend=0, append=0)).tolist()
        return [(a, b, statuses[codes[a] - 1]) for a, b in pairwise(edges) if codes[a]]

    def named_track(self) -> Track:
        """A copy of the track under the targets' names."""
        track = Track()
        for id, target in self.targets.items():
            track.add(replace(row, target=target.name) for row in self.track.of(id))
        return track

    def _load(self) -> None:
        self.targets = _TARGETS.validate_json(self._value("SELECT targets FROM project"))
        self._codes = {id: np.zeros(self.clip.length or 0, np.int8) for id in self.targets}
        for id, frame, status in self._db.execute("SELECT target, frame, status FROM rows"):
            self._codes[id][frame] = _CODES[status]

    def _remember(self, places: Iterable[tuple[str, int]]) -> None:
        self._db.executemany(
            "INSERT OR IGNORE INTO replaced SELECT latest, :frame, time, :id, status, score, geometry"
            " FROM (SELECT max(step) AS latest FROM history)"
            " LEFT JOIN rows ON target = :id AND frame = :frame",
            ({"id": id, "frame": frame} for id, frame in places),
        )

    def _forget(self, condition: str, step: int) -> None:
        for table in ("history", "replaced"):
            self._db.execute(f"DELETE FROM {table} WHERE {condition}", [step])

    def _value(self, query: str) -> Any:
        return self._db.execute(query).fetchone()[0]
