"""RSINet's spatio-temporal energy, which says whether a frame is good enough to learn from."""

import statistics

import numpy as np

HISTORY = 10
_SIDELOBE_GAP = 1
_LEAST_DEVIATION = 0.05
_TEMPORAL_OFFSET = 8.0


def energy(scores: np.ndarray, peaks: list[float]) -> float:
    """How far the peak of a square score map stands above its sidelobe, times how it compares with `peaks`.

    The temporal z-score is negative on half the frames of a steady track, so it counts as 1 + z / 8, floored.
    """
    row, column = divmod(int(scores.argmax()), len(scores))
    peak = float(scores[row, column])
    lobe = scores[
        max(0, row - _SIDELOBE_GAP) : row + _SIDELOBE_GAP + 1,
        max(0, column - _SIDELOBE_GAP) : column + _SIDELOBE_GAP + 1,
    ]
    count = max(1, scores.size - lobe.size)
    mean = float(scores.sum() - lobe.sum()) / count
    variance = float(np.vdot(scores, scores) - np.vdot(lobe, lobe)) / count - mean**2
    spatial = (peak - mean) / max(variance, 1e-4) ** 0.5
    if len(peaks) < 2:
        return spatial
    usual = statistics.fmean(peaks)
    deviation = statistics.fmean([(earlier - usual) ** 2 for earlier in peaks]) ** 0.5
    return spatial * max(0.1, 1 + (peak - usual) / max(deviation, _LEAST_DEVIATION) / _TEMPORAL_OFFSET)
