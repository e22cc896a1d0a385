"""Time and memory of each export, and of reading a track, at two sizes: python benchmarks/exports.py"""

import time
import tracemalloc
from collections import deque
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from polartrack.formats import ENDINGS, Clip, Row, Track, read_track, write_track
from polartrack.formats.plot import save_plot

IMAGE = np.zeros((48, 64, 3), np.uint8)  # Tiny, so that the figures are the writer's and not JPEG's.


def make_track(length: int) -> Track:
    track, geometry = Track(), (10, 10, 20, 20, 0, 10, 10, 30, 10, 30, 30, 10, 30)
    track.add(
        Row.from_values(frame, frame / 30, "ball", "tracking", 0.9, geometry) for frame in range(length)
    )
    return track


def export(track: Track, path: Path, format: str, smooth: float | None = None) -> None:
    clip = Clip("clip", 64, 48)
    deque(write_track(track, path, clip, format, image_at=lambda _: IMAGE, smooth=smooth, overwrite=True), 0)


def main() -> None:
    print(f"{'job':10}{'rows':>8}{'µs a row':>10}{'peak Python MB':>16}")
    for length in (1_000, 10_000):
        with TemporaryDirectory() as name:
            folder, track = Path(name), make_track(length)
            jobs = {format: partial(export, track, folder / format, format) for format in ENDINGS}
            jobs["smoothed"] = partial(export, track, folder / "smoothed", "csv", 0.5)
            jobs["plot"] = partial(save_plot, track, folder / "plot.png")
            jobs["read"] = partial(read_track, folder / "csv")
            for label, job in jobs.items():
                started = time.perf_counter()
                job()
                seconds = time.perf_counter() - started
                tracemalloc.start()
                job()
                peak = tracemalloc.get_traced_memory()[1]
                tracemalloc.stop()
                print(f"{label:10}{length:8}{1e6 * seconds / length:10.0f}{peak / 1e6:16.2f}")


if __name__ == "__main__":
    main()
