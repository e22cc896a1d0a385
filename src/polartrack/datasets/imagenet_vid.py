"""ImageNet VID: `Data/VID/SPLIT/**/CLIP/000000.JPEG`, mirrored as XML under `Annotations/`."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from polartrack.datasets.catalogue import catalogue_of, load
from polartrack.datasets.files import NumberedFrames
from polartrack.datasets.sequence import Sequence
from polartrack.errors import InputError


def read_imagenet_vid(root: Path, split: str = "train") -> list[Sequence]:
    """One sequence a track, from its first annotated frame to its last, with NaN in the gaps."""
    root = root / "ILSVRC2015" if (root / "ILSVRC2015").is_dir() else root
    annotations = root / "Annotations/VID" / split
    if not annotations.is_dir():
        raise InputError(f"{annotations} does not exist: name the ILSVRC2015 folder, and split train or val")
    tracks: list[Sequence] = []
    for clip in sorted(annotations.glob("*/*/" if split == "train" else "*/")):
        images = root / "Data/VID" / split / clip.relative_to(annotations)
        tracks += _tracks(clip, images)
    return [*load(catalogue_of(tracks), partial=True)]


def _tracks(clip: Path, images: Path) -> Iterator[Sequence]:
    tracks: dict[tuple[str, str], dict[int, list[float]]] = defaultdict(dict)
    for file in sorted(clip.glob("[0-9]*.xml")):
        try:
            for item in ElementTree.parse(file).iterfind("object"):
                x1, y1, x2, y2 = (
                    float(item.findtext(f"bndbox/{k}", "")) for k in ("xmin", "ymin", "xmax", "ymax")
                )
                track = tracks[item.findtext("trackid", ""), item.findtext("name", "")]
                track[int(file.stem)] = [x1, y1, x2 - x1 + 1, y2 - y1 + 1]
        except (ElementTree.ParseError, ValueError) as error:
            raise InputError(f"{file} is damaged: {error}") from error
    for (number, category), boxes in tracks.items():
        numbers = range(min(boxes), max(boxes) + 1)
        regions = np.array([boxes.get(frame, [np.nan] * 4) for frame in numbers])
        frames = NumberedFrames(images, "%06d.JPEG", numbers)
        yield Sequence(f"{clip.name}/{number}", frames, regions, category=category)
