"""Small parts that the branches share."""

import logging
from collections.abc import Sequence
from typing import Any, NamedTuple

import timm
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from polartrack.errors import InputError

# timm warns that the classifier's weights go unused.
logging.getLogger("timm.models._builder").setLevel(logging.ERROR)

_SMALL_MAP = 28


class Level(NamedTuple):
    """One of the backbone's feature maps."""

    channels: int
    stride: int


def timm_model(hub_id: str, pretrained: bool, **options: Any) -> Any:
    """One of timm's networks."""
    name = hub_id.removeprefix("timm/")
    if not timm.is_model(name):
        raise InputError(f"timm has no backbone named {hub_id!r}")
    return timm.create_model(name, pretrained=pretrained, **options)


def conv_block(inputs: int, outputs: int, kernel: int, dilation: int = 1) -> nn.Sequential:
    """Convolution, batch norm and ReLU that keep the map's size."""
    conv = nn.Conv2d(inputs, outputs, kernel, padding=dilation * (kernel // 2), dilation=dilation, bias=False)
    return nn.Sequential(conv, nn.BatchNorm2d(outputs), nn.ReLU())


class Projection(nn.Module):
    """A linear map from some of the backbone's levels to one feature map, at their coarsest stride."""

    def __init__(self, levels: dict[int, Level], chosen: Sequence[int], width: int) -> None:
        super().__init__()
        self.chosen = tuple(chosen)
        self.stride = max(levels[index].stride for index in chosen)
        self.parts = nn.ModuleList()
        for channels, stride in (levels[index] for index in chosen):
            step = self.stride // stride
            self.parts.append(nn.Conv2d(channels, width, step, step, bias=False))
        self.norm = nn.BatchNorm2d(width)

    def forward(self, maps: dict[int, Tensor]) -> Tensor:
        first, *others = (part(maps[index]) for part, index in zip(self.parts, self.chosen, strict=True))
        return self.norm(sum(others, first))


def sample(features: Tensor, points: Tensor) -> Tensor:
    """Bilinear values (B, C, M, N) of a square map at `points` (B, M, N, 2), given in cells. Zero outside."""
    side = int(features.shape[-1])
    if torch.onnx.is_in_onnx_export() and side <= _SMALL_MAP:
        # ONNX Runtime's GridSample goes channel by channel; on a small map one matrix product is far faster.
        count = int(features.shape[0])
        hats = F.relu(1 - (points.reshape(count, -1, 2, 1, 1) - torch.arange(side)).abs())
        across, down = hats.split(1, 2)
        weights = (down.reshape(count, -1, 1, side, 1) @ across).reshape(count, -1, side * side)
        return (features.flatten(2) @ weights.transpose(1, 2)).reshape(
            *features.shape[:2], *points.shape[1:3]
        )
    exact = torch.promote_types(features.dtype, torch.float32)  # bfloat16 would round the places
    return F.grid_sample(features.to(exact), (points * (2 / (side - 1)) - 1).to(exact), align_corners=True)


def lattice(count: int, like: Tensor) -> Tensor:
    """The (count, count, 2) whole x, y coordinates of a square grid."""
    steps = torch.arange(int(count), device=like.device, dtype=torch.float32)
    return torch.stack(torch.meshgrid(steps, steps, indexing="xy"), -1)


def unit_length(features: Tensor, dim: int) -> Tensor:
    """Scale vectors along `dim` to length 1; a zero vector stays zero."""
    return features * torch.rsqrt((features * features).sum(dim, keepdim=True) + 1e-4)
