import threading

import pytest

import polartrack
from polartrack.errors import InputError
from polartrack.pipeline import Target
from tests.support.clips import true_box, write_clip
from tests.support.fakes import use_fake_tracker

BOX = true_box(0)


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return write_clip(tmp_path_factory.mktemp("run") / "clip.mp4")


@pytest.fixture(autouse=True)
def _fake(monkeypatch):
    use_fake_tracker(monkeypatch)


def rows_of(*args, **settings):
    return [row for rows in polartrack.track(*args, **settings) for row in rows]


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, range(30)),
        ({"start": 10, "end": 14}, range(10, 14)),
        ({"start": "0.5s", "end": "0:00.9"}, range(15, 27)),
        ({"end": 99}, range(30)),
        ({"direction": "backward"}, range(29, -1, -1)),
        ({"direction": "backward", "start": 20, "end": 5}, range(20, 5, -1)),
    ],
)
def test_range_and_direction(clip, settings, expected):
    rows = rows_of(clip, [true_box(expected[0])], **settings)
    assert [(row.frame, row.box) for row in rows] == [(number, true_box(number)) for number in expected]
    assert [row.time for row in rows] == pytest.approx([number / 30 for number in expected])


def test_s6_both_directions(clip):
    rows = rows_of(clip, [true_box(10), Target("late", {20: true_box(20)})], start=10, direction="both")
    for name in ("0", "late"):
        found = sorted((row.frame, row.box) for row in rows if row.target == name)
        assert found == [(number, true_box(number)) for number in range(30)]


def test_targets_start_on_their_own_frames(clip):
    frames = list(polartrack.track(clip, [Target("a", {3: BOX}), Target("b", {"0.2s": BOX})], end=8))
    assert [[row.target for row in rows] for rows in frames] == [["a"]] * 3 + [["a", "b"]] * 2


def test_corrections_are_kept_and_tracked_on_from(clip):
    rows = rows_of(clip, [Target("a", {0: BOX, 10: (200.5, 100, 20, 30)})])
    assert [rows[n].box for n in (9, 10, 11)] == [true_box(9), (200.5, 100, 20, 30), (202.5, 101, 20, 30)]
    assert [rows[n].angle for n in (9, 10, 11)] == [9, 9, 10]


def test_stopping_leaves_no_thread(clip):
    before = set(threading.enumerate())
    frames = polartrack.track(clip, {"a": BOX, "b": BOX}, threads=2)
    assert len(next(frames)) == 2
    frames.close()
    assert set(threading.enumerate()) <= before


@pytest.mark.parametrize(
    ("boxes", "settings", "message"),
    [
        ([], {}, "no box"),
        (BOX, {}, "list of them"),
        ([BOX] * 257, {}, "more than 256"),
        ([BOX], {"start": 30}, "0 to 29"),
        ([BOX], {"start": -1}, "no frame or time"),
        ([BOX], {"start": "2.5"}, "2.5s"),
        ([BOX], {"start": 5, "end": 5}, "not after"),
        ([BOX], {"direction": "up"}, "backward"),
        ([Target("a", {0: BOX, 29: (900, 0, 9, 9)})], {}, "320x240"),
        ([Target("a", {0: BOX, 99: BOX})], {}, "no frame 99"),
        ([Target("a", {0: BOX, None: BOX})], {}, "two boxes"),
        ([Target("a", {0: BOX})], {"start": 5}, "no box between"),
        ([Target("a", {0: BOX})] * 2, {}, "used twice"),
    ],
)
def test_bad_requests_are_refused_before_any_work(clip, boxes, settings, message):
    with pytest.raises(InputError, match=message):
        polartrack.track(clip, boxes, **settings)
