"""UAV123. `uav123.txt` lists its sequences, each with its first image: long videos are cut into several."""

import re
from functools import partial
from pathlib import Path

from polartrack.datasets.catalogue import BenchmarkSequence, Catalogue, read_attributes, read_names
from polartrack.datasets.files import NumberedFrames, read_regions

_ATTRIBUTES = (
    "scale variation",
    "aspect ratio change",
    "low resolution",
    "fast motion",
    "full occlusion",
    "partial occlusion",
    "out of view",
    "background clutter",
    "illumination variation",
    "viewpoint change",
    "camera motion",
    "similar object",
)


def uav123_catalogue(root: Path) -> Catalogue:
    """`data_seq/UAV123/VIDEO/000001.jpg`, 1-based `anno/UAV123/SEQ.txt` and `anno/UAV123/att/SEQ.txt`."""
    table = map(str.split, read_names(Path(__file__).with_name("uav123.txt")))
    return {name: partial(_read, root, name, int(first)) for name, first in table}


def _read(root: Path, name: str, first: int) -> BenchmarkSequence:
    regions = read_regions(root / "anno/UAV123" / f"{name}.txt", boxes_only=True) - (1, 1, 0, 0)
    folder = root / "data_seq/UAV123" / re.sub(r"_\d+$", "", name)
    return BenchmarkSequence(
        name,
        NumberedFrames(folder, "%06d.jpg", range(first, first + len(regions))),
        regions,
        attributes=read_attributes(root / "anno/UAV123/att" / f"{name}.txt", _ATTRIBUTES),
    )
