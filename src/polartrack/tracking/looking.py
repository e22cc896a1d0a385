"""A look at one crop of a frame, and the second looks that a drop of the score calls for."""

import math
from typing import NamedTuple

from polartrack.config import TrackingConfig
from polartrack.geometry import Pose
from polartrack.runtime import Model
from polartrack.tracking import searching
from polartrack.tracking.choosing import Choice, choose
from polartrack.tracking.frames import Picture
from polartrack.tracking.locating import Findings, locate
from polartrack.tracking.sight import see, window_round
from polartrack.tracking.state import State

SCORE_MEMORY = 0.1

_OTHER_TILT, _TILT_MARGIN = 35, 0.08
_WIDER, _WIDER_MARGIN, _WIDER_LEAST = 1.4, 0.05, 0.35
_MIDDLING, _WIDER_EVERY = 0.6, 5
_TOO_SMALL = 0.05
_OFF_CENTRE = 0.8


class Look(NamedTuple):
    """A crop's findings, the choice among them, and how far that can be trusted."""

    findings: Findings
    choice: Choice
    score: float

    @property
    def pose(self) -> Pose:
        return self.choice.candidate.pose

    def is_lookalike(self, config: TrackingConfig) -> bool:
        """Whether it would pass for the target, but is known to be another object."""
        return self.choice.lookalike and self.score >= config.sure_above


class _Guess(NamedTuple):
    """A second look: by how much its score must beat the first's, and the least that it needs."""

    pose: Pose
    margin: float
    least: float = 0.0


def look_at(model: Model, state: State, picture: Picture, pose: Pose, hopeless: float = -math.inf) -> Look:
    """Run the network on the crop round `pose`."""
    window = window_round(model, pose)
    findings = locate(model, state, see(model, window, picture.crop(window)), hopeless)
    choice = choose(model.config.tracking, findings.candidates, pose, state)
    return Look(findings, choice, choice.candidate.score)


def look_nearby(model: Model, state: State, picture: Picture, expected: Pose) -> Look:
    """Where the score drops, the scene may have been cut, or the target jumped, turned or grown."""
    config, best, guesses = model.config.tracking, look_at(model, state, picture, expected), []
    if best.score < config.retry_below * state.usual:
        if searching.is_cut(state.glimpse, picture):
            state.cut = True
            return best
        guesses = [*_tilted(config, state, expected, best), *_moved(state, expected, best)]
    elif state.has_head and best.score < _MIDDLING and state.frame % _WIDER_EVERY == 0:
        guesses = _wider(state, expected._replace(cx=best.pose.cx, cy=best.pose.cy))
    bar = best.score
    for pose, margin, least in guesses:
        if (other := look_at(model, state, picture, pose)).score - margin > bar and other.score > least:
            best, bar = other, other.score - margin
    state.usual += SCORE_MEMORY * (best.score - state.usual)
    return best


def _tilted(config: TrackingConfig, state: State, expected: Pose, first: Look) -> list[_Guess]:
    if not (state.agile and state.turns and config.log_polar):
        return []
    poses = (Pose(*first.pose[:2], *expected[2:4], expected.angle + way * _OTHER_TILT) for way in (-1, 1))
    return [_Guess(pose, _TILT_MARGIN) for pose in poses]


def _moved(state: State, expected: Pose, first: Look) -> list[_Guess]:
    if first.choice.candidate.nearness < _OFF_CENTRE or not state.has_head:
        return [_Guess(Pose(*first.pose[:2], *expected[2:]), 0.0)]
    return _wider(state, expected)


def _wider(state: State, pose: Pose) -> list[_Guess]:
    """The box may have sunk into a part of the target. Among look-alikes, a wider one would hold two.

    A wider crop often scores better by itself, so a box that has grown needs the alignment's word too.
    """
    ample = state.align and state.align.excess < _TOO_SMALL and pose.size > state.first.size
    if ample or state.crowded or state.rivals:
        return []
    return [_Guess(pose._replace(w=_WIDER * pose.w, h=_WIDER * pose.h), _WIDER_MARGIN, _WIDER_LEAST)]
