"""A loaded model. It holds no target's state, so any number of trackers and threads can share it."""

import hashlib
from functools import cached_property
from pathlib import Path

import numpy as np
import onnxruntime
from safetensors import SafetensorError, safe_open

from polartrack.choices import DEFAULT_MODEL, core_count
from polartrack.errors import InputError, ModelError
from polartrack.runtime.folder import WEIGHTS, find_model, read_config

_PROVIDERS = {"cpu": "CPUExecutionProvider", "cuda": "CUDAExecutionProvider"}
_MOST_THREADS = 4

onnxruntime.disable_telemetry_events()


class Graph:
    """One ONNX file, called with arrays in the order that `polartrack.nn.graphs` documents."""

    def __init__(self, file: Path, provider: str, threads: int) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = 3
        # Idle workers would otherwise spin on cores that the decoder and the other graphs need.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        try:
            self._session = onnxruntime.InferenceSession(file, options, [provider])
        except Exception as error:  # ONNX Runtime's errors share no base class
            raise ModelError(f"{file} cannot be loaded: {error}") from error
        if provider not in self._session.get_providers():
            raise ModelError(f"ONNX Runtime could not start its {provider}: check the driver, or use the cpu")
        self._inputs = [item.name for item in self._session.get_inputs()]
        self._outputs = [item.name for item in self._session.get_outputs()]
        self.input_shapes = [item.shape for item in self._session.get_inputs()]

    def __call__(self, *inputs: np.ndarray) -> list[np.ndarray]:
        return self._session.run(self._outputs, dict(zip(self._inputs, inputs, strict=True)))


class Model:
    """A model folder's settings, graphs and the constants that TDD learned offline."""

    def __init__(self, folder: Path, provider: str, threads: int) -> None:
        self.folder, self.config = folder, read_config(folder)
        self.features = Graph(folder / "features.onnx", provider, threads)
        self.template = Graph(folder / "template.onnx", provider, 1)
        self.locate = Graph(folder / "locate.onnx", provider, 1)
        self.turn = Graph(folder / "turn.onnx", provider, 1)
        try:
            with safe_open(folder / WEIGHTS, "numpy") as tensors:
                self.knots = tensors.get_tensor("runtime.knots")
                self.penalty = tensors.get_tensor("runtime.penalty")
                self.head_stride, self.filter_stride = tensors.get_tensor("runtime.strides").tolist()
        except SafetensorError as error:
            raise ModelError(f"{folder / WEIGHTS} cannot be loaded: {error}") from error

    @cached_property
    def fingerprint(self) -> str:
        """Identifies the weights."""
        return hashlib.sha256((self.folder / WEIGHTS).read_bytes()).hexdigest()


def load_model(model: str | Path = DEFAULT_MODEL, device: str = "cpu", threads: int | None = None) -> Model:
    """Load a model once, for several trackers to share.

    Args:
        model: a shipped model's name, or a folder made by ``polartrack train``.
        device: ``cpu`` or ``cuda``.
        threads: for the networks; by default one a core, up to four.
    """
    if device not in _PROVIDERS:
        raise InputError(f"device is {device!r}: use cpu or cuda")
    if _PROVIDERS[device] not in onnxruntime.get_available_providers():
        raise ModelError(
            "device cuda needs an NVIDIA GPU, and onnxruntime-gpu installed in place of onnxruntime"
        )
    if threads is not None and threads < 1:
        raise InputError(f"threads is {threads}: give 1 or more")
    return Model(find_model(model), _PROVIDERS[device], threads or min(core_count(), _MOST_THREADS))
