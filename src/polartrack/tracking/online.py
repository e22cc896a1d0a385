"""TDD in tracking: the filter's first fit, its sample memory, and its gated updates."""

import math
import threading
from functools import cache

import cv2
import numpy as np
from threadpoolctl import ThreadpoolController

from polartrack import filtering
from polartrack.geometry import Pose
from polartrack.runtime import Model
from polartrack.tracking.energy import HISTORY, energy
from polartrack.tracking.frames import Picture
from polartrack.tracking.sight import Sight, cell_places, see
from polartrack.tracking.state import FilterState

# Shift in target sizes, turn in degrees, zoom, blur in target sizes, and whether to mirror.
_FIRST_VIEWS = (
    (0.55, 0.55, 0, 1.0, 0, False),
    (-0.9, 0.2, 0, 1.0, 0, False),
    (0.2, -0.9, 0, 1.0, 0.025, False),
    (-0.45, -0.5, 0, 1.0, 0.05, False),
    (0.15, 0.1, 12, 1.15, 0, False),
    (-0.1, 0.2, -12, 0.87, 0, False),
    (0.0, 0.0, 0, 1.0, 0, True),
)
_KNOT_INDEX = np.arange(filtering.KNOTS, dtype=np.float32)
_ENERGY_MEMORY = 0.1
_BLAS_LOCK = threading.Lock()


def start_filter(model: Model, picture: Picture, sight: Sight, pose: Pose) -> FilterState:
    """Fit a filter to the first frame and to shifted, turned, blurred and mirrored copies of it."""
    config, window, size = model.config.tracking, sight.window, model.config.network.target_size
    cells, width = sight.patches.shape
    count = 1 + len(_FIRST_VIEWS)
    state = FilterState(
        filter=np.zeros((width, 1), np.float32),
        patches=np.zeros((config.memory, cells, width), np.float32),
        maps=np.zeros((3, config.memory, cells, 1), np.float32),
        weights=np.zeros(config.memory, np.float32),
        first_samples=count,
        used=count,
    )
    _write(model, state, 0, sight, window.box_of(pose)[0, :2])
    for slot, (dx, dy, turn, zoom, blur, mirror) in enumerate(_FIRST_VIEWS, 1):
        cx, cy = window.to_frame(window.side // 2 + dx * size, window.side // 2 + dy * size)
        moved = window._replace(cx=cx, cy=cy, scale=window.scale * zoom, angle=window.angle + turn)
        crop, centre = picture.crop(moved), moved.box_of(pose)[0, :2]
        if blur:
            crop = cv2.GaussianBlur(crop, (0, 0), blur * size)
        if mirror:
            crop, centre[0] = cv2.flip(crop, 1), window.side - 1 - centre[0]
        _write(model, state, slot, see(model, moved, crop), centre)
    state.weights[:count] = 1 / count
    _optimise(model, state, config.first_steps, None)
    return state


def score_map(state: FilterState, sight: Sight) -> np.ndarray:
    """The filter's square map of scores."""
    return (sight.patches @ state.filter).reshape(math.isqrt(len(sight.patches)), -1)


def learn(
    model: Model, state: FilterState, sight: Sight, scores: np.ndarray, pose: Pose, urgent: bool
) -> None:
    """Algorithm 1's update, on a frame where the target is at `pose`. A distractor makes it `urgent`."""
    config = model.config.tracking
    now = energy(scores, state.peaks)
    usual = now if state.usual_energy is None else state.usual_energy
    state.usual_energy = usual + _ENERGY_MEMORY * (now - usual)
    state.peaks = [*state.peaks[1 - HISTORY :], float(scores.max())]
    state.since_sample += 1
    state.since_update += 1
    if now < config.energy_gate * usual:
        return
    due = state.since_update >= (config.sample_every if urgent else config.update_every)
    if due or state.since_sample >= config.sample_every:
        _remember(model, state, sight, pose)
    if due:
        _optimise(model, state, config.update_steps, 1 / max(now, 1e-6))


def _remember(model: Model, state: FilterState, sight: Sight, pose: Pose) -> None:
    """Add a sample, in place of the lightest once the memory is full."""
    config, weights, first = model.config.tracking, state.weights, state.first_samples
    slot = first + int(weights[first:].argmin())
    weights *= 1 - config.sample_rate
    weights[slot] = config.sample_rate
    weights /= weights.sum()
    if (share := weights[:first].sum()) < config.first_share:
        weights[:first] *= config.first_share / share
        weights[first:] *= (1 - config.first_share) / (1 - share)
    state.used, state.since_sample = max(state.used, slot + 1), 0
    _write(model, state, slot, sight, sight.window.box_of(pose)[0, :2])


def _write(model: Model, state: FilterState, slot: int, sight: Sight, centre: np.ndarray) -> None:
    offsets = (cell_places(len(sight.patches), model.filter_stride) - centre) / model.filter_stride
    state.patches[slot] = sight.patches
    state.maps[:, slot] = filtering.radial_maps(
        model.knots, np.hypot(offsets[:, :1], offsets[:, 1:]), _KNOT_INDEX
    )


def _optimise(model: Model, state: FilterState, steps: int, limit: float | None) -> None:
    config, used = model.config.tracking, state.used
    label, mask, weight = state.maps[:, :used]
    problem = filtering.Problem(
        state.patches[:used].reshape(-1, len(state.filter)),
        label.reshape(-1, 1),
        mask.reshape(-1, 1),
        (weight * state.weights[:used, None, None]).reshape(-1, 1),
        model.penalty,
    )
    rate = config.gradient_rate if config.optimiser == "gradient" else None
    limit = limit if config.optimiser == "adaptive" else None
    # BLAS's own threads would go on spinning on the cores that the next frame needs.
    with _BLAS_LOCK, _blas().limit(limits=1):
        state.filter = filtering.descend(problem, state.filter, steps, rate=rate, limit=limit)[-1]
    state.since_update = 0


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")
