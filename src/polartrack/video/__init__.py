"""Frames in, from files, image folders and live streams; H.264 out."""

import os
from collections.abc import Iterable
from pathlib import Path

from polartrack.errors import InputError, VideoError
from polartrack.video.ahead import read_ahead
from polartrack.video.base import DEFAULT_FPS, Frame, Video
from polartrack.video.file import VideoFile
from polartrack.video.images import ImageSequence, list_images, read_image

__all__ = ["Frame", "Source", "Video", "list_images", "open_video", "read_ahead", "read_image"]

Source = str | Path | Iterable[str | Path]


def open_video(source: Source, *, fps: float | None = None, threads: int | None = None) -> Video:
    """Open a video file, a folder of images, or a list of image files.

    Args:
        fps: the rate of images, which have no times of their own (default 30).
        threads: for decoding; by default one a core.
    """
    if fps is not None and not 0 < fps < float("inf"):
        raise InputError(f"fps is {fps:g}: give a positive number")
    if not isinstance(source, str | os.PathLike):
        return ImageSequence(source, fps or DEFAULT_FPS)
    path = Path(source)
    if path.is_dir():
        return ImageSequence(list_images(path), fps or DEFAULT_FPS, str(path))
    if fps is not None:
        raise InputError("fps is only for images: a video has its own times")
    if not path.exists():
        raise VideoError(f"{path} does not exist: give a video file or a folder of images")
    return VideoFile(path, threads)
