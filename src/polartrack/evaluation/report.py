"""What a tracker did on a sequence, and how that was scored."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from polartrack.datasets.catalogue import BenchmarkSequence

Scores = dict[str, float]


class Code(IntEnum):
    """What a row of a result file says. The reset protocol writes 0, 1 and 2 in place of a region."""

    REGION = -1
    SKIPPED = 0
    INITIALISED = 1
    FAILED = 2


class Run(NamedTuple):
    """One run over one sequence: for each frame a 0-based region (or NaN) and a `Code`."""

    regions: np.ndarray
    codes: np.ndarray


# Each sequence with its runs: one, or several from a stochastic tracker.
Runs = Mapping[BenchmarkSequence, list[Run]]


class Curve(NamedTuple):
    """A plot's line, and the key of the score that sums it up."""

    title: str
    x_label: str
    y_label: str
    x: np.ndarray
    y: np.ndarray
    score: str


@dataclass(frozen=True)
class Report:
    """A tracker's scores on a data set. All are empty where the ground truth is withheld.

    Attributes:
        overall: such as ``{"auc": 0.68, "precision": 0.9}``.
        sequences: the scores of each sequence, by name.
        attributes: the scores on the sequences (for VOT, the frames) that have each attribute.
    """

    overall: Scores = field(default_factory=dict)
    sequences: dict[str, Scores] = field(default_factory=dict)
    attributes: dict[str, Scores] = field(default_factory=dict)
    curves: tuple[Curve, ...] = ()

    def column(self, score: str) -> dict[str, float]:
        """One score of each sequence, by the sequence's name."""
        return {name: scores[score] for name, scores in self.sequences.items()}

    def as_json(self) -> dict[str, Any]:
        """Plain data: the overall scores, beside `sequences` and `attributes`."""
        return {**self.overall, "sequences": self.sequences, "attributes": self.attributes}


def report_by_sequence[T](
    measured: Mapping[BenchmarkSequence, T], summarise: Callable[[list[T]], Scores], curves: tuple[Curve, ...]
) -> Report:
    """Sum up all sequences, each sequence, and the sequences of each attribute."""
    groups = defaultdict(list)
    for sequence, measurement in measured.items():
        for attribute in sequence.attributes:
            groups[attribute].append(measurement)
    return Report(
        summarise(list(measured.values())),
        {sequence.name: summarise([measurement]) for sequence, measurement in measured.items()},
        {attribute: summarise(groups[attribute]) for attribute in sorted(groups)},
        curves,
    )
