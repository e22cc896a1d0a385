"""A box that grows abruptly may have swollen over a neighbour, and would stay with that when the two part.

So the target is remembered as it just was, and looked for where its motion takes it. Only a find changes
anything, since most growth is real.
"""

from dataclasses import replace

from polartrack.geometry import Pose
from polartrack.runtime import Model
from polartrack.tracking.choosing import distance
from polartrack.tracking.frames import Picture
from polartrack.tracking.looking import Look, look_at
from polartrack.tracking.state import PastState, State

_SWOLLEN = 1.25
"""So many times the past size, a box has swollen."""
_FRAMES = 40
"""After so many frames, the new size counts as the target's."""
_SIZE_RATE, _CONFIRMED_RATE, _VELOCITY_RATE = 0.08, 0.4, 0.1
_CONFIRMED = 0.05
"""With this `excess`, the alignment confirms the growth."""
_SIZES = (0.75, 1.05)
"""Bounds of a find, in past sizes. The box of a target that has really grown overflows them."""
_LEAST_SCORE = 0.85
"""Of the scores that the target had."""


def watch(state: State) -> None:
    """Remember a frame that shows the target, unless the box has swollen."""
    past, pose, velocity = state.past, state.pose, state.velocity
    if past and state.frame - past.frame <= _FRAMES and not (state.missed or state.probation):
        if _has_swollen(past, pose):
            return
        rate = _CONFIRMED_RATE if state.align and state.align.excess > _CONFIRMED else _SIZE_RATE
        w, h = _between(past.pose[2:4], pose[2:4], rate)
        pose = pose._replace(w=w, h=h)
        velocity = _between(past.velocity, velocity, 1 - (1 - _VELOCITY_RATE) ** (state.frame - past.frame))
    template = list(state.template.blend)
    state.past = PastState(state.frame, pose, velocity, state.proven, template, state.online.filter)


def look_inside(model: Model, state: State, picture: Picture, box: Pose) -> Look | None:
    """On every other frame of a swollen box: go back to the target as it was, if it is seen in there."""
    if not (state.frame % 2 and state.past and _has_swollen(state.past, state.pose)):
        return None
    earlier = _as_it_was(state, state.past, box)
    look = look_at(model, earlier, picture, earlier.pose)
    fits = _SIZES[0] < look.pose.size / earlier.pose.size < _SIZES[1]
    needed = max(_LEAST_SCORE * earlier.proven, model.config.tracking.sure_above)
    if not (fits and distance(earlier.pose, *look.pose[:2]) < 1 and look.score >= needed):
        return None
    state.pose, state.velocity, state.past = look.pose, earlier.velocity, None
    state.template, state.online = earlier.template, earlier.online
    return look


def _has_swollen(past: PastState, pose: Pose) -> bool:
    return pose.size > _SWOLLEN * past.pose.size


def _as_it_was(state: State, past: PastState, box: Pose) -> State:
    """The target before its box swelled, moved on as it was moving, but not out of `box`."""
    (cx, cy, w, h, _), (vx, vy), frames = past.pose, past.velocity, state.frame - past.frame
    across, down = box.offset_of(cx + frames * vx, cy + frames * vy)
    place = box.shifted(min(max(across, -box.w / 2), box.w / 2), min(max(down, -box.h / 2), box.h / 2))
    return replace(
        state,
        pose=place._replace(w=w, h=h),
        velocity=past.velocity,
        proven=past.proven,
        rivals=[],
        template=replace(state.template, blend=list(past.template)),
        online=replace(state.online, filter=past.filter),
    )


def _between(old: tuple[float, float], new: tuple[float, float], share: float) -> tuple[float, float]:
    return old[0] + share * (new[0] - old[0]), old[1] + share * (new[1] - old[1])
