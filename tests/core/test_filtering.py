import numpy as np
import pytest
import torch

from polartrack import filtering
from polartrack.tracking.energy import energy


def problem(hinged=True):
    rng = np.random.default_rng(0)
    label = rng.random((60, 1)) ** 6
    mask = (label > 0.2) * 1.0 if hinged else np.ones_like(label)
    return filtering.Problem(rng.normal(size=(60, 12)), label, mask, rng.random((60, 1)) / 10, 0.05)


START = np.random.default_rng(1).normal(size=(12, 1)) / 4


@pytest.mark.parametrize("options", [{"rate": 0.02}, {}, {"limit": 0.05}], ids=["gd", "sd", "adaptive"])
def test_every_step_lowers_the_loss(options):
    filters = [START, *filtering.descend(problem(), START, 10, **options)]
    assert (np.diff([filtering.loss(problem(), item).item() for item in filters]) < 0).all()


def test_the_loss_ignores_negative_scores_on_the_background_only():
    cells = filtering.Problem(np.eye(3), np.zeros((3, 1)), np.array([[0], [0], [1]]), np.ones((3, 1)), 0.5)
    assert filtering.loss(cells, np.array([[-1], [2], [-3]])).item() == 4 + 9 + 0.5 * 14


@pytest.mark.parametrize(("hinged", "tolerance"), [(False, 1e-3), (True, 0.15)])
def test_the_step_is_that_of_an_exact_line_search(hinged, tolerance):
    cells = problem(hinged)
    step = filtering.descend(cells, START, 1)[0] - START
    lengths = np.linspace(0, 3, 3001)
    losses = filtering.loss(cells, START + lengths[:, None, None] * step).ravel()
    assert lengths[losses.argmin()] == pytest.approx(1, abs=tolerance)


def test_the_step_goes_against_the_true_gradient():
    cells, start = filtering.Problem(*map(torch.tensor, problem())), torch.tensor(START, requires_grad=True)
    filtering.loss(cells, start).backward()
    assert START - filtering.descend(problem(), START, 1, rate=2.0)[0] == pytest.approx(start.grad.numpy())


def test_the_adaptive_step_is_the_lesser_of_its_limit_and_the_steepest():
    def first(**options):
        return filtering.descend(problem(), START, 1, **options)[0]

    assert first(limit=1e-3) == pytest.approx(first(rate=1e-3))
    assert first(limit=1e3) == pytest.approx(first())


def test_pytorch_takes_the_same_steps_in_a_batch():
    cells = filtering.Problem(*(torch.tensor(np.stack([part] * 2)) for part in problem()[:4]), 0.05)
    batch = filtering.descend(cells, torch.tensor(np.stack([START] * 2)), 3)[-1]
    assert batch[1].numpy() == pytest.approx(filtering.descend(problem(), START, 3)[-1])


def test_energy_falls_with_a_second_peak_and_with_a_peak_below_recent_ones():
    clean = np.random.default_rng(0).normal(0, 0.02, (9, 9))
    clean[4, 4] = 0.8
    twins = clean.copy()
    twins[1, 1] = 0.7
    steady = energy(clean, [0.8] * 10)
    assert steady == pytest.approx(energy(clean, []))
    assert energy(twins, [0.8] * 10) < 0.8 * steady
    assert 0 < energy(clean, [1.0] * 10) < 0.8 * steady
