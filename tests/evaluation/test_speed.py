import json

import cv2
import pytest

import polartrack
from polartrack.datasets import read_dataset
from polartrack.evaluation import speed
from tests.datasets import trees
from tests.support.clips import read_number
from tests.support.fakes import BarCodeTracker


def test_every_tracker_gets_every_frame_and_every_update_counts(tmp_path, fake, monkeypatch):
    clock, seen = [0.0], {"ours": [], "peer": []}

    class Ours(BarCodeTracker):
        def update(self, frame):
            seen["ours"].append(frame)
            clock[0] += 0.1 if read_number(frame) == 5 else 0.01  # a learning step
            return super().update(frame)

    class Peer:
        def init(self, frame, box):
            self.box, self.threads = box, cv2.getNumThreads()
            seen["peer"].append(frame)

        def update(self, frame):
            assert self.threads == 1
            seen["peer"].append(frame)
            clock[0] += 0.05
            return False, (0, 0, 0, 0)

    monkeypatch.setitem(vars(polartrack), "Tracker", Ours)
    monkeypatch.setattr(speed, "_PEERS", {"peer": None})
    monkeypatch.setattr(speed, "_peer", lambda *_: Peer)
    monkeypatch.setattr(speed, "_BLOCK_BYTES", 3 * 160 * 120 * 3)
    monkeypatch.setattr(speed.time, "perf_counter", lambda: clock[0])
    figures = speed.compare_speed(read_dataset("clips", trees.clip(tmp_path / "a", 14)), threads=1, frames=11)
    assert [read_number(frame) for frame in seen["ours"]] == [0, 0, *range(11)]
    assert all((rgb == bgr[..., ::-1]).all() for rgb, bgr in zip(*seen.values(), strict=True))
    ours = figures["polartrack"]
    assert (ours["fps"], ours["init_ms"], ours["auc"]) == pytest.approx((10 / 0.19, 10, 20 / 21))
    assert figures["peer"]["fps"] == pytest.approx(20)


def test_bench_says_which_peers_did_not_run(tmp_path, command):
    video = trees.clip(tmp_path, 4) / "video.mp4"
    status, out, _ = command(
        "bench", video, "--box", "20,20,24,24", "--model", "fast", "--threads", 1, "--json"
    )
    trackers = json.loads(out)["trackers"]
    assert (status, trackers["polartrack"]["updates"]) == (0, 3)
    assert "auc" not in trackers["polartrack"]
    assert ("fps" in trackers["CSRT"]) == hasattr(cv2, "TrackerCSRT")
    assert "VitTrack was not run: needs object_tracking" in command("bench", tmp_path, "--model", "fast")[1]
    assert "--box" in command("bench", video)[2]


def test_a_damaged_peer_is_named(tmp_path, fake, command):
    trees.write_text(tmp_path / "peers/object_tracking_vittrack_2023sep.onnx", "not a network")
    status, _, messages = command("bench", trees.clip(tmp_path / "a", 3), "--peers", tmp_path / "peers")
    assert status == 1
    assert "error: VitTrack failed" in messages
