import warnings
from fractions import Fraction

import av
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
        for decoding in ("threads", "inline", "ahead"):
            assert numbers(video.frames(13, 30, decoding=decoding)) == list(range(13, 30))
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


def test_mirrored(tmp_path):
    with av.open(tmp_path / "a.mp4", "w") as output:
        stream = output.add_stream("libx264", 30, width=SMALL[0], height=SMALL[1])
        stream.set_display_rotation(0, hflip=True)
        image = next(make_frames(1, SMALL))
        output.mux(stream.encode(av.VideoFrame.from_ndarray(image)) + stream.encode())
    assert np.abs(open_video(tmp_path / "a.mp4").frame(0).image[:, ::-1].astype(int) - image).mean() < 8


def flat_colour(path, yuv, **tags):
    """What one flat 10-bit YUV colour is read as."""
    with av.open(path, "w") as output:
        stream = output.add_stream("ffv1", 30, width=32, height=32, pix_fmt="yuv420p10le")
        frame = av.VideoFrame(32, 32, "yuv420p10le")
        for plane, value in zip(frame.planes, yuv, strict=True):
            np.frombuffer(plane, np.uint16)[:] = value
        for name, value in tags.items():
            setattr(stream.cctx, name, value)
            setattr(frame, name, value)
        output.mux(stream.encode(frame) + stream.encode())
    return open_video(path).frame(0).image[16, 16].tolist()


@pytest.mark.parametrize(
    ("colorspace", "kr", "kb"), [(1, 0.2126, 0.0722), (6, 0.299, 0.114), (9, 0.2627, 0.0593)]
)
@pytest.mark.parametrize("full", [False, True])
def test_v4_range_and_matrix(tmp_path, colorspace, kr, kb, full):
    r, g, b = 0.9, 0.15, 0.4
    y = kr * r + (1 - kr - kb) * g + kb * b
    black, luma, chroma = (0, 1023, 1023) if full else (64, 876, 896)
    yuv = np.round(
        [black + luma * y, 512 + chroma * (b - y) / (2 - 2 * kb), 512 + chroma * (r - y) / (2 - 2 * kr)]
    )
    read = flat_colour(tmp_path / "a.mkv", yuv, colorspace=colorspace, color_range=1 + full)
    assert read == pytest.approx([255 * r, 255 * g, 255 * b], abs=3.5)


@pytest.mark.parametrize(("transfer", "grey", "white"), [(18, 0.38, 0.75), (16, 0.38, 0.58)])
def test_v4_hdr_is_tone_mapped(tmp_path, transfer, grey, white):
    """BT.2408's levels for a grey card (26 nits) and for white (203 nits), in HLG and in PQ."""
    tags = {"colorspace": 9, "color_primaries": 9, "color_range": 1, "color_trc": transfer}
    levels = [flat_colour(tmp_path / "a.mkv", (64 + 876 * v, 512, 512), **tags) for v in (0, grey, white, 1)]
    expected = [0, 255 * (26 / 203) ** (1 / 2.4), 255 * 0.75 ** (1 / 2.4), 250]
    assert np.abs(np.array(levels).T - expected).max() < 6


def test_deep_grey_keeps_its_values(tmp_path):
    images = [7000 + image[..., 1].astype(np.uint16) for image in make_frames(3, SMALL)]
    video = open_video(
        write_clip(tmp_path / "a.mkv", 3, SMALL, frames=images, codec="ffv1", pix_fmt="gray16le")
    )
    assert np.array_equal([frame.image for frame in video.frames()], images)
    assert read_number(video.displayable(images[2])) == 2


def test_v5_extra_streams_and_long_gaps(tmp_path):
    times = [0, 0.1, 0.2, 20, 20.1, 45]
    timecode = {"timecode": "01:00:00:00"}
    write_clip(tmp_path / "b.mov", size=SMALL, times=times, audio="pcm_s16le", metadata=timecode)
    with av.open(tmp_path / "b.mov") as check:
        assert [stream.type for stream in check.streams] == ["video", "audio", "data"]
    frames = list(open_video(tmp_path / "b.mov").frames())
    assert numbers(frames) == list(range(6))
    assert [frame.time for frame in frames] == pytest.approx(times)


def test_joined_transport_streams(tmp_path):
    (tmp_path / "b.ts").write_bytes(write_clip(tmp_path / "a.ts", 20, SMALL).read_bytes() * 2)
    video = open_video(tmp_path / "b.ts")
    assert numbers(video.frames()) == [*range(20), *range(20)]
    assert video.times == pytest.approx(np.arange(40) / 30)
    assert read_number(video.frame(33).image) == 13


def test_a_clip_trimmed_without_encoding_starts_where_a_player_starts(tmp_path):
    times = [(number - 5) / 30 for number in range(30)]
    video = open_video(write_clip(tmp_path / "a.mp4", size=SMALL, times=times))
    assert numbers(video.frames()) == numbers(map(video.frame, range(video.count))) == list(range(5, 30))


def test_v6_header_count_is_a_hint(tmp_path):
    data = bytearray(write_clip(tmp_path / "a.avi", 10, SMALL, codec="mpeg4").read_bytes())
    data[data.index(b"strh") + 40] = 200
    (tmp_path / "a.avi").write_bytes(data)
    video = open_video(tmp_path / "a.avi")
    with pytest.warns(UserWarning, match="ends after 10 frames"):
        assert numbers(video.frames()) == list(range(10))
    assert (video.count_hint, video.count) == (200, 10)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.avi", "a.ts"])
@pytest.mark.parametrize("share", [0.5, 0.61, 0.8])
def test_v6_truncated_file_gives_its_frames_then_says_where(tmp_path, name, share):
    options = {"movflags": "faststart"} if name == "a.mp4" else None
    clip = write_clip(tmp_path / name, 120, SMALL, container_options=options)
    clip.write_bytes(clip.read_bytes()[: int(clip.stat().st_size * share) | 1])
    frames = []
    with warnings.catch_warnings(action="error"), pytest.raises((VideoError, UserWarning)) as caught:
        frames.extend(open_video(clip).frames())
    assert len(frames) > 20 and f" {len(frames)}" in str(caught.value)
    assert numbers(frames) == list(range(len(frames)))


def test_a_change_of_size_is_scaled_to_the_first(tmp_path):
    parts = [write_clip(tmp_path / "a.h264", 5, size).read_bytes() for size in (SMALL, (256, 192))]
    (tmp_path / "b.h264").write_bytes(b"".join(parts))
    frames = list(open_video(tmp_path / "b.h264").frames())
    assert [(read_number(f.image), f.image.shape) for f in frames] == [
        (n % 5, (96, 128, 3)) for n in range(10)
    ]


@pytest.mark.parametrize(("name", "codec", "pix_fmt"), [("a.gif", "gif", "rgb8"), ("a.mkv", "ffv1", "gray")])
def test_palettes_and_grey(tmp_path, name, codec, pix_fmt):
    frames = list(open_video(write_clip(tmp_path / name, 4, SMALL, codec=codec, pix_fmt=pix_fmt)).frames())
    assert numbers(frames) == [0, 1, 2, 3] and frames[0].image.shape == (96, 128, 3)
