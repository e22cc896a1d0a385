"""A tracker for the got10k toolkit's experiments. The toolkit itself is not imported."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

import polartrack
from polartrack.errors import InputError
from polartrack.video import read_image


class Tracker:
    """Pass it to an experiment's `run`. The options are those of `polartrack.Tracker`.

    Args:
        name: the toolkit's folder for the results. It keeps what it finds there, so name each model apart.
    """

    is_deterministic = True

    def __init__(self, name: str = "polartrack", **options: Any) -> None:
        self.name, self._tracker = name, polartrack.Tracker(**options)

    def init(self, image: Any, box: ArrayLike) -> None:
        """Start afresh on a PIL image, an RGB array or an image's path."""
        self._tracker.init(_picture(image), box)

    def update(self, image: Any) -> np.ndarray:
        """The target's x, y, w, h; the last good box while it is lost."""
        return np.array(self._tracker.update(_picture(image)).box)

    def track(
        self, img_files: Sequence[str], box: ArrayLike, visualize: bool = False
    ) -> tuple[np.ndarray, np.ndarray]:
        """Every frame's box, the given one first, and the seconds that each took."""
        if visualize:
            raise InputError(
                "visualize is not offered: watch the stored results with the experiment's show()"
            )
        boxes, seconds = np.tile(np.asarray(box, float), (len(img_files), 1)), np.zeros(len(img_files))
        for number, image in enumerate(map(_picture, img_files)):
            began = time.perf_counter()
            if number:
                boxes[number] = self.update(image)
            else:
                self.init(image, box)
            seconds[number] = time.perf_counter() - began
        return boxes, seconds


def _picture(image: Any) -> Any:
    return read_image(Path(image)) if isinstance(image, str | Path) else image
