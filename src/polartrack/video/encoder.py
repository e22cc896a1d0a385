"""Writing H.264 video that browsers play, with the source's sound and timing."""

import struct
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
from av.container import OutputContainer

from polartrack.video.base import Video
from polartrack.video.file import VideoFile, open_container
from polartrack.video.picture import UNTAGGED

_TICK = Fraction(1, 120000)  # whole ticks at every usual rate, 23.976 included
_BT709, _BT601 = 1, 6
# Written in one-second pieces that play by themselves, and made into a plain MP4 on closing.
_MUXER = {"movflags": "hybrid_fragmented+delay_moov", "frag_duration": "1000000"}


class _Sound:
    """A file's main sound track, copied if it is AAC and otherwise converted to it."""

    def __init__(self, source: VideoFile, output: OutputContainer, start: float) -> None:
        self._input, self._output = open_container(source.path), output
        self._start, self._time = source.origin + start, -np.inf
        playable = [stream for stream in self._input.streams.audio if stream.cctx and stream.cctx.rate]
        self._packets: Iterator[av.Packet] = iter(())
        if playable:
            sound = playable[0]
            # Transport streams wrap AAC in a way that MP4 does not take.
            self._copied = sound.cctx.name == "aac" and self._input.format.name != "mpegts"
            if self._copied:
                copy = output.add_stream_from_template(sound)
            else:
                copy = output.add_stream(
                    "aac", 48000, layout="mono" if sound.cctx.channels == 1 else "stereo"
                )
            self._packets = self._read(sound, copy)

    def _read(self, sound: av.AudioStream, copy: av.AudioStream) -> Generator[av.Packet]:
        assert sound.time_base
        shift = round(self._start / sound.time_base)
        with suppress(av.FFmpegError):  # damaged sound ends early; the pictures go on
            for packet in self._input.demux(sound):
                if packet.pts is None or packet.is_corrupt or (packet.pts - shift) * sound.time_base < -0.05:
                    continue
                packet.pts = packet.dts = packet.pts - shift
                if self._copied:
                    packet.stream = copy
                    yield packet
                else:
                    for samples in packet.decode():
                        yield from copy.encode(samples)
        if not self._copied:
            yield from copy.encode()

    def write_until(self, time: float) -> None:
        while self._time < time and (packet := next(self._packets, None)) is not None:
            assert packet.pts is not None and packet.time_base
            if (begins := float(packet.pts * packet.time_base)) > self._time:
                self._time = begins
                self._output.mux(packet)

    def close(self) -> None:
        self._input.close()


class Encoder:
    """An MP4 file, given frames with their times. An odd width or height gains a pixel."""

    def __init__(self, path: Path, width: int, height: int, fps: float, source: Video | None = None) -> None:
        self._path, self._period = path, 1 / fps
        self._source = source if isinstance(source, VideoFile) else None
        self._output = av.open(f"file:{path}", "w", "mp4", container_options=_MUXER)
        options = {"preset": "veryfast", "crf": "20", "bf": "0"}
        rate = Fraction(fps).limit_denominator(1001)
        self._stream = stream = self._output.add_stream("libx264", rate, options, time_base=_TICK)
        codec = stream.cctx
        codec.width, codec.height, codec.pix_fmt = width + width % 2, height + height % 2, "yuv420p"
        codec.thread_type = "FRAME"
        # OpenCV converts by BT.601. So was an untagged source read, and it is to look as it did before.
        if not self._source or self._source.colorspace != UNTAGGED:
            codec.colorspace, codec.color_primaries, codec.color_trc = _BT601, _BT709, _BT709
        self._sound: _Sound | None = None
        self._start: float | None = None
        self._stamp, self._failed = -1, False

    def write(self, image: np.ndarray, time: float) -> None:
        """Add an 8-bit RGB image. The video begins at the first time given."""
        if self._start is None:
            self._start = time
            self._sound = _Sound(self._source, self._output, time) if self._source else None
        bottom, right = image.shape[0] % 2, image.shape[1] % 2
        if bottom or right:
            image = cv2.copyMakeBorder(image, 0, bottom, 0, right, cv2.BORDER_REPLICATE)
        planes: np.ndarray = cv2.cvtColor(image, cv2.COLOR_RGB2YUV_I420)
        frame = av.VideoFrame.from_numpy_buffer(planes, "yuv420p")
        self._stamp = max(round((time - self._start) * _TICK.denominator), self._stamp + 1)
        frame.pts, frame.time_base = self._stamp, _TICK
        with self._guard():
            self._mux(frame, time - self._start)

    def close(self) -> None:
        """Finish the file. After a failed write, cut it back to its last whole piece."""
        try:
            if not self._failed and self._start is not None:
                with self._guard():
                    self._mux(None, float(self._stamp * _TICK) + self._period)
                    self._output.close()
        finally:
            with suppress(av.FFmpegError):
                self._output.close()
            if self._sound:
                self._sound.close()
            if self._failed and self._path.is_file():
                _drop_unfinished_piece(self._path)

    def _mux(self, frame: av.VideoFrame | None, time: float) -> None:
        for packet in self._stream.encode(frame):
            packet.duration = round(self._period * _TICK.denominator)
            self._output.mux(packet)
        if self._sound:
            self._sound.write_until(time)

    @contextmanager
    def _guard(self) -> Iterator[None]:
        try:
            yield
        except av.FFmpegError as error:
            self._failed = True
            raise OSError(error.errno, error.strerror) from error


def _drop_unfinished_piece(path: Path) -> None:
    total, place, whole = path.stat().st_size, 0, 0
    with path.open("r+b") as file:
        while len(header := file.read(8)) == 8:
            size, kind = struct.unpack(">I4s", header)
            if size < 8 or (place := place + size) > total:
                break
            whole = place if kind == b"mdat" else whole
            file.seek(place)
        file.truncate(whole)
