import numpy as np
import pandas as pd
import pytest

from polartrack.errors import InputError
from polartrack.formats.motion import smoothed
from polartrack.formats.plot import draw
from tests.formats.tracks import SEEN, export, make_row, make_track


def series(frames, times, x):
    return np.column_stack([frames, times, *[x] * 5])


def test_a_fall_is_kept_exactly_at_a_variable_rate():
    times = np.cumsum(np.random.default_rng(0).uniform(0.01, 0.05, 100))
    fall = series(np.arange(100), times, 490 * times**2)
    np.testing.assert_allclose(smoothed(fall, 0.5), fall, atol=1e-6)


def test_noise_shrinks():
    noise = np.random.default_rng(0).normal(size=600)
    assert smoothed(series(np.arange(600), np.arange(600) / 30, noise), 0.6)[:, 2].std() < 0.5


def test_nothing_leaks_across_a_gap():
    frames = np.array([0, 1, 2, 3, 5, 7, 8])
    steps = series(frames, frames / 30, [0, 0, 0, 0, 50, 100, 90])
    np.testing.assert_allclose(smoothed(steps, 1), steps, atol=1e-4)


def test_smoothing_goes_beside_the_raw_track(tmp_path):
    raw, both = pd.read_csv(export(tmp_path / "a.csv")), pd.read_csv(export(tmp_path / "b.csv", smooth=0.3))
    assert both[raw.columns].equals(raw)
    np.testing.assert_allclose(both.smooth_x, raw.x, atol=1e-3)
    lines = pd.read_json(export(tmp_path / "b.jsonl", smooth=0.3), lines=True)
    np.testing.assert_allclose(lines.smooth_angle, raw.angle, atol=1e-3)


@pytest.mark.parametrize(("name", "seconds"), [("t.csv", 0), ("t.csv", float("nan")), ("t.txt", 0.3)])
def test_bad_smoothing_writes_nothing(tmp_path, name, seconds):
    with pytest.raises(InputError, match="smooth"):
        export(tmp_path / name, smooth=seconds)
    assert not list(tmp_path.iterdir())


def test_the_plot_shows_true_speed_and_breaks_at_gaps():
    speed = next(axes for axes in draw(make_track()).axes if axes.get_title() == "Speed").lines[0].get_ydata()
    np.testing.assert_allclose(speed[np.isfinite(speed)], [25 * np.hypot(2, 1)] * len(SEEN))
    assert np.isnan(speed[4])


def test_the_plot_takes_any_name():
    figure = draw(make_track([make_row(0, r"$\oops$"), make_row(0, "_a", "lost")]), smooth=0.3)
    figure.draw_without_rendering()
    assert len(figure.legends[0].get_texts()) == 2
