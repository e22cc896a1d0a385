from fractions import Fraction

import numpy as np
import pytest

from polartrack.errors import InputError, VideoError
from polartrack.video import file, open_video
from tests.support.clips import make_frames, read_number, write_clip

SMALL = (128, 96)
OPEN_GOP = {"x264-params": "open-gop=1:bframes=3:b-adapt=0:scenecut=0", "preset": "veryfast"}


def numbers(frames):
    return [read_number(frame.image) for frame in frames]


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("a.mp4", {}),
        ("open.mp4", {"options": OPEN_GOP}),
        ("a.mkv", {"options": OPEN_GOP}),
        ("a.ts", {"options": OPEN_GOP}),
        ("a.flv", {}),
        ("a.avi", {}),
        ("mjpeg.avi", {"codec": "mjpeg", "pix_fmt": "yuvj420p"}),
        ("xvid.avi", {"codec": "mpeg4", "options": {"bf": "2"}}),
        ("a.mpg", {"codec": "mpeg2video", "options": {"bf": "2"}}),
        ("a.h264", {}),
        ("a.webm", {"codec": "libvpx-vp9", "options": {"deadline": "realtime"}}),
        (
            "hevc.mov",
            {"codec": "libx265", "options": {"x265-params": "log-level=none", "preset": "ultrafast"}},
        ),
    ],
)
def test_every_way_in_gives_the_same_frames(tmp_path, monkeypatch, name, settings):
    monkeypatch.setattr(file, "BACKWARD_BYTES", 100_000)
    with open_video(write_clip(tmp_path / name, 40, SMALL, fps=25, **settings)) as video:
        frames = list(video.frames())
        assert numbers(frames) == [frame.number for frame in frames] == list(range(40))
        assert video.times.tolist() == [frame.time for frame in frames] == pytest.approx(np.arange(40) / 25)
        for number in np.random.default_rng(0).permutation(40).tolist():
            frame = video.frame(number)
            assert frame[:2] == frames[number][:2]
            assert np.array_equal(frame.image, frames[number].image)
        assert numbers(video.frames(13, 30)) == list(range(13, 30))
        assert numbers(video.frames_backward(3, 99)) == list(range(39, 2, -1))
        with pytest.raises(InputError, match="0 to 39"):
            video.frame(40)


@pytest.mark.parametrize("rotation", [90, 180, 270])
def test_v1_rotation_tags(tmp_path, rotation):
    video = open_video(write_clip(tmp_path / "a.mp4", 3, SMALL, rotation=rotation))
    assert (video.width, video.height) == SMALL
    assert np.abs(video.frame(0).image.astype(int) - next(make_frames(1, SMALL))).mean() < 6


def test_v2_variable_rate(tmp_path):
    times = np.cumsum([0] + [1 / 20] * 60 + [1 / 10] * 60 + [1 / 30] * 60)
    video = open_video(write_clip(tmp_path / "a.mp4", size=SMALL, times=times.tolist()))
    frames = list(video.frames())
    assert [frame.time for frame in frames] == pytest.approx(times, abs=2e-5)
    assert np.array_equal(video.frame(150).image, frames[150].image)
    assert video.number_at(10) == read_number(video.frame(150).image) == 150


@pytest.mark.parametrize(("name", "fps"), [("a.mp4", Fraction(24000, 1001)), ("a.mkv", 60)])
def test_v3_times_within_a_tick(tmp_path, name, fps):
    video = open_video(write_clip(tmp_path / name, 70, SMALL, fps=fps))
    times = [frame.time for frame in video.frames()]
    assert times == pytest.approx(np.arange(70) / float(fps), abs=float(video.time_base))


@pytest.mark.parametrize("name", ["clip.MOV", "my clip.mkv", "vidéo 猫.mp4", "clip.txt", "12:30 %d"])
def test_v7_opened_by_content(tmp_path, monkeypatch, name):
    write_clip(tmp_path / name, 3, SMALL, container="matroska")
    monkeypatch.chdir(tmp_path)
    assert numbers(open_video(name).frames()) == [0, 1, 2]


def test_non_square_pixels(tmp_path):
    video = open_video(write_clip(tmp_path / "a.mp4", 3, SMALL, pixel_aspect=Fraction(3, 2)))
    assert video.frame(2).image.shape == (video.height, video.width, 3) == (96, 192, 3)


@pytest.mark.parametrize(
    ("name", "text"), [("empty.mp4", ""), ("a.mp4", "hello"), ("a.txt", "notes\n" * 900)]
)
def test_v6_no_video(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    with pytest.raises(VideoError, match="not a video"):
        open_video(tmp_path / name)
