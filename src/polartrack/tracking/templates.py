"""The head's template, which keeps most of the first frame and takes the rest from recent ones."""

import numpy as np

from polartrack.crops import padded_size
from polartrack.geometry import Pose
from polartrack.runtime import Model
from polartrack.tracking.sight import Sight
from polartrack.tracking.state import TemplateState

_EVERY = 4
_RATE = 0.35
_SHAPE_SHARE = 0.5


def start_template(model: Model, sight: Sight, pose: Pose) -> TemplateState:
    """Read the target at `pose`."""
    first = _read(model, sight, pose)
    return TemplateState(first, list(first))


def follow_shape(state: TemplateState, pose: Pose) -> None:
    """The head's boxes start from the template's shape, and would cling to the first frame's."""
    size, first = padded_size(pose.w, pose.h), state.first[-1][0].tolist()
    sides = [
        (side / size) ** _SHAPE_SHARE * old ** (1 - _SHAPE_SHARE)
        for side, old in zip(pose[2:4], first, strict=True)
    ]
    state.blend[-1] = np.array([sides], np.float32)


def refresh(model: Model, state: TemplateState, sight: Sight, pose: Pose) -> None:
    """Count a frame that surely shows the target at `pose`, and blend in every few."""
    config, share = model.config.network.head, model.config.tracking.recent_share
    state.waited += 1
    if share and state.waited >= _EVERY:
        state.waited = 0
        # The detail map sets the box's edges, whose errors would feed on themselves: it stays the first.
        for index, recent in enumerate(_read(model, sight, pose)[: len(config.levels)]):
            wanted = share * recent + (1 - share) * state.first[index]
            state.blend[index] = state.blend[index] + _RATE * (wanted - state.blend[index])


def _read(model: Model, sight: Sight, pose: Pose) -> list[np.ndarray]:
    source = [sight.crop] if model.config.network.template_size else sight.maps
    return model.template(sight.window.box_of(pose), *source)
