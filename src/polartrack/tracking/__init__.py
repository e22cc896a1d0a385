"""The tracker: a short loop in `tracker`, and a file for each stage."""

from polartrack.tracking.tracker import Tracker

__all__ = ["Tracker"]
