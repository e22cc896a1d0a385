"""Features of a candidate, read at its points: RPT++'s two poolings and the rivals of its table 9.

Coordinates are cells of the map. `origin` is (B, M, 2) for M candidates; `points` is (B, M, 9, 2): the left,
top, right and bottom extreme points, then five semantic ones. Results are (B, C, M, parts).
"""

import torch
from torch import Tensor

from polartrack.config import HeadConfig
from polartrack.nn.layers import lattice, sample

PARTS = {"point": 1, "border": 5, "region": 9, "keypoints": 9, "extreme": 5, "polar": 6}
_MOST_BINS = 3


def pseudo_box(points: Tensor) -> Tensor:
    """Eq. 3: x1, y1, x2, y2 from the extreme points."""
    return points.flatten(-2)[..., [0, 3, 4, 7]]


def extreme_pool(features: Tensor, origin: Tensor, extremes: Tensor, reach: Tensor, bins: Tensor) -> Tensor:
    """Eq. 5: the maximum of a `bins` x `bins` RoI Align within `reach` of each point, then the origin.

    Each bin is sampled once, at its centre. Fewer than three bins repeat the last, which keeps shapes fixed.
    """
    bins = bins[..., None, None]
    index = torch.minimum(lattice(_MOST_BINS, features).flatten(0, 1), bins - 1)
    places = extremes[..., None, :] + reach[..., None, None] * ((2 * index + 1) / bins - 1)
    return _max_then_origin(features, places, origin)


def polar_pool(features: Tensor, origin: Tensor, semantic: Tensor, samples: int) -> Tensor:
    """Eq. 7: the maximum along the ray from the origin to each semantic point, then the origin."""
    along = torch.arange(samples, device=features.device)[:, None] / (samples - 1)
    start = origin[:, :, None, None]
    return _max_then_origin(features, start + along * (semantic[..., None, :] - start), origin)


def pool(
    kind: str, config: HeadConfig, features: Tensor, origin: Tensor, points: Tensor, sigma: Tensor
) -> Tensor:
    """Read one kind of feature; `sigma` (B, M, 4) is the extreme points' uncertainty."""
    match kind:
        case "extreme":
            if side := config.fixed_region:
                reach, bins = torch.full_like(sigma, side / 2), torch.full_like(sigma, side)
            else:
                reach = config.mu * sigma
                bins = reach.detach().ceil()  # eq. 6
            return extreme_pool(features, origin, points[:, :, :4], reach, bins.clamp(max=_MOST_BINS))
        case "polar":
            return polar_pool(features, origin, points[:, :, 4:], config.polar_samples)
        case "keypoints":  # with the linear layer that follows, a 3x3 deformable convolution
            return sample(features, points)
        case "border":
            return sample(features, torch.cat([points[:, :, :4], origin[:, :, None]], 2))
        case "region":
            low, high = pseudo_box(points)[:, :, None].chunk(2, -1)
            return sample(features, low + (high - low) * (lattice(3, features).flatten(0, 1) + 0.5) / 3)
        case _:
            return sample(features, origin[:, :, None])


def _max_then_origin(features: Tensor, places: Tensor, origin: Tensor) -> Tensor:
    places = torch.cat([places, origin[:, :, None, None].expand(-1, -1, 1, int(places.shape[3]), -1)], 2)
    values = sample(features, places.flatten(2, 3))
    return values.reshape(*values.shape[:3], *places.shape[2:4]).max(-1).values
