"""The target's turn since the first frame, from the backbone's early features.

A log-polar shift is precise, but needs the target to look as it did. Which way its edges and its
surroundings lean is coarser, and outlasts changes of pose, so this is what keeps a walker upright.
"""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from polartrack.config import PoseConfig
from polartrack.nn.layers import Level, Projection, lattice, sample, unit_length

_CELLS = 7
_SPAN = 2.3
"""The grid's side, in the target's widths and heights."""
_GAIN = 4.0


class Tilt(nn.Module):
    """An antisymmetric bilinear form: a view's turn from itself is exactly zero, so it adds no bias."""

    def __init__(self, config: PoseConfig, levels: dict[int, Level]) -> None:
        super().__init__()
        width = config.tilt_width
        self.projection = Projection(levels, config.tilt_levels, width)
        self.derivative = nn.Conv2d(width, width, 3, padding=1, bias=False)
        self.cell_weights = nn.Parameter(torch.ones(_CELLS, _CELLS))

    def embed(self, maps: dict[int, Tensor]) -> Tensor:
        """The map that `forward` reads."""
        return F.avg_pool2d(self.projection(maps).float(), 3, 1, 1)

    def forward(self, features: Tensor, box: Tensor) -> Tensor:
        """(B, 2, D): the features round `box` (B, 4), and how they would change with a turn."""
        box = box[:, None, None] / self.projection.stride
        spread = (lattice(_CELLS, box) - (_CELLS - 1) / 2) * (_SPAN / _CELLS)
        cells = unit_length(sample(features, box[..., :2] + box[..., 2:] * spread), 1)
        return torch.stack([cells, self.derivative(cells) * self.cell_weights], 1).flatten(2).float()

    def compare(self, view: Tensor, reference: Tensor) -> Tensor:
        """(B,) degrees clockwise from `reference` to `view`."""
        return _GAIN * (view[:, 0] * reference[:, 1] - reference[:, 0] * view[:, 1]).sum(1)
