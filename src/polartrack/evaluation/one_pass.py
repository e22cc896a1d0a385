"""Scores of one pass from the first box: success and precision, or GOT-10k's AO and SR."""

from typing import Literal

import numpy as np

from polartrack.datasets.catalogue import BenchmarkSequence
from polartrack.datasets.files import corners
from polartrack.errors import InputError
from polartrack.evaluation.overlap import exact_overlap
from polartrack.evaluation.report import Curve, Report, Runs, Scores, report_by_sequence

_OVERLAPS = np.linspace(0, 1, 21)
_PIXELS = np.arange(51)
_FRACTIONS = _PIXELS / 100
_QUOTED = 20  # precision is quoted at 20 px, and normalised precision at 0.2

# Frames without a true box are left out, or count as the benchmarks' own toolkits count them: always as a
# miss in success, and as a hit (OTB, UAV123) or a miss (LaSOT) in precision.
Absent = Literal["skip", "hit", "miss"]
_Curves = tuple[np.ndarray, ...]


def score_one_pass(runs: Runs, absent: Absent = "skip", origin: int = 0) -> Report:
    """AUC, precision and normalised precision: a curve for each sequence, then their plain mean."""
    measured = {
        sequence: _mean([_curves(run.regions, sequence.regions, absent, origin) for run in repeats])
        for sequence, repeats in runs.items()
    }
    success, precision, normalised = _mean(list(measured.values()))
    curves = (
        _success_curve(_OVERLAPS, success, "auc"),
        Curve("Precision", "Centre error (px)", "Share of frames", _PIXELS, precision, "precision"),
        Curve(
            "Normalised precision",
            "Centre error (target sizes)",
            "Share of frames",
            _FRACTIONS,
            normalised,
            "norm_precision",
        ),
    )
    return report_by_sequence(measured, _curve_scores, curves)


def _curves(found: np.ndarray, truth: np.ndarray, absent: Absent, origin: int) -> _Curves:
    visible = np.isfinite(truth).all(1)
    if absent == "skip":
        found, truth = found[visible], truth[visible]
    else:  # an empty prediction stands for the one before it
        given = np.isfinite(found).all(1) & (found[:, 2:] > 0).all(1) | (found.shape[1] == 8)
        found = found[np.maximum.accumulate(np.where(given, np.arange(len(found)), 0))]
    overlaps, true_corners = exact_overlap(found, truth), corners(truth)
    offsets = corners(found).mean(1) - true_corners.mean(1)
    if absent != "skip":
        overlaps[0], offsets[0] = 1, 0  # the first box is given
        # These toolkits take a true box with any value <= 0 in its file for no box at all.
        unusable = ~(truth[:, :2] + origin > 0).all(1)
        overlaps[unusable] = 0
        offsets[unusable & (visible | (absent == "hit"))] = 0
    sides = np.nan_to_num(np.ptp(true_corners, axis=1), nan=1)
    return (
        (overlaps[:, None] > _OVERLAPS).mean(0),
        (np.hypot(*offsets.T)[:, None] <= _PIXELS).mean(0),
        (np.hypot(*(offsets / sides).T)[:, None] <= _FRACTIONS).mean(0),
    )


def _mean(curves: list[_Curves]) -> _Curves:
    return tuple(np.mean(kind, axis=0) for kind in zip(*curves, strict=True))


def _curve_scores(curves: list[_Curves]) -> Scores:
    success, precision, normalised = _mean(curves)
    return {
        "auc": float(success.mean()),
        "precision": float(precision[_QUOTED]),
        "norm_precision": float(normalised[_QUOTED]),
    }


def score_got10k(runs: Runs) -> Report:
    """Average overlap and success rates over all visible frames but each first, pooled."""
    measured = {
        sequence: np.concatenate([_clipped_overlaps(run.regions, sequence) for run in repeats])
        for sequence, repeats in runs.items()
    }
    thresholds = np.linspace(0, 1, 101)
    success = (np.concatenate(list(measured.values()))[:, None] > thresholds).mean(0)
    return report_by_sequence(measured, _pooled_scores, (_success_curve(thresholds, success, "ao"),))


def _clipped_overlaps(found: np.ndarray, sequence: BenchmarkSequence) -> np.ndarray:
    if found.shape[1] != 4:
        raise InputError(f"the result for {sequence.name} holds corners: GOT-10k scores x,y,w,h")
    boxes, size = np.stack([found, sequence.regions])[:, 1:], np.array(sequence.size)
    # As GOT-10k's toolkit clips: a box that starts outside the frame is moved in, not cut.
    boxes[..., :2] = boxes[..., :2].clip(0, size)
    boxes[..., 2:] = boxes[..., 2:].clip(0, size - boxes[..., :2])
    return exact_overlap(*boxes)[np.isfinite(boxes[1]).all(1)]


def _pooled_scores(overlaps: list[np.ndarray]) -> Scores:
    pooled = np.concatenate(overlaps)
    values = {"ao": pooled, "sr50": pooled > 0.5, "sr75": pooled > 0.75}
    return {name: float(value.mean()) for name, value in values.items() if value.size}


def _success_curve(thresholds: np.ndarray, shares: np.ndarray, score: str) -> Curve:
    return Curve("Success", "Overlap threshold", "Share of frames", thresholds, shares, score)
