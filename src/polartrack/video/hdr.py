"""Tone mapping from HDR to ordinary video, cheap enough for every frame."""

import cv2
import numpy as np

PQ, HLG = 16, 18  # FFmpeg's numbers for the two transfer curves
_WHITE_NITS = 203  # BT.2408's reference white
_KNEE = 0.5
_BT2020_TO_BT709 = np.array(
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]]
)


def tone_curve(transfer: int) -> np.ndarray:
    """A table from 8-bit PQ or HLG codes to gamma 2.4: exact up to half of white, compressed above."""
    code = np.arange(256) / 255
    if transfer == PQ:
        root = code ** (1 / 78.84375)
        nits = 10000 * (np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)) ** (
            1 / 0.1593017578125
        )
    else:
        scene = np.where(
            code <= 0.5, code**2 / 3, (np.exp((code - 0.55991073) / 0.17883277) + 0.28466892) / 12
        )
        nits = 1000 * scene**1.2
    light = nits / _WHITE_NITS
    excess = np.maximum(light - _KNEE, 0)
    light = np.minimum(light, _KNEE) + (1 - _KNEE) * excess / (excess + 1 - _KNEE)
    return np.round(255 * light ** (1 / 2.4)).astype(np.uint8)


def tone_map(image: np.ndarray, curve: np.ndarray) -> np.ndarray:
    """BT.2020 HDR codes as BT.709. The primaries are changed on coded values: exact only near grey."""
    return cv2.transform(cv2.LUT(image, curve), _BT2020_TO_BT709)
