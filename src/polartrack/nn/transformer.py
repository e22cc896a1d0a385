"""Changes to timm's transformer blocks: a few tensors to train, and then a form that runs fast."""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn


class _Adapted(nn.Module):
    """A frozen linear layer with a trained change of low rank (LoRA; Hu et al., 2021)."""

    def __init__(self, layer: nn.Linear, rank: int) -> None:
        super().__init__()
        self.layer = layer
        self.up_weight = nn.Parameter(torch.zeros(layer.out_features, rank))
        self.down_weight = nn.Parameter(torch.randn(rank, layer.in_features) / 2 / layer.in_features**0.5)

    def matrix(self) -> Tensor:
        return self.layer.weight + self.up_weight @ self.down_weight

    def forward(self, tokens: Tensor) -> Tensor:
        return F.linear(tokens, self.matrix(), self.layer.bias)


def adapt(block: nn.Module, rank: int) -> None:
    """Let each of a frozen block's matrices learn a change."""
    for name, layer in list(block.named_modules()):
        if isinstance(layer, nn.Linear):
            block.set_submodule(name, _Adapted(layer, rank))


@torch.no_grad()
def streamline(block: Any) -> None:
    """Fold the trained changes and the layer scales into a block's matrices. It can then learn no more."""
    for name, part in list(block.named_modules()):
        if isinstance(part, _Adapted):
            part.layer.weight.copy_(part.matrix())
            block.set_submodule(name, part.layer)
    for layer, scale in (block.attn.proj, block.ls1), (block.mlp.fc2, block.ls2):
        layer.weight.copy_(scale(layer.weight.T).T)
        layer.bias.copy_(scale(layer.bias))
    block.ls1 = block.ls2 = nn.Identity()
