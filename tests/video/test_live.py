"""Case V10, on feeds in this process and on a loopback server of the tests' own."""

import socket
import threading
from contextlib import contextmanager
from unittest.mock import Mock

import numpy as np
import pytest

import polartrack
from polartrack.errors import InputError, VideoError
from polartrack.video import live, open_video
from polartrack.video.live import LiveVideo
from tests.support.clips import make_frames, read_number, true_box, write_clip
from tests.support.fakes import use_fake_tracker

IMAGE = np.zeros((8, 8, 3), np.uint8)


@pytest.fixture(autouse=True)
def _quick_retries(monkeypatch):
    monkeypatch.setattr(live, "RETRY_PAUSES", (0, 0))


@contextmanager
def server(data, stall=False):
    """Sends `data` to its first caller, then hangs up or falls silent."""
    done = threading.Event()

    def serve():
        with listener.accept()[0] as connection:
            connection.sendall(data)
            if stall:
                done.wait()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        try:
            yield f"tcp://me:secret@127.0.0.1:{listener.getsockname()[1]}"
        finally:
            done.set()


def test_a_slow_reader_gets_the_newest_frame_and_drops_are_counted():
    allowed, sent = threading.Semaphore(0), threading.Semaphore(0)

    def feed():
        yield 100.0, IMAGE
        for burst in range(3):
            allowed.acquire()
            yield from ((101.0 + 10 * burst + place, IMAGE) for place in range(10))
            sent.release()

    with LiveVideo("feed", feed) as video:
        seen = []
        for frame in video.frames():
            seen.append(frame[:2])
            if frame.number < 30:
                allowed.release()
                sent.acquire()
    assert seen == [(0, 0), (10, 10), (20, 20), (30, 30)]
    assert video.dropped == 27


def test_retries_are_limited_and_time_keeps_rising():
    def feed():
        yield from ((stamp, IMAGE) for stamp in (5.0, 6.0))
        raise VideoError("stalled")

    frames = []
    with (
        pytest.warns(UserWarning, match="reconnecting"),
        pytest.raises(VideoError, match="frame 5 and 2 retries"),
    ):
        frames.extend(LiveVideo("feed", feed).frames())
    assert frames[-1].number == 5 and 3 < frames[-1].time < 4


def test_a_stream_that_ends(tmp_path, monkeypatch):
    use_fake_tracker(monkeypatch)
    with server(write_clip(tmp_path / "a.ts", 40).read_bytes()) as url:
        rows = [row for (row,) in polartrack.track(url, [true_box(0)])]
    assert (rows[0].frame, rows[-1].frame) == (0, 39)
    assert all(row.box == true_box(row.frame) and row.time == pytest.approx(row.frame / 30) for row in rows)


@pytest.mark.filterwarnings("ignore:.*reconnecting")
def test_a_stream_that_stalls(tmp_path, monkeypatch):
    frames = []
    monkeypatch.setattr(live, "STALL_SECONDS", 0.5)
    with (
        server(write_clip(tmp_path / "a.ts", 90).read_bytes(), stall=True) as url,
        pytest.raises(VideoError, match="gave up after frame 8") as caught,
    ):
        frames.extend(open_video(url).frames())
    assert "secret" not in str(caught.value)
    assert read_number(frames[-1].image) == frames[-1].number > 80


def test_a_camera(monkeypatch):
    use_fake_tracker(monkeypatch)
    image = next(make_frames())
    camera = Mock(**{"read.return_value": (True, image[..., ::-1].copy())})
    monkeypatch.setattr(live.cv2, "VideoCapture", lambda number: camera)
    with open_video("0") as video:
        assert np.array_equal(next(video.frames()).image, image)
    assert 0 <= list(polartrack.track(0, [true_box(0)], end="0.05s"))[-1][0].time < 0.05
    with pytest.raises(InputError, match="is live"):
        polartrack.track(0, [true_box(0)], direction="backward")
    assert camera.release.call_count == 3
