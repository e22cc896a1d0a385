"""VOT's short-term sets of 2016 to 2019, annotated with rotated boxes."""

from functools import partial
from pathlib import Path

import numpy as np

from polartrack.datasets.catalogue import BenchmarkSequence, Catalogue, read_names
from polartrack.datasets.files import NumberedFrames, as_regions, read_rows
from polartrack.errors import MissingFileError
from polartrack.text import read_lines
from polartrack.video import read_image


def vot_catalogue(root: Path) -> Catalogue:
    """`list.txt`; `SEQ/groundtruth.txt`, `SEQ/*.tag`, and `00000001.jpg` in `SEQ/color/` or `SEQ/`."""
    return {name: partial(_read, root / name) for name in read_names(root / "list.txt")}


def _read(folder: Path) -> BenchmarkSequence:
    annotation = folder / "groundtruth.txt"
    regions = as_regions(read_rows(annotation), annotation)
    images = folder / "color" if (folder / "color").is_dir() else folder
    frames = NumberedFrames(images, "%08d.jpg", range(1, len(regions) + 1))
    tags = {}
    for path in sorted([*folder.glob("[!.]*.tag"), *folder.glob("[!.]*.label")]):
        flags = [bool(row[0]) for row in read_rows(path)[: len(regions)]]
        tags[path.stem.replace("_", " ")] = np.array(flags + [False] * (len(regions) - len(flags)))
    return BenchmarkSequence(folder.name, frames, regions, tags=tags, size=_size(folder, frames[0]))


def _size(folder: Path, image: Path) -> tuple[int, int]:
    lines = map(str.strip, read_lines(folder / "sequence")) if (folder / "sequence").is_file() else []
    facts = dict(line.partition("=")[::2] for line in lines)
    if facts.get("width", "").isdigit() and facts.get("height", "").isdigit():
        return int(facts["width"]), int(facts["height"])
    if not image.is_file():
        raise MissingFileError(f"{image} does not exist, and no `sequence` file gives the frame size")
    height, width = read_image(image).shape[:2]
    return width, height
