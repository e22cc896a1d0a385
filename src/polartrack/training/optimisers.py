"""The optimisers that a recipe can name."""

from typing import Any

import torch
from torch import nn

from polartrack.nn.network import Network
from polartrack.training.recipe import Schedule

_NEWTON_SCHULZ = (3.4445, -4.775, 2.0315)
_LEAST_RANK = 32
_ADAM_SIZE = 0.2
"""The root mean square of AdamW's usual step, so that one learning rate serves both."""


class Muon(torch.optim.AdamW):
    """Muon (Jordan et al., 2024) for the groups marked `orthogonal`, and AdamW for the rest.

    PyTorch's own takes neither convolutions nor the other tensors.
    """

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            for tensor in group["params"] if group["orthogonal"] else ():
                if tensor.grad is None:
                    continue
                if not (state := self.state[tensor]):  # AdamW loads no state that lacks a step
                    state.update(momentum=torch.zeros_like(tensor), step=torch.zeros(()))
                momentum = state["momentum"].lerp_(tensor.grad, 0.05)
                change = _orthogonalised(tensor.grad.lerp(momentum, 0.95).flatten(1))
                size = _ADAM_SIZE * max(change.shape) ** 0.5
                tensor.mul_(1 - group["lr"] * group["weight_decay"])
                tensor.sub_(change.reshape(tensor.shape), alpha=group["lr"] * size)
                tensor.grad = None  # so that AdamW passes it over
        return super().step(closure)


def make_optimiser(network: Network, schedule: Schedule) -> torch.optim.Optimizer:
    """An optimiser whose groups each have their `share` of the learning rate."""
    groups: dict[tuple[bool, bool, bool], list[nn.Parameter]] = {}
    for key, tensor in network.named_parameters():
        if tensor.requires_grad:
            decays = key.endswith("weight") and tensor.ndim > 1
            wide = schedule.optimiser == "muon" and decays and min(tensor.flatten(1).shape) >= _LEAST_RANK
            groups.setdefault((key.startswith("backbone."), decays, wide), []).append(tensor)
    options = [
        {
            "params": tensors,
            "share": schedule.backbone_rate if backbone else 1.0,
            "weight_decay": schedule.weight_decay * decays,
            "orthogonal": wide,
        }
        for (backbone, decays, wide), tensors in groups.items()
    ]
    if schedule.optimiser == "sgd":
        return torch.optim.SGD(options, momentum=0.9)
    return Muon(options, betas=(0.9, 0.99))


def _orthogonalised(matrix: torch.Tensor) -> torch.Tensor:
    """The matrix with all its singular values brought near 1."""
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonalised(matrix.T).T
    a, b, c = _NEWTON_SCHULZ
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = a * matrix + (b * gram + c * gram @ gram) @ matrix
    return matrix
