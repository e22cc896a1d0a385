"""The papers' ablation tables: train and evaluate each row with one budget."""

import hashlib
import shutil
import tomllib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from polartrack.choices import Method
from polartrack.config import ModelConfig, Settings
from polartrack.datasets import read_dataset
from polartrack.errors import InputError
from polartrack.evaluation import bootstrap_interval, evaluate
from polartrack.evaluation.statistics import Interval
from polartrack.runtime.folder import find_model, read_config, write_config
from polartrack.training.export import export
from polartrack.training.loop import train
from polartrack.training.recipe import Recipe, load_recipe, overridden


class Row(Settings):
    """A variant: its overrides, and the paper's figure for it."""

    name: str
    set: tuple[str, ...] = ()
    paper: float


class Table(Settings):
    """`measure` names the paper's figures."""

    measure: str
    method: Method
    rows: tuple[Row, ...]


class Outcome(NamedTuple):
    """A row's mean AUC, and its paired gain over the table's first row."""

    row: Row
    auc: Interval
    gain: Interval


def find_table(name: str) -> Table:
    """One of the tables in `ablations.toml`."""
    tables = tomllib.loads(Path(__file__).with_name("ablations.toml").read_text("utf-8"))
    if name not in tables:
        raise InputError(f"no table {name!r}: choose from {', '.join(tables)}")
    return Table.parse(tables[name], name)


def ablate(
    table: Table,
    clips: Path,
    output: Path,
    *,
    recipe: str = "fast",
    overrides: Sequence[str] = (),
    data: Path = Path(),
    model: str | None = None,
    workers: int | None = None,
) -> Iterator[Outcome]:
    """Yield each row's outcome on the annotated `clips`. Work that `output` already holds is not redone.

    Rows that differ only in tracking settings share one set of weights: `model`'s, if it is given.
    """
    sequences, first = read_dataset("clips", clips), None
    if model and not all(change.startswith("tracking.") for row in table.rows for change in row.set):
        raise InputError("this table's rows are different networks: give a recipe, not a model")
    for row in table.rows:
        changes = [*overrides, *row.set]
        source = find_model(model) if model else _trained(load_recipe(recipe, changes), data, output)
        stored = read_config(source).model_dump()
        config = ModelConfig.parse(
            overridden(stored, [c for c in changes if c.startswith("tracking.")]), row.name
        )
        folder = output / f"row-{_digest(f'{source} {config}')}"
        shutil.copytree(
            source, folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("checkpoint*", "tensorboard")
        )
        write_config(folder, config)
        report = evaluate(
            sequences, model=folder, method=table.method, output=folder / "results", workers=workers
        )
        scores = report.column("auc")
        first = first or scores
        yield Outcome(row, bootstrap_interval(scores), bootstrap_interval(scores, first))


def _trained(recipe: Recipe, data: Path, output: Path) -> Path:
    run = output / f"run-{_digest(recipe.model_dump_json(exclude={'tracking'}))}"
    train(recipe, data, run)
    export(run, run)
    return run


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:10]
