"""A model's float networks in PyTorch, for a GPU or for further training."""

import threading
from concurrent.futures import Future
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from polartrack.errors import ModelError
from polartrack.nn.graphs import graphs
from polartrack.nn.network import Network
from polartrack.runtime.folder import WEIGHTS, find_model, read_config

_BATCHED = ("features", "locate")


def load_network(model: str | Path) -> Network:
    """Rebuild a model's float network from its tensors and, for a frozen backbone, the hub."""
    folder = find_model(model)
    network = Network(read_config(folder).network)
    network.load_trained(load_file(folder / WEIGHTS))
    return network.eval()


class TorchGraph:
    """A graph on a PyTorch device, called like an ONNX one."""

    def __init__(self, module: nn.Module, examples: tuple[Tensor, ...], device: str) -> None:
        self._module, self._device = module.to(device), device
        self.input_shapes = [list(example.shape) for example in examples]

    @torch.inference_mode()
    def __call__(self, *inputs: np.ndarray) -> list[np.ndarray]:
        outputs = self._module(*(torch.tensor(array, device=self._device) for array in inputs))
        return [output.cpu().numpy() for output in outputs]


class BatchedGraph(TorchGraph):
    """Calls that other threads make while the device is busy run together, as its next batch."""

    def __init__(self, module: nn.Module, examples: tuple[Tensor, ...], device: str) -> None:
        super().__init__(module, examples, device)
        self._busy = threading.Lock()
        self._waiting: list[tuple[tuple[np.ndarray, ...], Future[list[np.ndarray]]]] = []

    def __call__(self, *inputs: np.ndarray) -> list[np.ndarray]:
        answer: Future[list[np.ndarray]] = Future()
        self._waiting.append((inputs, answer))
        with self._busy:
            if not answer.done():
                self._run_waiting()
        return answer.result()

    def _run_waiting(self) -> None:
        calls, answers = zip(*(self._waiting.pop() for _ in range(len(self._waiting))), strict=True)
        try:
            outputs = super().__call__(*map(np.concatenate, zip(*calls, strict=True)))
        except BaseException as error:  # every caller hears of it
            for answer in answers:
                answer.set_exception(error)
            return
        for index, answer in enumerate(answers):
            answer.set_result([output[index : index + 1].copy() for output in outputs])


def torch_graphs(folder: Path, device: str) -> dict[str, TorchGraph]:
    """A model's graphs by name."""
    if device == "cuda" and not torch.cuda.is_available():
        raise ModelError("device is cuda, but PyTorch finds no NVIDIA GPU: check the driver, or use the cpu")
    try:
        network = load_network(folder)
    except OSError as error:
        raise ModelError(f"the float backbone could not be had from the Hugging Face hub: {error}") from error
    return {
        name: (BatchedGraph if name in _BATCHED else TorchGraph)(module, examples, device)
        for name, (module, examples) in graphs(network).items()
    }
