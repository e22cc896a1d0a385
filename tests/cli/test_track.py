import csv
import json
import os
import resource
import signal
import subprocess
import sys
from pathlib import Path

import av
import numpy as np
import pytest

from polartrack.cli import main
from polartrack.geometry import box_overlap
from polartrack.pipeline import demo, run
from polartrack.video import open_video
from tests.support.clips import read_number, true_box, write_clip, write_folder
from tests.support.fakes import use_fake_tracker

BOX = ("--box", "40,40,48,48")
FAST = ("--model", "fast")


@pytest.fixture
def polartrack(tmp_path, monkeypatch, capsys):
    """Runs the command in a folder that holds clip.mp4, and gives its exit status and standard error."""
    monkeypatch.chdir(tmp_path)
    write_clip("clip.mp4", 20, container_options={"movflags": "faststart"})

    def call(*args):
        with pytest.raises(SystemExit) as stop:
            main(args)
        return stop.value.code, capsys.readouterr().err

    return call


@pytest.fixture
def fake(monkeypatch):
    use_fake_tracker(monkeypatch)


def read(path):
    with Path(path).open(newline="") as file:
        return list(csv.DictReader(file))


def boxes(rows):
    return [tuple(float(row[name]) for name in "xywh") for row in rows]


def shown(path):
    return [read_number(frame.image) for frame in open_video(path).frames()]


@pytest.mark.parametrize("method", ["fused", "rptpp", "rsinet"])
def test_the_main_job(polartrack, method):
    extra = ("--method", method, "-o", "track.csv", "--render", "out.mp4", "--details")
    assert polartrack("track", "clip.mp4", *BOX, *FAST, *extra)[0] == 0
    rows = read("track.csv")
    assert [int(row["frame"]) for row in rows] == shown("out.mp4") == list(range(20))
    assert boxes(rows[:1]) == [true_box(0)]


def test_f6_a_lossless_video_and_its_images_give_one_track(polartrack, tmp_path):
    write_clip("lossless.mkv", 10, codec="ffv1", pix_fmt="bgr0")
    write_folder(tmp_path / "images", 10)
    for source in ("lossless.mkv", "images"):
        assert polartrack("track", source, *BOX, *FAST)[0] == 0
    from_video, from_images = (
        [row | {"time": 0} for row in read(name)] for name in ("lossless.csv", "images.csv")
    )
    assert from_video == from_images and len(from_video) == 10


def test_targets_on_threads_equal_their_solo_runs(polartrack):
    other = ("--box", "200,100,60,40")
    for name, given in (("both.csv", BOX + other), ("solo.csv", other)):
        assert (
            polartrack("track", "clip.mp4", *given, *FAST, "--end", "8", "--threads", "2", "-o", name)[0] == 0
        )
    assert [row | {"target": "0"} for row in read("both.csv")[1::2]] == read("solo.csv")


def test_s6_both_directions_are_written_in_order(polartrack, fake):
    args = (
        "--box",
        "60,50,48,48",
        "--start",
        "10",
        "--direction",
        "both",
        "--render",
        "out.mp4",
        "-o",
        "t.csv",
    )
    assert polartrack("track", "clip.mp4", *args)[0] == 0
    assert boxes(read("t.csv")) == [true_box(number) for number in range(20)]
    assert shown("out.mp4") == list(range(20))


def test_corners_box_files_and_smoothing(polartrack, fake, tmp_path):
    (tmp_path / "boxes.csv").write_text("name;frame;x;y;w;h\nball;18;10;10;20;20\n")
    args = (
        "--box",
        "kite=50,40,90,50,80,90,40,80",
        "--boxes",
        "boxes.csv",
        "--smooth",
        "0.2",
        "-o",
        "t.jsonl",
    )
    assert polartrack("track", "clip.mp4", *args)[0] == 0
    rows = [json.loads(line) for line in (tmp_path / "t.jsonl").read_text().splitlines()]
    assert rows[0]["polygon"] == [[50, 40], [90, 50], [80, 90], [40, 80]]
    assert [row["frame"] for row in rows if row["target"] == "ball"] == [18, 19]
    assert rows[5]["smooth_box"] == pytest.approx(rows[5]["box"])


@pytest.mark.parametrize("direction", ["forward", "backward"])
def test_formats_with_frames(polartrack, fake, tmp_path, direction):
    assert polartrack("track", "clip.mp4", *BOX, "--format", "coco", "--direction", direction)[0] == 0
    assert (
        len([path for path in (tmp_path / "clip-coco").rglob("*") if path.suffix in (".jpg", ".png")]) == 20
    )


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (("clip.mp4",), "polartrack ui clip.mp4"),
        (("missing.mp4", *BOX), "missing.mp4 does not exist"),
        (("old.csv", *BOX, "-o", "new.csv"), "not a video"),
        (("clip.mp4", "--box", "0,0,0,0"), "no area"),
        (("clip.mp4", "--box", "900,0,9,9", "-o", "old.csv", "--overwrite"), "320x240"),
        (("clip.mp4", "--box", "1,2,3"), "X,Y,W,H"),
        (("clip.mp4", *BOX, "--blur"), "--render"),
        (("clip.mp4", *BOX, "-o", "a.csv", "--render", "a.gif"), ".mp4"),
        (("clip.mp4", *BOX, "--smooth", "99"), "cannot smooth"),
        (("clip.mp4", *BOX, "--model", "nowhere"), "no model 'nowhere'"),  # C1
        (("clip.mp4", *BOX, "-o", "old.csv", "--render", "out.mp4"), "already exists"),  # C2
        (("clip.mp4", *BOX, "-o", "clip.mp4", "--overwrite"), "replace the input"),
        (("clip.mp4", *BOX, "-o", "a.csv", "--render", "./clip.mp4", "--overwrite"), "replace the input"),
        (("clip.mp4", "--boxes", "old.csv", "-o", "old.csv", "--overwrite"), "replace the input"),
    ],
)
def test_refusals_are_one_line_and_touch_nothing(polartrack, tmp_path, args, message):
    (tmp_path / "old.csv").write_text("1,2,30,40\n")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    status, error = polartrack("track", *args)
    assert status == 1 and message in error and error.count("\n") == 1
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_frames_past_the_limit_are_refused(polartrack, tmp_path):
    write_folder(tmp_path / "wide", 1, (8200, 24))
    status, error = polartrack("track", "wide", "--box", "4,4,10,10", *FAST)
    assert status == 1 and "8192" in error and not (tmp_path / "wide.csv").exists()


def test_v6_a_damaged_file_keeps_its_rows(polartrack, fake, tmp_path):
    clip = tmp_path / "clip.mp4"
    clip.write_bytes(clip.read_bytes()[:-300])
    status, error = polartrack("track", "clip.mp4", *BOX, "-o", "t.csv", "--render", "out.mp4")
    count = len(read("t.csv"))
    assert status == 1 and f"cut short at frame {count}\n" in error and count > 10
    assert shown("out.mp4") == list(range(count))


@pytest.mark.parametrize("extra", [(), ("--smooth", "0.2"), ("--direction", "backward")])
def test_c2_ctrl_c_leaves_valid_files(polartrack, fake, monkeypatch, extra):
    step = run._Follower.step

    def interrupted(self, frame):
        if frame.number == 9:
            signal.raise_signal(signal.SIGINT)
        return step(self, frame)

    monkeypatch.setattr(run._Follower, "step", interrupted)
    assert polartrack("track", "clip.mp4", *BOX, "-o", "t.csv", "--render", "out.mp4", *extra)[0] == 130
    frames = [int(row["frame"]) for row in read("t.csv")]
    if "backward" in extra:
        assert frames == list(range(10, 20))
    else:
        assert frames == shown("out.mp4") == list(range(9))


@pytest.mark.parametrize("share", [0.6, 0.995])
def test_a_full_disk_leaves_valid_files(polartrack, fake, tmp_path, share):
    write_clip("long.mp4", 150, audio="aac")
    assert polartrack("track", "long.mp4", *BOX, "--render", "whole.mp4")[0] == 0
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(
        resource.RLIMIT_FSIZE, (int(share * (tmp_path / "whole.mp4").stat().st_size), limits[1])
    )
    try:
        status, error = polartrack("track", "long.mp4", *BOX, "-o", "t.csv", "--render", "out.mp4")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert status == 1 and "cannot write out.mp4" in error and error.count("\n") == 1
    numbers, rows = shown("out.mp4"), read("t.csv")
    assert numbers == list(range(len(numbers))) and len(rows) >= len(numbers) > 25
    assert boxes(rows) == [true_box(number) for number in range(len(rows))]


def test_c1_demo_needs_no_display_network_or_pytorch(tmp_path):
    script = (
        "import socket, sys; socket.socket.connect = sys.modules['torch'] = None;"
        "from polartrack.cli import main; main(['demo', '--model', 'fast'])"
    )
    (tmp_path / "polartrack-demo").mkdir()
    bare = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=bare, check=True)
    rows = read(tmp_path / "polartrack-demo-2" / "track.csv")
    with av.open(tmp_path / "polartrack-demo-2" / "tracked.mp4") as render:
        assert render.streams.video[0].frames == len(rows) == demo.LENGTH
    truth = [demo.demo_pose(number).box() for number in range(20)]
    assert np.mean(box_overlap(boxes(rows[:20]), truth)) > 0.5


def test_help_loads_nothing_heavy():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "polartrack.cli", "--help"], capture_output=True, text=True
    )
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "track" in done.stdout and "typer" in loaded
    assert not loaded & {"numpy", "cv2", "av", "onnxruntime", "pydantic", "torch"}
