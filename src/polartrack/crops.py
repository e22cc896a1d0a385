"""The square crops that the network sees.

In a crop, a pixel's centre has whole coordinates, so that cell i of a map of stride s lies at s * i.
"""

from typing import Any

GREY = (115, 115, 115)
"""What lies outside the frame: ImageNet's mean brightness."""


def padded_size(w: Any, h: Any) -> Any:
    """A target's size for cropping: SiamFC's, which leaves a thin target more room than sqrt(wh) does."""
    margin = (w + h) / 2
    return ((w + margin) * (h + margin)) ** 0.5 / 2
