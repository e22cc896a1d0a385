"""The search for a lost target: a coarse match over the whole frame, then the likeliest places first."""

import math
from dataclasses import replace

import cv2
import numpy as np

from polartrack.geometry import Pose
from polartrack.tracking.colours import colour_map, core
from polartrack.tracking.frames import Picture
from polartrack.tracking.state import SearchState

_THUMBNAIL_TARGET = 8
"""The target's size in the coarse picture, unless that would exceed `_THUMBNAIL_AREA`."""
_THUMBNAIL_AREA = 30_000
_GLIMPSE = 8
_SCENE_EVERY = 10
_PLACES_PER_PASS = 4
_TRIED_KEPT = 24
_CHANGED = 0.2
"""A rise of the coarse match that makes a place worth trying again."""
_TWIN_MATCH = 0.85


def start_search(picture: Picture, pose: Pose) -> SearchState:
    """Remember the scene in which the target is at `pose`."""
    area = picture.format.width * picture.format.height
    scale = max(pose.size / _THUMBNAIL_TARGET, math.sqrt(area / _THUMBNAIL_AREA), 1)
    return SearchState(picture.thumbnail(scale), scale, pose, core(picture, pose))


def refreshed(state: SearchState, picture: Picture, pose: Pose) -> SearchState:
    """The state after a frame that surely shows the target."""
    if state.age >= _SCENE_EVERY:
        return start_search(picture, pose)
    return SearchState(state.scene, state.scale, state.seen_at, state.core, state.age + 1)


def glimpse(picture: Picture) -> np.ndarray:
    """The whole frame in a few numbers, whose product with another frame's is their correlation."""
    width, height = picture.format.width, picture.format.height
    fine = picture.stretched(Pose(width / 2, height / 2, width, height), 3 * _GLIMPSE)
    values = cv2.resize(fine, (_GLIMPSE, _GLIMPSE), interpolation=cv2.INTER_AREA).astype(np.float32).ravel()
    values -= values.mean()
    return values / (math.sqrt(values @ values) + 1)


def next_place(state: SearchState, picture: Picture, reach: float) -> tuple[float, float]:
    """The best place not yet tried. A crop there covers `reach` frame pixels each way."""
    if not state.queue:
        scene, (_, _, w, h) = picture.thumbnail(state.scale), state.seen_at.box()
        colours = colour_map(state.core, scene, w / state.scale, h / state.scale)
        matches = _matches(state, scene, 1.3) + 2 * colours
        untried = matches.copy()
        for x, y, match in state.tried:
            area = _around(state, (x, y), reach)
            untried[area][matches[area] < match + _CHANGED] = -np.inf
        for _ in range(_PLACES_PER_PASS):
            if untried.max() == -np.inf:  # everything has been tried: start again
                state.tried, untried = [], matches.copy()
            row, column = divmod(int(untried.argmax()), matches.shape[1])
            place = (column + 0.5) * state.scale, (row + 0.5) * state.scale
            area = _around(state, place, reach)
            state.queue.append((*place, float(matches[area].max())))
            untried[area] = -np.inf
    state.tried = [*state.tried[1 - _TRIED_KEPT :], state.queue.pop(0)]
    return state.tried[-1][:2]


def had_twin(state: SearchState, picture: Picture, found: Pose) -> bool:
    """Whether what was found was already in the scene, somewhere else than the target."""
    matches = _matches(replace(state, scene=picture.thumbnail(state.scale), seen_at=found), state.scene, 0.9)
    matches[_around(state, state.seen_at[:2], max(state.seen_at.w, state.seen_at.h) * 0.6)] = -np.inf
    return bool(matches.max() > _TWIN_MATCH)


def _matches(state: SearchState, scene: np.ndarray, span: float) -> np.ndarray:
    """How well each pixel's surroundings in `scene` match `span` times the remembered box, -1..1."""
    x, y, w, h = (value / state.scale for value in state.seen_at.box())
    across, down = (max(1, min(int(span * side / 2), 12)) for side in (w, h))
    patch = cv2.getRectSubPix(state.scene, (2 * across + 1, 2 * down + 1), (x + (w - 1) / 2, y + (h - 1) / 2))
    padded = cv2.copyMakeBorder(scene, down, down, across, across, cv2.BORDER_REPLICATE)
    return cv2.matchTemplate(padded, patch, cv2.TM_CCOEFF_NORMED)


def _around(state: SearchState, place: tuple[float, ...], reach: float) -> tuple[slice, slice]:
    """The coarse picture's rows and columns within `reach` frame pixels of a place."""
    left, top, right, bottom = (
        max(0, round((value + side * reach) / state.scale)) for side in (-1, 1) for value in place
    )
    return slice(top, bottom + 1), slice(left, right + 1)
