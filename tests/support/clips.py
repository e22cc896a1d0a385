"""Generated clips: a textured patch on a textured background, with the frame number drawn as a bar code."""

from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np

from polartrack.geometry import Pose
from polartrack.video.synthetic import paste, texture

SIZE = (320, 240)
BITS = 16


def true_box(number, size=SIZE):
    """The patch's x, y, w, h: (40, 40, 48, 48) on frame 0 at the default size. It sways, so never leaves."""
    scale = min(size[0] / SIZE[0], size[1] / SIZE[1])
    x, y = 40 + 2 * (100 - abs(number % 200 - 100)), 40 + (100 - abs(number % 200 - 100))
    return (x * scale, y * scale, 48 * scale, 48 * scale)


def make_frames(count=30, size=SIZE):
    """Yield RGB frames."""
    background, sprite = texture(*size, seed=1, grain=24, contrast=0.3), texture(48, 48, seed=2, grain=8)
    for number in range(count):
        image = background.copy()
        paste(image, sprite, Pose.from_region(true_box(number, size)))
        bits = (number >> (np.arange(size[0]) * BITS // size[0])) & 1
        image[-(size[1] // 12) :] = 255 * bits[:, None]
        yield image


def read_number(image):
    """The frame number in an RGB image's bar code, at any scale."""
    height, width = image.shape[:2]
    cells = image[-max(height // 24, 1), ((np.arange(BITS) + 0.5) * width / BITS).astype(int)]
    return sum(1 << bit for bit, cell in enumerate(cells) if cell.mean() > 127)


def write_clip(
    path,
    count=30,
    size=SIZE,
    *,
    frames=None,
    fps=30,
    times=None,
    time_base=None,
    codec="libx264",
    pix_fmt="yuv420p",
    gop=12,
    options=None,
    rotation=0,
    pixel_aspect=None,
    audio=None,
    metadata=None,
    container=None,
    container_options=None,
):
    """Write a clip and return its path.

    `times` gives each frame's seconds. With `rotation` (degrees anticlockwise) the pictures are stored turned
    and tagged, so that a player shows them upright. `audio` names a codec for a tone as long as the clip.
    `frames` replaces the pictures.
    """
    time_base = time_base or (Fraction(1, 90000) if times is not None else 1 / Fraction(fps))
    times = [number / Fraction(fps) for number in range(count)] if times is None else times
    if options is None and codec == "libx264":
        options = {"preset": "veryfast", "crf": "18", "sc_threshold": "0"}
    with av.open(f"file:{path}", "w", container, container_options=container_options) as output:
        stream = output.add_stream(codec, Fraction(fps), options, time_base=time_base)
        stream.cctx.width, stream.cctx.height = size[::-1] if rotation % 180 else size
        stream.cctx.pix_fmt, stream.cctx.gop_size = pix_fmt, gop
        output.metadata.update(metadata or {})
        if rotation:
            stream.set_display_rotation(rotation)
        if pixel_aspect:
            stream.cctx.sample_aspect_ratio = pixel_aspect
        sound = audio and output.add_stream(audio, 48000, layout="mono")
        for time, image in zip(times, frames or make_frames(len(times), size), strict=False):
            stored = np.ascontiguousarray(np.rot90(image, -rotation // 90))
            frame = av.VideoFrame.from_ndarray(stored, "rgb24" if stored.ndim == 3 else pix_fmt)
            frame.pts, frame.time_base = round(time / time_base), time_base
            output.mux(stream.encode(frame))
        output.mux(stream.encode())
        if sound:
            tone = 0.5 * np.sin(np.arange(round((times[-1] + 1 / fps) * 48000)) * 2 * np.pi * 440 / 48000)
            samples = av.AudioFrame.from_ndarray(tone[None].astype(np.float32), "flt", "mono")
            samples.sample_rate, samples.pts = 48000, 0
            output.mux(sound.encode(samples) + sound.encode())
    return Path(path)


def write_folder(folder, count=30, size=SIZE, name="{}.png"):
    """Write the same frames as images, numbered from 1, and return the folder."""
    folder.mkdir(parents=True, exist_ok=True)
    for number, image in enumerate(make_frames(count, size), 1):
        cv2.imwrite(str(folder / name.format(number)), image[..., ::-1])
    return folder
