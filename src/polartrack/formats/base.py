"""What all writers share."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Self

import numpy as np

from polartrack.formats.files import GrowingFile
from polartrack.formats.rows import Row


class Writer(ABC):
    """Takes a track one frame at a time, in any order of frames, holding no rows in memory."""

    needs_images = False
    _file: GrowingFile

    @abstractmethod
    def write(self, rows: Sequence[Row], image: np.ndarray | None = None) -> None:
        """Add rows of one frame. `image` is that frame in 8-bit RGB, if `needs_images`."""

    def close(self) -> None:
        """Finish the output."""
        self._file.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class Numbering(dict[str, int]):
    """Numbers names from 0 in order of first use."""

    def __missing__(self, name: str) -> int:
        return self.setdefault(name, len(self))
