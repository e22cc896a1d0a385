"""The one backbone pass of a crop, which all stages share."""

from functools import cache
from typing import NamedTuple

import numpy as np

from polartrack.crops import padded_size
from polartrack.geometry import Pose
from polartrack.runtime import Model
from polartrack.tracking.frames import Window


class Sight(NamedTuple):
    """A window, its crop (1, S, S, 3), TDD's patches (cells, D), the tilt's map and the head's maps."""

    window: Window
    crop: np.ndarray
    patches: np.ndarray
    leaning: np.ndarray
    maps: list[np.ndarray]


def window_round(model: Model, pose: Pose) -> Window:
    """The search window that has a target of this pose in its middle, upright and at its usual size."""
    network = model.config.network
    scale = padded_size(pose.w, pose.h) / network.target_size
    return Window(
        pose.cx, pose.cy, scale, pose.angle, network.search_size, model.config.tracking.crop_samples
    )


def see(model: Model, window: Window, crop: np.ndarray) -> Sight:
    """Run the backbone."""
    [cells], leaning, *maps = model.features(crop[None])
    padded = np.zeros((len(cells) + 1, cells.shape[1]), np.float32)
    padded[:-1] = cells
    patches = padded.take(_neighbours(len(cells), model.config.network.filter.kernel), 0)
    return Sight(window, crop[None], patches.reshape(len(cells), -1), leaning, maps)


@cache
def cell_places(cells: int, stride: int) -> np.ndarray:
    """The (cells, 2) crop coordinates of a flattened square map."""
    return (stride * np.indices((round(cells**0.5),) * 2)[::-1].reshape(2, -1).T).astype(np.float32)


@cache
def _neighbours(cells: int, kernel: int) -> np.ndarray:
    """Each cell's neighbours; index `cells` stands for those off the map."""
    grid = np.pad(np.arange(cells).reshape(round(cells**0.5), -1), kernel // 2, constant_values=cells)
    return np.lib.stride_tricks.sliding_window_view(grid, (kernel, kernel)).reshape(cells, -1)
