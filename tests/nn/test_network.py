import numpy as np
import pytest
import torch

from polartrack.config import TILTS, ModelConfig, NetworkConfig
from polartrack.errors import InputError
from polartrack.nn.graphs import graphs
from polartrack.nn.network import Network
from polartrack.nn.pooling import pseudo_box
from polartrack.runtime import load_model
from polartrack.runtime.pytorch import load_network
from polartrack.training.export import write_model
from polartrack.video.synthetic import texture
from tests.support.networks import tiny

PAPER_FORM = {
    "output_stride": 8,
    "search_size": 95,
    "template_size": 47,
    "head": {
        "levels": [2, 3, 4],
        "towers": 2,
        "correlation": "depthwise",
        "template_cells": 3,
        "detail_levels": [],
        "candidates": "all",
    },
    "pose": {"tilt_levels": [2]},
}
GUIDED = {"guide": {"backbone": "timm/test_vit", "blocks": 2}}


def scrambled(**changes):
    torch.manual_seed(0)
    network = Network(NetworkConfig(**tiny(**changes))).eval()
    with torch.no_grad():
        for tensor in network.head.parameters():
            tensor.add_(0.05 * torch.randn_like(tensor))
    return network


def outputs(network, model):
    """Pairs of the same output from ONNX Runtime and PyTorch, on other inputs than the traced ones."""
    side = network.config.search_size
    for name, (graph, traced) in graphs(network).items():
        crop = torch.from_numpy(texture(side, side, 5))[None]
        inputs = [crop if item.dtype == torch.uint8 else 0.9 * item for item in traced]
        with torch.no_grad():
            wanted = [item.numpy() for item in graph(*inputs)]
        yield from zip(getattr(model, name)(*(item.numpy() for item in inputs)), wanted, strict=True)


@pytest.mark.parametrize("changes", [{}, PAPER_FORM, GUIDED], ids=["shipped form", "paper's form", "guided"])
def test_exported_graphs_equal_pytorch(changes, tmp_path):
    network = scrambled(**changes)
    write_model(network, ModelConfig(network=network.config), "", tmp_path, int8=False)
    for got, wanted in outputs(load_network(tmp_path), load_model(tmp_path, threads=1)):
        if got.shape[-1] == 24:  # candidates that tie may come in any order
            got, wanted = got[0, got[0, :, 0].argsort()], wanted[0, wanted[0, :, 0].argsort()]
        np.testing.assert_allclose(got, wanted, atol=2e-3, rtol=1e-3)


@pytest.mark.parametrize(("name", "tolerance"), [("fast", 1e-3), ("accurate", 0.12)])
def test_shipped_graphs_are_those_of_their_tensors(name, tolerance):
    for got, wanted in outputs(load_network(name), load_model(name, threads=1)):
        assert np.linalg.norm(got - wanted) <= tolerance * np.linalg.norm(wanted) + 1e-3


def test_all_coarse_points_lie_in_the_pseudo_box():
    head = scrambled().head
    dense = head.dense(
        maps := [torch.randn(2, 16, 6, 6), torch.randn(2, 8, 12, 12)],
        template := head.template(maps, torch.tensor([[48.0, 48, 20, 40]] * 2)),
    )
    dense = dense._replace(values=3 * torch.randn_like(dense.values))
    coarse = head.coarse(dense, template[-1], torch.arange(144).expand(2, -1))
    low, high = pseudo_box(coarse.points)[:, :, None].chunk(2, -1)
    assert ((coarse.points >= low - 1e-4) & (coarse.points <= high + 1e-4)).all()
    assert (coarse.sigma > 0).all()


def test_log_polar_features_shift_circularly_with_the_angle():
    network = scrambled()
    image, box = network.image(torch.from_numpy(texture(96, 96, 1))[None]), torch.tensor([[48.0, 48, 30, 30]])
    network.pose.layers[0].weight.data[:, 3] = 0  # the box's outline does not turn with the image
    upright, turned = (network.pose(image, box, torch.tensor([angle])) for angle in (0.0, 45.0))
    torch.testing.assert_close(turned, upright.roll(-2, 3), atol=1e-4, rtol=0)


def test_the_tilt_has_no_bias_and_swapping_the_views_reverses_it():
    tilt, tilts = scrambled().tilt, list(TILTS)
    one, other = torch.randn(2, len(tilt.up))
    assert tilts[tilt.compare(one, one).argmax()] == 0
    torch.testing.assert_close(tilt.compare(one, other)[1:], tilt.compare(other, one)[1:].flip(0))


def test_a_wider_network_starts_from_a_narrower_one_only_when_asked():
    narrow, wide = (
        scrambled().trained_tensors(),
        Network(NetworkConfig(**tiny(filter={"width": 12}, **GUIDED))),
    )
    with pytest.raises(InputError, match="do not fit"):
        wide.load_trained(narrow)
    wide.load_trained(narrow, grow=True)
    key = "discriminator.projection.parts.1.weight"
    assert torch.equal(wide.state_dict()[key][:8, : narrow[key].shape[1]], narrow[key])
