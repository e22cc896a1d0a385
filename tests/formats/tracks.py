"""A known track over the generated clip."""

from polartrack.formats import Clip, Row, Track, write_track
from polartrack.geometry import Box, Pose
from polartrack.result import Result, Status
from tests.support.clips import make_frames, true_box

LENGTH = 12
CLIP = Clip("clip.mp4", 320, 240, LENGTH)
FRAMES = list(make_frames(LENGTH))
SEEN = [1, 2, 3, 6, 7, 8]  # It starts late, is lost on 4 and 5, and ends early.


def make_row(frame, target="ball", status=Status.TRACKING, box=None, time=None):
    box = Box(*box or true_box(frame))
    result = Result(box, Pose.from_region(box).polygon(), 1.5 * frame, 0.75, status)
    return Row.of(result, frame, frame / 25 if time is None else time, target)


def make_track(rows=None):
    track = Track()
    track.add(
        rows or [make_row(n, status=Status.TRACKING if n in SEEN else Status.LOST) for n in range(1, 9)]
    )
    return track


def export(path, format=None, rows=None, **options):
    list(write_track(make_track(rows), path, CLIP, format, image_at=FRAMES.__getitem__, **options))
    return path
