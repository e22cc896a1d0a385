"""Two ways to compare a template with a search map. A box is cx, cy, w, h in the map's cells."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from polartrack.nn.layers import conv_block, lattice, sample, unit_length


class DepthwiseCorrelation(nn.Module):
    """The paper's: slide the cells round the target over the search map, channel by channel."""

    def __init__(self, width: int, cells: int) -> None:
        super().__init__()
        self.cells, self.outputs = cells, width
        self.adapt_template = conv_block(width, width, 3)
        self.adapt_search = conv_block(width, width, 3)

    def template(self, features: Tensor, box: Tensor) -> Tensor:
        places = box[:, None, None, :2] + lattice(self.cells, features) - (self.cells - 1) / 2
        return sample(self.adapt_template(features), places)

    def forward(self, features: Tensor, template: Tensor) -> Tensor:
        batch, width, side, _ = map(int, features.shape)
        kernels = template.reshape(batch * width, 1, self.cells, self.cells)
        search = self.adapt_search(features).reshape(1, batch * width, side, side)
        matches = F.conv2d(search, kernels, padding=self.cells // 2, groups=batch * width)
        return matches.reshape(batch, width, side, side) / self.cells**2


class PixelCorrelation(nn.Module):
    """The cosine of every search cell with each cell of a grid that is stretched over the target's box.

    A match then says which part of the target a cell shows, whatever the target's shape. The search features
    and their product with the template's mean follow as further channels.
    """

    def __init__(self, width: int, cells: int, margin: int = 0) -> None:
        super().__init__()
        self.cells, self.side = cells, cells + 2 * margin
        self.outputs = self.side**2 + 2 * width

    def template(self, features: Tensor, box: Tensor) -> Tensor:
        """(B, 1 + cells, C): the mean, then the grid's unit vectors."""
        box = box[:, None, None]
        spread = (lattice(self.side, features) - (self.side - 1) / 2) / self.cells
        cells = sample(features, box[..., :2] + box[..., 2:] * spread).flatten(2).transpose(1, 2)
        return torch.cat([cells.mean(1, keepdim=True), 4 * unit_length(cells, 2)], 1)

    def forward(self, features: Tensor, template: Tensor) -> Tensor:
        cosines = template[:, 1:] @ unit_length(features, 1).flatten(2)
        cosines = cosines.reshape(*cosines.shape[:2], *features.shape[2:])
        return torch.cat([cosines, features * template[:, 0, :, None, None], features], 1)
