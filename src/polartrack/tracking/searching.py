"""The search for a lost target: a coarse match over the whole frame, then the likeliest places first."""

import math
from dataclasses import replace

import cv2
import numpy as np

from polartrack.geometry import Pose
from polartrack.tracking.colours import colour_map, contrast_map, core
from polartrack.tracking.frames import Picture
from polartrack.tracking.scenery import camera_move, small_scene, stir
from polartrack.tracking.state import SearchState, State

_THUMBNAIL_TARGET = 8
"""The target's size in the coarse picture, unless that would exceed `_THUMBNAIL_AREA`."""
_THUMBNAIL_AREA = 30_000
_SAME_SCENE = 0.45
_SCENE_EVERY = 10
_PLACES_PER_PASS = 4
_FARTHEST_COSTS = 1.0
_COLOUR_WEIGHT, _CONTRAST_WEIGHT, _STIR_WEIGHT = 2, 1.2, 1
BEST_MATCH = 1 + _COLOUR_WEIGHT + _CONTRAST_WEIGHT
_GROUND_BONUS, _GROUND_REACH = 2, 0.25
"""Every other place gains so much by lying where the target went, and less over this share of its range."""
_HORIZON = 1e6
"""Pixels. A camera that goes on moving forward would carry a place off without bound."""
_TRIED_KEPT = 96
"""A small target in a large frame is often not among the best few dozen places."""
_CHANGED = 0.2
"""A rise of the coarse match that makes a place worth trying again."""
_TWIN_THERE, _TWIN_ANYWHERE = 0.85, 0.92
"""The match that shows a twin in the same place, and in any other, where chance has more tries."""
_LEAST_TWIN = 4
"""Anything smaller than this in the coarse picture matches by chance."""


def start_search(picture: Picture, pose: Pose) -> SearchState:
    """Remember the scene in which the target is at `pose`."""
    area = picture.format.width * picture.format.height
    scale = max(pose.size / _THUMBNAIL_TARGET, math.sqrt(area / _THUMBNAIL_AREA), 1)
    return SearchState(picture.thumbnail(scale), scale, pose, [core(picture, pose)] * 2)


def refreshed(state: SearchState, picture: Picture, pose: Pose) -> SearchState:
    """The state after a frame that surely shows the target."""
    if state.age >= _SCENE_EVERY:
        new = start_search(picture, pose)
        return replace(new, cores=[state.cores[0], new.cores[1]])
    return SearchState(state.scene, state.scale, state.seen_at, state.cores, state.age + 1)


def follow_camera(target: State, picture: Picture) -> None:
    """While the target is sought, carry the search's places along with the scene."""
    state, before = target.search, target.search.backdrop
    if not (target.missed or target.probation):
        state.backdrop, state.stir, state.ground, state.drift = None, None, None, (0.0, 0.0)
        return
    state.backdrop, was = small_scene(picture), state.ground
    if before is None or was is None:
        state.ground = target.pose[:2]
        return
    (a, b, left), (c, d, top) = (move := camera_move(before, state.backdrop, picture)).tolist()
    state.stir = stir(before, state.backdrop, move, picture)

    def carried(x: float, y: float) -> tuple[float, float]:
        across, down = (
            min(max(at, -_HORIZON), _HORIZON) for at in (a * x + b * y + left, c * x + d * y + top)
        )
        return across, down

    state.ground = carried(*was)
    state.drift = state.ground[0] - was[0], state.ground[1] - was[1]
    state.queue, state.tried = (
        [(*carried(x, y), match) for x, y, match in places] for places in (state.queue, state.tried)
    )


def is_cut(last: np.ndarray, picture: Picture) -> bool:
    """Whether a frame shows another scene than an earlier glimpse did."""
    return cv2.matchTemplate(picture.glimpse, last, cv2.TM_CCOEFF_NORMED).item() < _SAME_SCENE


def next_place(
    state: SearchState, picture: Picture, reach: float, last: list[tuple[float, float]], farthest: float
) -> tuple[float, float]:
    """The best place not yet tried. A crop there covers `reach` frame pixels each way.

    The target is at most `farthest` pixels from one of its `last` places, and likelier to be near.
    """
    if not state.queue:
        scene, (_, _, w, h) = picture.thumbnail(state.scale), state.seen_at.box()
        colours = colour_map(np.vstack(state.cores), scene, w / state.scale, h / state.scale)
        small = Pose(*(value / state.scale for value in state.seen_at[:4]))
        contrasts = contrast_map(state.scene, small, scene)
        matches = _matches(state, scene, 1.3) + _COLOUR_WEIGHT * colours + _CONTRAST_WEIGHT * contrasts
        rows, columns = (state.scale * np.arange(count, dtype=np.float32) for count in matches.shape)
        away = np.array([np.sqrt((rows[:, None] - y) ** 2 + (columns - x) ** 2) for x, y in last])
        ranks = matches - _FARTHEST_COSTS / farthest * away.min(0)
        if state.stir is not None:
            ranks += _STIR_WEIGHT * cv2.resize(state.stir, matches.shape[::-1])
        bonus = _GROUND_BONUS * np.exp(away[-1] / (-_GROUND_REACH * farthest)) if state.ground else 0
        untried = ranks.copy()
        for x, y, match in state.tried:
            area = _around(state, (x, y), reach)
            untried[area][matches[area] < match + _CHANGED] = -np.inf
        for turn in range(_PLACES_PER_PASS):
            if untried.max() == -np.inf:  # everything has been tried: start again
                state.tried, untried = [], ranks.copy()
            row, column = divmod(int((untried if turn % 2 else untried + bonus).argmax()), matches.shape[1])
            place = (column + 0.5) * state.scale, (row + 0.5) * state.scale
            area = _around(state, place, reach)
            state.queue.append((*place, float(matches[area].max())))
            untried[area] = -np.inf
    state.tried = [*state.tried[1 - _TRIED_KEPT :], state.queue.pop(0)]
    return state.tried[-1][:2]


def had_twin(state: SearchState, picture: Picture, found: Pose) -> bool:
    """Whether what was found was already in the scene, somewhere else than the target."""
    if found.size < _LEAST_TWIN * state.scale:
        return False
    matches = _matches(replace(state, scene=picture.thumbnail(state.scale), seen_at=found), state.scene, 0.9)
    matches[_around(state, state.seen_at[:2], max(state.seen_at.w, state.seen_at.h) * 0.6)] = -np.inf
    there = matches[_around(state, found[:2], found.size / 2)]
    return bool(matches.max() > _TWIN_ANYWHERE or there.max(initial=-1) > _TWIN_THERE)


def _matches(state: SearchState, scene: np.ndarray, span: float) -> np.ndarray:
    """How well each pixel's surroundings in `scene` match `span` times the remembered box, -1..1."""
    x, y, w, h = (value / state.scale for value in state.seen_at.box())
    across, down = (max(1, min(int(span * side / 2), 12)) for side in (w, h))
    centre = (int(x + w / 2), int(y + h / 2))  # whole pixels, so that an unmoved twin matches exactly
    patch = cv2.getRectSubPix(state.scene, (2 * across + 1, 2 * down + 1), centre)
    padded = cv2.copyMakeBorder(scene, down, down, across, across, cv2.BORDER_REPLICATE)
    return cv2.matchTemplate(padded, patch, cv2.TM_CCOEFF_NORMED)


def _around(state: SearchState, place: tuple[float, ...], reach: float) -> tuple[slice, slice]:
    """The coarse picture's rows and columns within `reach` frame pixels of a place."""
    left, top, right, bottom = (
        max(0, round((value + side * reach) / state.scale) + (side > 0))
        for side in (-1, 1)
        for value in place
    )
    return slice(top, bottom), slice(left, right)
