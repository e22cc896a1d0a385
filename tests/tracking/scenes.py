"""A textured patch on a textured background."""

from polartrack.geometry import Pose, box_overlap
from polartrack.video.synthetic import paste, texture

WIDTH, HEIGHT = 480, 320
START = Pose(140, 150, 44, 56)
BACKGROUND, SPRITE = texture(WIDTH, HEIGHT, 1, 24, 0.35), texture(44, 56, 2, 11)


def shot(*poses, background=BACKGROUND):
    """A frame with the patch at each pose."""
    frame = background.copy()
    for pose in poses:
        paste(frame, SPRITE, pose)
    return frame


def moved(dx=0.0, dy=0.0, angle=0.0, zoom=1.0):
    return Pose(START.cx + dx, START.cy + dy, START.w * zoom, START.h * zoom, angle)


def walk(count):
    """Frames of the patch drifting and turning."""
    return [shot(moved(2 * step, step, step)) for step in range(1, count + 1)]


def is_on(result, pose):
    return result.status != "lost" and box_overlap(result.box, pose.box()) > 0.6


def values(results):
    return [(*result.box, result.angle, result.score, result.status) for result in results]
