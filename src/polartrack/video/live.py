"""Cameras and network streams: always the newest frame, never a growing queue."""

import re
import threading
import time
import warnings
from collections.abc import Callable, Generator
from contextlib import closing

import av
import cv2
import numpy as np

from polartrack.errors import InputError, PolartrackWarning, VideoError
from polartrack.video.base import DEFAULT_FPS, Decoding, Frame, Frames, Video
from polartrack.video.file import picture_stream
from polartrack.video.picture import Developer

STALL_SECONDS = 5.0
RETRY_PAUSES = (0.2, 1.0, 3.0)
_HEALTHY_FRAMES = 100  # a connection that gave this many has earned a full set of retries

Feed = Generator[tuple[float, np.ndarray]]
"""One connection's images, with seconds on any clock. It raises `VideoError` if it breaks or stalls."""


def public_name(url: str) -> str:
    """A URL without its user, password and query."""
    return re.sub(r"(?<=://).*@", "", url).partition("?")[0]


def stream_feed(url: str) -> Feed:
    """Connect to RTSP, or any other stream that FFmpeg reads."""
    name, options = public_name(url), {"rtsp_flags": "prefer_tcp", "analyzeduration": "500000"}
    try:
        with av.open(url, options=options, timeout=STALL_SECONDS) as container:
            if container.duration and url.lower().startswith("http"):
                raise InputError(f"{name} is a recording, not a live stream: download it first")
            stream, develop = picture_stream(container, name), None
            heard = time.monotonic()
            for packet in container.demux(stream):
                if not packet.size and time.monotonic() - heard >= STALL_SECONDS:
                    raise VideoError(f"{name} stalled")  # some formats report a timeout as the end
                try:
                    frames = packet.decode()
                except av.InvalidDataError:  # a lost packet spoils pictures only until the next keyframe
                    continue
                for frame in frames:
                    develop = develop or Developer(frame, stream.sample_aspect_ratio)
                    yield time.monotonic() if frame.time is None else frame.time, develop(frame)
                heard = time.monotonic()
    except av.FFmpegError as error:
        reason = "it stalled" if isinstance(error, av.ExitError) else error.strerror
        raise VideoError(f"cannot read {name}: {reason}") from None  # the cause would show the password


def camera_feed(number: int) -> Feed:
    """Open a camera of this computer."""
    camera = cv2.VideoCapture(number)
    try:
        while (image := camera.read()[1]) is not None:
            yield time.monotonic(), cv2.cvtColor(image, cv2.COLOR_BGR2RGB)
        raise VideoError(f"camera {number} gives no pictures: check that it is connected and not in use")
    finally:
        camera.release()


class LiveVideo(Video):
    """A source that does not wait. Frames are numbered as they arrive, so a dropped one leaves a gap.

    Attributes:
        dropped: frames that a newer one replaced before they were asked for.
    """

    live = True

    def __init__(self, name: str, connect: Callable[[], Feed]) -> None:
        self.name, self.files, self.fps, self.dropped = name, [], DEFAULT_FPS, 0
        self._connect, self._feed = connect, connect()
        if (first := next(self._feed, None)) is None:
            raise VideoError(f"{name} ended before its first frame")
        self._origin, self._first = first[0], Frame(0, 0.0, first[1])
        self.height, self.width = self._first.image.shape[:2]
        self._newest: Frame | None = None
        self._error: Exception | None = None
        self._changed, self._done = threading.Condition(), threading.Event()
        self._reader = threading.Thread(target=self._read, name="polartrack-live", daemon=True)
        self._reader.start()

    @property
    def times(self) -> np.ndarray:
        raise InputError(f"{self.name} is live: it is tracked forward, from boxes on its first frame")

    def frame(self, number: int) -> Frame:
        if number:
            self.check_number(number)
        return self._first

    def frames(self, start: int = 0, end: int | None = None, *, decoding: Decoding = "threads") -> Frames:
        frame: Frame | None = self.frame(start)
        while frame and (end is None or frame.number < end):
            yield frame
            with self._changed:
                self._changed.wait_for(lambda: self._newest or self._done.is_set())
                frame, self._newest = self._newest, None
        if self._error and not frame:
            raise self._error

    def close(self) -> None:
        self._done.set()
        self._reader.join(1)

    def _read(self) -> None:
        try:
            for frame in self._arrivals():
                with self._changed:
                    self.dropped += self._newest is not None
                    self._newest = frame
                    self._changed.notify()
                if self._done.is_set():
                    break
        except Exception as error:
            self._error = error
        with self._changed:
            self._done.set()
            self._changed.notify()

    def _arrivals(self) -> Frames:
        """Every frame after the first, across reconnections, on one rising clock."""
        last, heard, feed = self._first, time.monotonic(), self._feed
        origin, failures, connected_at = self._origin, 0, 0
        while True:
            try:
                with closing(feed):
                    for stamp, image in feed:
                        now = time.monotonic()
                        if stamp - origin <= last.time:
                            origin = stamp - last.time - (now - heard)
                        last, heard = Frame(last.number + 1, stamp - origin, image), now
                        yield last
                return
            except VideoError as error:
                failures = 0 if last.number - connected_at >= _HEALTHY_FRAMES else failures
                if failures == len(RETRY_PAUSES):
                    raise VideoError(
                        f"{error}; gave up after frame {last.number} and {failures} retries"
                    ) from None
                if self._done.wait(RETRY_PAUSES[failures]):
                    return
                warnings.warn(f"{error}; reconnecting", PolartrackWarning, stacklevel=1)
            feed, origin, failures, connected_at = self._connect(), np.inf, failures + 1, last.number
