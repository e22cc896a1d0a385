"""A frozen vision transformer, whose features know an object through large changes of pose."""

import torch.nn.functional as F
from torch import Tensor, nn

from polartrack.config import NetworkConfig
from polartrack.nn.layers import timm_model


class Guide(nn.Module):
    """Gives one token for each cell of a map of `stride`."""

    def __init__(self, network: NetworkConfig, stride: int) -> None:
        super().__init__()
        assert network.guide
        self.margin, self.last = stride // 2, network.guide.blocks - 1
        self.model = timm_model(
            network.guide.backbone, network.pretrained, img_size=network.search_size, patch_size=stride
        )
        self.model.prune_intermediate_layers([self.last])
        self.channels: int = self.model.num_features
        self.requires_grad_(False)

    def forward(self, image: Tensor) -> Tensor:
        # Moved by half a patch, patch i is centred on pixel stride * i, as a convolution's cell i is.
        moved = F.pad(image[..., : -self.margin, : -self.margin], (self.margin, 0) * 2)
        return self.model.forward_intermediates(moved, [self.last], norm=True, intermediates_only=True)[0]
