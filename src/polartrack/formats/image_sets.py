"""Training sets for detectors: the frames as JPEG files, with COCO or YOLO labels. Each target is a class."""

import json
import warnings
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np

from polartrack.errors import InputError, PolartrackWarning
from polartrack.formats.base import Numbering, Writer
from polartrack.formats.files import GrowingFile, write_whole, writing
from polartrack.formats.rows import Clip, Row
from polartrack.geometry import Box

_JPEG_QUALITY = 95
_UNSEEN, _SAVED, _LEFT_OUT = range(3)


class _ImageSetWriter(Writer):
    needs_images = True

    def __init__(self, clip: Clip, images: Path) -> None:
        self._clip = clip
        self._images = images
        self._classes = Numbering()
        self._states = bytearray()  # By frame; tracking both ways can bring a frame twice.
        _clear(images, ".jpg")

    def _state(self, frame: int) -> int:
        self._states += bytes(max(frame + 1 - len(self._states), 0))
        return self._states[frame]

    def _save(self, frame: int, image: np.ndarray | None) -> None:
        if self._state(frame) == _SAVED:
            return
        if image is None:
            raise InputError(f"frame {frame} came without its image, which COCO and YOLO need")
        bgr = cv2.cvtColor(image, cv2.COLOR_RGB2BGR)
        _, jpeg = cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY])
        write_whole(self._images / f"{_stem(frame)}.jpg", jpeg.tobytes())
        self._states[frame] = _SAVED

    def _visible(self, row: Row) -> Box | None:
        """The part of a row's box inside the frame."""
        x, y, w, h = map(float, row.box)
        box = Box.from_corners(
            max(x, 0), max(y, 0), min(x + w, self._clip.width), min(y + h, self._clip.height)
        )
        return None if row.lost or box.w <= 0 or box.h <= 0 else box


class CocoWriter(_ImageSetWriter):
    """Annotations are streamed; images and classes are listed at `close`, in room claimed for them."""

    def __init__(self, folder: Path, clip: Clip) -> None:
        super().__init__(clip, folder / "images/default")
        opening = f'{{"info": {json.dumps({"description": clip.name})}, "licenses": [], "annotations": ['
        closing_text = '\n], "categories": [], "images": []}\n'
        self._file = GrowingFile(folder / "annotations/instances_default.json", opening, closing_text)
        self._count = 0

    def write(self, rows: Sequence[Row], image: np.ndarray | None = None) -> None:
        frame, count, records = rows[0].frame, self._count, ""
        room = len(self._image(frame))
        for row in rows:
            if row.target not in self._classes:
                self._file.reserve(len(json.dumps(row.target)) + 32)
            number = self._classes[row.target] + 1
            if box := self._visible(row):
                count += 1
                annotation = {
                    "id": count,
                    "image_id": frame + 1,
                    "category_id": number,
                    "track_id": number,
                    "bbox": [round(value, 3) for value in box],
                    "area": round(box.w * box.h, 3),
                    "iscrowd": 0,
                    "segmentation": [],
                }
                records += ("\n" if count == 1 else ",\n") + json.dumps(annotation)
        self._file.reserve(room + len(records))
        self._save(frame, image)
        self._file.append(records)
        self._count = count

    def close(self) -> None:
        categories = json.dumps([{"id": n + 1, "name": name} for name, n in self._classes.items()])
        with closing(self._file):
            self._file.append(f'\n], "categories": {categories}, "images": [', "]}\n")
            for index, frame in enumerate(n for n, state in enumerate(self._states) if state == _SAVED):
                self._file.append(self._image(frame).removeprefix("" if index else ","))

    def _image(self, frame: int) -> str:
        size = {"width": self._clip.width, "height": self._clip.height}
        return ",\n" + json.dumps({"id": frame + 1, "file_name": f"{_stem(frame)}.jpg", **size})


class YoloWriter(_ImageSetWriter):
    """A frame with a lost target is left out: an object without a label would be learned as background."""

    def __init__(self, folder: Path, clip: Clip) -> None:
        super().__init__(clip, folder / "images/train")
        self._labels = folder / "labels/train"
        _clear(self._labels, ".txt")
        self._file = GrowingFile(
            folder / "data.yaml", "train: images/train\nval: images/train\nnames: [", "]\n"
        )

    def write(self, rows: Sequence[Row], image: np.ndarray | None = None) -> None:
        frame, boxes = rows[0].frame, [box for row in rows if (box := self._visible(row))]
        label, state = self._labels / f"{_stem(frame)}.txt", self._state(frame)
        if len(boxes) < len(rows) or state == _LEFT_OUT:
            self._states[frame] = _LEFT_OUT
            (self._images / f"{_stem(frame)}.jpg").unlink(missing_ok=True)
            label.unlink(missing_ok=True)
            return
        width, height = self._clip.width, self._clip.height
        lines = label.read_text() if state == _SAVED else ""
        for row, (x, y, w, h) in zip(rows, boxes, strict=True):
            if row.target not in self._classes:
                self._file.append(", " * bool(self._classes) + json.dumps(row.target, ensure_ascii=False))
            place = f"{(x + w / 2) / width:.6f} {(y + h / 2) / height:.6f} {w / width:.6f} {h / height:.6f}"
            lines += f"{self._classes[row.target]} {place}\n"
        # The label first: alone it is ignored, whereas an image alone counts as background.
        write_whole(label, lines.encode())
        self._save(frame, image)

    def close(self) -> None:
        super().close()
        if count := self._states.count(_LEFT_OUT):
            message = f"{count} frames are left out of the YOLO set, as a target is lost on them"
            warnings.warn(message, PolartrackWarning, stacklevel=2)


def _stem(frame: int) -> str:
    return f"frame_{frame:06d}"


def _clear(folder: Path, suffix: str) -> None:
    """Remove the frames of an earlier export, and nothing else."""
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        for path in folder.glob(f"frame_{'[0-9]' * 6}*{suffix}"):
            path.unlink()
