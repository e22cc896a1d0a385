"""The last word on the box: the target's edges and colours, aligned with how they lay in the user's box.

The head draws a box afresh on each frame, and creeps from a marked part to the whole object. Pixels know
nothing of objects, so their errors are other ones. They would drift, and so they only correct the box that
is reported, by a few damped Lucas-Kanade steps: the next crop still goes where the head put it.
"""

import cmath
import math

import cv2
import numpy as np

from polartrack.geometry import Pose
from polartrack.tracking.frames import Picture
from polartrack.tracking.state import AlignState

_SIDE, _SPAN = 20, 1.45
"""A view's side in cells, and in the box's widths and heights."""
_STEPS, _FARTHEST = 2, 0.3
_DAMPING = np.diag(np.array([1, 1, 0.3, 0.3], np.float32))
_SURE_MATCH = 0.45
_GAINS, _RATES = np.array([0.6, 0.6, 1, 1]), np.array([1, 1, 0.45, 0.45])
"""How much of a measured offset is believed, and how fast it is taken up."""
_FIRST_SHARE, _LEARNING_RATE = 0.35, 0.06
_NEIGHBOURHOOD, _FAINT_EDGE, _EDGE_FLOOR = (5, 5), 12, 0.08
_COLOUR_SHARE = 0.45

_LINE = np.linspace(-_SPAN / 2, _SPAN / 2, _SIDE, dtype=np.float32)
_ACROSS, _DOWN = (axis.ravel() for axis in np.meshgrid(_LINE, _LINE))
_WEIGHTS = np.exp(-2 * ((_ACROSS**2 + _DOWN**2) / (_SPAN / 2) ** 2) ** 2)
_SLOPE = np.gradient(np.eye(_SIDE, dtype=np.float32), _LINE, axis=0)


def start_aligning(picture: Picture, pose: Pose) -> AlignState:
    """Keep the view of the user's box."""
    view = _view(picture, pose)
    return AlignState(view, view)


def align(state: AlignState, picture: Picture, pose: Pose) -> None:
    """Measure how the target lies off `pose`, and learn its look."""
    reference = state.reference
    planes = reference.reshape(-1, _SIDE, _SIDE)
    across, down = (slope.reshape(reference.shape) for slope in (planes @ _SLOPE.T, _SLOPE @ planes))
    slopes = np.array([across, down, across * _ACROSS, down * _DOWN])
    weighted = (slopes * _WEIGHTS).reshape(4, -1)
    inverse = cv2.invert(weighted @ slopes.reshape(4, -1).T + _DAMPING)[1]
    offset = np.zeros(4)
    for _ in range(_STEPS):
        view = _view(picture, moved(pose, offset.tolist()))
        offset = (offset - inverse @ (weighted @ (view - reference).ravel())).clip(-_FARTHEST, _FARTHEST)

    match = _product(view, reference) / math.sqrt(_product(reference, reference) + 1e-6)
    offset *= _GAINS * min(max(match / _SURE_MATCH, 0), 1)
    state.offset = (state.offset + _RATES * (offset - state.offset)).tolist()
    wanted = _FIRST_SHARE * state.first + (1 - _FIRST_SHARE) * view
    state.reference = reference + _LEARNING_RATE * (wanted - reference)


def moved(pose: Pose, offset: list[float]) -> Pose:
    """`pose` with an offset as `AlignState` holds it."""
    across, down, wider, taller = offset
    shift = complex(across * pose.w, down * pose.h) * cmath.rect(1, math.radians(pose.angle))
    w, h = pose.w * math.exp(wider), pose.h * math.exp(taller)
    return Pose(pose.cx + shift.real, pose.cy + shift.imag, w, h, pose.angle)


def _view(picture: Picture, pose: Pose) -> np.ndarray:
    """(9, cells), of unit length: each colour's upright edges, its level edges, and the colours."""
    side = 2 * _SIDE + 2
    span = _SPAN * side / (2 * _SIDE - 2)
    fine = picture.stretched(pose._replace(w=span * pose.w, h=span * pose.h), side)
    images = (
        cv2.absdiff(fine[1:-1, 2:], fine[1:-1, :-2]),
        cv2.absdiff(fine[2:, 1:-1], fine[:-2, 1:-1]),
        fine[1:-1, 1:-1],
    )
    cells = np.array([cv2.resize(image, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA) for image in images])
    view = cells.transpose(0, 3, 1, 2).reshape(9, -1).astype(np.float32)
    edges, colours = view[:6], view[6:]
    contrast = cv2.blur(edges.sum(0).reshape(_SIDE, _SIDE) / 6, _NEIGHBOURHOOD).ravel()
    np.sqrt(edges / (contrast + _FAINT_EDGE) + _EDGE_FLOOR, out=edges)
    view -= (view @ _WEIGHTS)[:, None] / _WEIGHTS.sum()
    for part, share in (edges, 1 - _COLOUR_SHARE), (colours, _COLOUR_SHARE):
        part *= math.sqrt(share / (_product(part, part) + 1))
    return view


def _product(a: np.ndarray, b: np.ndarray) -> float:
    """The inner product of two views, in which the middle counts most."""
    return float(np.vdot(a * _WEIGHTS, b))
