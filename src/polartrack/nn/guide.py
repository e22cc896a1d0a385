"""A vision transformer, whose features know an object through large changes of pose.

Its first blocks see the crop alone. The joint blocks after them also attend to the target's own tokens, from
the first frame and from recent ones.
"""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from polartrack.config import NetworkConfig
from polartrack.nn.layers import box_grid, sample, timm_model
from polartrack.nn.transformer import adapt

OWN_TENSORS = ("up_weight", "down_weight", "roles")
"""How the names of the tensors that are not the hub's end."""
_CELLS, _CELLS_IN_BOX = 5, 3


class Guide(nn.Module):
    """Gives one token for each cell of a map of `stride`."""

    def __init__(self, network: NetworkConfig, stride: int) -> None:
        super().__init__()
        config = network.guide
        assert config
        self.stride, self.shared = stride, config.blocks
        self.model = timm_model(
            config.backbone, network.pretrained, img_size=network.search_size, patch_size=stride
        )
        self.model.prune_intermediate_layers([config.blocks + config.joint - 1])
        self.channels: int = self.model.num_features
        self.requires_grad_(False)
        for block in self.model.blocks[::-1][: config.adapted]:
            adapt(block, config.rank)
        if config.joint:
            self.roles = nn.Parameter(0.05 * torch.randn(2 * _CELLS**2, self.channels))

    def forward(self, image: Tensor) -> Tensor:
        """The map of tokens that have passed the shared blocks."""
        # Moved by half a patch, patch i is centred on pixel stride * i, as a convolution's cell i is.
        margin = self.stride // 2
        moved = F.pad(image[..., :-margin, :-margin], (margin, 0) * 2)
        last = [self.shared - 1]
        return self.model.forward_intermediates(moved, last, stop_early=True, intermediates_only=True)[0]

    def normed(self, tokens: Tensor) -> Tensor:
        """A map of tokens as features."""
        return self.model.norm(tokens.permute(0, 2, 3, 1)).permute(0, 3, 1, 2)

    def template(self, tokens: Tensor, box: Tensor) -> Tensor:
        """(B, cells, C): the tokens in and round `box` (B, 4: cx, cy, w, h in pixels)."""
        return sample(tokens, box_grid(box / self.stride, _CELLS, _CELLS_IN_BOX)).flatten(2).transpose(1, 2)

    def relate(self, tokens: Tensor, first: Tensor, recent: Tensor) -> Tensor:
        """The features of a map of tokens, after the joint blocks."""
        rows = tokens.flatten(2).transpose(1, 2)
        joined = torch.cat([rows, torch.cat([first, recent], 1) + self.roles], 1)
        related = self.model.blocks[self.shared :](joined)[:, : int(rows.shape[1])]
        return self.model.norm(related).transpose(1, 2).reshape(tokens.shape)
