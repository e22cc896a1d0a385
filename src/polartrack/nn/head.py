"""RPT++'s head: a dense score and nine coarse points for every cell, then refinement of chosen cells."""

import math
from typing import Any, NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from polartrack.config import NetworkConfig
from polartrack.crops import padded_size
from polartrack.nn.correlation import DepthwiseCorrelation, PixelCorrelation
from polartrack.nn.layers import Level, Projection, conv_block, lattice
from polartrack.nn.pooling import PARTS, pool

SIGMA_RANGE = (0.05, 3.0)
"""Bounds of an extreme point's standard deviation, in cells."""
_SAMPLING_GRADIENT = 0.1
_RARE = -4.0
# Four distances, four places along the box's sides, five semantic points, four uncertainties.
_POINT_VALUES = (4, 4, 10, 4)
_SEMANTIC_START = (0.0, 0.0, -1.0, -1.0, 1.0, -1.0, 1.0, 1.0, -1.0, 1.0)


class Dense(NamedTuple):
    """Predictions for every cell, and each level's (score, box) maps to pool from."""

    logits: Tensor
    values: Tensor
    maps: list[tuple[Tensor, Tensor]]


class Coarse(NamedTuple):
    """Chosen cells (B, M, 2), their points (B, M, 9, 2) and uncertainty (B, M, 4), all in cells."""

    origin: Tensor
    points: Tensor
    sigma: Tensor


class Refined(NamedTuple):
    """Points (B, M, 9, 2) in cells and logits (B, M)."""

    points: Tensor
    logits: Tensor


class _Tower(nn.Module):
    """Residual convolutions on the correlation, then the step up to the finer stride if there is one."""

    def __init__(self, inputs: int, width: int, depth: int, detail: tuple[int, int, int] | None) -> None:
        super().__init__()
        self.enter = conv_block(inputs, width, 1)
        self.blocks = nn.ModuleList(conv_block(width, width, 3, 1 + index % 2) for index in range(depth))
        if detail:
            detail_inputs, detail_width, zoom = detail
            self.up = nn.Sequential(nn.Conv2d(width, detail_width * zoom**2, 1), nn.PixelShuffle(zoom))
            self.enter_detail = conv_block(detail_inputs, detail_width, 1)
            self.merge = conv_block(detail_width, detail_width, 3)

    def forward(self, matches: Tensor, detail: Tensor | None) -> Tensor:
        features = self.enter(matches)
        for block in self.blocks:
            features = features + block(features)
        if detail is None:
            return features
        features = F.relu(self.up(features) + self.enter_detail(detail))
        return features + self.merge(features)


class _LevelHead(nn.Module):
    """The layers that each level has of its own."""

    def __init__(self, network: NetworkConfig, detail: tuple[int, int, int] | None) -> None:
        super().__init__()
        config = network.head
        kind = DepthwiseCorrelation if config.correlation == "depthwise" else PixelCorrelation
        self.correlation = kind(config.width, config.template_cells)
        inputs = self.correlation.outputs + 1
        self.towers = nn.ModuleList(
            _Tower(inputs, config.width, config.depth, detail) for _ in range(config.towers)
        )
        width, hidden = config.detail_width if detail else config.width, config.hidden_width
        self.score = _output(width, [_RARE])
        self.points = _output(width, [0.0] * 8 + list(_SEMANTIC_START) + [0.0] * 4)
        self.score_hidden = nn.Linear(PARTS[config.score_features] * width, hidden)
        self.box_hidden = nn.Linear(PARTS[config.box_features] * width, hidden)
        self.refined_score = _output(hidden, [0.0])
        self.residuals = _output(hidden, [0.0] * 18)


class Head(nn.Module):
    """Multi-level prediction: each level has its own layers, and softmax weights mix their outputs."""

    levels: Any  # a ModuleList of `_LevelHead`

    def __init__(self, network: NetworkConfig, levels: dict[int, Level]) -> None:
        super().__init__()
        self.config = config = network.head
        self.necks = nn.ModuleList(Projection(levels, [index], config.width) for index in config.levels)
        self.stride = coarse = levels[config.levels[0]].stride
        self.strides = [coarse] * len(config.levels)
        detail = None
        if config.detail_levels:
            self.necks.append(neck := Projection(levels, config.detail_levels, config.detail_width * 2 // 3))
            self.stride = neck.stride
            self.strides.append(neck.stride)
            self.detail = PixelCorrelation(neck.norm.num_features, config.template_cells, margin=1)
            detail = (self.detail.outputs, config.detail_width, coarse // neck.stride)
        self.levels = nn.ModuleList(_LevelHead(network, detail) for _ in config.levels)
        if config.mask:
            self.mask = nn.Conv2d(config.detail_width if detail else config.width, 1, 1)
        self.mixing = nn.Parameter(torch.zeros(4, len(config.levels)))
        self.half_target = network.target_size / self.stride / 2

    def embed(self, maps: dict[int, Tensor]) -> list[Tensor]:
        """The features that are compared: one map for each level, then the detail map."""
        return [neck(maps) for neck in self.necks]

    def template(self, features: list[Tensor], box: Tensor) -> list[Tensor]:
        """A tensor a map for the target in `box` (B, 4: cx, cy, w, h in pixels), then its shape."""
        readers = [level.correlation for level in self.levels]
        readers += [self.detail] if self.config.detail_levels else []
        parts = [
            reader.template(level, box / stride)
            for reader, level, stride in zip(readers, features, self.strides, strict=True)
        ]
        return [*parts, box[:, 2:] / padded_size(box[:, 2:3], box[:, 3:])]

    def dense(self, features: list[Tensor], template: list[Tensor]) -> Dense:
        """Logits (B, cells) and raw point values (B, cells, 22)."""
        shape = template[-1].log()
        aspect = (shape[:, :1] - shape[:, 1:])[..., None, None].expand(-1, -1, *features[0].shape[2:])
        detail = self.detail(features[-1], template[-2]) if self.config.detail_levels else None
        maps, logits, values = [], [], []
        for level, search, kept in zip(self.levels, features, template, strict=False):
            matches = torch.cat([level.correlation(search, kept), aspect], 1)
            towers = [tower(matches, detail) for tower in level.towers]
            rows = [tower.flatten(2).transpose(1, 2) for tower in towers]
            maps.append((towers[0], towers[-1]))
            logits.append(level.score(rows[0])[..., 0])
            values.append(level.points(rows[-1]))
        return Dense(self._mix(0, logits), self._mix(1, values), maps)

    def coarse(self, dense: Dense, shape: Tensor, cells: Tensor) -> Coarse:
        """The point sets of `cells` (B, M), which index the flattened map. `shape` ends the template."""
        values = dense.values.gather(1, cells[..., None].expand(-1, -1, sum(_POINT_VALUES)))
        distances, along, inside, spread = values.split(_POINT_VALUES, -1)
        origin = lattice(dense.maps[0][0].shape[-1], values).flatten(0, 1)[cells]
        distances = distances.clamp(max=3).exp() * (self.half_target * shape.repeat(1, 2))[:, None]
        low, high = origin - distances[..., :2], origin + distances[..., 2:]

        # Every free coordinate is a fraction of the pseudo box, which keeps all points inside it.
        along = along.sigmoid()
        table = torch.cat([along, inside.sigmoid(), torch.zeros_like(along), torch.ones_like(along)], -1)
        fractions = table[..., [14, 0, 1, 14, 18, 2, 3, 18, *range(4, 14)]]
        points = low[:, :, None] + (high - low)[:, :, None] * fractions.reshape(*cells.shape, 9, 2)
        least, most = map(math.log, SIGMA_RANGE)
        return Coarse(origin, points, (least + (most - least) * spread.sigmoid()).exp())

    def refine(self, dense: Dense, coarse: Coarse) -> Refined:
        """Eq. 2: pool at the coarse points, then score them and move them."""
        config, points = self.config, coarse.points
        if self.training:
            points = torch.lerp(points.detach(), points, _SAMPLING_GRADIENT)

        def read(kind: str, features: Tensor) -> Tensor:
            pooled = pool(kind, config, features, coarse.origin, points, coarse.sigma.detach())
            return pooled.permute(0, 2, 3, 1).flatten(2)

        residuals, logits = [], []
        for level, (score_map, box_map) in zip(self.levels, dense.maps, strict=True):
            semantic = F.relu(level.score_hidden(read(config.score_features, score_map)))
            extreme = F.relu(level.box_hidden(read(config.box_features, box_map)))
            residuals.append(level.residuals(extreme))
            logits.append(level.refined_score(semantic))
        moved = coarse.points.detach() + self._mix(2, residuals).reshape(points.shape)
        return Refined(moved, self._mix(3, logits)[..., 0])

    def _mix(self, row: int, outputs: list[Tensor]) -> Tensor:
        if len(outputs) == 1:
            return outputs[0].float()
        return (torch.stack(outputs, -1).float() * self.mixing[row].softmax(0)).sum(-1)


def peaks(ranking: Tensor, count: int) -> Tensor:
    """Indices (B, count) of the highest local maxima of flattened square maps (B, cells)."""
    side = math.isqrt(int(ranking.shape[1]))
    highest = F.max_pool2d(ranking.reshape(-1, 1, side, side), 3, 1, 1).flatten(1)
    return torch.where(ranking < highest, ranking - 1e3, ranking).topk(count).indices


def _output(inputs: int, start: list[float]) -> nn.Linear:
    """A last layer that begins by answering `start`."""
    layer = nn.Linear(inputs, len(start))
    nn.init.normal_(layer.weight, std=0.002)
    layer.bias.data = torch.tensor(start)
    return layer
