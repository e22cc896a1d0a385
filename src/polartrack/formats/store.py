"""A track on disk, so that sorting it and looking rows up need no more memory as it grows."""

import sqlite3
import struct
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from itertools import groupby
from operator import attrgetter

import numpy as np

from polartrack.formats.files import OutputError
from polartrack.formats.rows import GEOMETRY, Row

_GEOMETRY = struct.Struct(f"<{len(GEOMETRY)}d")
_SCHEMA = """
CREATE TABLE IF NOT EXISTS rows (
    frame INTEGER, time REAL, target TEXT, status TEXT, score REAL, geometry BLOB, UNIQUE (target, frame)
);
CREATE INDEX IF NOT EXISTS rows_by_frame ON rows (frame);
"""


class Track:
    """The rows of any number of targets, in the table `rows` of `database` or of a temporary one."""

    def __init__(self, database: sqlite3.Connection | None = None) -> None:
        self._db = database or sqlite3.connect("", check_same_thread=False)
        self._db.executescript(_SCHEMA)

    def add(self, rows: Iterable[Row]) -> None:
        """Store rows in one transaction, replacing any of the same target and frame."""
        values = (
            (r.frame, r.time, r.target, r.status, float(r.score), _GEOMETRY.pack(*r.geometry)) for r in rows
        )
        with self.transaction():
            self._db.executemany("INSERT OR REPLACE INTO rows VALUES (?, ?, ?, ?, ?, ?)", values)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Keep all of the block's changes to the database, or none. An inner block joins the outer one."""
        try:
            with nullcontext() if self._db.in_transaction else self._db:
                yield
        except sqlite3.OperationalError as error:
            raise OutputError(f"cannot store the track: {error}") from error

    def __len__(self) -> int:
        return self._db.execute("SELECT count(*) FROM rows").fetchone()[0]

    def targets(self) -> list[str]:
        """The targets' names, in order of first appearance."""
        query = "SELECT target FROM rows GROUP BY target ORDER BY min(frame), min(rowid)"
        return [name for (name,) in self._db.execute(query)]

    def last_frame(self) -> int:
        """The highest frame number, or -1."""
        return self._db.execute("SELECT coalesce(max(frame), -1) FROM rows").fetchone()[0]

    def of(self, target: str) -> Iterator[Row]:
        """One target's rows, in order of frames."""
        return self._select("target = ? ORDER BY frame", target)

    def at(self, frame: int) -> list[Row]:
        """One frame's rows."""
        return list(self._select("frame = ?", frame))

    def frames(self) -> Iterator[list[Row]]:
        """Each frame's rows, in order of frames."""
        return (list(rows) for _, rows in groupby(self._select("1 ORDER BY frame"), attrgetter("frame")))

    def series(self, target: str) -> np.ndarray:
        """A target's (N, 7) frame, time, x, y, w, h and angle, without the frames where it is lost."""
        values = ((row.frame, row.time, *row.box, row.angle) for row in self.of(target) if not row.lost)
        return np.fromiter(values, np.dtype((float, 7)))

    def close(self) -> None:
        self._db.close()

    def _select(self, condition: str, *values: object) -> Iterator[Row]:
        for frame, time, target, status, score, geometry in self._db.execute(
            f"SELECT * FROM rows WHERE {condition}", values
        ):
            yield Row.from_values(frame, time, target, status, score, _GEOMETRY.unpack(geometry))
