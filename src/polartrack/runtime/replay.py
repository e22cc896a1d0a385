"""CUDA graphs: a network's hundreds of small kernels are recorded once, and then started by one call."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn


class Replay:
    """A module on the GPU, for inputs of fixed shapes, of which a call may fill only the first rows."""

    def __init__(self, module: nn.Module, examples: Sequence[Tensor]) -> None:
        self._inputs, self._graph = [example.cuda() for example in examples], torch.cuda.CUDAGraph()
        module(*self._inputs)  # the libraries set themselves up, which cannot be recorded
        with torch.cuda.graph(self._graph, capture_error_mode="thread_local"):
            self._outputs = module(*self._inputs)

    def __call__(self, *inputs: Tensor) -> Sequence[Tensor]:
        """The outputs, which the next call overwrites."""
        for kept, given in zip(self._inputs, inputs, strict=True):
            kept[: len(given)] = given
        self._graph.replay()
        return self._outputs
