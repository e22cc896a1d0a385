"""YouTube-BoundingBoxes: the published CSV, beside the labelled frames of the videos that the user holds."""

import csv
from collections import defaultdict
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from polartrack.datasets.catalogue import BenchmarkSequence, Catalogue, load
from polartrack.datasets.files import NumberedFrames
from polartrack.datasets.sequence import Sequence
from polartrack.errors import InputError, MissingFileError, needs_extra
from polartrack.video import open_video

# video -> (class name, object id) -> milliseconds -> xmin, xmax, ymin, ymax as fractions of the frame
_Labels = dict[str, dict[tuple[str, str], dict[int, tuple[float, ...]]]]


def read_youtube_bb(root: Path, split: str = "train") -> list[Sequence]:
    """Read `yt_bb_detection_SPLIT.csv` and `frames/YOUTUBE_ID/MILLISECONDS.jpg`: about a frame a second."""
    catalogue: Catalogue = {}
    for video, tracks in _read_labels(root, split).items():
        for (category, number), labels in tracks.items():
            name = f"{video}/{category}-{number}"
            catalogue[name] = partial(_track, name, root / "frames" / video, category, labels)
    return [*load(catalogue, partial=True)]


def extract_frames(root: Path, split: str = "train") -> None:
    """Write the labelled frames of each `videos/YOUTUBE_ID.*` to `frames/`. Frames already there are kept."""
    labels = _read_labels(root, split)
    for file in sorted((root / "videos").iterdir()):
        folder = root / "frames" / file.stem
        times = {time for track in labels.get(file.stem, {}).values() for time in track}
        if not (times := {time for time in times if not (folder / f"{time}.jpg").exists()}):
            continue
        folder.mkdir(parents=True, exist_ok=True)
        with open_video(file) as video:
            for time in sorted(times):
                number = video.number_at(time / 1000 - 0.5 / video.fps)
                if number < video.count:
                    image = video.displayable(video.frame(number).image)
                    cv2.imencode(".jpg", image[..., ::-1])[1].tofile(folder / ".unfinished")
                    (folder / ".unfinished").replace(folder / f"{time}.jpg")


def _read_labels(root: Path, split: str) -> _Labels:
    path = root / f"yt_bb_detection_{split}.csv"
    if not path.is_file():
        raise InputError(
            f"{path} does not exist: name the folder that holds it, and split train or validation"
        )
    labels: _Labels = defaultdict(lambda: defaultdict(dict))
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = csv.reader(file)
        try:
            for video, time, _, category, number, presence, *fractions in filter(None, rows):
                left, right, top, bottom = edges = tuple(map(float, fractions))
                if presence == "present" and 0 <= left < right and 0 <= top < bottom:
                    labels[video][category, number][int(time)] = edges
        except ValueError as error:
            raise InputError(f"{path}, line {rows.line_num} is not a row of YouTube-BB: {error}") from error
    return labels


def _track(name: str, folder: Path, category: str, labels: dict[int, tuple[float, ...]]) -> BenchmarkSequence:
    with needs_extra("train"):
        from PIL import Image  # reads a size without decoding the picture

    times = [time for time in sorted(labels) if (folder / f"{time}.jpg").is_file()]
    if not times:
        raise MissingFileError(f"{folder} holds none of its frames")
    frames = NumberedFrames(folder, "%d.jpg", times)
    with Image.open(frames[0]) as image:
        size = image.size
    left, right, top, bottom = np.array([labels[time] for time in times]).T
    regions = np.column_stack([left, top, right - left, bottom - top]) * np.tile(size, 2)
    return BenchmarkSequence(name, frames, regions, category=category)
