"""Opening a writer by format, and writing a finished track."""

from collections.abc import Callable, Generator, Iterable
from pathlib import Path

import numpy as np

from polartrack.errors import InputError
from polartrack.formats.base import Writer
from polartrack.formats.cvat import CvatWriter
from polartrack.formats.files import check_output
from polartrack.formats.image_sets import CocoWriter, YoloWriter
from polartrack.formats.motion import smoothed_frames
from polartrack.formats.rows import Clip
from polartrack.formats.store import Track
from polartrack.formats.tables import CsvWriter, JsonLinesWriter, MotWriter

ENDINGS = {"csv": ".csv", "jsonl": ".jsonl", "mot": ".txt", "cvat": ".xml", "coco": "", "yolo": ""}
"""Each format's usual ending; empty where it makes a folder."""

_NEED_CLIP: dict[str, Callable[[Path, Clip], Writer]] = {
    "cvat": CvatWriter,
    "coco": CocoWriter,
    "yolo": YoloWriter,
}


def format_of(path: str | Path, format: str | None = None) -> str:
    """The format asked for, or else the one that the path's ending names."""
    by_ending = {ending: name for name, ending in ENDINGS.items() if ending}
    name = format.lower() if format else by_ending.get(Path(path).suffix.lower())
    if name not in ENDINGS:
        problem = f"there is no format {format!r}" if format else f"cannot tell the format of {path}"
        raise InputError(
            f"{problem}: end the name in {', '.join(by_ending)}, or pass --format {'|'.join(ENDINGS)}"
        )
    return name


def open_writer(
    path: str | Path,
    clip: Clip | None = None,
    format: str | None = None,
    *,
    overwrite: bool = False,
    inputs: Iterable[Path] = (),
    smoothed: bool = False,
) -> Writer:
    """Start an output.

    Args:
        path: a file, or a folder for the formats that hold images.
        clip: the video's name and size, which cvat, coco and yolo record.
        format: a key of `ENDINGS`; by default, the one that the path's ending names.
        overwrite: whether an earlier result may be replaced.
        inputs: paths that are never replaced.
        smoothed: whether the rows will carry `smooth`.
    """
    path, format = Path(path), format_of(path, format)
    check_output(path, overwrite, inputs)
    if format == "csv":
        return CsvWriter(path, smoothed)
    if format == "jsonl":
        return JsonLinesWriter(path)
    if smoothed:
        raise InputError(f"{format} has no room for a smoothed track beside the raw one: use csv or jsonl")
    if format == "mot":
        return MotWriter(path)
    if clip is None:
        raise InputError(f"{format} needs the video that was tracked: pass --video")
    return _NEED_CLIP[format](path, clip)


def write_track(
    track: Track,
    path: str | Path,
    clip: Clip | None = None,
    format: str | None = None,
    *,
    image_at: Callable[[int], np.ndarray] | None = None,
    smooth: float | None = None,
    overwrite: bool = False,
    inputs: Iterable[Path] = (),
) -> Generator[int]:
    """Write a finished track, yielding each frame's number when done. Closing it early leaves a valid part.

    Args:
        image_at: gives a frame's 8-bit RGB image by number, for coco and yolo.
        smooth: a window in seconds, to write a smoothed track beside the raw one.
    """
    if clip and clip.length is not None and track.last_frame() >= clip.length:
        raise InputError(
            f"the track reaches frame {track.last_frame()}, but {clip.name} has {clip.length} frames: "
            "give the video that was tracked"
        )
    frames = track.frames() if smooth is None else smoothed_frames(track, smooth)
    with open_writer(path, clip, format, overwrite=overwrite, inputs=inputs, smoothed=bool(smooth)) as writer:
        for rows in frames:
            writer.write(rows, image_at(rows[0].frame) if image_at and writer.needs_images else None)
            yield rows[0].frame
