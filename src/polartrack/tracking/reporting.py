"""The last word on the box. The next crop does not follow it, or its errors would feed on themselves.

The head draws a box afresh on each frame, and creeps from a marked part to the whole object. The alignment
undoes that while the target looks as it was marked. After that, the head's known leanings are taken off.
"""

import math

import numpy as np

from polartrack.geometry import Pose
from polartrack.runtime import Model
from polartrack.tracking import aligning, silhouette
from polartrack.tracking.frames import Picture
from polartrack.tracking.looking import Look
from polartrack.tracking.state import State

_RATES = np.array([1, 1, 0.45, 0.45])
_MASK_SHARE = 0.25
"""The say that the spread of the head's mask has in the width and height."""
_CHANGED, _UNCHANGED = 0.1, 0.7
"""The likeness to the first view between which the leanings count from 1 to 0."""
_CREEP_SHARE, _CREEP_REACH = 0.8, 0.45
"""A side that has grown by much less than this log factor has mostly crept. Larger growth is real."""
_HABIT_SHARE, _HABIT_NOISE = 0.8, 0.08
"""Up to this size, the user's habit on the first frame is mostly the head's error on that one view."""
_LAG_SHARE = 0.7
"""The crop's size is smoothed, and so lags behind the head's."""
_TREND_SHARE, _MOST_TREND = 0.5, 0.008
"""With faster growth, the tracker's own pose keeps pace."""
_REMNANT_FRAMES = 5
"""So few weak matches before a loss are what was left of a target as it was covered, and no good poses."""


def report(state: State, weak: bool) -> Pose:
    """The tracker's pose with its correction, or the last good one on a frame without the target."""
    if state.missed:
        return state.good
    pose = aligning.moved(state.pose, state.offset)
    state.weak = state.weak + 1 if weak else 0
    if not 0 < state.weak <= _REMNANT_FRAMES:
        state.good = pose
    return pose


def correct(model: Model, state: State, picture: Picture, look: Look) -> None:
    """Measure how the target lies off the tracker's pose, for a method that aligns."""
    if not state.align:
        return
    offset, likeness = aligning.align(model, state.align, picture, look.findings.sight, state.pose)
    if (first := state.silhouette) and (now := look.findings.silhouette(state.pose)):
        spread = np.log(silhouette.sides(first, state.first, now) / state.pose[2:4]) - offset[2:]
        offset[2:] += _MASK_SHARE * first.clarity * now.clarity * spread.clip(-aligning.REACH, aligning.REACH)
    if likeness < _UNCHANGED:
        offset -= min((_UNCHANGED - likeness) / (_UNCHANGED - _CHANGED), 1) * _leanings(state, look.pose)
    state.offset = (state.offset + _RATES * (offset - state.offset)).tolist()


def carry_on(state: State) -> None:
    """Coasting measures no size, so the reported one goes on changing as it did."""
    if state.align:
        step = min(max(_TREND_SHARE * state.growth, -_MOST_TREND), _MOST_TREND)
        state.offset[2:] = [side + step for side in state.offset[2:]]


def _leanings(state: State, found: Pose) -> np.ndarray:
    """The offset by which the tracker's pose is likely to be wrong."""
    across, down, wider, taller = state.template.habit
    habit = np.array([across, down, math.log(wider), math.log(taller)])
    leanings = _HABIT_SHARE * habit.clip(-_HABIT_NOISE, _HABIT_NOISE)
    grown, lag = np.log(np.divide(state.pose[2:4], [state.first[2:4], found[2:4]]))
    leanings[2:] += _CREEP_SHARE * grown.clip(0) * np.exp(-((grown / _CREEP_REACH) ** 2))
    leanings[2:] += _LAG_SHARE * lag.clip(-aligning.REACH, aligning.REACH)
    return leanings
