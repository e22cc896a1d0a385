"""The demo's clip: a badge that wanders, turns and grows, and is gone for a moment."""

import math
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np

from polartrack.formats.files import writing
from polartrack.geometry import Box, Pose
from polartrack.video.encoder import Encoder
from polartrack.video.synthetic import paste, texture

SIZE, FPS, LENGTH = (640, 360), 30, 180
ABSENT = range(110, 130)


def demo_pose(number: int) -> Pose:
    """Where the badge is on a frame."""
    phase = 2 * math.pi * number / LENGTH
    zoom = 1 + 0.25 * math.sin(phase)
    return Pose(
        320 - 200 * math.cos(phase), 180 + 80 * math.sin(2 * phase), 72 * zoom, 56 * zoom, min(number, 90)
    )


def write_demo_clip(path: Path) -> Box:
    """Write the clip, and return the badge's first box."""
    background = cv2.add(texture(*SIZE, seed=1, grain=90, contrast=0.3) // 2, texture(*SIZE, 2, 7, 0.12) // 3)
    badge = np.full((112, 144, 3), (240, 235, 220), np.uint8)
    cv2.rectangle(badge, (0, 0), (143, 111), (30, 30, 45), 12)
    cv2.circle(badge, (46, 48), 27, (220, 50, 45), cv2.FILLED, cv2.LINE_AA)
    cv2.fillConvexPoly(badge, np.array([[104, 18], [130, 72], [78, 72]]), (35, 90, 200), cv2.LINE_AA)
    cv2.rectangle(badge, (20, 84), (124, 96), (240, 175, 30), cv2.FILLED)
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        with closing(Encoder(path, *SIZE, FPS)) as encoder:
            for number in range(LENGTH):
                image = background.copy()
                if number not in ABSENT:
                    paste(image, badge, demo_pose(number))
                encoder.write(image, number / FPS)
    return demo_pose(0).box()
