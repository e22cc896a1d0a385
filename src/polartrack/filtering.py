"""TDD's loss and optimiser step, for NumPy arrays in tracking and PyTorch tensors in training.

Only matrix products, indexing and arithmetic appear here, and every array may have leading batch axes.
A filter is a column (D, 1); a map of M cells is a column (M, 1), seen as patches (M, D).
"""

from typing import Any, NamedTuple

Array = Any
KNOT_SPACING = 0.125
KNOTS = 40


class Problem(NamedTuple):
    """The weighted, hinged least squares that the filter minimises.

    Attributes:
        patches: (M, D), the cells of all samples.
        label: (M, 1) wanted score.
        mask: (M, 1) 1 on the target; 0 on the background, where a negative score costs nothing.
        weight: (M, 1) weight of each squared error.
        penalty: weight of the filter's squared length.
    """

    patches: Array
    label: Array
    mask: Array
    weight: Array
    penalty: Array


def radial_maps(knots: Array, distance: Array, knot_index: Array) -> tuple[Array, Array, Array]:
    """Label, mask and weight of cells at `distance` (M, 1) from the target, from `knots` (KNOTS, 3)."""
    position = (distance / KNOT_SPACING).clip(max=KNOTS - 1)
    maps = (1 - abs(position - knot_index)).clip(min=0) @ knots
    return maps[..., :1], maps[..., 1:2], maps[..., 2:]


def loss(problem: Problem, filter_: Array) -> Array:
    """The regularised loss, (1, 1)."""
    scores = problem.patches @ filter_
    error = _slope(problem, scores) * scores - problem.label
    return error.mT @ (problem.weight * error) + problem.penalty * (filter_.mT @ filter_)


def descend(
    problem: Problem, filter_: Array, steps: int, *, rate: float | None = None, limit: float | None = None
) -> list[Array]:
    """Take optimiser steps and return the filter after each.

    Args:
        rate: a fixed step length (gradient descent). Without it, the step minimises the loss along the
            gradient for as long as no score changes sign (steepest descent).
        limit: the longest step (adaptive descent, with 1 / energy).
    """
    scores = problem.patches @ filter_
    filters = []
    for _ in range(steps):
        slope = _slope(problem, scores)
        error = slope * scores - problem.label
        gradient = ((problem.weight * slope * error).mT @ problem.patches).mT + problem.penalty * filter_
        change = problem.patches @ gradient
        length = gradient.mT @ gradient
        curvature = change.mT @ (problem.weight * slope * slope * change) + problem.penalty * length
        step: Array = length / (curvature + 1e-12) if rate is None else rate
        if limit is not None:
            step = step.clip(max=limit)
        filter_ = filter_ - step * gradient
        scores = scores - step * change
        filters.append(filter_)
    return filters


def _slope(problem: Problem, scores: Array) -> Array:
    """The hinged score m s + (1 - m) max(0, s) is this slope times s."""
    return problem.mask + (1 - problem.mask) * (scores > 0)
