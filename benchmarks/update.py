"""What `init` and `update` cost by frame size, target size and status.

python benchmarks/update.py [MODEL]
"""

import sys
import time

import numpy as np

import polartrack
from polartrack.choices import DEFAULT_MODEL
from polartrack.geometry import Pose
from polartrack.integrations import opencv
from polartrack.video.synthetic import paste, texture

SIZES = {"240p": (426, 240), "480p": (854, 480), "1080p": (1920, 1080), "4K": (3840, 2160)}
FRAMES, ROUNDS = 75, 5


def footage(size, share, lost=False):
    """Frames and boxes of a circling patch of `share` of the frame's height."""
    side, sprite = share * size[1], texture(64, 64, 2, 12)
    background = texture(*size, 1, grain=size[1] // 20, contrast=0.4)
    for number in range(FRAMES + 1):
        x, y = np.divide(size, 2) + 0.4 * side * np.array([np.cos(number / 8), np.sin(number / 8)])
        frame, pose = background.copy(), Pose(x, y, side, side)
        if not (lost and number > 5):
            paste(frame, sprite, pose)
        yield frame, pose.box()


def timed(tracker, frames, boxes):
    """Seconds of each call: on frames made beforehand, and on frames written just before it.

    Writing a large frame pushes the networks out of the processor's cache.
    """
    buffer, seconds = frames[0].copy(), np.zeros((2, len(frames)))
    for fresh, number in np.ndindex(seconds.shape):
        if fresh:
            buffer[:] = frames[number]
        frame, began = buffer if fresh else frames[number], time.perf_counter()
        tracker.update(frame) if number else tracker.init(frame, boxes[0])
        seconds[fresh, number] = time.perf_counter() - began
    return seconds


def main():
    model = polartrack.load_model(sys.argv[1] if len(sys.argv) > 1 else DEFAULT_MODEL)
    tracker, usual = polartrack.Tracker(model), SIZES["480p"]
    cases = {name: (tracker, size, 1 / 8) for name, size in SIZES.items()} | {
        "480p, target of 8 px": (tracker, usual, 1 / 60),
        "480p, target of half the height": (tracker, usual, 1 / 2),
        "480p, lost": (tracker, usual, 1 / 8, True),
        "4K, lost": (tracker, SIZES["4K"], 1 / 8, True),
        "480p, OpenCV adapter": (opencv.Tracker(model), usual, 1 / 8),
    }
    jobs = [(one, *zip(*footage(*case), strict=True)) for one, *case in cases.values()]
    # The cases take turns, so that a change in the machine's speed hits all alike.
    typical = 1000 * np.median([[timed(*job) for job in jobs] for _ in range(ROUNDS)], 0)
    costs = {name: (ms[0, 0], *ms[:, 20:].mean(1)) for name, ms in zip(cases, typical, strict=True)}
    print(
        f"{'':34}{'init ms':>9}{'update ms':>11}{'against 480p':>14}{'just written':>14}{'against 480p':>14}"
    )
    for name, (start, each, fresh) in costs.items():
        ratios = np.divide((each, fresh), costs["480p"][1:])
        print(f"{name:34}{start:9.1f}{each:11.2f}{ratios[0]:14.2f}{fresh:14.2f}{ratios[1]:14.2f}")


if __name__ == "__main__":
    main()
