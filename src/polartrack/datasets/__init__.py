"""Data sets, each read in its own layout into a list of `Sequence` objects. Nothing is ever downloaded."""

import inspect
from importlib import import_module
from pathlib import Path

from polartrack.datasets.sequence import Sequence
from polartrack.errors import InputError

__all__ = ["READERS", "Sequence", "read_dataset"]

# Layout name -> module and function. A reader takes the root folder, and `split` if the data set has splits.
READERS = {
    "clips": ("clips", "read_clips"),
    "voc": ("stills", "read_voc"),
    "coco": ("stills", "read_coco"),
    "yolo": ("stills", "read_yolo"),
    "masks": ("stills", "read_masks"),
    "mot": ("scenes", "read_mot"),
    "eth80": ("scenes", "read_eth80"),
    "davis": ("scenes", "read_davis"),
    "jhmdb": ("scenes", "read_jhmdb"),
    "got10k": ("got10k", "read_got10k"),
    "lasot": ("lasot", "read_lasot"),
    "trackingnet": ("trackingnet", "read_trackingnet"),
    "imagenet-vid": ("imagenet_vid", "read_imagenet_vid"),
    "youtube-bb": ("youtube_bb", "read_youtube_bb"),
    "pysot-crops": ("pysot_crops", "read_pysot_crops"),
}


def read_dataset(layout: str, root: Path, split: str | None = None) -> list[Sequence]:
    """Read the data set at `root`. Without `split`, a data set that has splits gives its training split."""
    if layout not in READERS:
        raise InputError(f"unknown data set layout {layout!r}: choose from {', '.join(READERS)}")
    if not root.is_dir():
        raise InputError(f"{root} is not a folder: name the folder that holds the {layout} data set")
    module, name = READERS[layout]
    reader = getattr(import_module(f"{__name__}.{module}"), name)
    if split is not None and "split" not in inspect.signature(reader).parameters:
        raise InputError(f"the {layout} layout has no splits: leave out split {split!r}")
    sequences = reader(root) if split is None else reader(root, split)
    if not sequences:
        raise InputError(f"{root} holds no {layout} data: check the folder and the layout")
    return sequences
