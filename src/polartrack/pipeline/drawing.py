"""Painting results on a frame."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from polartrack.formats import Row
from polartrack.result import Details, Status

COLOURS = {Status.TRACKING: (60, 230, 90), Status.UNCERTAIN: (255, 190, 30), Status.LOST: (255, 70, 70)}
_POINT_COLOURS = [(255, 60, 220)] * 4 + [(40, 220, 255)] * 5
_SHIFT = 4  # OpenCV draws between pixels in fixed point
_BLUR_MARGIN = 0.15
_BLUR_CELLS = 5


@dataclass(frozen=True)
class Style:
    """What a render shows. By default, each target's polygon, heading, name, status and angle.

    Attributes:
        blur: hide every target instead; while one is lost, its last place.
        centre: shift the picture instead, so that the first target stays in the middle.
    """

    blur: bool = False
    centre: bool = False


class Painter:
    """Paints a track frame by frame, with `Result.details` where the rows have them."""

    def __init__(self, style: Style) -> None:
        self._style = style
        self._last_seen: dict[str, Row] = {}

    def __call__(self, image: np.ndarray, rows: Sequence[Row]) -> np.ndarray:
        """Paint on a contiguous 8-bit RGB image, which is changed."""
        self._last_seen |= {row.target: row for row in rows if not row.lost}
        outlined = not (self._style.blur or self._style.centre)
        scale = max(1.0, min(image.shape[:2]) / 540)
        for row in rows:
            if self._style.blur and row.target in self._last_seen:
                _blur(image, self._last_seen[row.target])
            if row.details:
                _draw_details(image, row.details, scale)
        if outlined:
            for row in rows:
                if not row.lost:
                    _draw_outline(image, row, scale)
            for line, row in enumerate((row for row in rows if row.lost), 1):
                _draw_label(image, f"{row.target} lost", (4 * scale, 20 * scale * line), Status.LOST, scale)
        if self._style.centre and self._last_seen:
            size = image.shape[1::-1]
            shift = np.divide(size, 2) - next(iter(self._last_seen.values())).polygon.mean(0)
            return cv2.warpAffine(image, np.column_stack([np.eye(2), shift]), size)
        return image


def _fixed(points: np.ndarray) -> np.ndarray:
    return np.round((points - 0.5) * (1 << _SHIFT)).astype(np.int32)


def _area(image: np.ndarray, low: np.ndarray, high: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The view of the image between two corners, and where it starts."""
    (left, top), (right, bottom) = np.clip([np.floor(low), np.ceil(high)], 0, image.shape[1::-1]).astype(int)
    return image[top:bottom, left:right], np.array([left, top])


def _blur(image: np.ndarray, row: Row) -> None:
    low, high = row.polygon.min(0), row.polygon.max(0)
    margin = _BLUR_MARGIN * (high - low)
    area, _ = _area(image, low - margin, high + margin)
    if area.size:  # all but a few mean colours is thrown away, so it cannot be sharpened back
        coarse = cv2.resize(area, (_BLUR_CELLS, _BLUR_CELLS), interpolation=cv2.INTER_AREA)
        area[:] = cv2.resize(coarse, area.shape[1::-1])


def _draw_outline(image: np.ndarray, row: Row, scale: float) -> None:
    corners, colour, thickness = row.polygon, COLOURS[row.status], round(2 * scale)
    top = corners[:2].mean(0)
    heading = np.array([top, top + 0.4 * (corners.mean(0) - top)])
    cv2.polylines(image, [_fixed(corners), _fixed(heading)], True, colour, thickness, cv2.LINE_AA, _SHIFT)
    doubt = " uncertain" if row.status == Status.UNCERTAIN else ""
    left, upper = corners.min(0)
    _draw_label(
        image, f"{row.target}{doubt} {round(row.angle):+d} deg", (left, upper - 7 * scale), row.status, scale
    )


def _draw_label(
    image: np.ndarray, text: str, place: tuple[float, float], status: Status, scale: float
) -> None:
    font, size, weight, pad = cv2.FONT_HERSHEY_SIMPLEX, 0.45 * scale, round(scale), round(3 * scale)
    (width, height), _ = cv2.getTextSize(text, font, size, weight)
    x = round(max(min(place[0] + pad, image.shape[1] - width - pad), pad))
    y = round(max(min(place[1], image.shape[0] - pad), height + pad))
    cv2.rectangle(image, (x - pad, y - height - pad), (x + width + pad, y + pad), COLOURS[status], cv2.FILLED)
    cv2.putText(image, text, (x, y), font, size, (0, 0, 0), weight, cv2.LINE_AA)


def _draw_details(image: np.ndarray, details: Details, scale: float) -> None:
    scores, matrix = (
        np.clip(details.score_map, 0, 1).astype(np.float32),
        np.array(details.map_to_frame, float),
    )
    rows, columns = scores.shape
    corners = np.array([[-1, -1, 1], [columns, -1, 1], [columns, rows, 1], [-1, rows, 1]]) @ matrix.T
    area, origin = _area(image, corners.min(0), corners.max(0))
    if area.size:
        matrix[:, 2] -= origin + 0.5
        heat = cv2.warpAffine(scores, matrix, area.shape[1::-1])
        colours = cv2.cvtColor(
            cv2.applyColorMap((255 * heat).astype(np.uint8), cv2.COLORMAP_INFERNO), cv2.COLOR_BGR2RGB
        )
        area[:] = cv2.blendLinear(colours, area, 0.6 * heat, 1 - 0.6 * heat)
    centres = [tuple(point) for point in _fixed(details.points).tolist()]
    for centre, colour in zip(centres, _POINT_COLOURS, strict=False):
        cv2.circle(image, centre, round(2.5 * scale * (1 << _SHIFT)), colour, cv2.FILLED, cv2.LINE_AA, _SHIFT)
    for centre, sigma in zip(centres, details.sigmas.tolist(), strict=False):
        radius = round(min(sigma, max(image.shape)) * (1 << _SHIFT))
        cv2.circle(image, centre, radius, _POINT_COLOURS[0], round(scale), cv2.LINE_AA, _SHIFT)
