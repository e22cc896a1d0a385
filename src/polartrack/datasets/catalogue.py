"""What the benchmarks' readers share: a list of the sequences that should exist, and a check that they do."""

import functools
import warnings
from collections import abc
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from polartrack.datasets.files import NumberedFrames, image_files, read_rows
from polartrack.datasets.sequence import Sequence
from polartrack.errors import InputError, MissingFileError, PolartrackWarning
from polartrack.text import read_lines


@dataclass(frozen=True, eq=False)
class BenchmarkSequence(Sequence):
    """A sequence, with what its benchmark needs to score it.

    Attributes:
        attributes: the difficulties that the whole sequence is labelled with.
        tags: a difficulty's name -> whether each frame has it.
        size: the frames' width and height, where the annotations give them.
        aliases: other toolkits' names for the sequence.
        withheld: only the first box is public; a server scores the rest.
    """

    attributes: tuple[str, ...] = ()
    tags: abc.Mapping[str, np.ndarray] = field(default_factory=dict)
    size: tuple[int, int] | None = None
    aliases: tuple[str, ...] = ()
    withheld: bool = False


# The name of every sequence that a data set should hold -> the function that reads it.
Catalogue = dict[str, abc.Callable[[], BenchmarkSequence]]


def catalogue_of(sequences: abc.Iterable[Sequence]) -> Catalogue:
    """The catalogue of sequences that are read already."""
    return {sequence.name: functools.partial(BenchmarkSequence, **vars(sequence)) for sequence in sequences}


def load(catalogue: Catalogue, *, partial: bool = False, frames: bool = True) -> list[BenchmarkSequence]:
    """Read every sequence. Missing ones are an error, or a warning if a `partial` copy will do.

    With `frames`, a sequence whose first or last image is absent counts as missing.
    """
    found, missing = [], {}
    for name, read in catalogue.items():
        try:
            sequence = read()
            if frames and not isinstance(sequence.frames, Path):
                for image in (sequence.frames[0], sequence.frames[-1]):
                    if not image.is_file():
                        raise MissingFileError(f"{image} does not exist")
            found.append(sequence)
        except MissingFileError as error:
            missing[name] = error
    if not catalogue:
        raise InputError("the data set lists no sequences: check the folder")
    if missing:
        message = (
            f"{len(missing)} of {len(catalogue)} sequences are missing: {some(missing)} "
            f"({next(iter(missing.values()))})"
        )
        if not found:
            raise InputError(f"{message}; check the folder")
        if not partial:
            raise InputError(f"{message}; complete the download, or pass --partial to use the rest")
        warnings.warn(message, PolartrackWarning, stacklevel=2)
    return found


def some(names: abc.Collection[str], most: int = 12) -> str:
    """Names for a one-line message."""
    return ", ".join(list(names)[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def read_names(path: Path) -> list[str]:
    """A list of sequences, one a line."""
    return [line.strip() for line in read_lines(path) if line.strip()]


def read_values(path: Path, count: int) -> np.ndarray:
    """Exactly `count` numbers, in one row or one column."""
    values = np.array([value for row in read_rows(path) for value in row])
    if len(values) != count:
        raise InputError(f"{path} holds {len(values)} values where {count} are needed")
    return values


def read_attributes(path: Path, names: abc.Sequence[str]) -> tuple[str, ...]:
    """The names that a row of flags switches on; none if there is no such file."""
    flags = read_values(path, len(names)) if path.is_file() else ()
    return tuple(name for name, flag in zip(names, flags, strict=False) if flag)


def first_box_only(name: str, folder: Path, pattern: str, first: int, box: np.ndarray) -> BenchmarkSequence:
    """A test sequence, whose length is known only from the images in `folder`, numbered from `first`."""
    count = len(image_files(folder)) if folder.is_dir() else 0
    if not count:
        raise MissingFileError(f"{folder} holds no images")
    regions = np.full((count, 4), np.nan)
    regions[0] = box
    frames = NumberedFrames(folder, pattern, range(first, first + count))
    return BenchmarkSequence(name, frames, regions, withheld=True)
