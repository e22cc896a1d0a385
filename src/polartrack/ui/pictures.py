"""Frames as images that any browser shows."""

from functools import lru_cache

import cv2

from polartrack.video import Frame, Video

_CACHE_BYTES = 200 << 20
_PREVIEW_SIDE = 960


class Pictures:
    """Encodes a video's frames, keeping the latest ones at hand.

    Attributes:
        offered: a frame that tracking has decoded, so that showing it costs no second decode.
    """

    def __init__(self, video: Video) -> None:
        self._video = video
        self._decode = lru_cache(_CACHE_BYTES // (3 * video.width * video.height))(video.frame)
        self.offered: Frame | None = None

    def encode(self, number: int, preview: bool) -> tuple[bytes, str]:
        """A frame and its media type: every pixel exactly, or a small JPEG for while the picture moves."""
        frame = self.offered
        image = self._video.displayable(
            (frame if frame and frame.number == number else self._decode(number)).image
        )
        if preview and (scale := _PREVIEW_SIDE / max(image.shape)) < 1:
            image = cv2.resize(image, [max(round(side * scale), 1) for side in image.shape[1::-1]])
        # BMP is lossless and takes no time to pack; on one machine its size does not matter.
        kind = "jpeg" if preview else "bmp"
        return cv2.imencode(f".{kind}", cv2.cvtColor(image, cv2.COLOR_RGB2BGR))[1].tobytes(), f"image/{kind}"
