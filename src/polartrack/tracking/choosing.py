"""Which candidate is the target, given where the target and its look-alikes were."""

import math
from typing import NamedTuple

from polartrack.config import TrackingConfig
from polartrack.geometry import Pose
from polartrack.tracking.locating import Candidate
from polartrack.tracking.state import THIN, State

APART = 0.7
"""Candidates further apart than this, in the target's widths and heights, are different objects."""
_TOUCHING, _CONTESTING = 0.35, 0.7
"""So are nearer ones, down to this distance, if one has this share of the other's score."""
_EQUAL, _MOVING = 0.8, 0.01
"""A twin has this share of the best score, and a course is at least this share of the size a frame."""


class Choice(NamedTuple):
    """The best candidate, the other objects that score well, and whether it is itself a known look-alike."""

    candidate: Candidate
    rivals: list[Candidate]
    lookalike: bool


def distance(pose: Pose, x: float, y: float) -> float:
    """From a pose's centre to a point, in its widths and heights.

    A thin box counts as no thinner than `THIN`, since one sharp turn moves it by several of its widths.
    """
    across, down = pose.offset_of(x, y)
    return math.hypot(across / max(pose.w, pose.h / THIN), down / max(pose.h, pose.w / THIN))


def _is_another(candidate: Candidate, best: Candidate) -> bool:
    contesting = candidate.score > _CONTESTING * best.score
    return distance(best.pose, *candidate.pose[:2]) > (_TOUCHING if contesting else APART)


def _on_course(best: Candidate, near: list[Candidate], velocity: tuple[float, float]) -> Candidate:
    """Where one object parts into two that look the same, the target is the one that keeps its course."""
    if best not in near or math.hypot(*velocity) < _MOVING * best.pose.size:
        return best
    twins = [item for item in near if item.score > _EQUAL * best.score and _is_another(item, best)]
    return max([best, *twins], key=lambda item: item.pose.cx * velocity[0] + item.pose.cy * velocity[1])


def choose(config: TrackingConfig, candidates: list[Candidate], expected: Pose, state: State) -> Choice:
    """Rank the candidates. One that is where a look-alike was, and not where the target was, loses score."""

    def is_rival(candidate: Candidate) -> bool:
        nearest = min((distance(candidate.pose, *rival) for rival in state.rivals), default=math.inf)
        return nearest < min(0.5, 0.5 * distance(candidate.pose, *expected[:2]))

    def rank(candidate: Candidate) -> float:
        fit = candidate.fit * (1 - config.rival_penalty * is_rival(candidate))
        return (1 - config.window_share) * fit + config.window_share * candidate.nearness

    best = max(candidates, key=rank)
    if state.past and not state.rivals:
        near = (item for item in candidates if distance(expected, *item.pose[:2]) < APART)
        best = _on_course(
            best, [item for item in near if item.score >= config.sure_above], state.past.velocity
        )
    least = max(config.lost_below, 0.5 * best.score)
    others = [item for item in candidates if item.score > least and _is_another(item, best)]
    return Choice(best, others, is_rival(best))
