"""Data sets as pysot crops them, which is the only form of YouTube-BB that many people still hold."""

import json
from pathlib import Path

import numpy as np

from polartrack.datasets.catalogue import catalogue_of, load
from polartrack.datasets.files import NumberedFrames
from polartrack.datasets.sequence import Sequence
from polartrack.errors import InputError

_CROP_SIDE, _TEMPLATE_SIDE = 511, 127


def read_pysot_crops(root: Path, split: str = "train") -> list[Sequence]:
    """Read `SPLIT.json` (clip -> track -> frame -> corners) and `crop511/CLIP/FRAME.TRACK.x.jpg`.

    The corners give only the target's shape: each crop is centred on it, and scaled so that the target with
    its margin covers 127 x 127 pixels.
    """
    path, tracks = root / f"{split}.json", []
    try:
        for clip, objects in json.loads(path.read_bytes()).items():
            for track, labels in objects.items():
                boxes = {int(k): b for k, b in labels.items() if k.isdigit() and b[2] > b[0] and b[3] > b[1]}
                if numbers := sorted(boxes):
                    frames = NumberedFrames(root / "crop511" / clip, f"%06d.{track}.x.jpg", numbers)
                    tracks.append(Sequence(f"{clip}/{track}", frames, _centred([boxes[n] for n in numbers])))
    except (OSError, ValueError, AttributeError, LookupError, TypeError) as error:
        raise InputError(f"{path} is not a pysot annotation file: {error}") from error
    return [*load(catalogue_of(tracks), partial=True)]


def _centred(corners: list[list[float]]) -> np.ndarray:
    sides = np.diff(np.reshape(corners, (-1, 2, 2)), axis=1)[:, 0].astype(float)
    sides *= _TEMPLATE_SIDE / np.sqrt((sides + sides.mean(1, keepdims=True)).prod(1, keepdims=True))
    return np.hstack([(_CROP_SIDE - sides) / 2, sides])
