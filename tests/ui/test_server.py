import sqlite3
import threading
from contextlib import ExitStack, closing
from pathlib import Path

import pytest
from fastapi.testclient import TestClient

import polartrack
from polartrack.errors import InputError
from polartrack.formats import read_track
from polartrack.geometry import Pose
from polartrack.ui.editor import Editor
from polartrack.ui.server import create_app, listen
from polartrack.video import open_video
from tests.support.clips import true_box, write_clip
from tests.support.fakes import BarCodeTracker, use_fake_tracker


class Page:
    """The requests that the page makes."""

    def __init__(self, editor):
        self.editor = editor
        self.http = TestClient(create_app(editor, 8000), "http://127.0.0.1:8000")

    def post(self, action, **body):
        response = self.http.post(f"/api/{action}", json=body)
        assert response.is_success, response.text
        return response.json()

    def finish(self, action, **body):
        self.post(action, **body)
        self.editor._job._thread.join()
        job = self.state()["job"]
        assert not job["error"]
        return job

    def draw(self, frame, id=None, box=None):
        return self.post("draw", id=id, frame=frame, pose=Pose.from_region(box or true_box(frame))._asdict())

    def state(self, frame=0):
        return self.http.get("/api/state", params={"frame": frame}).json()

    def everything(self):
        return [self.state(frame)["targets"] for frame in range(0, 20, 3)]


@pytest.fixture
def open_page(tmp_path):
    write_clip(tmp_path / "clip.mp4", 20)
    with ExitStack() as stack:

        def open_page(video="clip.mp4", project="clip.mp4.polartrack"):
            editor = Editor(open_video(tmp_path / video), tmp_path / project, model="fast")
            stack.callback(editor.close)
            return Page(editor)

        yield open_page


@pytest.fixture
def page(open_page, monkeypatch):
    use_fake_tracker(monkeypatch)
    return open_page()


def test_the_page_tracks_as_the_library_does(open_page, tmp_path):
    page = open_page()
    page.draw(0)
    page.finish("track", frame=0)
    saved = read_track(page.finish("export", kind="csv")["output"]).of("Target 1")
    for row, (expected,) in zip(
        saved, polartrack.track(tmp_path / "clip.mp4", [true_box(0)], model="fast"), strict=True
    ):
        assert row.status == expected.status
        assert row.lost or row.geometry == pytest.approx(expected.geometry, abs=1e-3)


def test_every_step_is_undone_also_after_a_restart(page, open_page):
    steps = [
        lambda: page.draw(5),
        lambda: page.finish("track", frame=5),
        lambda: page.draw(9, "1", (10, 10, 30, 30)),
        lambda: page.finish("track", frame=9, backward=True),
        lambda: page.post("rename", id="1", name="ball"),
        lambda: page.post("clear", id="1", frame=12),
        lambda: page.post("remove", id="1"),
        lambda: page.draw(3),
    ]
    before = []
    for step in steps:
        before.append(page.everything())
        step()
        assert page.everything() != before[-1]
    page.editor.close()
    page = open_page()
    while before:
        page.post("undo")
        assert page.everything() == before.pop()
    assert page.state()["undo"] is None


def test_a_correction_is_kept_and_touches_no_other_target(page):
    first, second = page.draw(0), page.draw(4)
    page.finish("track", frame=0)
    assert [target["spans"] for target in page.state()["targets"]] == [
        [[0, 20, "tracking"]],
        [[4, 20, "tracking"]],
    ]
    other = page.state(19)["targets"][1]
    page.draw(10, first, (100, 100, 30, 30))
    assert page.finish("track", frame=10, id=second)["done"] == 10
    assert page.state(19)["targets"][0]["angle"] == 19
    page.finish("track", frame=0)
    assert page.state(10)["targets"][0]["pose"] == {"cx": 115, "cy": 115, "w": 30, "h": 30, "angle": 0}
    assert page.state(19)["targets"][1] == other


def test_no_edit_while_tracking_and_what_was_shown_is_saved(page, monkeypatch):
    reached, go_on, update = threading.Event(), threading.Event(), BarCodeTracker.update

    def pausing(tracker, frame):
        result = update(tracker, frame)
        if result.angle == 8:
            reached.set()
            go_on.wait(30)
        return result

    monkeypatch.setattr(BarCodeTracker, "update", pausing)
    page.draw(0)
    page.post("track", frame=0)
    reached.wait(30)
    state, refusal = page.http.get("/api/state?follow=true").json(), page.http.post("/api/undo")
    stored = len(page.editor._project.track)
    go_on.set()
    assert (state["frame"], state["targets"][0]["spans"], stored) == (7, [[0, 8, "tracking"]], 8)
    assert "stop it" in refusal.text


@pytest.mark.parametrize(
    "kind", ["csv", "jsonl", "mot", "cvat", "coco", "yolo", "plot", "blurred", "centred"]
)
def test_exports_replace_nothing(page, kind):
    page.draw(17)
    page.finish("track", frame=17)
    first, second = (Path(page.finish("export", kind=kind)["output"]) for _ in range(2))
    assert first != second
    assert first.stat().st_size == second.stat().st_size > 0


@pytest.mark.parametrize(
    ("action", "body", "message"),
    [
        ("draw", {"frame": 20, "pose": [50, 50, 9, 9, 0]}, "no frame 20"),
        ("draw", {"frame": 0, "pose": [900, 50, 9, 9, 0]}, "outside"),
        ("draw", {"frame": 0, "pose": [50, 50, 9, 9, 0], "id": "7"}, "no longer exists"),
        ("rename", {"id": "1", "name": " Target  2"}, "another target"),
        ("rename", {"id": "1", "name": " "}, "give a name"),
        ("track", {"frame": 9}, "no box to track from"),
        ("export", {"kind": "../x"}, "no export"),
    ],
)
def test_a_refused_request_changes_nothing(page, action, body, message):
    page.draw(0), page.draw(0)
    before = page.state()
    response = page.http.post(f"/api/{action}", json=body)
    assert (response.status_code, page.state()) == (400, before)
    assert message in response.json()["detail"]


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.invalid:8000"},
        {"Origin": "http://other.invalid"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
)
def test_other_hosts_and_origins_are_refused(page, headers):
    page.draw(0)
    assert page.http.get("/frames/0", headers=headers).status_code == 403
    assert page.http.post("/api/undo", headers=headers).status_code == 403
    assert page.state()["targets"]


@pytest.mark.parametrize("path", ["/clip.mp4", "/%2e%2e/server.py", "/docs", "/frames/-1", "/frames/20"])
def test_only_its_own_files_are_served(page, path):
    assert page.http.get(path).is_client_error


def test_it_listens_on_loopback_and_explains_a_taken_port():
    with listen(0) as listener:
        host, port = listener.getsockname()
        assert host == "127.0.0.1"
        with pytest.raises(InputError, match="another --port"):
            listen(port)


def test_a_project_that_is_not_ours_to_use_is_left_alone(page, open_page, tmp_path):
    with pytest.raises(InputError, match="has it open"):
        open_page()
    page.editor.close()
    write_clip(tmp_path / "other.mp4", 20, gop=5)
    files = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(InputError, match="another video"):
        open_page("other.mp4")
    with pytest.raises(InputError, match="cannot use the project"):
        open_page(project="clip.mp4")
    assert files == {path: path.read_bytes() for path in tmp_path.iterdir()}
    with closing(sqlite3.connect(tmp_path / "clip.mp4.polartrack")) as database:
        database.execute("PRAGMA user_version = 2")
    with pytest.raises(InputError, match="version 2"):
        open_page()


def test_all_targets_go_on_from_a_stop_on_which_they_were_lost(page, monkeypatch):
    monkeypatch.setattr(BarCodeTracker, "lost", range(5, 9))
    ids = [page.draw(0), page.draw(0)]
    page.finish("track", frame=0)
    for id in ids:
        page.post("clear", id=id, frame=7)
    page.finish("track", frame=6, id=ids[1])
    assert [target.get("status") for target in page.state(19)["targets"]] == ["tracking"] * 2
