"""Both poolings against a slow, literal reading of RPT++'s equations 5 to 7."""

import math

import pytest
import torch

from polartrack.config import HeadConfig
from polartrack.nn.pooling import PARTS, pool, pseudo_box

SIDE, CHANNELS = 11, 3


def bilinear(features, x, y):
    total = torch.zeros(CHANNELS, dtype=features.dtype)
    for row in (math.floor(y.item()), math.floor(y.item()) + 1):
        for column in (math.floor(x.item()), math.floor(x.item()) + 1):
            if 0 <= row < SIDE and 0 <= column < SIDE:
                total = total + features[:, row, column] * (1 - abs(x - column)) * (1 - abs(y - row))
    return total


def literal_extreme(config, features, origin, points, sigma):
    parts = []
    for (x, y), deviation in zip(points[:4], sigma, strict=True):
        reach = config.mu * deviation
        bins = min(3, math.ceil(reach.item()))
        centres = [-reach + (index + 0.5) * 2 * reach / bins for index in range(bins)]
        parts.append(
            torch.stack([bilinear(features, x + u, y + v) for u in centres for v in centres]).amax(0)
        )
    return [*parts, bilinear(features, *origin)]


def literal_polar(config, features, origin, points, _):
    count, parts = config.polar_samples, []
    for point in points[4:]:
        ray = [bilinear(features, *(origin + k / (count - 1) * (point - origin))) for k in range(count)]
        parts.append(torch.stack(ray).amax(0))
    return [*parts, bilinear(features, *origin)]


def inputs():
    torch.manual_seed(0)
    features = torch.rand(2, CHANNELS, SIDE, SIDE, dtype=torch.float64)
    origin = 2 + 6 * torch.rand(2, 3, 2, dtype=torch.float64)
    points = origin[:, :, None] + 2.5 * torch.randn(2, 3, 9, 2, dtype=torch.float64)  # some are off the map
    sigma = 0.05 + 0.3 * torch.rand(2, 3, 4, dtype=torch.float64)  # one, two and three bins
    return [tensor.requires_grad_() for tensor in (features, origin, points, sigma)]


@pytest.mark.parametrize(
    ("kind", "literal", "parts"), [("extreme", literal_extreme, 5), ("polar", literal_polar, 6)]
)
def test_values_and_gradients(kind, literal, parts):
    config, tensors = HeadConfig(), inputs()
    features, *places = tensors
    fast = pool(kind, config, *tensors)
    assert fast.shape == (2, CHANNELS, 3, parts)

    def candidate(b, m):
        return torch.stack(literal(config, features[b], *(tensor[b, m] for tensor in places)), 1)

    slow = torch.stack([torch.stack([candidate(b, m) for m in range(3)], 1) for b in range(2)])
    torch.testing.assert_close(fast, slow, atol=1e-5, rtol=0)
    weights = torch.rand_like(fast)
    gradients = [torch.autograd.grad(out, tensors, weights, materialize_grads=True) for out in (fast, slow)]
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=0)
    assert gradients[0][2].abs().sum() > 0


@pytest.mark.parametrize("kind", PARTS)
def test_each_kind_reads_a_constant_map_as_that_constant(kind):
    _, origin, points, sigma = inputs()
    pooled = pool(
        kind, HeadConfig(fixed_region=3), torch.full((2, 1, 40, 40), 7.0), origin + 15, points + 15, sigma
    )
    torch.testing.assert_close(pooled, torch.full((2, 1, 3, PARTS[kind]), 7.0))


def test_the_pseudo_box_takes_one_coordinate_of_each_extreme_point():
    points = torch.tensor([[1, 5], [4, 2], [9, 6], [3, 8], *[[0, 0]] * 5])
    assert pseudo_box(points).tolist() == [1, 2, 9, 8]
