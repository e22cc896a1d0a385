"""The GPU's code path, on the CPU."""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch

import polartrack
from polartrack.errors import ModelError
from polartrack.pipeline.demo import demo_pose, write_demo_clip
from polartrack.runtime import Model
from polartrack.runtime.folder import find_model
from polartrack.runtime.pytorch import BatchedGraph, torch_graphs


@pytest.mark.parametrize(
    "device",
    [
        "cpu",
        pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")),
    ],
)
def test_float_networks_in_batches_give_the_tracks_of_onnx_runtime(device, tmp_path):
    write_demo_clip(video := tmp_path / "clip.mp4")
    model = Model(folder := find_model("fast"), torch_graphs(folder, device), batched=True)
    sizes = []
    model.features._module.register_forward_pre_hook(lambda _, inputs: sizes.append(len(inputs[0])))
    boxes = [np.add(demo_pose(0).box(), shift) for shift in range(4)]
    floats, shipped = (
        [[row.box for row in rows] for rows in polartrack.track(video, boxes, end=12, model=one)]
        for one in (model, "fast")
    )
    np.testing.assert_allclose(floats, shipped, atol=1)
    assert max(sizes) > 1


def test_a_failed_batch_fails_every_caller():
    class Broken(torch.nn.Module):
        def forward(self, _):
            arrived.wait(0.2)
            raise RuntimeError("out of memory")

    arrived, graph = threading.Event(), BatchedGraph(Broken(), (), "cpu")
    with ThreadPoolExecutor(3) as pool:
        calls = [pool.submit(graph, np.zeros((1, 2))) for _ in range(3)]
    assert [str(call.exception()) for call in calls] == ["out of memory"] * 3


def test_cuda_without_a_gpu_is_a_clear_error(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(ModelError, match="no NVIDIA GPU"):
        polartrack.Tracker(device="cuda")
