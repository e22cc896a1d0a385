"""The target's motion: its velocity and growth, and where they take it next."""

import math

from polartrack.geometry import Pose
from polartrack.tracking.state import State

_VELOCITY_RATE, _GROWTH_RATE = 0.5, 0.25
_GROWTH_NOISE, _FASTEST_GROWTH = 0.015, 0.1
"""The head's box clings to the crop's scale, so the crop keeps pace with growth beyond the noise."""
_SPIN_KEPT = 0.8
_OUTSIDE = 0.1
"""A target is leaving once this share of it is out of the frame."""


def expected_pose(state: State, momentum: float) -> Pose:
    """Where the next crop goes."""
    cx, cy, w, h, angle = state.pose
    vx, vy = state.velocity
    # Without the alignment's word, a box would feed its own swelling.
    confirmed = state.align and state.align.excess * state.growth > 0
    lead = max(abs(state.growth) - _GROWTH_NOISE, 0) if confirmed else 0
    zoom = math.exp(math.copysign(lead, state.growth))
    turned = angle + state.turn.spin + state.roll.rate
    return Pose(cx + momentum * vx, cy + momentum * vy, zoom * w, zoom * h, turned)


def move(state: State, pose: Pose) -> None:
    """Take a new pose, kept within the frame's reach."""
    width, height, last = state.format.width, state.format.height, state.pose
    cx, cy = min(max(pose.cx, 0.0), width), min(max(pose.cy, 0.0), height)
    longest = math.hypot(width, height)
    state.pose = Pose(cx, cy, min(max(pose.w, 1.0), longest), min(max(pose.h, 1.0), longest), pose.angle)
    vx, vy = state.velocity
    step = vx + _VELOCITY_RATE * (cx - last.cx - vx), vy + _VELOCITY_RATE * (cy - last.cy - vy)
    change = min(max(math.log(state.pose.size / last.size), -_FASTEST_GROWTH), _FASTEST_GROWTH)
    state.growth = 0.0 if state.missed else state.growth + _GROWTH_RATE * (change - state.growth)
    state.velocity = state.search.drift if state.missed else step


def miss(state: State) -> None:
    """Count a frame without the target. Nothing is learned, and its pose stays."""
    state.missed += 1
    state.growth = 0.0
    state.turn.spin *= _SPIN_KEPT
    state.roll.rate *= _SPIN_KEPT


def is_leaving(state: State) -> bool:
    """Whether the target is on its way over an edge of the frame."""
    x, y, w, h = state.pose.box()
    axes = zip((x, y), (w, h), state.velocity, (state.format.width, state.format.height), strict=True)
    return any(
        speed and (start + speed + side - extent if speed > 0 else -start - speed) > _OUTSIDE * side
        for start, side, speed, extent in axes
    )
