"""A training run's saved state: tensors and plain data, which load without running any code."""

from pathlib import Path
from typing import Any

import torch

from polartrack.errors import InputError

CHECKPOINT = "checkpoint.pt"
_VERSION = 1


def write_checkpoint(run: Path, state: dict[str, Any]) -> None:
    """Replace the run's checkpoint in one step, so that a kill leaves the old one whole."""
    partial = run / f"{CHECKPOINT}.partial"
    torch.save(state | {"version": _VERSION}, partial)
    partial.replace(run / CHECKPOINT)


def read_checkpoint(run: Path) -> dict[str, Any]:
    """The state that `write_checkpoint` was given."""
    state = torch.load(run / CHECKPOINT, map_location="cpu", weights_only=True)
    if state.get("version") != _VERSION:
        raise InputError(f"{run / CHECKPOINT} has version {state.get('version')}: upgrade polartrack")
    return state
