"""A recipe: the model to train, its data and its schedule, as a TOML file."""

import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from polartrack.config import NetworkConfig, Settings, TrackingConfig
from polartrack.errors import InputError
from polartrack.runtime.folder import find_model, read_config
from polartrack.text import read_lines

RECIPES = Path(__file__).parent / "recipes"


class Source(Settings):
    """One data set, and its share of the training scenes."""

    layout: str
    path: str
    """Relative to the data folder."""
    split: str | None = None
    weight: PositiveFloat = 1.0
    categories: tuple[str, ...] = ()
    """Keep only these classes."""
    exclude: tuple[str, ...] = ()
    """Patterns of sequence names to keep out of training."""
    studio: bool = False
    """The backgrounds are plain, so the objects are always put on others."""
    max_gap: PositiveInt = 100
    """Frames between a scene's first view and the others."""
    credit: str = ""
    """The data set's name and terms, for the model card."""


class Augmentation(Settings):
    """How scenes vary. Shares are chances; shifts are in target sizes; jitters are standard deviations."""

    pasted: float = Field(0.6, ge=0, le=1)
    """Share of masked objects that are cut out and put on other backgrounds."""
    folded: float = Field(0.0, ge=0, le=1)
    """Share of the views of a cut-out object in which it bends at the middle."""
    swirled: float = Field(0.0, ge=0, le=1)
    """Share of the views in which the surroundings turn against the object."""
    turned_boxes: float = Field(0.15, ge=0, le=1)
    """Share of the views of an object without a mask that turn far, which makes its box inexact."""
    parts: float = Field(0.05, ge=0, le=1)
    distractors: float = Field(0.6, ge=0, le=1)
    occluded: float = Field(0.35, ge=0, le=1)
    absent: float = Field(0.24, ge=0, le=1)
    """Share of the hard views, which make half the pairs, that lack the target."""
    mirrored: float = Field(0.08, ge=0, le=1)
    shift: NonNegativeFloat = 1.25
    scale_jitter: NonNegativeFloat = 0.17
    angle_jitter: NonNegativeFloat = 18.0


class LossWeights(Settings):
    """RPT++'s eq. 8 (coarse, score, box), RSINet's two losses, and our dense score, mask and tilt."""

    coarse: NonNegativeFloat = 0.5
    score: NonNegativeFloat = 1.0
    box: NonNegativeFloat = 1.0
    dense: NonNegativeFloat = 1.0
    mask: NonNegativeFloat = 2.0
    tilt: NonNegativeFloat = 0.3
    filter: NonNegativeFloat = 50.0
    pose: NonNegativeFloat = 1.0


class Schedule(Settings):
    """The optimiser. Points in time are fractions of `steps`."""

    steps: PositiveInt = 10_000
    batch: int = Field(32, gt=0, multiple_of=4)
    """Pairs in a step, over all processes; a scene gives four."""
    optimiser: Literal["adamw", "muon", "sgd"] = "adamw"
    rates: tuple[tuple[float, PositiveFloat], ...] = ((0, 1e-4), (0.02, 2e-3), (0.5, 2e-3), (1, 2e-5))
    """(time, learning rate), joined by straight lines."""
    exponential_decay: bool = False
    """Join falling rates exponentially instead."""
    weight_decay: NonNegativeFloat = 0.03
    clip: PositiveFloat = 10.0
    unfreeze: float = Field(0.0, ge=0, le=1)
    """When the backbone's `tuned` tensors start to learn."""
    backbone_rate: PositiveFloat = 0.1
    frozen_statistics: bool = False
    """Keep batch norm's statistics, as suits a few clips."""
    average: float = Field(0.995, ge=0, lt=1)
    """Decay of the moving average of the weights, which is what is exported."""
    mixed_precision: bool = True
    """Compute in bfloat16 where the GPU or CPU can."""
    checkpoint_every: PositiveInt = 100


class Recipe(Settings):
    """All that decides a training run."""

    seed: int = Field(0, ge=0)
    start_from: str | None = None
    """A model whose weights are the start, and whose settings are the defaults."""
    network: NetworkConfig = NetworkConfig()
    tracking: TrackingConfig = TrackingConfig()
    sources: tuple[Source, ...] = Field(min_length=1)
    augmentation: Augmentation = Augmentation()
    losses: LossWeights = LossWeights()
    schedule: Schedule = Schedule()


def load_recipe(name: str, overrides: Iterable[str] = ()) -> Recipe:
    """Read a built-in recipe or a TOML file, then apply overrides such as `schedule.steps=100`."""
    built_in = {file.stem: file for file in RECIPES.glob("*.toml")}
    file = built_in.get(name, Path(name))
    if not file.is_file():
        raise InputError(f"no recipe {name!r}: give a TOML file or one of {', '.join(sorted(built_in))}")
    values = _toml("".join(read_lines(file)), name)
    values = overridden(values, overrides)
    if start := values.get("start_from"):
        values = _merged(read_config(find_model(str(start))).model_dump(exclude={"version"}), values)
    return Recipe.parse(values, name)


def overridden(values: dict[str, Any], overrides: Iterable[str]) -> dict[str, Any]:
    """Plain settings after overrides, each a line of TOML."""
    for override in overrides:
        values = _merged(values, _toml(override, f"setting {override!r} (write key=value; quote text)"))
    return values


def _toml(text: str, origin: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{origin}: {error}") from error


def _merged(base: Any, changes: Any) -> Any:
    if not (isinstance(base, dict) and isinstance(changes, dict)):
        return changes
    return base | {key: _merged(base.get(key), value) for key, value in changes.items()}
