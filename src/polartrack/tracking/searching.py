"""The search for a lost target: a coarse match over the whole frame, then the likeliest places first."""

import math
from dataclasses import replace

import cv2
import numpy as np

from polartrack.geometry import Pose
from polartrack.tracking.colours import colours
from polartrack.tracking.frames import Picture
from polartrack.tracking.state import SearchState

_THUMBNAIL_TARGET = 8
"""The target's size in the coarse picture, unless that would exceed `_THUMBNAIL_AREA`."""
_THUMBNAIL_AREA = 30_000
_SCENE_EVERY = 15
_PLACES_PER_PASS = 3
_TRIED_KEPT = 24
_CHANGED = 0.15
"""A rise of the coarse match that makes a place worth trying again."""
_TWIN_MATCH = 0.85


def start_search(picture: Picture, pose: Pose) -> SearchState:
    """Remember the scene in which the target is at `pose`."""
    area = picture.format.width * picture.format.height
    scale = max(pose.size / _THUMBNAIL_TARGET, math.sqrt(area / _THUMBNAIL_AREA), 1)
    return SearchState(picture.thumbnail(scale), scale, pose, colours(picture, pose))


def refreshed(state: SearchState, picture: Picture, pose: Pose) -> SearchState:
    """The state after a frame that surely shows the target."""
    if state.age >= _SCENE_EVERY:
        return start_search(picture, pose)
    return SearchState(state.scene, state.scale, state.seen_at, state.colours, state.age + 1)


def next_place(state: SearchState, picture: Picture, reach: float) -> tuple[float, float]:
    """The best place not yet tried. A crop there covers `reach` frame pixels each way."""
    if not state.queue:
        matches = _matches(state, picture.thumbnail(state.scale))
        untried = matches.copy()
        for x, y, match in state.tried:
            area = _around(state, (x, y), reach)
            untried[area][matches[area] < match + _CHANGED] = -2
        for _ in range(_PLACES_PER_PASS):
            if untried.max() < -1:  # everything has been tried: start again
                state.tried, untried = [], matches.copy()
            row, column = divmod(int(untried.argmax()), matches.shape[1])
            place = (column + 0.5) * state.scale, (row + 0.5) * state.scale
            area = _around(state, place, reach)
            state.queue.append((*place, float(matches[area].max())))
            untried[area] = -2
    state.tried = [*state.tried[1 - _TRIED_KEPT :], state.queue.pop(0)]
    return state.tried[-1][:2]


def had_twin(state: SearchState, picture: Picture, found: Pose) -> bool:
    """Whether what was found was already in the scene, somewhere else than the target."""
    matches = _matches(replace(state, scene=picture.thumbnail(state.scale), seen_at=found), state.scene)
    matches[_around(state, state.seen_at[:2], max(state.seen_at.w, state.seen_at.h) * 0.6)] = -2
    return bool(matches.max() > _TWIN_MATCH)


def _matches(state: SearchState, scene: np.ndarray) -> np.ndarray:
    """How well each pixel's surroundings in `scene` match the remembered target, -1..1."""
    x, y, w, h = (value / state.scale for value in state.seen_at.box())
    across, down = (max(1, min(int(side / 2), 12)) for side in (w, h))
    patch = cv2.getRectSubPix(state.scene, (2 * across + 1, 2 * down + 1), (x + (w - 1) / 2, y + (h - 1) / 2))
    padded = cv2.copyMakeBorder(scene, down, down, across, across, cv2.BORDER_REPLICATE)
    errors = cv2.matchTemplate(padded, patch, cv2.TM_SQDIFF)
    contrast = patch.size * (patch.var((0, 1)).mean() + 25)
    return np.maximum(1 - errors / np.float32(2 * contrast), -1 + 1 / (1 + errors))


def _around(state: SearchState, place: tuple[float, ...], reach: float) -> tuple[slice, slice]:
    """The coarse picture's rows and columns within `reach` frame pixels of a place."""
    left, top, right, bottom = (
        max(0, round((value + side * reach) / state.scale)) for side in (-1, 1) for value in place
    )
    return slice(top, bottom + 1), slice(left, right + 1)
