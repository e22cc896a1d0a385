"""Where the target may be in a crop: candidates from TDD alone, or from RPT++'s head mixed with TDD."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from polartrack.crops import padded_size
from polartrack.geometry import Pose
from polartrack.result import Details
from polartrack.runtime import Model
from polartrack.tracking.online import score_map
from polartrack.tracking.sight import Sight
from polartrack.tracking.silhouette import Silhouette, read
from polartrack.tracking.state import State

_FILTER_ZOOM = 4
_FILTER_PEAKS = 2
_DENSE_SHARE = 0.3
_MASK_SHARE, _FULL_MASK = 0.6, 0.7
_PEAK_SHARE, _PEAK_GAIN = 0.2, 1.5
_MOST_SHIFT, _MOST_RATIO = 0.15, 1.33


class Candidate(NamedTuple):
    """A place that may be the target.

    Attributes:
        score: how much it looks like the target, 0..1.
        fit: what the motion, scale and ratio penalties leave of the score, 0..1.
        nearness: 1 at the expected place, 0 at the crop's edge.
        row: the head's whole output, for `Details`.
    """

    pose: Pose
    score: float
    fit: float
    nearness: float
    row: list[float] | None = None


class Findings(NamedTuple):
    """A crop's candidates, TDD's own map, the mixed map with its stride, and the head's mask."""

    sight: Sight
    candidates: list[Candidate]
    online: np.ndarray
    scores: np.ndarray
    stride: float
    mask: np.ndarray | None = None

    def silhouette(self, pose: Pose) -> Silhouette | None:
        """The shape of the head's mask at `pose`, if there is a mask."""
        return None if self.mask is None else read(self.mask, self.stride, self.sight.window, pose)

    def details(self, chosen: Candidate) -> Details:
        """What to draw."""
        matrix, row = np.array(self.sight.window.matrix()), np.array(chosen.row or [])
        points = row[6:].reshape(-1, 2) @ matrix[:, :2].T + matrix[:, 2]
        to_frame = matrix * (self.stride, self.stride, 1)
        return Details(self.scores.clip(0, 1), to_frame, points, row[2:6] * self.sight.window.scale)


def locate(model: Model, state: State, sight: Sight, hopeless: float = -math.inf) -> Findings:
    """Find the candidates of a crop. The head is spared where TDD's best score is under `hopeless`."""
    online = score_map(state.online, sight)
    by_head = state.has_head and online.max() >= hopeless
    return (_by_head if by_head else _by_filter)(model, state, sight, online)


def calibrate(model: Model, state: State, sight: Sight) -> None:
    """Learn on the first frame how the user's box differs from the head's: looser, tighter or off-centre."""
    findings = locate(model, state, sight)
    state.silhouette = findings.silhouette(state.pose)
    seen = max(findings.candidates, key=lambda item: item.nearness).pose
    given, found = (sight.window.box_of(pose)[0] for pose in (state.pose, seen))
    shifts = ((given[:2] - found[:2]) / found[2:]).clip(-_MOST_SHIFT, _MOST_SHIFT)
    ratios = (given[2:] / found[2:]).clip(1 / _MOST_RATIO, _MOST_RATIO)
    state.template.habit = (*shifts.tolist(), *ratios.tolist())


def _by_head(model: Model, state: State, sight: Sight, online: np.ndarray) -> Findings:
    config, window, last = model.config.tracking, sight.window, state.pose
    share, side = config.online_share, sight.maps[-1].shape[-1]
    zoom = _interpolation(len(online), side, model.head_stride / model.filter_stride)
    fine = (zoom @ online @ zoom.T).reshape(1, -1)
    near = _nearness(side, model.head_stride, window.side)
    prior = (share * fine + config.window_share * near.reshape(1, -1)) / (1 - share)
    [dense], [rows], *masks = model.locate(prior, *sight.maps, *state.template.blend)
    mask = masks[0].reshape(side, side) if masks else None
    if mask is not None:
        # The score clings to background that was in the first box, and the mask does not. The refined score
        # is left whole, or a half-hidden target would lose to the neighbour that hides it.
        dense = dense * (1 - _MASK_SHARE * (1 - mask.ravel() / _FULL_MASK).clip(0))

    scores = ((1 - share) * dense + share * fine).reshape(side, side)
    candidates, (across, down, wider, taller) = [], state.template.habit
    for row in rows.tolist():
        cell, offline = int(row[0]), row[1]
        left, top, right, bottom = row[6], row[9], row[10], row[13]
        w, h = max(right - left, 1), max(bottom - top, 1)
        x, y = (left + right) / 2 + across * w, (top + bottom) / 2 + down * h
        w, h = w * wider * window.scale, h * taller * window.scale
        growth, stretch = padded_size(w, h) / padded_size(last.w, last.h), w * last.h / (h * last.w)
        # A box that swells over a neighbour, or shrinks to a visible part, is off-centre. The peak is not.
        change = abs(math.log(w / last.w)) + abs(math.log(h / last.h))
        pull = min(_PEAK_SHARE + _PEAK_GAIN * change, 0.8)
        line, column = divmod(cell, side)
        x += pull * (model.head_stride * summit(scores[line], column) - x)
        y += pull * (model.head_stride * summit(scores[:, column], line) - y)
        pose = Pose(*window.to_frame(x, y), w, h, window.angle)
        penalty = math.exp(-config.change_penalty * (max(growth, 1 / growth) * max(stretch, 1 / stretch) - 1))
        if model.config.network.head.uncertainty:
            offline *= box_confidence(sum(row[2:6]) / 4, model.config.network.target_size)
        offline += _DENSE_SHARE * (dense.item(cell) - offline)
        learned = min(max(fine.item(cell), 0.0), 1.0)
        score = (1 - share) * offline + share * learned
        fit = (1 - share) * penalty * offline + share * learned
        candidates.append(Candidate(pose, score, fit, near.item(cell), row))
    return Findings(sight, candidates, online, scores, model.head_stride, mask)


def box_confidence(sigma: float, size: float) -> float:
    """1 for a box whose sides are certain, falling with their mean uncertainty for its size."""
    return math.exp(-sigma / size)


def _by_filter(model: Model, state: State, sight: Sight, online: np.ndarray) -> Findings:
    config, window = model.config.tracking, sight.window
    side, stride = (len(online) - 1) * _FILTER_ZOOM + 1, model.filter_stride / _FILTER_ZOOM
    zoom = _interpolation(len(online), side, 1 / _FILTER_ZOOM)
    fine, near = zoom @ online @ zoom.T, _nearness(side, stride, window.side)
    ranking = fine + config.window_share * near
    reach = round(0.7 * model.config.network.target_size / stride)
    candidates = []
    for _ in range(_FILTER_PEAKS):
        row, column = divmod(int(ranking.argmax()), side)
        ranking[max(0, row - reach) : row + reach + 1, max(0, column - reach) : column + reach + 1] = -np.inf
        cx, cy = window.to_frame(stride * summit(fine[row], column), stride * summit(fine[:, column], row))
        score = min(max(fine.item(row, column), 0.0), 1.0)
        pose = state.pose._replace(cx=cx, cy=cy, angle=window.angle)
        candidates.append(Candidate(pose, score, score, near.item(row, column)))
    return Findings(sight, candidates, online, fine, stride)


def summit(line: np.ndarray, index: int) -> float:
    """Where the parabola through a sample and its neighbours peaks."""
    if not 0 < index < len(line) - 1:
        return index
    before, at, after = line[index - 1 : index + 2].tolist()
    bend = before - 2 * at + after
    return index + min(max((before - after) / (2 * bend), -1), 1) if bend < 0 else index


@cache
def _interpolation(cells: int, count: int, step: float) -> np.ndarray:
    """The (count, cells) matrix that reads a row of cells at every `step`, with a Lanczos kernel."""
    apart = np.minimum(np.arange(count) * step, cells - 1)[:, None] - np.arange(cells)
    weights = np.sinc(apart) * np.sinc(apart / 3) * (abs(apart) < 3)
    return (weights / weights.sum(1, keepdims=True)).astype(np.float32)


@cache
def _nearness(cells: int, stride: float, side: int) -> np.ndarray:
    """A Hann window on the map."""
    line = np.cos(np.pi * (np.arange(cells) * stride - side // 2) / side) ** 2
    return np.outer(line, line).astype(np.float32)
