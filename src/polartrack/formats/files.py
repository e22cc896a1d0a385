"""Output files that replace nothing unasked and stay valid whenever writing stops."""

from collections.abc import Iterable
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


class GrowingFile:
    """A text file of whole records followed by a closing text, even after Ctrl-C or a full disk."""

    def __init__(self, path: Path, opening: str = "", closing: str = "") -> None:
        self._path = path
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            self._file = path.open("wb", buffering=0)
        except OSError as error:
            raise OutputError(f"cannot write {path}: {error.strerror}") from error
        self._end = (0, b"")
        self.append(opening, closing)

    def append(self, record: str, closing: str | None = None) -> None:
        """Add a record, or leave the file as it was. `closing` replaces the closing text."""
        size, old_tail = self._end
        data = record.encode()
        tail = old_tail if closing is None else closing.encode()
        try:
            if old_tail:
                self._file.seek(size)
            left = data + tail
            while left:
                left = left[self._file.write(left) :]
            self._end = (size + len(data), tail)
        except BaseException as error:
            self._roll_back()
            if isinstance(error, OSError):
                raise OutputError(
                    f"cannot write {self._path}: {error.strerror}; what was written so far is valid"
                ) from error
            raise

    def close(self) -> None:
        self._file.close()

    def _roll_back(self) -> None:
        if self._path.is_file():
            size, tail = self._end
            self._file.seek(size)
            self._file.write(tail)  # These bytes were on the disk before, so there is room.
            self._file.truncate()
            self._file.seek(size)
