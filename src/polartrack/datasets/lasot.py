"""LaSOT: `CLASS/CLASS-N/` with `img/00000001.jpg`, `groundtruth.txt` and two files of absence flags."""

from functools import partial
from pathlib import Path

import numpy as np

from polartrack.datasets.catalogue import (
    BenchmarkSequence,
    Catalogue,
    load,
    read_attributes,
    read_names,
    read_values,
)
from polartrack.datasets.files import NumberedFrames, read_regions
from polartrack.datasets.sequence import Sequence
from polartrack.errors import InputError

_ATTRIBUTES = (
    "illumination variation",
    "partial occlusion",
    "deformation",
    "motion blur",
    "camera motion",
    "rotation",
    "background clutter",
    "viewpoint change",
    "scale variation",
    "full occlusion",
    "fast motion",
    "out of view",
    "low resolution",
    "aspect ratio change",
)


def read_lasot(root: Path, split: str = "train") -> list[Sequence]:
    """Read the `train` split for training."""
    return [*load(lasot_catalogue(root, split), partial=True)]


def lasot_catalogue(root: Path, split: str) -> Catalogue:
    """The sequences in `training_set.txt` or `testing_set.txt`: the splits share their folders."""
    listing = root / f"{split}ing_set.txt"
    if split not in {"train", "test"}:
        raise InputError(f"LaSOT has no split {split!r}: choose train or test")
    if not listing.is_file():
        raise InputError(
            f"{listing} does not exist: it defines the split, so copy it there from LaSOT's site"
        )
    return {name: partial(_read, root, name) for name in read_names(listing)}


def _read(root: Path, name: str) -> BenchmarkSequence:
    category = name.rpartition("-")[0]
    folder = root / name if (root / name).is_dir() else root / category / name
    regions = read_regions(folder / "groundtruth.txt", boxes_only=True)
    for flags in ("full_occlusion.txt", "out_of_view.txt"):
        regions[read_values(folder / flags, len(regions)) > 0] = np.nan
    return BenchmarkSequence(
        name,
        NumberedFrames(folder / "img", "%08d.jpg", range(1, len(regions) + 1)),
        regions,
        category=category,
        attributes=read_attributes(root / "att" / f"{name}.txt", _ATTRIBUTES),
    )
