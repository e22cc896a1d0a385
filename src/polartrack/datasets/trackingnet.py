"""TrackingNet: chunks `TRAIN_0` to `TRAIN_11` and `TEST`, each with `anno/SEQ.txt` and `frames/SEQ/0.jpg`."""

from functools import partial
from pathlib import Path

from polartrack.datasets.catalogue import BenchmarkSequence, Catalogue, first_box_only, load
from polartrack.datasets.files import NumberedFrames, read_regions
from polartrack.datasets.sequence import Sequence
from polartrack.errors import InputError


def read_trackingnet(root: Path, split: str = "train") -> list[Sequence]:
    """Read every training chunk that is there (`train`), or one chunk (`TRAIN_3`)."""
    return [*load(trackingnet_catalogue(root, split), partial=True)]


def trackingnet_catalogue(root: Path, split: str) -> Catalogue:
    """The sequences that have annotations or frames. `root` may be a chunk's own folder."""
    pattern = "TRAIN_*" if split == "train" else split.upper()
    chunks = [root] if (root / "anno").is_dir() else sorted(root.glob(pattern))
    if not chunks:
        raise InputError(f"{root} has no folder {pattern}: name the folder that holds TrackingNet's chunks")
    return {
        path.stem: partial(_read, chunk, path.stem)
        for chunk in chunks
        for path in sorted([*chunk.glob("anno/[!.]*.txt"), *chunk.glob("frames/[!.]*/")])
    }


def _read(chunk: Path, name: str) -> BenchmarkSequence:
    regions, folder = read_regions(chunk / "anno" / f"{name}.txt", boxes_only=True), chunk / "frames" / name
    if len(regions) == 1:
        return first_box_only(name, folder, "%d.jpg", 0, regions[0])
    return BenchmarkSequence(name, NumberedFrames(folder, "%d.jpg", range(len(regions))), regions)
