"""RSI: rotation and scale as a shift between two log-polar views of the target."""

import math
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from polartrack.config import PoseConfig
from polartrack.crops import padded_size
from polartrack.nn.layers import sample, unit_length

RING_REACH = 2
"""Shifts compared, in rings each way; an eighth of a turn is compared each way too."""
_OVERSAMPLING = 2


class Shift(NamedTuple):
    """How a view differs from its reference. The last axis of `mean` and `spread` is (log scale, degrees)."""

    mean: Tensor
    spread: Tensor
    match: Tensor
    logits: Tensor


class LogPolarRegressor(nn.Module):
    """Three convolutions, circular in the angle, then the expected shift under their correlation."""

    spokes: Tensor
    extents: Tensor
    diagonals: Tensor
    shifts: Tensor

    def __init__(self, config: PoseConfig) -> None:
        super().__init__()
        width, angles = config.width, config.angles
        self.layers = nn.Sequential(
            nn.Conv2d(4, width, 3, _OVERSAMPLING, (1, 0), bias=False),
            nn.BatchNorm2d(width),
            nn.ReLU(),
            nn.Conv2d(width, width, 3, 1, (1, 0), bias=False),
            nn.BatchNorm2d(width),
            nn.ReLU(),
            nn.Conv2d(width, width, 3, 1, (1, 0)),
        )
        self.log_sharpness = nn.Parameter(torch.tensor(3.0))
        self.steps = (math.log(config.outer_radius / config.inner_radius) / config.rings, 360 / angles)

        rings = torch.arange(_OVERSAMPLING * config.rings) / _OVERSAMPLING
        radii = config.inner_radius * (rings * self.steps[0]).exp()
        # Sampling past a full turn, by the layers' reach, pads them all circularly at once.
        around = torch.arange(-5, _OVERSAMPLING * angles + 4) * (2 * math.pi / angles / _OVERSAMPLING)
        spokes = radii[:, None, None] * torch.stack([around.cos(), around.sin()], 1)
        self.register_buffer("spokes", F.pad(spokes, (0, 1), value=1), persistent=False)
        self.register_buffer("extents", spokes.abs().permute(2, 0, 1).contiguous(), persistent=False)
        turns = torch.arange(-(angles // 8), angles // 8 + 1)
        apart = torch.arange(angles) - torch.arange(angles)[:, None]
        diagonals = (apart.flatten()[:, None] - turns) % angles == 0
        self.register_buffer("diagonals", diagonals.float(), persistent=False)
        shifts = torch.cartesian_prod(torch.arange(-RING_REACH, RING_REACH + 1), turns)
        self.register_buffer("shifts", shifts * torch.tensor(self.steps), persistent=False)

    def view(self, image: Tensor, box: Tensor, angle: Tensor) -> Tensor:
        """Sample `image` round `box` (B, 4: cx, cy, w, h), starting at `angle` (B,) degrees.

        Returns (B, 4, rings, angles): the colours, and how far inside the box each sample is.
        """
        size, radians = padded_size(box[:, 2:3], box[:, 3:]), angle[:, None] * (math.pi / 180)
        cos, sin = size * radians.cos(), size * radians.sin()
        placing = torch.cat([cos, sin, -sin, cos, box[:, :2]], 1).reshape(-1, 3, 2)
        shape = (-1, *self.spokes.shape[:2])
        colours = sample(image, (self.spokes.flatten(0, 1) @ placing).reshape(*shape, 2))
        across, down = (self.extents * (size / box[:, 2:])[..., None, None]).unbind(1)
        inside = (4 - 8 * torch.maximum(across, down)).clamp(-1, 1)
        return torch.cat([colours, inside[:, None]], 1)

    def forward(self, image: Tensor, box: Tensor, angle: Tensor) -> Tensor:
        """Features (B, rings, C, angles) of unit length as a whole."""
        features = self.layers(self.view(image, box, angle)).float().transpose(1, 2)
        features = features - features.mean(3, keepdim=True)
        return unit_length(features.flatten(1), 1).reshape(features.shape)

    def compare(self, features: Tensor, reference: Tensor) -> Shift:
        """How much larger, and how far clockwise, `features` show the target than `reference` does."""
        rings = int(features.shape[1])
        padded = F.pad(features, (0, 0, 0, 0, RING_REACH, RING_REACH))
        moved = torch.stack([padded[:, start : start + rings] for start in range(2 * RING_REACH + 1)], 1)
        products = reference.flatten(1, 2).transpose(1, 2)[:, None] @ moved.flatten(2, 3)
        cosines = (products.flatten(2) @ self.diagonals).flatten(1).float()
        logits = cosines * self.log_sharpness.exp()
        chances = logits.softmax(1)
        mean = chances @ self.shifts
        spread = (chances @ self.shifts**2 - mean**2).clamp(min=1e-6).sqrt()
        return Shift(mean, spread, cosines.max(1).values, logits)
