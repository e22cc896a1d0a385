"""Output files that replace nothing unasked and stay valid whenever writing stops."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from polartrack.errors import InputError, PolartrackError


class OutputError(PolartrackError):
    """An output that cannot be written."""


def check_output(path: Path, overwrite: bool = False, inputs: Iterable[Path] = ()) -> None:
    """Refuse an output that is or holds one of the inputs, or that exists and may not be replaced."""
    if not path.exists():
        return
    for source in inputs:
        if source.exists() and any(map(path.samefile, (source, *source.resolve().parents))):
            raise InputError(f"output {path} would replace the input {source}: choose another name")
    taken = any(path.iterdir()) if path.is_dir() else path.is_file()
    if taken and not overwrite:
        raise InputError(f"{path} already exists: choose another name, or pass --overwrite")


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn the system's errors inside the block into one that names the output."""
    try:
        yield
    except OSError as error:
        raise OutputError(f"cannot write {path}: {error.strerror}") from error


def write_whole(path: Path, data: bytes) -> None:
    """Write a small file completely or not at all."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(data)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


class GrowingFile:
    """A text file of whole records followed by a closing text, even after Ctrl-C or a full disk."""

    def __init__(self, path: Path, opening: str = "", closing: str = "") -> None:
        self._path = path
        with writing(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            self._file = path.open("wb", buffering=0)
        self._end = (0, b"")
        self.append(opening, closing)

    def append(self, record: str, closing: str | None = None) -> None:
        """Add a record, or leave the file as it was. `closing` replaces the closing text."""
        size, old_tail = self._end
        data = record.encode(errors="replace")
        tail = old_tail if closing is None else closing.encode()
        with writing(self._path):
            try:
                if old_tail:
                    self._file.seek(size)
                self._write(data + tail)
                self._end = (size + len(data), tail)
            except BaseException:
                self._trim()
                raise

    def reserve(self, size: int) -> None:
        """Claim room for later records, as spaces after the closing text."""
        with writing(self._path):
            self._file.seek(0, os.SEEK_END)
            self._write(b" " * size)

    def close(self) -> None:
        with self._file:
            self._trim()

    def _write(self, data: bytes) -> None:
        while data:
            data = data[self._file.write(data) :]

    def _trim(self) -> None:
        """Drop unfinished records and unused room. The closing text lands on bytes already on the disk."""
        if self._path.is_file():
            size, tail = self._end
            self._file.seek(size)
            self._write(tail)
            self._file.truncate()
