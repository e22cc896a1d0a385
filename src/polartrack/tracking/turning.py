"""RSI in tracking: the target's angle and scale, measured against the first frame and a recent one.

The recent reference is precise but would drift. The first frame's log-polar view and the tilt cannot drift,
and correct it as far as they can be trusted.
"""

import math
from typing import NamedTuple

import numpy as np

from polartrack.config import TILTS
from polartrack.geometry import Pose, short_way
from polartrack.runtime import Model
from polartrack.tracking import rolling
from polartrack.tracking.frames import Picture
from polartrack.tracking.sight import Sight
from polartrack.tracking.state import State, TurnState

SPINNING = 1.0
"""Degrees a frame."""
_RECENT_MATCHES, _FIRST_MATCHES = (0.2, 0.5), (0.3, 0.75)
"""The matches between which a reference's angle is trusted from 0 to 1."""
_RECENT_SCALE_MATCHES, _FIRST_SCALE_MATCHES = (0.45, 0.8), (0.0, 0.4)
"""The same for its scale, whose drift only the first frame can undo."""
_WIDEST_SPREAD = 6.0
_FIRST_ANGLE_GAIN, _FIRST_SCALE_GAIN, _SCALE_GAIN = 0.7, 0.3, 0.7
_GROWN_PULL = 0.008
_TILTS = np.array(TILTS, float)
_TILT_PRIOR, _HALF_GAIN_SPREAD = 30, 10
_UPRIGHT_ODDS, _UPRIGHT_SPREAD = 4, 4
"""Most things stay upright: the log odds that this gets beforehand, and within how many degrees."""
_RETURN_ODDS, _RETURN_SPREAD = -3, 8
"""Upright keeps these odds however far the crop leans, so that a false turn can be undone."""
_RECENT_SHARE, _RECENT_RATE = 0.5, 0.05
_ALIGNED, _AGREED = 5, 10
"""Degrees within which a view counts as upright: of the measured turn, and of the lean and the tilt."""
_RENEW_BELOW = 0.85
_SPIN_GAIN, _SPIN_KEPT, _SPIN_FRICTION = 0.28, 0.98, 0.15
_STEADY_TURN = 3.0
_LEVEL_LEAK = 0.03
"""The roll's sum drifts, so it is drawn to the target's tilt."""
_LEVEL_AGAIN = 10.0
"""A target this near to its first tilt shows that the camera is level again."""


class _Shift(NamedTuple):
    """A row of the `turn` graph."""

    growth: float
    angle: float
    growth_spread: float
    angle_spread: float
    match: float

    def trust(self, low: float, high: float) -> float:
        sharpness = min(1, (_WIDEST_SPREAD / self.angle_spread) ** 4)
        return min(max((self.match - low) / (high - low), 0), 1) * sharpness


def start_turning(model: Model, sight: Sight, pose: Pose) -> TurnState:
    """Keep the first frame as both references."""
    nothing = (np.zeros(shape, np.float32) for shape in model.turn.input_shapes[3:])
    view, upright, _, _ = model.turn(sight.crop, sight.leaning, sight.window.box_of(pose), *nothing)
    return TurnState(np.stack([view, view]), upright, upright)


def measure(model: Model, target: State, picture: Picture, sight: Sight, pose: Pose) -> tuple[float, float]:
    """The degrees from the crop's tilt to the target's, and how much larger than `pose` the target is."""
    config, state, box = model.config.tracking, target.turn, sight.window.box_of(pose)
    view, arrows, rows, tilt = model.turn(sight.crop, sight.leaning, box, state.references, state.upright)
    first, recent = (_Shift(*row) for row in rows.tolist())
    anchored, linked = first.trust(*_FIRST_MATCHES), recent.trust(*_RECENT_MATCHES)
    frames, state.waited = min(state.waited, config.turn_every + 1), 0

    # Background that nears would swell the box, and fill ever more of it: the first size pulls it back.
    growth = recent.trust(*_RECENT_SCALE_MATCHES) * (recent.growth + state.growth)
    growth -= frames * _GROWN_PULL * max(0, math.log(pose.size / target.first.size))
    growth += _FIRST_SCALE_GAIN * first.trust(*_FIRST_SCALE_MATCHES) * (first.growth - growth)
    surprise = 0.0 if state.steady else _follow_roll(target, picture)
    angle = turned = surprise + linked * (recent.angle + state.offset - surprise)
    likeliest, spread = _tilt(tilt[0], angle, target.lean(pose.angle))
    gain = config.turn_gain / (1 + (spread / _HALF_GAIN_SPREAD) ** 2)
    angle += (1 - (1 - gain) ** frames) * (likeliest - angle)
    angle += _FIRST_ANGLE_GAIN * anchored * (first.angle - angle)

    # Against the first frame alone, a body in another pose says less than the lines of its background.
    if (
        abs(angle) < _ALIGNED
        and max(abs(target.lean(pose.angle + angle)), abs(_TILTS[tilt.argmax()])) <= _AGREED
    ):
        wanted = _RECENT_SHARE * arrows + (1 - _RECENT_SHARE) * state.first_upright
        state.upright = state.upright + _RECENT_RATE * (wanted - state.upright)
    if recent.match < _RENEW_BELOW:
        state.references[1], state.offset, state.growth = view, angle, growth
    spin = state.spin + _SPIN_GAIN * (angle - surprise) / frames
    state.spin = math.copysign(max(0, _SPIN_KEPT * abs(spin) - _SPIN_FRICTION * frames), spin)
    state.steady = abs(state.spin) < SPINNING / 2 and abs(turned) < _STEADY_TURN and linked > 0.5
    state.steady &= not target.roll.rate
    return angle, math.exp(_SCALE_GAIN * growth)


def _tilt(likelihood: np.ndarray, expected: float, lean: float) -> tuple[float, float]:
    """The turn's mean and spread, from its log likelihoods, the `expected` turn and the crop's `lean`."""
    leans = short_way(_TILTS + lean)
    prior = _UPRIGHT_ODDS * np.exp(-((leans / _UPRIGHT_SPREAD) ** 2) / 2)
    prior -= ((_TILTS - expected) / _TILT_PRIOR) ** 2 / 2
    odds = likelihood + np.logaddexp(prior, _RETURN_ODDS - (leans / _RETURN_SPREAD) ** 2 / 2)
    chances = np.exp(odds - odds.max())
    chances /= chances.sum()
    mean = float(chances @ _TILTS)
    return mean, math.sqrt(chances @ (_TILTS - mean) ** 2)


def _follow_roll(target: State, picture: Picture) -> float:
    """Measure the camera's roll. Returns the part of it that the crop was not turned by."""
    state, roll = target.turn, target.roll
    expected, lean = roll.rate, target.lean(target.pose.angle)
    rate = rolling.measure(roll, picture, target.frame)
    if rate and not expected and rate * state.spin > 0:  # so far it has passed for the target's own spin
        expected = math.copysign(min(abs(rate), abs(state.spin)), rate)
        state.spin -= expected
        roll.level += lean
    roll.level += rate + _LEVEL_LEAK * lean * bool(rate)
    if not rate and abs(short_way(lean + roll.level)) < max(abs(lean), _LEVEL_AGAIN):
        roll.level = 0.0
    return rate - expected
