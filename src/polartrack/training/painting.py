"""Put subjects on a crop, and degrade it as cameras do."""

from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from polartrack.crops import GREY, padded_size
from polartrack.geometry import rotation
from polartrack.training.library import Subject

_MESH = 16


class Placement(NamedTuple):
    """Where a subject goes: its centre and size in crop pixels, and how it is reshaped."""

    centre: np.ndarray
    size: float
    shape: np.ndarray
    """A 2x2 matrix that mirrors, stretches and turns."""
    bend: float = 0.0
    """Standard deviation of a smooth random displacement, in target sizes."""
    fold: float = 0.0
    """Degrees by which the two halves of its longer side turn against each other."""
    swirl: float = 0.0
    """Degrees by which its surroundings turn against it."""


def reshaping(angle: float, log_aspect: float = 0.0, mirrored: bool = False) -> np.ndarray:
    """A `Placement.shape`."""
    stretch = np.exp(log_aspect / 2)
    return rotation(angle) * (-stretch if mirrored else stretch, 1 / stretch)


def warp(
    rng: np.random.Generator, subject: Subject, place: Placement, side: int, border: int = cv2.BORDER_CONSTANT
) -> np.ndarray:
    """The subject's picture as an RGBA crop. `border` fills the colours outside it, never the alpha."""
    outline = subject.outline @ place.shape.T
    low, high = outline.min(0), outline.max(0)
    scale = place.size / padded_size(*(high - low + 1))
    mesh = _mesh(side) - place.centre
    if place.bend:
        knots = round(1.6 * side / place.size) + 1
        noise = rng.normal(0, place.bend * place.size, (knots, knots, 2))
        mesh = mesh + cv2.resize(noise, mesh.shape[:2], interpolation=cv2.INTER_CUBIC)
    if place.fold or place.swirl:
        inside = mesh / (scale * (high - low + 1))
        degrees = place.fold / 2 * np.tanh(6 * inside[..., int((high - low).argmax())])
        degrees += place.swirl * (2.5 * np.linalg.norm(inside, axis=2) - 1.3).clip(0, 1)
        turned = mesh @ (1, 1j) * np.exp(1j * np.radians(degrees))
        mesh = np.stack([turned.real, turned.imag], -1)
    mesh = (mesh / scale + (low + high) / 2) @ np.linalg.inv(place.shape).T
    rim = side // _MESH + 1
    full = cv2.resize(mesh.astype(np.float32), None, fx=rim, fy=rim)[rim : rim + side, rim : rim + side]
    crop = cv2.remap(subject.pixels, full, None, cv2.INTER_LINEAR, borderValue=(*GREY, 0))
    if border != cv2.BORDER_CONSTANT:
        alpha = crop[..., 3]
        crop = cv2.remap(subject.pixels, full, None, cv2.INTER_LINEAR, borderMode=border)
        crop[..., 3] = alpha
    return crop


def paste(canvas: np.ndarray, layer: np.ndarray) -> None:
    """Blend an RGBA layer over the canvas's colours."""
    alpha = cv2.extractChannel(layer, 3)
    x, y, w, h = cv2.boundingRect(alpha)
    if w:
        area = np.s_[y : y + h, x : x + w]
        share = alpha[area] * np.float32(1 / 255)
        canvas[area] = cv2.blendLinear(layer[area], canvas[area], share, 1 - share)


def recolour(rng: np.random.Generator, layer: np.ndarray, light: float, hue: float) -> np.ndarray:
    """Change an RGBA picture's exposure, contrast and saturation by `light`, and its colours by `hue`."""
    saturation, contrast = np.exp(rng.normal(0, light, 2))
    gains = np.exp(rng.normal(0, light) + rng.normal(0, hue, 3))
    matrix = np.eye(4, 5, dtype=np.float32)
    matrix[:3, :3] = contrast * gains[:, None] * (saturation * np.eye(3) + (1 - saturation) / 3)
    matrix[:3, 4] = 110 * (1 - contrast) * gains
    return cv2.transform(layer, matrix)


def shade(rng: np.random.Generator, crop: np.ndarray) -> np.ndarray:
    """Light a crop unevenly."""
    knots = rng.integers(3, 8)
    light = np.clip(128 * np.exp(rng.normal(0, 0.35, (knots, knots, 1))), 0, 255).astype(np.uint8)
    return cv2.multiply(crop, cv2.resize(light.repeat(crop.shape[2], 2), crop.shape[:2]), scale=1 / 128)


def motion_blur(rng: np.random.Generator, crop: np.ndarray, length: float) -> np.ndarray:
    """Smear along a random direction."""
    reach = int(length / 2) + 1
    x, y = (rotation(rng.uniform(0, 180))[0] * reach).round().astype(int).tolist()
    kernel = np.zeros((2 * reach + 1,) * 2, np.float32)
    cv2.line(kernel, (reach - x, reach - y), (reach + x, reach + y), (1.0,))
    return cv2.filter2D(crop, -1, kernel / kernel.sum())


def coarsen(rng: np.random.Generator, crop: np.ndarray, resolution: float) -> np.ndarray:
    """Show an RGB crop as a camera with fewer pixels, noise and compression would."""
    side = max(8, round(len(crop) * resolution))
    small = cv2.resize(cv2.GaussianBlur(crop, (0, 0), 0.4 / resolution), (side, side))
    if rng.random() < 0.4:
        noise = rng.standard_normal((side, side, 1), np.float32) * np.float32(rng.uniform(1, 7))
        small = np.clip(small + noise, 0, 255).astype(np.uint8)
    if rng.random() < 0.5:
        data = cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(35, 95))])[1]
        small = np.asarray(cv2.imdecode(data, cv2.IMREAD_COLOR))
    return cv2.resize(small, crop.shape[:2])


@cache
def _mesh(side: int) -> np.ndarray:
    """Crop coordinates of a coarse grid that resizes to one point a pixel, with a rim of one step."""
    step = side // _MESH + 1
    line = (np.arange(_MESH + 2) - 0.5) * step - 0.5
    return np.stack(np.meshgrid(line, line), -1)
