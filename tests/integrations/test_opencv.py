import cv2
import numpy as np
import pytest

import polartrack
from polartrack.integrations.opencv import Tracker
from tests.support.clips import make_frames, true_box
from tests.support.fakes import BarCodeTracker, use_fake_tracker

FRAMES = list(make_frames(4))


@pytest.mark.parametrize("conversion", [cv2.COLOR_RGB2BGR, cv2.COLOR_RGB2BGRA])
def test_bgr_gives_the_track_of_rgb(conversion):
    ours, plain = Tracker.create("fast"), polartrack.Tracker("fast")
    assert ours.init(cv2.cvtColor(FRAMES[0], conversion), true_box(0)) is True
    plain.init(FRAMES[0], true_box(0))
    for frame in FRAMES[1:]:
        ours.update(cv2.cvtColor(frame, conversion))
        expected = plain.update(frame)
        assert (ours.result.box, ours.getTrackingScore()) == (expected.box, expected.score)


def test_answers_are_those_of_opencv(monkeypatch):
    use_fake_tracker(monkeypatch)
    monkeypatch.setattr(BarCodeTracker, "lost", [2])
    tracker = Tracker()
    tracker.init(FRAMES[0], (300, 40.2, 20, 48))
    answers = [tracker.update(frame) for frame in FRAMES[1:]]
    assert answers == [(True, (302, 41, 18, 48)), (False, (0, 0, 0, 0)), (True, (306, 43, 14, 48))]
    assert cv2.rectangle(np.zeros_like(FRAMES[0]), answers[0][1], (255, 0, 0)).any()
