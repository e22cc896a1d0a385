"""A stand-in tracker that reads the answer off a generated clip, to test what surrounds the tracker."""

from types import SimpleNamespace

import numpy as np

import polartrack
from polartrack.geometry import checked_pose
from polartrack.result import Result, Status
from tests.support.clips import read_number, true_box


class BarCodeTracker:
    """Moves its box as the clip's patch moves, and turns a degree a frame. Lost on the frames in `lost`."""

    lost = ()

    def __init__(self, **_):
        pass

    def init(self, frame, box):
        self.pose, self.first = checked_pose(box, *frame.shape[1::-1]), read_number(frame)
        return self.update(frame)

    def update(self, frame):
        number, size = read_number(frame), frame.shape[1::-1]
        dx, dy = np.subtract(true_box(number, size), true_box(self.first, size))[:2]
        pose = self.pose._replace(cx=self.pose.cx + dx, cy=self.pose.cy + dy)
        status = Status.LOST if number in self.lost else Status.TRACKING
        return Result(pose.box(), pose.polygon(), float(number - self.first), 1.0, status)


def use_fake_tracker(monkeypatch):
    monkeypatch.setitem(vars(polartrack), "Tracker", BarCodeTracker)
    monkeypatch.setitem(
        vars(polartrack),
        "load_model",
        lambda *_, **__: SimpleNamespace(batched=False, takes_every_core=False, wait_for_core=lambda: None),
    )
