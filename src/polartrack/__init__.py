"""Follow one marked object through a video: position, size, rotation, and whether it is lost."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from polartrack.errors import PolartrackError
    from polartrack.geometry import Box
    from polartrack.pipeline import track
    from polartrack.result import Result, Status
    from polartrack.runtime import load_model
    from polartrack.tracking import Tracker

__all__ = ["Box", "PolartrackError", "Result", "Status", "Tracker", "load_model", "track"]

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # ONNX Runtime reads this once, on import
# After each crop, OpenCV's idle workers would spin on a core that the decoder needs.
os.environ.setdefault("OPENCV_THREAD_POOL_ACTIVE_WAIT_WORKER", "0")

# Imported on first use, so that `polartrack --help` loads neither OpenCV nor ONNX Runtime.
_HOMES = {
    "Box": "geometry",
    "PolartrackError": "errors",
    "Result": "result",
    "Status": "result",
    "Tracker": "tracking",
    "load_model": "runtime",
    "track": "pipeline",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'polartrack' has no attribute {name!r}")
    return getattr(import_module(f"polartrack.{_HOMES[name]}"), name)
