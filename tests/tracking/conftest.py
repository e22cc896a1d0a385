import pytest

import polartrack
from tests.tracking.scenes import START, shot


@pytest.fixture(scope="session")
def fast():
    return polartrack.load_model("fast", threads=1)


@pytest.fixture
def begin(fast):
    """Makes a tracker that has been shown a first frame."""

    def begin(frame=None, box=None, model=fast, **options):
        tracker = polartrack.Tracker(model, **options)
        tracker.init(shot(START) if frame is None else frame, START.box() if box is None else box)
        return tracker

    return begin
