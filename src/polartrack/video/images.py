"""Image files as the frames of a video."""

import re
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np

from polartrack.errors import VideoError
from polartrack.video.base import Decoding, Frame, Frames, Video

IMAGE_SUFFIXES = {".bmp", ".jp2", ".jpeg", ".jpg", ".pgm", ".png", ".pnm", ".ppm", ".tif", ".tiff", ".webp"}


def list_images(folder: Path) -> list[Path]:
    """A folder's images in natural order (2 before 10), without hidden files."""
    found = (p for p in folder.iterdir() if p.suffix.lower() in IMAGE_SUFFIXES and not p.name.startswith("."))
    return sorted(found, key=_natural_key)


def _natural_key(path: Path) -> tuple[list[str | int], str]:
    parts = re.split(r"(\d+)", path.stem.casefold())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)], path.name


def read_image(path: Path) -> np.ndarray:
    """An image file as `Frame.image` describes it, turned as its EXIF tag says."""
    try:
        data = np.fromfile(path, np.uint8)
        image = cv2.imdecode(data, cv2.IMREAD_ANYDEPTH | cv2.IMREAD_ANYCOLOR) if data.size else None
    except OSError as error:
        raise VideoError(f"cannot read {path}: {error.strerror}") from error
    except cv2.error:
        image = None
    if image is None:
        raise VideoError(f"{path} is damaged or not an image")
    if image.ndim == 3:
        return cv2.cvtColor(image, cv2.COLOR_BGR2RGB, image) if image.dtype == np.uint8 else image[..., ::-1]
    return cv2.cvtColor(image, cv2.COLOR_GRAY2RGB) if image.dtype == np.uint8 else image


class ImageSequence(Video):
    """Images of one size, shown at a steady rate."""

    def __init__(self, files: Iterable[str | Path], fps: float, name: str = "the list of images") -> None:
        self.name, self.files, self.fps = name, [Path(file) for file in files], fps
        if not self.files:
            raise VideoError(
                f"{name} holds no images: give a video file, or a folder of PNG, JPEG or TIFF files"
            )
        self.count_hint = len(self.files)
        self.height, self.width = read_image(self.files[0]).shape[:2]

    @cached_property
    def times(self) -> np.ndarray:
        return np.arange(len(self.files)) / self.fps

    def frames(self, start: int = 0, end: int | None = None, *, decoding: Decoding = "threads") -> Frames:
        for number in range(len(self.files))[start:end]:
            image = read_image(self.files[number])
            if image.shape[:2] != (self.height, self.width):
                raise VideoError(
                    f"{self.files[number]} (frame {number}) is {image.shape[1]}x{image.shape[0]}, "
                    f"but the frames before it are {self.width}x{self.height}"
                )
            yield Frame(number, number / self.fps, image)
