"""Which crops of a frame to look at, and whether what they show is the target."""

from typing import NamedTuple

from polartrack.geometry import Pose
from polartrack.runtime import Model
from polartrack.tracking import searching
from polartrack.tracking.choosing import APART, Choice, choose, distance
from polartrack.tracking.colours import likeness
from polartrack.tracking.frames import Picture
from polartrack.tracking.locating import Findings, locate
from polartrack.tracking.sight import see, window_round
from polartrack.tracking.state import State
from polartrack.tracking.turning import lean

_OTHER_TILT, _WIDER = 35, 1.4
_TILTED, _THIN = 15, 3.5
"""A target that leans by so many degrees, or has such an aspect, may have turned since the last frame."""
_OFF_CENTRE = 0.8
_TILT_MARGIN, _WIDER_MARGIN = 0.08, 0.05
_SCORE_MEMORY = 0.1
_TRUSTED_ALONE = 0.5
"""A score that needs no check of the colours, while the target is followed."""
_FAIR, _MOST_DOUBT, _LEAST = 0.2, 0.4, 0.07
"""Scores under `_FAIR` add up to doubt. Until there is too much, anything above `_LEAST` is followed."""
_PATIENCE = 10
"""Missed frames for which the target is expected back where it was."""
_RETURN_SCORE = 0.3
_SEARCH_REACH = 0.3


class Look(NamedTuple):
    """A crop's findings, the choice among them, and how far that can be trusted."""

    findings: Findings
    choice: Choice
    score: float

    @property
    def pose(self) -> Pose:
        return self.choice.candidate.pose


class Finder:
    """Finds one target on one frame, in at most four passes of the network."""

    def __init__(self, model: Model, state: State, picture: Picture) -> None:
        self.model, self.state, self.picture = model, state, picture
        self.config = model.config.tracking

    def find(self, expected: Pose) -> tuple[Look, bool]:
        """The best look, and whether it shows the target."""
        state = self.state
        if state.suspect and not state.missed and state.frame % 4 == 0 and (home := self._original()):
            state.suspect = False
            return home, True
        if state.missed > _PATIENCE and state.frame % 2:
            return self._search()
        look = self._checked(self._look(expected) if state.missed else self._best_nearby(expected))
        if look.choice.lookalike and look.score >= self.config.sure_above and self.config.x.get("refuse", 1):
            if state.missed < self.config.x.get("hold", 8):  # the target may only be hidden for a moment
                state.rivals = [rival.pose[:2] for rival in (look.choice.candidate, *look.choice.rivals)]
                return look, False
            state.suspect = True
        if look.score >= self._needed(look):
            return look, True
        if state.missed and (far := self._search())[1]:
            return far
        return look, False

    def _look(self, pose: Pose) -> Look:
        window = window_round(self.model, pose)
        findings = locate(self.model, self.state, see(self.model, window, self.picture.crop(window)))
        choice = choose(self.config, findings.candidates, pose, self.state.rivals)
        return Look(findings, choice, choice.candidate.score)

    def _best_nearby(self, expected: Pose) -> Look:
        """Where the score drops, the target may have jumped, turned or grown: try those crops too."""
        state, best = self.state, self._look(expected)
        guesses, centred = [], expected._replace(cx=best.pose.cx, cy=best.pose.cy)
        if best.score < self.config.retry_below * state.usual:
            w, h, angle = expected[2:]
            if (
                state.turns
                and self.config.log_polar
                and (abs(lean(state.turn, angle)) > _TILTED or max(w / h, h / w) > _THIN)
            ):
                guesses = [
                    (centred._replace(angle=angle + way * _OTHER_TILT), _TILT_MARGIN) for way in (-1, 1)
                ]
            if best.choice.candidate.nearness < _OFF_CENTRE:
                guesses.append((centred, 0.0))
            else:
                guesses.append((expected._replace(w=_WIDER * w, h=_WIDER * h), _WIDER_MARGIN))
        bar = best.score
        for guess, margin in guesses:
            if (other := self._look(guess)).score - margin > bar:
                best, bar = other, other.score - margin
        state.usual += _SCORE_MEMORY * (best.score - state.usual)
        return best

    def _checked(self, look: Look) -> Look:
        """Lower the score of a doubtful match by how much its colours, and the scene's, have changed."""
        if look.score >= _TRUSTED_ALONE and not self.state.missed:
            return look
        target, scene = likeness(self.state.search.colours, self.picture, look.pose)
        score = look.score * target
        return look._replace(
            score=score if score >= self.config.found_above else score * scene ** self.config.x.get("sc", 2)
        )

    def _needed(self, look: Look) -> float:
        """The score that the target needs: little just after it was seen, and more with time and distance."""
        state, config = self.state, self.config
        state.doubt = min(max(state.doubt + _FAIR - look.score, 0), 2 * _MOST_DOUBT)
        if not state.missed:
            return config.lost_below if state.doubt > _MOST_DOUBT else _LEAST
        late = config.found_above + (_RETURN_SCORE - config.found_above) * look.choice.candidate.nearness
        return config.lost_below + (late - config.lost_below) * min(1, state.missed / _PATIENCE)

    def _search(self) -> tuple[Look, bool]:
        """Try the next place of the whole frame."""
        state, window = self.state, window_round(self.model, self.state.pose)
        cx, cy = searching.next_place(state.search, self.picture, _SEARCH_REACH * window.side * window.scale)
        look = self._look(state.pose._replace(cx=cx, cy=cy))
        if look.score >= 0.7 * self.config.found_above:
            look = self._look(state.pose._replace(cx=look.pose.cx, cy=look.pose.cy))
        look = self._checked(look)
        if look.score < self.config.found_above:
            return look, False
        if distance(state.search.seen_at, *look.pose[:2]) > APART:
            state.suspect |= look.choice.lookalike or searching.had_twin(
                state.search, self.picture, look.pose
            )
        return look, True

    def _original(self) -> Look | None:
        """While a look-alike may be followed: the target, if it is back where it was last surely seen."""
        state, home = self.state, self.state.search.seen_at
        look = self._look(home)
        back = distance(home, *look.pose[:2]) < APART < distance(state.pose, *look.pose[:2])
        return look if back and look.score >= max(self.config.found_above, 0.9 * state.usual) else None
