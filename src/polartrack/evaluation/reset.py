"""Scores of VOT's reset protocol (2016 to 2019), summed as pysot sums them, which is what papers quote."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from polartrack.datasets.catalogue import BenchmarkSequence
from polartrack.evaluation.overlap import raster_overlap
from polartrack.evaluation.report import Code, Curve, Report, Run, Runs, Scores

RESTART_AFTER = 5
_BURN_IN = 10


class _Measured(NamedTuple):
    """One run's frames. The runs of a stochastic tracker share a weight of one."""

    overlaps: np.ndarray
    settled: np.ndarray
    failed: np.ndarray
    weight: float

    def on(self, frames: np.ndarray) -> _Measured:
        return _Measured(self.overlaps[frames], self.settled[frames], self.failed[frames], self.weight)


def score_reset(runs: Runs, lengths: tuple[int, int]) -> Report:
    """Accuracy, robustness (failures in 100 frames) and EAO over the year's range of sequence `lengths`."""
    measured = {s: [_measure(run, s, 1 / len(repeats)) for run in repeats] for s, repeats in runs.items()}
    tagged: dict[str, list[_Measured]] = defaultdict(list)
    for sequence, repeats in measured.items():
        for tag, frames in sequence.tags.items():
            tagged[tag] += [run.on(frames) for run in repeats if frames.any()]
    everything = [run for repeats in measured.values() for run in repeats]
    overall, expected = _scores(everything), _expected_overlaps(everything)
    if (span := expected[lengths[0] - 1 : lengths[1]]).size:
        overall["eao"] = float(span.mean())
    x = np.arange(len(expected)) + 1
    return Report(
        overall,
        {sequence.name: _scores(repeats) for sequence, repeats in measured.items()},
        {tag: _scores(tagged[tag]) for tag in sorted(tagged) if tagged[tag]},
        (Curve("Expected overlap", "Sequence length (frames)", "Mean overlap", x, expected, "eao"),),
    )


def frame_overlaps(found: np.ndarray, truth: np.ndarray, sequence: BenchmarkSequence) -> np.ndarray:
    """The overlaps that this protocol scores. Zero is a failure."""
    assert sequence.size is not None
    return raster_overlap(found, truth, (sequence.size[0] - 1, sequence.size[1] - 1))


def _measure(run: Run, sequence: BenchmarkSequence, weight: float) -> _Measured:
    settled = run.codes == Code.REGION
    for start in np.flatnonzero(run.codes == Code.INITIALISED):
        settled[start : start + _BURN_IN] = False
    overlaps = frame_overlaps(run.regions, sequence.regions, sequence)
    return _Measured(overlaps, settled, run.codes == Code.FAILED, weight)


def _scores(runs: list[_Measured]) -> Scores:
    sums = [(r.overlaps[r.settled].sum(), r.settled.sum(), r.failed.sum(), len(r.failed)) for r in runs]
    overlap, settled, failures, frames = np.dot([run.weight for run in runs], sums).tolist()
    accuracy = {"accuracy": overlap / settled} if settled else {}
    return accuracy | {"robustness": 100 * failures / frames, "failures": failures}


def _expected_overlaps(runs: list[_Measured]) -> np.ndarray:
    """At index i, the mean over segments of their mean overlap on frames 1 to i after an initialisation."""
    longest = max(len(run.overlaps) for run in runs)
    totals, weights = np.zeros(longest), np.zeros(longest)
    for run in runs:
        restarts = np.flatnonzero(run.failed) + RESTART_AFTER
        *failed, last = np.split(run.overlaps, restarts[restarts <= len(run.overlaps)])
        # A segment that failed scores zero for ever; the last one counts only as far as it goes.
        for segment in [*(np.pad(part, (0, longest - len(part))) for part in failed), last]:
            totals[1 : len(segment)] += run.weight * segment[1:].cumsum()
            weights[1 : len(segment)] += run.weight
    reached = np.flatnonzero(weights)
    return np.concatenate([[1], totals[reached] / weights[reached] / reached])
