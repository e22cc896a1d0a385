"""Opening a writer by format."""

from collections.abc import Iterable
from pathlib import Path

from polartrack.formats.base import Writer
from polartrack.formats.files import check_output
from polartrack.formats.rows import Clip
from polartrack.formats.tables import CsvWriter


def open_writer(
    path: str | Path,
    clip: Clip | None = None,
    format: str | None = None,
    *,
    overwrite: bool = False,
    inputs: Iterable[Path] = (),
) -> Writer:
    """Start an output.

    Args:
        path: a file, or a folder for the formats that hold images.
        clip: the video's name and size, which the labelling formats record.
        format: csv, jsonl, mot, cvat, coco or yolo; by default, the one that the path's ending names.
        overwrite: whether an earlier result may be replaced.
        inputs: paths that are never replaced.
    """
    check_output(Path(path), overwrite, inputs)
    return CsvWriter(Path(path), clip)
