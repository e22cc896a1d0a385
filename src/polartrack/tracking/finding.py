"""Whether a look shows the target, and where else to look when it may not."""

import math

from polartrack.geometry import Pose
from polartrack.runtime import Model
from polartrack.tracking import searching, swelling
from polartrack.tracking.choosing import APART, distance
from polartrack.tracking.colours import core, likeness
from polartrack.tracking.frames import Picture
from polartrack.tracking.looking import Look, look_at, look_nearby
from polartrack.tracking.moving import is_leaving
from polartrack.tracking.sight import window_round
from polartrack.tracking.state import State

_MOST_DOUBT, _LEAST = 0.5, 0.07
"""Shortfalls of the score add up to doubt. Until there is too much, anything above `_LEAST` is followed."""
_PATIENCE, _RETURN_EVERY = 10, 4
"""After so many missed frames, each frame gets one look, and only a few of them go to the old place."""
_FAINT = 0.2
"""A match this faint may be the target, much changed, so the next frame's look follows its trail.

Once patience is over, that takes a look from the search: the match must be promising, and leads only once.
"""
_HIDDEN_FRAMES = 8
"""How long a look-alike is passed over while the target may be behind something."""
_CONVINCING = 0.8
_PROBATION, _BETTER = 30, 0.05
"""A weak or late find is held against other places for so many frames, and one better by so much wins."""
_ELSEWHERE = 0.5
"""A find this far from a target that is leaving the frame is another object."""
_SEARCH_REACH, _PROMISING = 0.3, 0.28
"""A place of the search is given up as soon as TDD, or then the head, scores it under `_PROMISING`."""
_HOME_EVERY = 4
_LEAP = 3
"""Without a cut, a target gets no further than so many of its sizes, and one more for each frame of doubt."""


def is_convincing(state: State, score: float) -> bool:
    """Whether a score is near those that the target has had."""
    return score >= _CONVINCING * state.proven


class Finder:
    """Finds one target on one frame, in a bounded number of the network's passes."""

    def __init__(self, model: Model, state: State, picture: Picture) -> None:
        self.model, self.state, self.picture = model, state, picture
        self.config = model.config.tracking

    def find(self, expected: Pose) -> tuple[Look, bool]:
        """The best look, and whether it shows the target."""
        state, config = self.state, self.config
        gone, trail, state.trail = state.missed > _PATIENCE, state.trail, None
        searching.follow_camera(state, self.picture)
        if gone and not trail and state.frame % _RETURN_EVERY:
            return self._search()
        if state.missed:
            look = self._look(trail or expected, _PROMISING / 2 if gone else -math.inf)
        else:
            look = look_nearby(self.model, state, self.picture, expected)
        faint = (look.score >= _PROMISING and not trail) if gone else look.score >= _FAINT
        if state.missed or look.score < config.sure_above:
            look = self._checked(look)
        state.doubt = min(max(state.doubt + config.lost_below - look.score, 0), 1.5 * _MOST_DOUBT)
        if not state.missed and (better := self._better(look)):
            return better, True
        leaving = state.missed < _HIDDEN_FRAMES and is_leaving(state)
        other = leaving and distance(expected, *look.pose[:2]) > _ELSEWHERE
        if other or (look.score >= config.sure_above and self._is_twin(expected, look)):
            look = look._replace(choice=look.choice._replace(lookalike=True))
        if other and look.score < config.sure_above:
            return look, False
        if look.is_lookalike(config):
            if state.missed < _HIDDEN_FRAMES:
                state.rivals = [rival.pose[:2] for rival in (look.choice.candidate, *look.choice.rivals)]
                return look, False
            state.suspect = True
        if look.score >= self._needed(look):
            if state.missed >= _HIDDEN_FRAMES:
                state.late, state.probation = True, _PROBATION
            return look, True
        if state.missed and not (gone or leaving) and (far := self._search())[1]:
            return far
        state.trail = look.pose if faint else None
        return look, False

    def _is_twin(self, expected: Pose, look: Look) -> bool:
        jumped = distance(expected, *look.pose[:2]) > APART
        return jumped and searching.had_twin(self.state.search, self.picture, look.pose)

    def _look(self, pose: Pose, hopeless: float = -math.inf) -> Look:
        return look_at(self.model, self.state, self.picture, pose, hopeless)

    def _checked(self, look: Look) -> Look:
        """A weak match, or one after a gap, counts only as far as it has the target's colours."""
        seen = core(self.picture, look.pose)
        share = max(likeness(known, seen) for known in self.state.search.cores)
        return look._replace(score=share * look.score)

    def _needed(self, look: Look) -> float:
        """The score that the target needs: little at first, and more with doubt and distance."""
        state, config = self.state, self.config
        if state.cut:
            return config.found_above
        if state.doubt <= _MOST_DOUBT:
            return _LEAST
        return config.found_above + (config.lost_below - config.found_above) * look.choice.candidate.nearness

    def _better(self, followed: Look) -> Look | None:
        """While the object that is followed is in doubt: the target, if it is seen elsewhere."""
        state, home = self.state, self.state.search.seen_at
        if inside := swelling.look_inside(self.model, state, self.picture, followed.pose):
            return inside
        if state.suspect and state.frame % _HOME_EVERY == 0:
            look = self._look(home)
            back = distance(home, *look.pose[:2]) < APART < distance(state.pose, *look.pose[:2])
            if back and look.score >= max(self.config.found_above, followed.score - _BETTER):
                return self._accept(look)
        cleared = is_convincing(state, followed.score) and not state.late
        state.probation = 0 if cleared else max(state.probation - 1, 0)
        state.late &= state.probation > 0
        if state.probation or state.doubt > _MOST_DOUBT / 4:
            if state.probation:
                state.search.tried.append((*followed.pose[:2], searching.BEST_MATCH))
            look = self._far()
            if look.score >= max(followed.score + _BETTER, self.config.found_above):
                return self._accept(look)
        return None

    def _search(self) -> tuple[Look, bool]:
        state = self.state
        if state.cut and searching.is_cut(state.glimpse, self.picture):  # no place of a new scene was tried
            state.search.queue, state.search.tried = [], []
            state.glimpse = self.picture.glimpse
        look = self._far()
        return (self._accept(look), True) if look.score >= self.config.found_above else (look, False)

    def _far(self) -> Look:
        """Try the next place of the whole frame, in the pose that the target last surely had.

        That pose may have been a mistake, so some tries have the first one.
        """
        state, guess = self.state, self.state.search.seen_at
        shrunk = guess.size < state.first.size / 2
        if (shrunk or state.missed > _PATIENCE) and state.frame % 3 == 0:
            guess = state.first
        window = window_round(self.model, guess)
        farthest = math.inf if state.cut else state.pose.size * (_LEAP + state.frame - state.sure_at)
        reach = _SEARCH_REACH * window.side * window.scale
        cx, cy = searching.next_place(state.search, self.picture, reach, state.whereabouts, farthest)
        look = self._look(guess._replace(cx=cx, cy=cy), _PROMISING)
        if look.score < _PROMISING:
            return look
        if min(math.dist(look.pose[:2], place) for place in state.whereabouts) > farthest:
            state.search.tried.pop()  # it is worth another try once it is within reach
            return look._replace(score=0.0)
        return self._checked(self._look(look.pose))

    def _accept(self, look: Look) -> Look:
        """Go over to a find."""
        state = self.state
        away = distance(state.search.seen_at, *look.pose[:2]) > APART
        known = any(distance(look.pose, *rival) < APART for rival in state.rivals)
        state.suspect = away and (known or searching.had_twin(state.search, self.picture, look.pose))
        state.late |= state.missed >= _HIDDEN_FRAMES
        state.probation = 0 if is_convincing(state, look.score) and not state.late else _PROBATION
        state.pose, state.velocity, state.doubt, state.split = look.pose, (0.0, 0.0), 0.0, 0
        return look
