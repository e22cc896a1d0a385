"""How far two runs of regions agree, frame by frame. A region is x, y, w, h or eight corner values."""

import numpy as np

from polartrack.datasets.files import corners
from polartrack.geometry import box_overlap

_FRAMES_AT_ONCE = 64


def exact_overlap(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Intersection over union of boxes or convex polygons, not clipped to the frame. NaN rows give 0."""
    if a.shape[1] == b.shape[1] == 4:
        overlaps = box_overlap(a, b)
    else:
        overlaps = _polygon_overlap(corners(a), corners(b))
    return np.nan_to_num(overlaps).clip(0, 1)


def _polygon_overlap(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    # Not cv2.intersectConvexConvex, whose area can be anything when two edges lie on one line.
    inside, turn = a, np.sign(_signed_area(b))[:, None]
    for start, end in zip(b.swapaxes(0, 1), np.roll(b, -1, 1).swapaxes(0, 1), strict=True):
        normal = turn * (end - start)[:, ::-1] * (-1, 1)
        normal /= np.maximum(np.linalg.norm(normal, axis=1, keepdims=True), 1e-12)
        inside = _clip(inside, start[:, None], normal[:, None])
    area_a, area_b, shared = (np.abs(_signed_area(polygons)) for polygons in (a, b, inside))
    shared = np.minimum(shared, area_b)
    return shared / np.maximum(area_a + area_b - shared, 1e-12)


def _clip(polygons: np.ndarray, point: np.ndarray, normal: np.ndarray) -> np.ndarray:
    """Cut polygons at a line. Corners beyond it are moved onto it, so that all keep equally many corners."""
    depth = ((polygons - point) * normal).sum(-1, keepdims=True)
    next_depth, kept = np.roll(depth, -1, 1), polygons - np.minimum(depth, 0) * normal
    crosses = depth * next_depth < 0
    crossing = polygons + depth / np.where(crosses, depth - next_depth, 1) * (
        np.roll(polygons, -1, 1) - polygons
    )
    return np.stack([kept, np.where(crosses, crossing, kept)], 2).reshape(len(polygons), -1, 2)


def _signed_area(polygons: np.ndarray) -> np.ndarray:
    x, y = polygons[..., 0], polygons[..., 1]
    return (x * (np.roll(y, -1, -1) - np.roll(y, 1, -1))).sum(-1) / 2


def raster_overlap(a: np.ndarray, b: np.ndarray, last_pixel: tuple[int, int]) -> np.ndarray:
    """VOT's overlap: corners rounded, then pixels counted, edges included, up to `last_pixel` (x, y)."""
    pairs = np.floor(np.stack([corners(a), corners(b)]) + 0.5)
    overlaps = np.zeros(len(a))
    valid = np.flatnonzero(np.isfinite(pairs).all((0, 2, 3)))
    for start in range(0, len(valid), _FRAMES_AT_ONCE):
        frames = valid[start : start + _FRAMES_AT_ONCE]
        ys = pairs[..., 1][:, frames].clip(0, last_pixel[1])
        top, bottom = ys.min((0, 2)), ys.max((0, 2))
        rows = top[:, None] + np.arange((bottom - top).max() + 1)
        left, right = _spans(pairs[:, frames], rows)
        left, right = (
            np.maximum(left, 0),
            np.where(rows > last_pixel[1], -1, np.minimum(right, last_pixel[0])),
        )
        shared = np.maximum(right.min(0) - left.max(0) + 1, 0).sum(-1)
        overlaps[frames] = shared / np.maximum(np.maximum(right - left + 1, 0).sum((0, 2)) - shared, 1)
    return overlaps


def _spans(polygons: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first and last column that each convex polygon covers on each of its pixel rows."""
    left, right = np.array(np.inf), np.array(-np.inf)
    points = np.moveaxis(polygons, (-2, -1), (0, 1))[..., None]
    for (x0, y0), (x1, y1) in zip(points, np.roll(points, 1, 0), strict=True):
        crosses = (np.minimum(y0, y1) <= rows) & (rows <= np.maximum(y0, y1))
        x = np.floor(x0 + (rows - y0) / np.where(y1 == y0, np.inf, y1 - y0) * (x1 - x0))
        left, right = (
            np.where(crosses, np.minimum(left, x), left),
            np.where(crosses, np.maximum(right, x), right),
        )
    return left, right


def upright_box(region: np.ndarray) -> np.ndarray:
    """The upright box of a region's centre and area, shaped like the box that encloses it."""
    if len(region) == 4:
        return region
    points = corners(region)
    sides = np.ptp(points, axis=0)
    sides *= np.sqrt(abs(_signed_area(points)) / sides.prod())
    return np.concatenate([points.mean(0) - sides / 2, sides])
