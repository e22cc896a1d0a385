"""Annotated clips: a folder per clip, holding a video file or images, and ``groundtruth.txt``."""

import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from polartrack.datasets.files import image_files, read_regions
from polartrack.datasets.sequence import Sequence
from polartrack.errors import InputError, PolartrackWarning

_ANNOTATION = "groundtruth.txt"
_VIDEO_SUFFIXES = {".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".mpg", ".mpeg", ".ts", ".mts", ".wmv"}


def read_clips(root: Path) -> list[Sequence]:
    """Read every clip at or below `root`, each named by its path from there.

    ``groundtruth.txt`` has a row a frame: 0-based x,y,w,h or eight corner values, ``nan`` when the target is
    out of sight. Images lie beside it or in one folder below it.
    """
    clips = []
    for annotation in _annotations(root):
        folder, regions = annotation.parent, read_regions(annotation)
        if np.isnan(regions).all():
            raise InputError(f"{annotation} has no box with an area: give x,y,w,h on at least one row")
        name = root.resolve().name if folder == root else folder.relative_to(root).as_posix()
        clips.append(Sequence(name, _frames(folder, len(regions)), regions))
    if not clips:
        raise InputError(f"no clips in {root}: each is a folder with a video or images, and {_ANNOTATION}")
    return clips


def _annotations(folder: Path) -> Iterator[Path]:
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder: name the folder that holds the clips")
    entries = _entries(folder)
    if found := [path for path in entries if path.name.lower() == _ANNOTATION]:
        yield found[0]
        return
    if below := [annotation for path in entries if path.is_dir() for annotation in _annotations(path)]:
        yield from below
    elif _videos(folder) or image_files(folder):
        warnings.warn(f"{folder} was left out: it has no {_ANNOTATION}", PolartrackWarning, stacklevel=2)


def _frames(folder: Path, rows: int) -> list[Path] | Path:
    videos = _videos(folder)
    if len(videos) == 1:
        return videos[0]
    runs = [run for path in (folder, *_entries(folder)) if path.is_dir() and (run := image_files(path))]
    fitting = [run for run in runs if len(run) == rows]
    if len(fitting) == 1:
        return fitting[0]
    if len(runs) == 1 and not videos:
        raise InputError(
            f"{folder} has {len(runs[0])} images but {rows} rows in {_ANNOTATION}: give one each"
        )
    raise InputError(f"{folder} holds {len(videos)} videos and {len(runs)} runs of images: give exactly one")


def _videos(folder: Path) -> list[Path]:
    return [path for path in _entries(folder) if path.suffix.lower() in _VIDEO_SUFFIXES]


def _entries(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if not path.name.startswith("."))
