"""Which candidate is the target, given where the target and its look-alikes were."""

import math
from typing import NamedTuple

from polartrack.config import TrackingConfig
from polartrack.geometry import Pose
from polartrack.tracking.locating import Candidate
from polartrack.tracking.state import THIN

APART = 0.7
"""Candidates further apart than this, in the target's widths and heights, are different objects."""
_TOUCHING, _CONTESTING = 0.35, 0.7
"""So are nearer ones, down to this distance, if one has this share of the other's score."""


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


def choose(
    config: TrackingConfig, candidates: list[Candidate], expected: Pose, rivals: list[tuple[float, float]]
) -> Choice:
    """Rank the candidates. One that is where a look-alike was, and not where the target was, loses score."""

    def is_rival(candidate: Candidate) -> bool:
        nearest = min((distance(candidate.pose, *rival) for rival in rivals), default=math.inf)
        return nearest < min(0.5, 0.5 * distance(candidate.pose, *expected[:2]))

    def rank(candidate: Candidate) -> float:
        fit = candidate.fit * (1 - config.rival_penalty * is_rival(candidate))
        return (1 - config.window_share) * fit + config.window_share * candidate.nearness

    best = max(candidates, key=rank)
    least = max(config.lost_below, 0.5 * best.score)
    others = [item for item in candidates if item.score > least and _is_another(item, best)]
    return Choice(best, others, is_rival(best))
