"""Results as `supervision.Detections`, for its annotators, zones and line counters."""

import zlib
from collections.abc import Iterable

import numpy as np

from polartrack.errors import needs_extra
from polartrack.formats import Row
from polartrack.result import Result, Status

with needs_extra("supervision"):
    from supervision import Detections


def to_detections(results: Result | Iterable[Result]) -> Detections:
    """Convert one frame's results, leaving out lost targets.

    `tracker_id` and `class_id` come from a target's name, so they hold when targets start on different
    frames: the name itself if it is a number, as default names are, else a hash of it. A plain `Result` is
    named by its place. `data` holds `class_name`, `angle`, `status`, and the rotated corners as `xyxyxyxy`.
    """
    results = [results] if isinstance(results, Result) else list(results)
    labels = [r.target if isinstance(r, Row) else str(place) for place, r in enumerate(results)]
    found = {label: r for label, r in zip(labels, results, strict=True) if r.status != Status.LOST}
    boxes = np.array([r.box for r in found.values()], float).reshape(-1, 4)
    ids = np.array([_number(label) for label in found], int)
    return Detections(
        xyxy=np.hstack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]]),
        confidence=np.array([r.score for r in found.values()], float),
        class_id=ids,
        tracker_id=ids.copy(),
        data={
            "class_name": np.array(list(found), str),
            "angle": np.array([r.angle for r in found.values()], float),
            "status": np.array([str(r.status) for r in found.values()], str),
            "xyxyxyxy": np.array([r.polygon for r in found.values()], float).reshape(-1, 4, 2),
        },
    )


def _number(name: str) -> int:
    return int(name) if name.isdecimal() and len(name) < 10 else zlib.crc32(name.encode()) >> 1
