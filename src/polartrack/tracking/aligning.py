"""What lies in and round a box, aligned with how that lay in the user's box by damped Lucas-Kanade steps.

An alignment knows nothing of objects, so its errors are other ones than the head's. Alone, it would drift.
An offset holds shifts across and down, in widths and heights, and the logs of factors of width and height.
"""

import math

import cv2
import numpy as np

from polartrack.geometry import Pose
from polartrack.runtime import Model
from polartrack.tracking.frames import Picture
from polartrack.tracking.sight import Sight
from polartrack.tracking.state import AlignState

REACH = 0.3
"""The largest offset."""
_SPAN = 1.45
"""A view's side, in the box's widths and heights."""
_EDGE_SHARE, _COLOUR_SHARE, _FEATURE_SHARE = 0.27, 0.2, 0.53
_NEIGHBOURHOOD, _FAINT_EDGE, _EDGE_FLOOR = (5, 5), 12, 0.08
_NEAR = 0.1
"""An offset under this is measured well enough in one step."""
_DAMPING = np.diag([1, 1, 0.3, 0.3])
_SURE_MATCH = 0.45
_GAINS = np.array([0.6, 0.6, 1, 1])
"""How much of a measured offset is believed."""
_LEARN_EVERY, _LEARNING_RATE, _FIRST_SHARE = 4, 0.22, 0.35


class _Grid:
    """The cells of a view, weighted so that its middle counts most. Planes are (channels, cells)."""

    def __init__(self, side: int) -> None:
        self.side = side
        self.line = np.linspace(-_SPAN / 2, _SPAN / 2, side, dtype=np.float32)
        self._across, self._down = (axis.ravel() for axis in np.meshgrid(self.line, self.line))
        weights = np.exp(-2 * ((self._across**2 + self._down**2) / (_SPAN / 2) ** 2) ** 2)
        self.weights = weights / weights.sum()
        self._slope = np.asarray(np.gradient(np.eye(side, dtype=np.float32), self.line, axis=0))

    def scaled(self, planes: np.ndarray, share: float) -> np.ndarray:
        """Flat, without each plane's mean, and with `share` as the square of their length."""
        planes = planes - (planes @ self.weights)[:, None]
        return planes.ravel() * math.sqrt(share / (float(np.vdot(planes * self.weights, planes)) + 1e-3))

    def slopes(self, flat: np.ndarray) -> np.ndarray:
        """(5, channels, cells): how the planes change with each part of an offset, then they themselves."""
        squares, planes = flat.reshape(-1, self.side, self.side), flat.reshape(-1, self.side**2)
        across, down = (
            slope.reshape(planes.shape) for slope in (squares @ self._slope.T, self._slope @ squares)
        )
        return np.array([across, down, across * self._across, down * self._down, planes])


_PIXELS, _FEATURES = _Grid(20), _Grid(10)
_PIXEL_PLANES = 9


def start_aligning(model: Model, picture: Picture, sight: Sight, pose: Pose) -> AlignState:
    """Keep the view of the user's box."""
    view = _view(model, picture, sight, pose)
    solver = _solver(view)
    return AlignState(view, solver[4], view, solver)


def align(
    model: Model, state: AlignState, picture: Picture, sight: Sight, pose: Pose
) -> tuple[np.ndarray, float]:
    """The target's offset from `pose`, and its cosine with the first view. Its look is learned too."""
    offset = np.zeros(4)
    for _ in range(model.config.tracking.align_steps):
        view = _view(model, picture, sight, moved(pose, offset.tolist()))
        offset = (offset - state.solver[:4] @ (view - state.reference)).clip(-REACH, REACH)
        if abs(offset).max() < _NEAR:
            break
    offset *= _GAINS * min(max(state.solver[4] @ view / _SURE_MATCH, 0), 1)
    state.excess = float(offset[2] + offset[3])

    state.waited += 1
    if state.waited >= _LEARN_EVERY:
        wanted = _FIRST_SHARE * state.first + (1 - _FIRST_SHARE) * view
        state.reference = state.reference + _LEARNING_RATE * (wanted - state.reference)
        state.solver, state.waited = _solver(state.reference), 0
    return offset, float(state.likeness @ view)


def moved(pose: Pose, offset: list[float]) -> Pose:
    """`pose` with an offset."""
    across, down, wider, taller = offset
    w, h = pose.w * math.exp(wider), pose.h * math.exp(taller)
    return pose.shifted(across * pose.w, down * pose.h)._replace(w=w, h=h)


def _solver(reference: np.ndarray) -> np.ndarray:
    """Four rows that take a view's difference from `reference` to its offset, and one for their cosine."""
    grids, parts = (_PIXELS, _FEATURES), np.split(reference, [_PIXEL_PLANES * _PIXELS.side**2])
    slopes = list(map(_Grid.slopes, grids, parts, strict=True))
    weighted = np.hstack(
        [(part * grid.weights).reshape(5, -1) for grid, part in zip(grids, slopes, strict=True)]
    )
    products = weighted @ np.hstack([part.reshape(5, -1) for part in slopes]).T
    mixing = np.zeros((5, 5), np.float32)
    mixing[:4, :4], mixing[4, 4] = cv2.invert(products[:4, :4] + _DAMPING)[1], (products[4, 4] + 1e-6) ** -0.5
    return mixing @ weighted


def _view(model: Model, picture: Picture, sight: Sight, pose: Pose) -> np.ndarray:
    """A vector of unit length. Pixels are precise, and the head's finest features outlast more change."""
    edges, colours = _pixels(picture, pose)
    [features], [(cx, cy, w, h)] = sight.maps[-1], sight.window.box_of(pose) / model.head_stride
    cells = np.arange(features.shape[-1], dtype=np.float32)
    places = np.array([cx + w * _FEATURES.line, cy + h * _FEATURES.line]).clip(0, cells[-1])
    across, down = np.maximum(1 - abs(places[..., None] - cells), 0)
    planes = (down @ features @ across.T).reshape(len(features), -1)
    parts = _PIXELS.scaled(edges, _EDGE_SHARE), _PIXELS.scaled(colours, _COLOUR_SHARE)
    return np.concatenate([*parts, _FEATURES.scaled(planes, _FEATURE_SHARE)])


def _pixels(picture: Picture, pose: Pose) -> tuple[np.ndarray, np.ndarray]:
    """Each colour's upright and level edges, against the contrast nearby; then the colours."""
    side = _PIXELS.side
    span = _SPAN * (side + 1) / (side - 1)  # two samples a cell, and one more all round for the edges
    fine = picture.stretched(pose._replace(w=span * pose.w, h=span * pose.h), 2 * side + 2)
    images = (
        cv2.absdiff(fine[1:-1, 2:], fine[1:-1, :-2]),
        cv2.absdiff(fine[2:, 1:-1], fine[:-2, 1:-1]),
        fine[1:-1, 1:-1],
    )
    cells = cv2.resize(cv2.vconcat(images), (side, 3 * side), interpolation=cv2.INTER_AREA)
    planes = cells.reshape(3, -1, 3).transpose(0, 2, 1).reshape(_PIXEL_PLANES, -1).astype(np.float32)
    edges, colours = planes[:6], planes[6:]
    contrast = cv2.blur(edges.sum(0).reshape(side, side), _NEIGHBOURHOOD).ravel() / len(edges)
    return np.sqrt(edges / (contrast + _FAINT_EDGE) + _EDGE_FLOOR), colours
