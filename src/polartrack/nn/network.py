"""One backbone pass, shared by RPT++'s head and RSINet's branches."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from polartrack.config import NetworkConfig
from polartrack.crops import padded_size
from polartrack.errors import InputError
from polartrack.nn.discriminator import Discriminator
from polartrack.nn.guide import Guide
from polartrack.nn.head import Head
from polartrack.nn.layers import Level, lattice, sample, timm_model
from polartrack.nn.logpolar import LogPolarRegressor
from polartrack.nn.tilt import Tilt

_FROM_HUB = ("backbone.", "guide.")
_NEWCOMER = 0.1
"""The share of their random size that weights start with when they are added to a trained network."""
_CPU_CHUNK = 8
"""Crops in one backbone call: the early maps of more would not stay in the cache."""


class Network(nn.Module):
    """All trained parts of a model. The backbone's batch statistics never change."""

    mean: Tensor
    gain: Tensor

    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        self.config = config
        head = config.head
        self.used = sorted(
            {*head.levels, *head.detail_levels, *config.filter.levels, *config.pose.tilt_levels}
        )
        dilation = {"output_stride": config.output_stride} if config.output_stride else {}
        self.backbone = timm_model(config.backbone, config.pretrained, **dilation)
        stages = self.backbone.feature_info[: self.used[-1] + 1]
        self.backbone.prune_intermediate_layers(self.used)
        levels = {index: Level(stages[index]["num_chs"], stages[index]["reduction"]) for index in self.used}
        _check_strides(config, levels)
        for key, tensor in self.backbone.named_parameters():
            tensor.requires_grad_(key.startswith(config.tuned))
        self.guide = None
        if config.guide:
            channels, stride = levels[self.used[-1]]
            self.guide = Guide(config, stride)
            levels[self.used[-1]] = Level(channels + self.guide.channels, stride)

        colours = self.backbone.pretrained_cfg
        self.register_buffer("mean", 255 * torch.tensor(colours["mean"])[:, None, None], persistent=False)
        self.register_buffer("gain", 1 / 255 / torch.tensor(colours["std"])[:, None, None], persistent=False)
        self.head = Head(config, levels)
        self.discriminator = Discriminator(config, levels)
        self.pose = LogPolarRegressor(config.pose)
        self.tilt = Tilt(config.pose, levels)

    def train(self, mode: bool = True) -> Network:
        super().train(mode)
        self.backbone.eval()
        return self

    def image(self, crops: Tensor) -> Tensor:
        """uint8 crops (B, H, W, 3) as the backbone's input."""
        return (crops.permute(0, 3, 1, 2).float() - self.mean) * self.gain

    def maps(self, image: Tensor) -> dict[int, Tensor]:
        """The backbone's feature maps by level."""
        if image.is_cpu and image.shape[0] > _CPU_CHUNK:
            chunks = [self.maps(chunk) for chunk in image.split(_CPU_CHUNK)]
            return {level: torch.cat([chunk[level] for chunk in chunks]) for level in chunks[0]}
        maps = self.backbone.forward_intermediates(image, indices=self.used, intermediates_only=True)
        if self.guide:
            maps[-1] = torch.cat([maps[-1], self.guide(image).to(maps[-1].dtype)], 1)
        return dict(zip(self.used, maps, strict=True))

    def cropped_template(self, image: Tensor, box: Tensor) -> list[Tensor]:
        """The paper's template: from its own crop round `box`, in which the target has its usual size."""
        side = self.config.template_size or self.config.search_size
        zoom = padded_size(box[:, 2:3], box[:, 3:]) / self.config.target_size
        places = (lattice(side, box) - side // 2) * zoom[:, None, None] + box[:, None, None, :2]
        features = self.head.embed(self.maps(sample(image, places)))
        return self.head.template(features, F.pad(box[:, 2:] / zoom, (2, 0), value=side // 2))

    def trained_tensors(self) -> dict[str, Tensor]:
        """The state that cannot be had from the hub."""
        tuned = tuple(f"backbone.{prefix}" for prefix in self.config.tuned)
        return {
            key: tensor.contiguous()
            for key, tensor in self.state_dict().items()
            if not (self.config.pretrained and key.startswith(_FROM_HUB)) or key.startswith(tuned)
        }

    def load_trained(self, tensors: dict[str, Tensor], *, grow: bool = False) -> None:
        """Load what `trained_tensors` gave, also into a network that tunes more of its backbone.

        With `grow`, the network may have more layers and channels than were stored. They start random,
        and what was stored takes little notice of them.
        """
        own, kept = self.state_dict(), self.trained_tensors()
        for key in own.keys() | tensors.keys():
            if key.startswith("runtime.") or (key.startswith(_FROM_HUB) and key not in tensors):
                continue
            if grow and key not in tensors:
                if key.endswith(".1.weight"):  # the batch norm of a residual block
                    own[key].mul_(_NEWCOMER)
                continue
            if key in kept and key in tensors:
                corner = own[key][tuple(map(slice, tensors[key].shape))] if grow else own[key]
                if corner.shape == tensors[key].shape:
                    if corner.ndim > 1:
                        own[key][: len(corner)].mul_(_NEWCOMER)
                    corner.copy_(tensors[key])
                    continue
            raise InputError(f"the weights do not fit the network at {key}: keep the model's own settings")


def _check_strides(config: NetworkConfig, levels: dict[int, Level]) -> None:
    strides = {level.stride for level in levels.values()}
    if len({levels[index].stride for index in config.head.levels}) > 1:
        raise InputError("head.levels differ in stride: set output_stride, or use head.detail_levels")
    if config.guide and config.template_size:
        raise InputError("a guide sees crops of one size: leave template_size out")
    if len(strides) > 1 and config.search_size % max(strides):
        raise InputError(f"search_size {config.search_size} must be a multiple of {max(strides)}")
