"""RSI in tracking: the target's angle and scale, measured against the first frame and a recent one.

The recent reference is precise but would drift; the first frame and the head's turn cannot drift, and
correct it as far as they can be trusted.
"""

import math

import numpy as np

from polartrack.geometry import Pose
from polartrack.runtime import Model
from polartrack.tracking.sight import Sight
from polartrack.tracking.state import TurnState


def start_turning(model: Model, sight: Sight, pose: Pose) -> TurnState:
    """Keep the first frame as both references."""
    nothing = (np.zeros(shape, np.float32) for shape in model.turn.input_shapes[3:])
    view, upright, _, _ = model.turn(sight.crop, sight.leaning, sight.window.box_of(pose), *nothing)
    return TurnState(np.stack([view, view]), upright, pose.angle)


def lean(state: TurnState, angle: float) -> float:
    """Degrees from the first box's tilt to `angle`, the short way round."""
    return (angle - state.first_angle + 180) % 360 - 180


def measure(model: Model, state: TurnState, sight: Sight, pose: Pose, always: bool) -> tuple[float, float]:
    """The degrees from the crop's tilt to the target's, and how much larger than `pose` the target is."""
    config = model.config.tracking
    x = config.x
    if not always and state.steady and state.waited < config.turn_every:
        return 0.0, 1.0
    frames, state.waited = state.waited, 0
    box = sight.window.box_of(pose)
    view, _, rows, tilt = model.turn(sight.crop, sight.leaning, box, state.references, state.upright)
    turn = tilt.item()
    first, recent = rows.tolist()

    def trust(row, lo, hi):
        return min(max((row[4] - lo) / (hi - lo), 0), 1) * min(1, (x.get("sp", 6) / row[3]) ** 4)

    t1 = trust(recent, x.get("rlo", 0.2), x.get("rhi", 0.5))
    t0 = trust(first, x.get("lo", 0.3), x.get("hi", 0.75))
    angle = moved = t1 * (recent[1] + state.offset)
    growth = t1 * (recent[0] + state.growth)
    angle += (1 - (1 - config.turn_gain) ** frames) * (turn - angle)
    angle += x.get("g0", 0.7) * t0 * (first[1] - angle)
    growth += x.get("s0", 0.3) * t0 * (first[0] - growth)
    leaning = lean(state, pose.angle + angle)
    if abs(leaning) < 60 and abs(state.spin) < 1.5:
        angle -= min(1, x.get("leak", 0.15) * frames) * (1 - t0) * math.sin(math.radians(3 * leaning)) * 19
    if recent[4] < x.get("key", 0.85):
        state.references[1], state.offset, state.growth = view, angle, growth
    spin = state.spin + (x.get("sg", 0.25) * moved + x.get("si", 0.3) * (angle - moved)) / frames
    state.spin = math.copysign(max(0, abs(spin) * x.get("decay", 0.98) - x.get("fr", 0.15) * frames), spin)
    state.steady = abs(state.spin) < 0.5 and abs(moved) < 3 and recent[4] > 0.5
    state.debug = (first, recent, turn)
    return angle, math.exp(growth * x.get("sr", 0.7))
