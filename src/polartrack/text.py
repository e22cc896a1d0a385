"""Text files that users bring."""

from pathlib import Path

from polartrack.errors import InputError, MissingFileError


def read_lines(path: Path) -> list[str]:
    """A text file's lines, with their endings."""
    try:
        return path.read_text(encoding="utf-8-sig").splitlines(keepends=True)
    except FileNotFoundError as error:
        raise MissingFileError(f"{path} does not exist") from error
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text: save it as UTF-8") from error
