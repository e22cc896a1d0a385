"""From a decoded frame to the picture that a player shows."""

from fractions import Fraction

import av
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter

from polartrack.video.hdr import HLG, PQ, tone_curve, tone_map


class Developer:
    """Applies a stream's pixel shape, colour tags, rotation and mirroring. For one thread at a time."""

    def __init__(self, first: av.VideoFrame, pixel_aspect: Fraction | None) -> None:
        self._width, self._height = round(first.width * (pixel_aspect or 1)), first.height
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
        self._reformatter = VideoReformatter()

    def __call__(self, frame: av.VideoFrame) -> np.ndarray:
        converted = self._reformatter.reformat(frame, self._width, self._height, self._format, threads=1)
        image: np.ndarray = converted.to_ndarray()
        if self._curve is not None:
            image = tone_map(image, self._curve)
        if self._transposed:
            image = cv2.transpose(image)
        return image if self._flip is None else cv2.flip(image, self._flip)
