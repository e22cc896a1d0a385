"""Video files: streamed in order, or entered at any frame."""

import math
import threading
import warnings
from array import array
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager, suppress
from fractions import Fraction
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

import av
import numpy as np
from av.container import InputContainer

from polartrack.choices import core_count
from polartrack.errors import PolartrackWarning, VideoError
from polartrack.video.ahead import read_ahead
from polartrack.video.base import DEFAULT_FPS, Decoding, Frame, Frames, Video
from polartrack.video.picture import Developer

BACKWARD_BYTES = 96 << 20
_MOST_THREADS = 16
_AHEAD_FRAMES, _AHEAD_PIXELS = 8, 8 * 1920 * 1088
_TEXT_CODECS = {"ansi", "bintext", "xbin", "idf"}  # FFmpeg plays text files as terminal art
_MATROSKA_SEGMENT = bytes.fromhex("18538067")
_Decoded = Generator[tuple[int, float, av.VideoFrame]]


class _Index(NamedTuple):
    """Every frame's time, and the keyframes. Without usable timestamps, frame 0 is the only way in."""

    times: np.ndarray
    stamps: np.ndarray
    keys: np.ndarray

    def key_before(self, number: int) -> int:
        return int(self.keys[np.searchsorted(self.keys, number, "right") - 1])


def open_container(path: Path) -> InputContainer:
    """Open a file by its content. A playlist in it cannot reach the network."""
    try:
        return av.open(f"file:{path}", options={"protocol_whitelist": "file"})
    except OSError as error:
        raise VideoError(f"cannot read {path}: {error.strerror}") from error
    except av.FFmpegError as error:
        raise VideoError(f"{path} is not a video, or is too damaged to open") from error


def picture_stream(container: InputContainer, name: str) -> av.VideoStream:
    """The main video stream: not a cover picture or a thumbnail."""
    streams = [
        stream
        for stream in container.streams.video
        if stream.cctx
        and stream.cctx.name not in _TEXT_CODECS
        and not stream.disposition & av.stream.Disposition.attached_pic
    ]
    if not streams:
        raise VideoError(f"{name} is not a video: it holds no pictures that can be decoded")
    return max(streams, key=lambda stream: stream.cctx.width * stream.cctx.height)


def _is_cut_short(path: Path, stream: av.VideoStream) -> bool:
    """Whether the file is smaller than its own structure says. FFmpeg takes that for a normal end."""
    size = path.stat().st_size
    with path.open("rb") as file:
        _, segment, rest = (head := file.read(64)).partition(_MATROSKA_SEGMENT)
    if segment and rest[:2] == b"\x01\x00":  # any other start means that the size was never filled in
        return len(head) - len(rest) + 8 + int.from_bytes(rest[1:8]) > size
    if stream.container.format.name == "mpegts":
        return all(size % packet for packet in (188, 192, 204))
    entries = stream.index_entries
    return len(entries) > 0 and entries[len(entries) - 1].pos >= size


def _warn(message: str) -> None:
    warnings.warn(message, PolartrackWarning, stacklevel=2)


class VideoFile(Video):
    """A file that FFmpeg can decode.

    Attributes:
        time_base: seconds in one tick of the file's clock.
        origin: the first frame's time on the file's own clock, which the sound shares.
        colorspace: FFmpeg's number for the first frame's YUV matrix.
    """

    def __init__(self, path: Path, threads: int | None = None) -> None:
        self.name, self.path, self.files, self._threads = str(path), path, [path], threads or 0
        with open_container(path) as container:
            stream = picture_stream(container, self.name)
            self._first = first = self._first_frame(container, stream)
            self._stream_index, self._pixel_aspect = stream.index, stream.sample_aspect_ratio
            self.fps = float(stream.average_rate or stream.guessed_rate or DEFAULT_FPS)
            self.time_base = stream.time_base or Fraction(1, 90000)
            self.count_hint = (
                stream.frames or round((container.duration or 0) / av.time_base * self.fps) or None
            )
            # AVI keeps no display times, so FFmpeg's are wrong where frames are stored out of order.
            self._stamped = first.pts is not None and not (
                container.format.name == "avi" and stream.cctx.has_b_frames
            )
            # In MPEG program streams only some frames are stamped, and a seek changes the guesses between.
            self._seekable = self._stamped and container.format.name != "mpeg"
        self._first_stamp = first.pts or 0
        self.origin, self.colorspace = float(self._first_stamp * self.time_base), first.colorspace
        self._develop = self._developer()  # for `frame`, under the lock
        self.width, self.height = self._develop.size
        self._lock = threading.Lock()
        self._spares: list[InputContainer] = []
        self._cursor: tuple[int, _Decoded] | None = None

    @property
    def times(self) -> np.ndarray:
        return self._index.times

    def frames(self, start: int = 0, end: int | None = None, *, decoding: Decoding = "threads") -> Frames:
        develop = self._developer()

        def wanted() -> _Decoded:
            with closing(self._decode(start, inline=decoding == "inline")) as decoded:
                yield from islice(decoded, None if end is None else max(end - start, 0))

        depth = min(_AHEAD_FRAMES, _AHEAD_PIXELS // (self.width * self.height)) if decoding == "ahead" else 0
        with closing(read_ahead(wanted(), depth) if depth else wanted()) as decoded:
            for number, time, frame in decoded:
                yield Frame(number, time, develop(frame))

    def frames_backward(self, start: int, end: int) -> Frames:
        develop, end = self._developer(), min(end, self.count)
        room = max(BACKWARD_BYTES // sum(plane.buffer_size for plane in self._first.planes), 4)
        while end > start:
            # As many frames as fit, from a keyframe if there is one among them.
            low = max(start, end - min(room, 1024))
            keys = self._index.keys
            low = int(min(keys[np.searchsorted(keys, low) : np.searchsorted(keys, end)], default=low))
            with closing(self._decode(low)) as decoded:
                stretch = list(islice(decoded, end - low))
            while stretch:
                number, time, frame = stretch.pop()
                yield Frame(number, time, develop(frame))
            end = low

    def frame(self, number: int) -> Frame:
        self.check_number(number)
        with self._lock:
            cursor, self._cursor = self._cursor, None
            # Decoding on from the last frame asked for beats a seek, unless a keyframe lies between.
            if cursor is None or not self._index.key_before(number) <= cursor[0] <= number:
                cursor = number, self._decode(number, browsing=True)
            decoded = cursor[1]
            for found, time, frame in decoded:
                if found == number:
                    self._cursor = number + 1, decoded
                    return Frame(number, time, self._develop(frame))
        raise self._broken(number)

    def close(self) -> None:
        with self._lock:
            self._cursor = None
            while self._spares:
                self._spares.pop().close()

    @contextmanager
    def _container(self, seeking: bool, browsing: bool) -> Iterator[InputContainer]:
        """The open file. Opening reads its whole index, so one used for a seek waits for the next."""
        container = None
        with suppress(IndexError):
            container = self._spares.pop() if seeking else None
        container = container or open_container(self.path)
        try:
            yield container
        finally:
            if (seeking or browsing) and not self._spares:
                self._spares.append(container)
            else:
                container.close()

    def _developer(self) -> Developer:
        return Developer(self._first, self._pixel_aspect)

    def _broken(self, number: int) -> VideoError:
        return VideoError(f"{self.name} is damaged or cut short at frame {number}")

    def _first_frame(self, container: InputContainer, stream: av.VideoStream) -> av.VideoFrame:
        try:
            for frame in container.decode(stream):
                return frame
        except av.FFmpegError as error:
            raise VideoError(f"{self.name} is not a video, or is damaged at frame 0") from error
        raise VideoError(f"{self.name} holds no frames")

    @cached_property
    def _index(self) -> _Index:
        stamps, keys, usable = array("q"), array("q", [self._first_stamp]), self._seekable
        with open_container(self.path) as container:
            try:
                for packet in container.demux(container.streams[self._stream_index]) if usable else ():
                    if not packet.size or packet.is_discard:
                        continue
                    if packet.pts is None or (packet.is_keyframe and len(keys) > 1 and packet.pts < keys[-1]):
                        usable = False
                        break
                    if packet.pts >= self._first_stamp:
                        stamps.append(packet.pts)
                        if packet.is_keyframe and packet.pts > self._first_stamp:
                            keys.append(packet.pts)
            except av.FFmpegError:
                pass  # the frames up to the damage can still be reached
        ordered = np.sort(stamps)
        if usable and np.diff(ordered).all():
            return _Index(self._seconds(ordered), ordered, np.searchsorted(ordered, keys))
        times = array("d")
        with suppress(VideoError):
            times.extend(time for _, time, _ in self._decode(0))
        return _Index(np.array(times), ordered[:0], np.zeros(1, int))

    def _seconds(self, stamp: Any) -> Any:
        return (stamp - self._first_stamp) * self.time_base.numerator / self.time_base.denominator

    def _decode(self, start: int, browsing: bool = False, inline: bool = False) -> _Decoded:
        """Decoded frames from `start` on, with their numbers and times. `browsing` expects more jumps."""
        if start and start >= self.count:
            return
        jump = start > 0 and self._index.stamps.size > 0
        number, time, shift, warned = start if jump else 0, -1.0, 0.0, False
        with self._container(
            jump and not inline and self._index.key_before(start) > 0, browsing
        ) as container:
            stream = container.streams[self._stream_index]
            assert isinstance(stream, av.VideoStream)
            if not stream.cctx.is_open:
                # A skipped frame still takes a thread's turn, so a jump needs more threads than cores.
                usual = min(3 * core_count(), _MOST_THREADS) if browsing else 0
                stream.cctx.thread_type, stream.cctx.thread_count = (
                    "AUTO",
                    1 if inline else self._threads or usual,
                )
            try:
                for frame in self._pictures(container, stream, number):
                    if not self._stamped or frame.pts is None:
                        time = time + 1 / self.fps if number else 0.0
                    else:
                        stamped = self._seconds(frame.pts)
                        if stamped + shift <= time:  # the clock restarted, as in joined files
                            shift = time + 1 / self.fps - stamped
                        time = stamped + shift
                    if number >= start:
                        if frame.is_corrupt and not warned:
                            warned = True
                            _warn(f"{self.name} is damaged at frame {number}: the decoder patched it up")
                        yield number, time, frame
                    number += 1
            except (av.FFmpegError, EOFError) as error:
                raise self._broken(number) from error
            # An edit list may hide frames, but then it shortens the duration too.
            if stream.frames > number + 1 and (stream.duration or 0) * self.time_base > time + 3 / self.fps:
                _warn(f"{self.name} ends after {number} frames, though its header says {stream.frames}")

    def _pictures(
        self, container: InputContainer, stream: av.VideoStream, start: int
    ) -> Iterator[av.VideoFrame]:
        """What the decoder gives from a frame of the index on. Raises EOFError where the file breaks off."""
        decoder, wanted = stream.cctx, self._index.stamps[start] if start else -math.inf
        # A transport stream calls a packet corrupt for a skipped counter, as at every join of two files.
        strict, broken, whole_until = container.format.name != "mpegts", False, math.inf
        for packet in self._seek(container, start):
            if broken := strict and packet.is_corrupt:
                break
            if packet.size:
                # On the way to the start, frames that no other needs are not decoded.
                decoder.skip_frame = "NONREF" if packet.pts is not None and packet.pts < wanted else "DEFAULT"
                whole_until = math.inf if packet.dts is None else packet.dts
                yield from (
                    frame for frame in decoder.decode(packet) if frame.pts is None or frame.pts >= wanted
                )
        broken = broken or _is_cut_short(self.path, stream)
        for frame in decoder.decode(None):
            # Frames are stored out of order, so some may be missing before the last few of a broken file.
            if broken and (frame.pts is None or frame.pts > whole_until):
                break
            if frame.pts is None or frame.pts >= wanted:
                yield frame
        if broken:
            raise EOFError

    def _seek(self, container: InputContainer, number: int) -> Iterator[av.Packet]:
        """The packets from the last keyframe at or before a frame."""
        stream = container.streams[self._stream_index]
        if not number or not (key := self._index.key_before(number)):
            return container.demux(stream)
        stamp = int(self._index.stamps[key])
        # Some containers land late, so aim ever earlier until the keyframe itself comes by.
        for seconds in (0, 1, 10, 1e5):
            container.seek(stamp - int(seconds / self.time_base), stream=stream)
            packets = container.demux(stream)
            for packet in packets:
                if packet.pts == stamp:
                    return chain([packet], packets)
                if packet.dts is not None and packet.dts > stamp:
                    break
        raise self._broken(number)
