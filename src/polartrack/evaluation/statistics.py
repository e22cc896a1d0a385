"""How much of a score, or of a gap between two, may be the luck of the clips."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from polartrack.datasets.catalogue import some
from polartrack.errors import InputError

_RESAMPLES = 10_000


class Interval(NamedTuple):
    """A mean, and the ends of its 95% interval."""

    mean: float
    low: float
    high: float


def bootstrap_interval(
    scores: Mapping[str, float], baseline: Mapping[str, float] | None = None, *, seed: int = 0
) -> Interval:
    """The percentile bootstrap interval of the mean score over clips, or of its paired gain over `baseline`.

    Both map a clip's name to its score, as `Report.column("auc")` does. The interval covers the choice of
    clips only, not the spread between training runs.
    """
    if baseline is not None and (unpaired := sorted(scores.keys() ^ baseline.keys())):
        raise InputError(f"only one of the two trackers has a score for {some(unpaired)}: use the same clips")
    if not scores:
        raise InputError("there are no scores to resample: evaluate at least one clip")
    values = np.array([scores[name] - (baseline[name] if baseline else 0) for name in sorted(scores)])
    generator = np.random.default_rng(seed)
    means = [values[generator.integers(len(values), size=len(values))].mean() for _ in range(_RESAMPLES)]
    return Interval(float(values.mean()), *np.percentile(means, (2.5, 97.5)).tolist())
