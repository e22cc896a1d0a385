"""Generated footage with known boxes, for the demo and for tests."""

import cv2
import numpy as np

from polartrack.geometry import Pose, rotation


def texture(width: int, height: int, seed: int, grain: int = 12, contrast: float = 1.0) -> np.ndarray:
    """Smooth coloured noise with blobs about `grain` pixels wide."""
    coarse = np.random.default_rng(seed).uniform(-127, 127, (height // grain + 2, width // grain + 2, 3))
    smooth = cv2.resize(coarse.astype(np.float32), (width, height), interpolation=cv2.INTER_CUBIC)
    return (128 + contrast * smooth).clip(0, 255).astype(np.uint8)


def paste(image: np.ndarray, sprite: np.ndarray, pose: Pose) -> None:
    """Draw a sprite into an image so that it fills a pose."""
    height, width = sprite.shape[:2]
    linear = rotation(pose.angle) * (pose.w / width, pose.h / height)
    shift = (pose.cx - 0.5, pose.cy - 0.5) - linear @ ((width - 1) / 2, (height - 1) / 2)
    matrix = np.column_stack([linear, shift])
    cv2.warpAffine(sprite, matrix, image.shape[1::-1], image, borderMode=cv2.BORDER_TRANSPARENT)
