"""A loaded model. It holds no target's state, so any number of trackers and threads can share it."""

import hashlib
import threading
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Protocol

import numpy as np
import onnxruntime
from safetensors import SafetensorError, safe_open

from polartrack.choices import DEFAULT_MODEL, core_count
from polartrack.errors import InputError, ModelError, needs_extra
from polartrack.runtime.folder import GRAPHS, WEIGHTS, find_model, read_config

_MOST_THREADS = 4

onnxruntime.disable_telemetry_events()


class Graph(Protocol):
    """Called with arrays in the order that `polartrack.nn.graphs` documents."""

    input_shapes: list[list[int]]

    def __call__(self, *inputs: np.ndarray) -> list[np.ndarray]: ...


class OnnxGraph:
    """One ONNX file, on the CPU. `resting` is cleared while it runs."""

    def __init__(self, file: Path, threads: int) -> None:
        self.threads, self.resting = threads, threading.Event()
        self.resting.set()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = 3
        # Idle workers would otherwise spin on cores that the decoder and the other graphs need.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        options.add_session_config_entry("session.intra_op.spin_duration_us", "50")
        # With the work in small blocks, one worker goes on while the decoder has the other's core.
        options.add_session_config_entry("session.dynamic_block_base", "4")
        try:
            self._session = onnxruntime.InferenceSession(file, options, ["CPUExecutionProvider"])
        except Exception as error:  # ONNX Runtime's errors share no base class
            raise ModelError(f"{file} cannot be loaded: {error}") from error
        self._inputs = [item.name for item in self._session.get_inputs()]
        self._outputs = [item.name for item in self._session.get_outputs()]
        self.input_shapes = [item.shape for item in self._session.get_inputs()]

    def __call__(self, *inputs: np.ndarray) -> list[np.ndarray]:
        self.resting.clear()
        try:
            return self._session.run(self._outputs, dict(zip(self._inputs, inputs, strict=True)))
        finally:
            self.resting.set()


class Model:
    """A model folder's settings, graphs and the constants that TDD learned offline.

    A `batched` model is fastest when every target calls it from a thread of its own.
    """

    def __init__(self, folder: Path, graphs: Mapping[str, Graph], *, batched: bool = False) -> None:
        self.folder, self.config, self.batched = folder, read_config(folder), batched
        self.features, self.template, self.locate, self.turn = (graphs[name] for name in GRAPHS)
        try:
            with safe_open(folder / WEIGHTS, "numpy") as tensors:
                self.knots = tensors.get_tensor("runtime.knots")
                self.penalty = tensors.get_tensor("runtime.penalty")
                self.head_stride, self.filter_stride = tensors.get_tensor("runtime.strides").tolist()
        except SafetensorError as error:
            raise ModelError(f"{folder / WEIGHTS} cannot be loaded: {error}") from error

    @property
    def takes_every_core(self) -> bool:
        """Whether the backbone leaves none free while it runs."""
        return isinstance(self.features, OnnxGraph) and self.features.threads >= core_count()

    def wait_for_core(self) -> None:
        """Return once the backbone leaves a core free. Work beside it would stall all its threads."""
        if isinstance(self.features, OnnxGraph) and self.takes_every_core:
            self.features.resting.wait()

    @cached_property
    def fingerprint(self) -> str:
        """Identifies the weights."""
        return hashlib.sha256((self.folder / WEIGHTS).read_bytes()).hexdigest()


def load_model(model: str | Path = DEFAULT_MODEL, device: str = "cpu", threads: int | None = None) -> Model:
    """Load a model once, for several trackers to share.

    Args:
        model: a shipped model's name, or a folder made by ``polartrack train``.
        device: ``cpu``, or ``cuda``, which downloads the float backbone from the Hugging Face hub once.
        threads: for the networks; by default one a core, up to four.
    """
    if device not in ("cpu", "cuda"):
        raise InputError(f"device is {device!r}: use cpu or cuda")
    if threads is not None and threads < 1:
        raise InputError(f"threads is {threads}: give 1 or more")
    folder = find_model(model)
    if device == "cuda":
        with needs_extra("cuda"):
            from polartrack.runtime.pytorch import torch_graphs
        return Model(folder, torch_graphs(folder, device), batched=True)
    # Only the backbone is large enough to gain from threads.
    counts = dict.fromkeys(GRAPHS, 1) | {"features": threads or min(core_count(), _MOST_THREADS)}
    return Model(folder, {name: OnnxGraph(folder / f"{name}.onnx", count) for name, count in counts.items()})
