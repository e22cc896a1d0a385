"""The command line with a tracker that is slow enough to watch, and lost on known frames."""

import time

import pytest

from polartrack.cli import main
from tests.support.fakes import BarCodeTracker, use_fake_tracker


def slowly(tracker, frame, update=BarCodeTracker.update):
    time.sleep(0.015)
    return update(tracker, frame)


if __name__ == "__main__":
    use_fake_tracker(pytest.MonkeyPatch())
    BarCodeTracker.update, BarCodeTracker.lost = slowly, range(60, 65)
    main()
