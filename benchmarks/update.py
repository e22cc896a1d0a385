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
FRAMES = 90


def cost(tracker, size, share, lost=False):
    """Milliseconds of `init` and of an `update`, on a circling patch of `share` of the frame's height."""
    side, sprite = share * size[1], texture(64, 64, 2, 12)
    background = texture(*size, 1, grain=size[1] // 20, contrast=0.4)
    frame, seconds = background.copy(), []
    for number in range(FRAMES + 1):
        x, y = np.divide(size, 2) + 0.4 * side * np.array([np.cos(number / 8), np.sin(number / 8)])
        frame[:] = background
        if not (lost and number > 5):
            paste(frame, sprite, pose := Pose(x, y, side, side))
        began = time.perf_counter()
        tracker.update(frame) if number else tracker.init(frame, pose.box())
        seconds.append(time.perf_counter() - began)
    return 1000 * seconds[0], 1000 * np.mean(seconds[20:])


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
    cost(*cases["240p"])  # the first calls allocate
    costs = {name: cost(*case) for name, case in cases.items()}
    print(f"{'':34}{'init ms':>9}{'update ms':>11}{'against 480p':>14}")
    for name, (start, each) in costs.items():
        print(f"{name:34}{start:9.1f}{each:11.2f}{each / costs['480p'][1]:14.2f}")


if __name__ == "__main__":
    main()
