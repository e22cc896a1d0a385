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
    return TurnState(np.stack([view, view]), upright)


def measure(model: Model, state: TurnState, sight: Sight, pose: Pose, always: bool) -> tuple[float, float]:
    """The degrees from the crop's tilt to the target's, and how much larger than `pose` the target is."""
    config = model.config.tracking
    x = config.x
    state.waited += 1
    if not always and state.waited < config.turn_every and abs(state.spin) < x.get("still", 0.7):
        return 0.0, 1.0
    frames, state.waited = state.waited, 0
    box = sight.window.box_of(pose)
    view, _, rows, tilt = model.turn(sight.crop, sight.leaning, box, state.references, state.upright)
    turn = tilt.item()
    first, recent = rows.tolist()

    def trust(row, lo, hi):
        return min(max((row[4] - lo) / (hi - lo), 0), 1) * min(1, (x.get("sp", 6) / row[3]) ** 4)

    t1 = trust(recent, 0.3, 0.6)
    t0 = trust(first, x.get("lo", 0.4), x.get("hi", 0.9))
    angle = moved = t1 * (recent[1] + state.offset)
    growth = t1 * (recent[0] + state.growth)
    angle += (1 - (1 - config.turn_gain) ** frames) * (turn - angle)
    angle += x.get("g0", 0.5) * t0 * (first[1] - angle)
    growth += x.get("s0", 0.3) * t0 * (first[0] - growth)
    if recent[4] < x.get("key", 0.85):
        state.references[1], state.offset, state.growth = view, angle, growth
    state.spin = x.get("decay", 0.9) ** frames * state.spin + x.get("sg", 0.3) * moved / frames
    state.debug = (first, recent, turn)
    return angle, math.exp(growth * x.get("sr", 0.7))
