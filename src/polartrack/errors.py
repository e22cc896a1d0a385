"""The package's exceptions. Each message names the offending value and the fix, in one line."""

from collections.abc import Iterator
from contextlib import contextmanager


class PolartrackError(Exception):
    """Base of every error that polartrack raises on purpose."""


class InputError(PolartrackError, ValueError):
    """A box, frame, file or setting that cannot be used."""


class MissingFileError(InputError):
    """A file that should be there is not."""


class VideoError(PolartrackError):
    """A video that cannot be opened, or that broke while it was read."""


class ModelError(PolartrackError):
    """A model that is missing, damaged or cannot run on the chosen device."""


class MissingExtraError(PolartrackError, ImportError):
    """An optional dependency is not installed."""


class PolartrackWarning(UserWarning):
    """The input was usable, but probably not what was meant."""


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Turn a failed import inside the block into an error that names the extra to install."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"{error.name} is not installed: install polartrack's '{extra}' extra "
            f'(in a clone: pip install ".[{extra}]")'
        ) from error
