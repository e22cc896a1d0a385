"""A frozen vision transformer, whose features know an object through large changes of pose."""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from polartrack.config import NetworkConfig
from polartrack.nn.layers import timm_model


class _OneOperator(torch.autograd.Function):
    """Exports as ONNX Runtime's attention, which spares the transposes that only one thread can do."""

    @staticmethod
    def forward(_: Any, tokens: Tensor, *__: Any) -> Tensor:
        return tokens.clone()  # a trace needs only the shape

    @staticmethod
    def symbolic(graph: Any, tokens: Any, weight: Any, bias: Any, heads: int) -> Any:
        mixed = graph.op("com.microsoft::Attention", tokens, weight, bias, num_heads_i=heads)
        return mixed.setType(tokens.type())


class _Attention(nn.Module):
    def __init__(self, plain: Any) -> None:
        super().__init__()
        self.plain = plain

    def forward(self, tokens: Tensor, **options: Any) -> Tensor:
        plain = self.plain
        if not torch.onnx.is_in_onnx_export():
            return plain(tokens, **options)
        return plain.proj(_OneOperator.apply(tokens, plain.qkv.weight.t(), plain.qkv.bias, plain.num_heads))


@torch.no_grad()
def _folded(scale: nn.Module, linear: nn.Linear) -> nn.Module:
    """Move a scaling of each channel into the layer before it, where it costs nothing."""
    linear.weight.copy_(scale(linear.weight.t()).t())
    linear.bias.copy_(scale(linear.bias))
    return nn.Identity()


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
        for block in self.model.blocks:
            block.ls1, block.ls2 = _folded(block.ls1, block.attn.proj), _folded(block.ls2, block.mlp.fc2)
            block.attn = _Attention(block.attn)
        self.channels: int = self.model.num_features
        self.requires_grad_(False)

    def forward(self, image: Tensor) -> Tensor:
        # Moved by half a patch, patch i is centred on pixel stride * i, as a convolution's cell i is.
        moved = F.pad(image[..., : -self.margin, : -self.margin], (self.margin, 0) * 2)
        return self.model.forward_intermediates(moved, [self.last], norm=True, intermediates_only=True)[0]
