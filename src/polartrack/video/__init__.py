"""Frames in, from files, image folders and live streams; H.264 out."""

import os
import re
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from polartrack.errors import InputError, VideoError
from polartrack.video.ahead import read_ahead
from polartrack.video.base import DEFAULT_FPS, Frame, Video
from polartrack.video.file import VideoFile
from polartrack.video.images import ImageSequence, list_images, read_image
from polartrack.video.live import LiveVideo, camera_feed, public_name, stream_feed

__all__ = [
    "Frame",
    "LiveVideo",
    "Source",
    "Video",
    "list_images",
    "open_video",
    "public_name",
    "read_ahead",
    "read_image",
]

Source = str | Path | int | Iterable[str | Path]


def open_video(source: Source, *, fps: float | None = None, threads: int | None = None) -> Video:
    """Open a video file, a folder or list of images, a camera by its number, or a stream by its URL.

    Args:
        fps: the rate of images, which have no times of their own (default 30).
        threads: for decoding; by default one a core.
    """
    if fps is not None and not 0 < fps < float("inf"):
        raise InputError(f"fps is {fps:g}: give a positive number")
    if isinstance(source, int):
        return LiveVideo(f"camera {source}", partial(camera_feed, source))
    if not isinstance(source, str | os.PathLike):
        return ImageSequence(source, fps or DEFAULT_FPS)
    if isinstance(source, str) and re.match(r"(rtsps?|rtmps?|https?|srt|udp|tcp)://", source, re.IGNORECASE):
        return LiveVideo(public_name(source), partial(stream_feed, source))
    path = Path(source)
    if (camera := re.fullmatch(r"(?:/dev/video)?(\d{1,2})", str(source))) and not (
        path.is_file() or path.is_dir()
    ):
        return open_video(int(camera[1]))
    if path.is_dir():
        return ImageSequence(list_images(path), fps or DEFAULT_FPS, str(path))
    if fps is not None:
        raise InputError("fps is only for images: a video has its own times")
    if not path.is_file():
        problem = "is not a plain file" if path.exists() else "does not exist"
        raise VideoError(f"{path} {problem}: give a video file or a folder of images")
    return VideoFile(path, threads)
