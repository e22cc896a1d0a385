"""From a decoded frame to the picture that a player shows."""

import gc
from typing import SupportsFloat

import av
import av.filter
import cv2
import numpy as np

from polartrack.video.hdr import HLG, PQ, tone_curve, tone_map

UNTAGGED = 2  # FFmpeg's number for a matrix, curve or primaries that the file does not name


class Developer:
    """Applies a stream's pixel shape, colour tags, rotation and mirroring. For one thread at a time."""

    def __init__(self, first: av.VideoFrame, pixel_aspect: SupportsFloat | None) -> None:
        self._width, self._height = round(first.width * float(pixel_aspect or 1)), first.height
        self._format = "rgb24"
        self._curve = tone_curve(first.color_trc) if first.color_trc in (PQ, HLG) else None
        if first.format.components[0].bits > 8 and self._curve is None:
            if first.format.name.startswith("gray"):
                self._format = "gray16le"
            elif first.format.is_rgb:
                self._format = "rgb48le"
        tag = first.side_data.get("DISPLAYMATRIX")
        a, b, _, c, d = (1, 0, 0, 0, 1) if tag is None else np.frombuffer(bytes(tag), np.int32)[:5].tolist()
        # The matrix sends (x, y) to (a x + c y, b x + d y).
        self._transposed = abs(b) > abs(a)
        down, across = (b, c) if self._transposed else (d, a)
        self._flip = {(True, False): 0, (False, True): 1, (True, True): -1}.get((down < 0, across < 0))
        self.size = (self._height, self._width) if self._transposed else (self._width, self._height)
        self._graph: av.filter.Graph | None = None
        self._layout: tuple[object, ...] = ()

    def __call__(self, frame: av.VideoFrame) -> np.ndarray:
        image = self._convert(frame)
        if self._curve is not None:
            image = tone_map(image, self._curve)
        if self._transposed:
            image = cv2.transpose(image)
        return image if self._flip is None else cv2.flip(image, self._flip)

    def _convert(self, frame: av.VideoFrame) -> np.ndarray:
        # A filter graph reuses its buffers. With `reformat`, mapping fresh memory costs more than converting.
        layout = (frame.width, frame.height, frame.format.name, frame.colorspace, frame.color_range)
        if self._graph is None or layout != self._layout:
            if frame.width * frame.height > 500_000:
                gc.collect()  # PyAV's graphs refer to themselves, so earlier ones still hold their buffers
            self._graph, self._layout = av.filter.Graph(), layout
            self._graph.threads = 1
            source = "video_size={}x{}:pix_fmt={}:colorspace={}:range={}:time_base=1".format(*layout)
            self._graph.link_nodes(
                self._graph.add("buffer", source),
                self._graph.add("scale", f"{self._width}:{self._height}:flags=bilinear"),
                self._graph.add("format", self._format),
                self._graph.add("buffersink"),
            ).configure()
        frame.color_trc = frame.color_primaries = UNTAGGED  # the scaler refuses values that it does not know
        self._graph.vpush(frame)
        return self._graph.vpull().to_ndarray()
