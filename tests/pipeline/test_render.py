from fractions import Fraction

import av
import numpy as np
import pytest

from polartrack.formats import Row
from polartrack.formats.store import Track
from polartrack.geometry import Pose
from polartrack.pipeline import Style, render_track
from polartrack.pipeline.drawing import COLOURS, Painter
from polartrack.result import Details, Status
from polartrack.video import open_video
from tests.support.clips import SIZE, read_number, true_box, write_clip


def row_at(number, size=SIZE, status=Status.TRACKING, angle=0.0, details=None):
    pose = Pose.from_region(true_box(number, size))._replace(angle=angle)
    return Row(pose.box(), pose.polygon(), angle, 1.0, status, details, frame=number, time=0, target="a")


def rendered(clip, rows, style=None):
    track, path = Track(), clip.with_name("out.mp4")
    track.add(rows)
    assert list(render_track(open_video(clip), track, path, style)) == [row.frame for row in rows]
    return path


@pytest.mark.parametrize(
    ("name", "audio"), [("a.mp4", "aac"), ("a.ts", "aac"), ("a.mov", "pcm_s16le"), ("a.mkv", "libopus")]
)
@pytest.mark.parametrize("numbers", [range(60), range(15, 45)])
def test_v9_odd_size_with_sound(tmp_path, name, audio, numbers):
    size = (161, 121)
    clip = write_clip(tmp_path / name, 60, size, pix_fmt="yuv444p", audio=audio)
    path = rendered(clip, [row_at(number, size) for number in numbers])
    with av.open(path) as output:
        (video,), (sound,) = output.streams.video, output.streams.audio
        assert (video.name, video.cctx.pix_fmt, video.cctx.width, video.cctx.height) == (
            "h264",
            "yuv420p",
            162,
            122,
        )
        assert (sound.name, video.start_time, video.frames) == ("aac", 0, len(numbers))
        assert float(video.duration * video.time_base) == pytest.approx(len(numbers) / 30, abs=2e-3)
        samples = np.concatenate([part.to_ndarray()[0] for part in output.decode(sound)])
    assert len(samples) / 48000 == pytest.approx(len(numbers) / 30, abs=0.07)
    assert samples.std() == pytest.approx(0.35, abs=0.03)
    assert [read_number(frame.image) for frame in open_video(path).frames()] == list(numbers)


def test_v1_v2_not_turned_twice_and_timing_kept(tmp_path):
    times = [0, 0.05, 0.1, 0.7, 2.5, 2.52, 2.54, 4]
    clip = write_clip(tmp_path / "a.mp4", times=times, rotation=90, pixel_aspect=Fraction(1))
    frames = list(open_video(rendered(clip, [row_at(number) for number in range(8)])).frames())
    assert [frame.time for frame in frames] == pytest.approx(times, abs=1e-4)
    assert [read_number(frame.image) for frame in frames] == list(range(8))
    assert frames[0].image[87, 64].tolist() == pytest.approx(COLOURS[Status.TRACKING], abs=60)


def test_blur_hides_the_target_even_while_lost(tmp_path):
    clip, rows = write_clip(tmp_path / "a.mp4", 3), [row_at(0), row_at(1), row_at(2, status=Status.LOST)]
    with pytest.warns(UserWarning, match="lost between frames 2 and 2"):
        path = rendered(clip, rows, Style(blur=True))
    for before, after in zip(open_video(clip).frames(), open_video(path).frames(), strict=True):
        old, new = (
            np.abs(np.diff(f.image[42:88, 44:88].astype(int), axis=1)).mean() for f in (before, after)
        )
        assert new < old / 3
        assert np.abs(before.image[120:200].astype(int) - after.image[120:200]).mean() < 4


def test_centre(tmp_path):
    clip = write_clip(tmp_path / "a.mp4", 10)
    patch = open_video(clip).frame(0).image[40:88, 40:88].astype(int)
    for frame in open_video(rendered(clip, [row_at(n) for n in range(10)], Style(centre=True))).frames():
        assert np.abs(frame.image[96:144, 136:184] - patch).mean() < 15


@pytest.mark.parametrize("status", list(Status))
def test_polygon_and_status_are_drawn(status):
    row = row_at(50, status=status, angle=30)
    image = Painter(Style())(np.zeros((240, 320, 3), np.uint8), [row])
    x, y = row.polygon[2:].mean(0).astype(int)
    assert image[y, x].tolist() == pytest.approx((0, 0, 0) if row.lost else COLOURS[status], abs=10)
    assert (image == COLOURS[status]).all(-1).any()


def test_details_are_drawn():
    scores, points = np.zeros((5, 5)), np.array([[20.5 + 30 * place, 200.5] for place in range(9)])
    scores[1, 3] = 1
    details = Details(scores, np.array([[10, 0, 220], [0, 10, 20]]), points, np.full(4, 10.0))
    image = Painter(Style())(np.zeros((240, 320, 3), np.uint8), [row_at(0, details=details)]).sum(-1)
    assert image[30, 250] > 200 and image[50, 230] == 0
    assert image[200, 20:290:30].all() and image[190, 20:140:30].all() and not image[190, 140:].any()
