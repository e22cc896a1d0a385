"""GOT-10k: `SPLIT/list.txt`, and `SPLIT/SEQ/` with `00000001.jpg` and `groundtruth.txt`."""

import re
from functools import partial
from pathlib import Path

import numpy as np

from polartrack.datasets.catalogue import (
    BenchmarkSequence,
    Catalogue,
    first_box_only,
    load,
    read_names,
    read_values,
)
from polartrack.datasets.files import NumberedFrames, read_regions
from polartrack.datasets.sequence import Sequence
from polartrack.errors import InputError
from polartrack.text import read_lines


def read_got10k(root: Path, split: str = "train") -> list[Sequence]:
    """Read `train` or `val` for training."""
    return [*load(got10k_catalogue(root, split), partial=True)]


def got10k_catalogue(root: Path, split: str) -> Catalogue:
    """A split's sequences. `root` may be the split's own folder."""
    folder = root if (root / "list.txt").is_file() else root / split
    return {name: partial(_read, folder / name) for name in read_names(folder / "list.txt")}


def _read(folder: Path) -> BenchmarkSequence:
    regions = read_regions(folder / "groundtruth.txt", boxes_only=True)
    count = len(regions)
    if count == 1:
        return first_box_only(folder.name, folder, "%08d.jpg", 1, regions[0])
    regions[read_values(folder / "absence.label", count) > 0] = np.nan
    regions[read_values(folder / "cover.label", count) == 0] = np.nan
    facts = dict(line.strip().partition(": ")[::2] for line in read_lines(folder / "meta_info.ini"))
    size = re.fullmatch(r"\((\d+), *(\d+)\)", facts.get("resolution", ""))
    if not size:
        raise InputError(f"{folder / 'meta_info.ini'} lacks a line such as 'resolution: (1920, 1080)'")
    return BenchmarkSequence(
        folder.name,
        NumberedFrames(folder, "%08d.jpg", range(1, count + 1)),
        regions,
        category=facts.get("object_class"),
        attributes=(facts["root_class"],) if "root_class" in facts else (),
        size=(int(size[1]), int(size[2])),
    )
