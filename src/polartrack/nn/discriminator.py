"""What is learned offline for TDD: its feature projection and its label, mask and weight maps."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from polartrack import filtering
from polartrack.config import NetworkConfig
from polartrack.nn.layers import Level, Projection, lattice, unit_length


class Discriminator(nn.Module):
    """The trainable form of the online filter; `polartrack.filtering` holds the optimiser."""

    def __init__(self, network: NetworkConfig, levels: dict[int, Level]) -> None:
        super().__init__()
        self.kernel = network.filter.kernel
        self.projection = Projection(levels, network.filter.levels, network.filter.width)
        self.stride = self.projection.stride
        self.spread = network.target_size / self.stride / 4
        distance = torch.arange(filtering.KNOTS) * filtering.KNOT_SPACING
        mask = 3 * torch.tanh(2 - distance / self.spread)
        self.raw_knots = nn.Parameter(torch.stack([self.ideal(distance), mask, torch.ones_like(mask)], 1))
        self.raw_penalty = nn.Parameter(torch.tensor(0.2))

    def forward(self, maps: dict[int, Tensor]) -> Tensor:
        """Mean-centred features of unit length, (B, C, H, W)."""
        features = self.projection(maps).float()
        return unit_length(features - features.mean((2, 3), keepdim=True), 1)

    def constants(self) -> tuple[Tensor, Tensor]:
        """The knots and penalty that `polartrack.filtering` takes."""
        label, mask, weight = self.raw_knots.unbind(1)
        return torch.stack([label, mask.sigmoid(), weight**2], 1), self.raw_penalty**2 + 1e-3

    def ideal(self, distance: Tensor) -> Tensor:
        """The score wanted `distance` cells from the target."""
        return torch.exp(-0.5 * (distance / self.spread) ** 2)

    def patches(self, features: Tensor) -> Tensor:
        """(B, cells, D): each cell's neighbourhood."""
        return F.unfold(features, self.kernel, padding=self.kernel // 2).transpose(1, 2)

    def distances(self, features: Tensor, centre: Tensor) -> Tensor:
        """(B, cells, 1): each cell's distance from `centre` (B, 2), which is in pixels."""
        cells = lattice(features.shape[-1], features).flatten(0, 1)
        return (cells - centre[:, None] / self.stride).norm(dim=-1, keepdim=True)

    def learn(self, patches: Tensor, distance: Tensor, samples: int, steps: int) -> list[Tensor]:
        """Fit filters, differentiably, to the cells of `samples` equally weighted maps."""
        knots, penalty = self.constants()
        index = torch.arange(filtering.KNOTS, device=patches.device)
        label, mask, weight = filtering.radial_maps(knots, distance, index)
        problem = filtering.Problem(patches, label, mask, weight / samples, penalty)
        return filtering.descend(problem, patches.new_zeros(len(patches), patches.shape[2], 1), steps)
