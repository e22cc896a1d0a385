"""A training run's saved state, as a safetensors file."""

from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from polartrack.errors import InputError
from polartrack.training.recipe import Recipe

CHECKPOINT = "checkpoint.safetensors"
START_CARD = "start.md"
"""The card of the model that a run started from."""
_VERSION = "1"


class Checkpoint(NamedTuple):
    """`average` is the moving average of `weights`; `moments` is the optimiser's state for each tensor."""

    recipe: Recipe
    step: int
    weights: dict[str, Tensor]
    average: dict[str, Tensor]
    moments: dict[int, dict[str, Tensor]]


def write_checkpoint(run: Path, saved: Checkpoint) -> None:
    """Replace the run's checkpoint in one step, so that a kill leaves the old one whole."""
    groups = {"weights": saved.weights, "average": saved.average} | {
        str(i): m for i, m in saved.moments.items()
    }
    tensors = {
        f"{name}/{key}": value.contiguous() for name, group in groups.items() for key, value in group.items()
    }
    header = {"version": _VERSION, "step": str(saved.step), "recipe": saved.recipe.model_dump_json()}
    partial = run / f"{CHECKPOINT}.partial"
    partial.write_bytes(save(tensors, header))
    partial.replace(run / CHECKPOINT)


def read_checkpoint(run: Path) -> Checkpoint:
    """What `write_checkpoint` was given."""
    groups: dict[str, dict[str, Tensor]] = defaultdict(dict)
    try:
        with safe_open(run / CHECKPOINT, "pt") as file:
            header = file.metadata() or {}
            for key in file.keys():  # noqa: SIM118 (not a dict)
                name, _, rest = key.partition("/")
                groups[name][rest] = file.get_tensor(key).clone()
    except SafetensorError as error:
        raise InputError(f"{run / CHECKPOINT} cannot be loaded: {error}") from error
    if header.get("version") != _VERSION:
        raise InputError(f"{run / CHECKPOINT} has version {header.get('version')}: upgrade polartrack")
    weights, average = groups.pop("weights"), groups.pop("average")
    moments = {int(index): group for index, group in groups.items()}
    return Checkpoint(
        Recipe.model_validate_json(header["recipe"]), int(header["step"]), weights, average, moments
    )
