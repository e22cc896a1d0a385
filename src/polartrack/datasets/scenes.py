"""Readers for videos that were annotated for other tasks: MOT, DAVIS, ETH-80 and JHMDB."""

from collections import defaultdict
from pathlib import Path
from string import digits

import numpy as np

from polartrack.datasets.sequence import Sequence
from polartrack.datasets.stills import mask_box
from polartrack.geometry import Box

_LEAST_VISIBLE = 0.5
_MOT16_COLUMNS = 9
_MOT16_CLASSES = {1: "person", 2: "person", 3: "car", 4: "bicycle", 5: "motorbike", 7: "person"}


def read_mot(root: Path) -> list[Sequence]:
    """Every `SCENE/gt/gt.txt` with `SCENE/img1/` below `root`; a sequence for each identity.

    Rows past the last image and, where visibility is given, mostly hidden objects are left out.
    """
    found = []
    for file in sorted(root.rglob("gt/gt.txt")):
        scene = file.parents[1]
        frames = sorted(scene.glob("img1/*.jpg"))
        rows = np.loadtxt(file, delimiter=",", ndmin=2)
        rows = rows[rows[:, 0] <= len(frames)]
        if rows.shape[1] == _MOT16_COLUMNS:
            rows = rows[np.isin(rows[:, 7], list(_MOT16_CLASSES)) & (rows[:, 8] >= _LEAST_VISIBLE)]
        else:
            rows[:, 7] = 1
        for identity in np.unique(rows[:, 1]):
            own = rows[rows[:, 1] == identity]
            regions = np.full((len(frames), 4), np.nan)
            regions[own[:, 0].astype(int) - 1] = own[:, 2:6] - (1, 1, 0, 0)
            found.append(
                Sequence(f"{scene.name}-{identity:g}", frames, regions, None, _MOT16_CLASSES[int(own[0, 7])])
            )
    return found


def read_davis(root: Path) -> list[Sequence]:
    """DAVIS 2016: `JPEGImages/480p/CLIP/*.jpg` and `Annotations/480p/CLIP/*.png`."""
    found = []
    for folder in sorted(root.glob("Annotations/480p/*/")):
        masks = sorted(folder.glob("*.png"))
        frames = [root / "JPEGImages/480p" / folder.name / f"{mask.stem}.jpg" for mask in masks]
        regions = np.array([mask_box(mask, whole=True) for mask in masks])
        found.append(Sequence(folder.name, frames, regions, masks))
    return found


def read_eth80(root: Path) -> list[Sequence]:
    """`CLASS/OBJECT/VIEW.png` and `CLASS/OBJECT/maps/VIEW-map.png`: each object's views, as its frames."""
    found = []
    for folder in sorted(root.glob("*/*/maps/")):
        masks = sorted(folder.glob("*-map.png"))
        frames = [folder.parent / mask.name.replace("-map", "") for mask in masks]
        name, regions = frames[0].name.partition("-")[0], np.array([mask_box(mask) for mask in masks])
        found.append(Sequence(name, frames, regions, masks, f"model {name.rstrip(digits)}"))
    return found


def read_jhmdb(root: Path) -> list[Sequence]:
    """`data/ACTION/CLIP.avi`, with YOWO's boxes in `groundtruths_jhmdb/ACTION_CLIP_00001.txt`."""
    boxes = defaultdict(list)
    for file in sorted(root.glob("groundtruths_jhmdb/*.txt")):
        boxes[file.stem.rpartition("_")[0]].append(
            Box.from_corners(*map(float, file.read_text().split()[1:5]))
        )
    return [
        Sequence(name, video, np.array(boxes[name]), None, "person")
        for video in sorted(root.glob("data/*/*.avi"))
        if (name := f"{video.parent.name}_{video.stem}") in boxes
    ]
