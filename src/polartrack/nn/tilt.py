"""The target's turn since the first frame, from the backbone's features.

A log-polar shift is precise, but needs the target to look as it did. Which way it points is coarser, and
outlasts changes of pose, so this is what keeps a walker upright and follows a somersault.
"""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from polartrack.config import TILTS, PoseConfig
from polartrack.crops import padded_size
from polartrack.nn.layers import Level, lattice, sample

_CELLS, _STEP = 9, 0.2
"""The grid's side, and its spacing in target sizes."""
_HARMONICS, _EACH = (1, 1, 1, 2, 2, 4), 12
_GAIN = 0.1


class Tilt(nn.Module):
    """Describes a view by arrows that turn with the target: once a turn, or twice or four times.

    Two views are compared by trying every turn, so the answer also says how sure it is, and a view's turn
    from itself has no bias.
    """

    waves: Tensor

    def __init__(self, config: PoseConfig, levels: dict[int, Level]) -> None:
        super().__init__()
        width, self.chosen = config.tilt_width, config.tilt_levels
        self.stride = levels[self.chosen[0]].stride
        self.parts = nn.ModuleList(nn.Conv2d(levels[level].channels, width, 1) for level in self.chosen)
        self.norm = nn.BatchNorm2d(width)
        harmonics = torch.tensor(_HARMONICS).repeat_interleave(_EACH)
        self.layers = nn.Sequential(
            nn.Conv2d(width + 1, width, 3, bias=False),
            nn.BatchNorm2d(width),
            nn.ReLU(),
            nn.Conv2d(width, 2 * width, 3, 2, bias=False),
            nn.BatchNorm2d(2 * width),
            nn.ReLU(),
            nn.Flatten(),
            nn.Linear(18 * width, 2 * len(harmonics)),
        )
        self.up = nn.Parameter(0.3 * torch.randn(2 * len(harmonics)))
        """The arrows of anything upright. Training compares with them, to teach which way is up."""
        phases = harmonics[:, None] * torch.tensor(TILTS).deg2rad()
        self.register_buffer("waves", _GAIN * torch.cat([phases.cos(), phases.sin()]), persistent=False)

    def embed(self, maps: dict[int, Tensor]) -> Tensor:
        """The map that `forward` reads, at the stride of the first level."""
        first, *others = (part(maps[level]) for part, level in zip(self.parts, self.chosen, strict=True))
        size = tuple(map(int, first.shape[2:]))
        return self.norm(sum((F.interpolate(other, size, mode="bilinear") for other in others), first))

    def forward(self, features: Tensor, box: Tensor) -> Tensor:
        """(B, D): the arrows of the target in `box` (B, 4), first all their x, then all their y."""
        box = box[:, None, None]
        offsets = (lattice(_CELLS, box) - _CELLS // 2) * _STEP * padded_size(box[..., 2:3], box[..., 3:])
        inside = (2 - 4 * (offsets.abs() / box[..., 2:]).amax(3)).clamp(-1, 1)
        cells = sample(features.float(), (box[..., :2] + offsets) / self.stride)
        return self.layers(torch.cat([cells, inside[:, None]], 1)).float()

    def compare(self, view: Tensor, reference: Tensor) -> Tensor:
        """The log likelihood of each of `TILTS`, as the degrees clockwise from `reference` to `view`."""
        (x, y), (first_x, first_y) = view.chunk(2, -1), reference.chunk(2, -1)
        return torch.cat([x * first_x + y * first_y, y * first_x - x * first_y], -1) @ self.waves
