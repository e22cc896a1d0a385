"""The search for a lost target: a coarse match over the whole frame, then the likeliest places first."""

import math

import cv2
import numpy as np

from polartrack.geometry import Pose
from polartrack.tracking.frames import Picture
from polartrack.tracking.state import SearchState

_THUMBNAIL_TARGET = 8
"""The target's size in the coarse picture, unless that would exceed `_THUMBNAIL_AREA`."""
_THUMBNAIL_AREA = 30_000
_SCENE_EVERY = 15
_PLACES_PER_PASS = 4
_TRIED_KEPT = 24
_TWIN_MATCH = 0.85


def start_search(picture: Picture, pose: Pose) -> SearchState:
    """Remember the scene in which the target is at `pose`."""
    area = picture.format.width * picture.format.height
    scale = max(pose.size / _THUMBNAIL_TARGET, math.sqrt(area / _THUMBNAIL_AREA), 1)
    return SearchState(picture.thumbnail(scale), scale, pose)


def refreshed(state: SearchState, picture: Picture, pose: Pose) -> SearchState:
    """The state after a frame that surely shows the target."""
    if state.age >= _SCENE_EVERY:
        return start_search(picture, pose)
    return SearchState(state.scene, state.scale, state.seen_at, state.age + 1)


def next_place(state: SearchState, picture: Picture, reach: float) -> tuple[float, float]:
    """The best place not yet tried. A crop there covers `reach` frame pixels each way."""
    if not state.queue:
        matches = _matches(state, picture.thumbnail(state.scale))
        for place in state.tried:
            _blank(matches, state.scale, place, reach)
        for _ in range(_PLACES_PER_PASS):
            if matches.max() < -1:  # everything has been tried: start again
                state.tried, matches = [], _matches(state, picture.thumbnail(state.scale))
            row, column = divmod(int(matches.argmax()), matches.shape[1])
            state.queue.append(place := ((column + 0.5) * state.scale, (row + 0.5) * state.scale))
            _blank(matches, state.scale, place, reach)
    place = state.queue.pop(0)
    state.tried = [*state.tried[1 - _TRIED_KEPT :], place]
    return place


def had_twin(state: SearchState, picture: Picture, found: Pose) -> bool:
    """Whether what was found was already in the scene, somewhere else than the target."""
    now = SearchState(picture.thumbnail(state.scale), state.scale, found)
    matches = _matches(now, state.scene)
    _blank(matches, state.scale, state.seen_at[:2], max(state.seen_at.w, state.seen_at.h) * 0.6)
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


def _blank(matches: np.ndarray, scale: float, place: tuple[float, ...], reach: float) -> None:
    left, top, right, bottom = (
        max(0, round((value + side * reach) / scale)) for side in (-1, 1) for value in place
    )
    matches[top : bottom + 1, left : right + 1] = -2
