import numpy as np
import pytest

from polartrack.datasets.catalogue import BenchmarkSequence
from polartrack.errors import InputError
from polartrack.evaluation import bootstrap_interval
from polartrack.evaluation.benchmarks import find_benchmark
from polartrack.evaluation.overlap import exact_overlap, raster_overlap, upright_box
from polartrack.evaluation.report import Code, Run
from polartrack.evaluation.reset import score_reset
from polartrack.geometry import Pose

BOX, FAR, NONE = [10.0, 10, 20, 20], [70.0, 70, 20, 20], [np.nan] * 4


def sequence(regions, **facts):
    return BenchmarkSequence("s", [], np.array(regions, float), size=(100, 100), **facts)


def run(rows):
    codes = [row if isinstance(row, int) else Code.REGION for row in rows]
    return Run(np.array([NONE if isinstance(row, int) else row for row in rows]), np.array(codes))


def overall(benchmark, truth, found):
    return find_benchmark(benchmark).score({sequence(truth): [run(found)]}).overall


def polygons(seed, count=400):
    poses = np.random.default_rng(seed).uniform((900, 900, 3, 3, -90), (930, 930, 60, 60, 90), (count, 5))
    return np.array([Pose(*pose).polygon().ravel() for pose in poses])


@pytest.mark.parametrize("truth", [polygons(0), np.random.default_rng(0).uniform(1, 99, (400, 4))])
@pytest.mark.parametrize("benchmark", ["clips", "otb100", "lasot"])
def test_e5_the_truth_scores_20_of_21(benchmark, truth):
    assert exact_overlap(truth, truth) == pytest.approx(1)
    assert overall(benchmark, truth, truth) == pytest.approx(
        {"auc": 20 / 21, "precision": 1, "norm_precision": 1}
    )


@pytest.mark.parametrize("kind", ["unrelated", "nearly the same", "slid along an edge", "reversed"])
def test_polygon_overlap_equals_shapely(kind):
    shapely = pytest.importorskip("shapely")
    a = polygons(1)
    b = {
        "unrelated": polygons(2),
        "nearly the same": a.round(4),
        "slid along an edge": a + np.tile(a[:, 2:4] - a[:, :2], 4) * np.linspace(0, 1, len(a))[:, None],
        "reversed": polygons(2).reshape(-1, 4, 2)[:, ::-1].reshape(-1, 8),
    }[kind]
    p, q = shapely.polygons(a.reshape(-1, 4, 2)), shapely.polygons(b.reshape(-1, 4, 2))
    shared = shapely.area(shapely.intersection(p, q, grid_size=1e-7))
    assert exact_overlap(a, b) == pytest.approx(
        shared / (shapely.area(p) + shapely.area(q) - shared), abs=1e-4
    )


def test_raster_overlap_includes_edges_and_clips():
    a = np.array([[0, 0, 9, 9], [-10, 0, 19, 9], [0, 0, 9, 9], [0, 200, 9, 9], NONE])
    b = np.array([[9, 0, 9, 9], [0, 0, 9, 9], [10, 0, 9, 9], [0, 200, 9, 9], BOX])
    assert raster_overlap(a, b, (99, 99)).tolist() == [10 / 190, 1, 0, 0, 0]


def test_upright_box_keeps_centre_and_area():
    assert upright_box(Pose(50, 40, 10, 10, 45).polygon().ravel()) == pytest.approx(
        [45, 35, 10, 10], abs=1e-4
    )


@pytest.mark.parametrize(
    ("benchmark", "success", "precision"),
    [("clips", 2 / 3, 2 / 3), ("otb100", 2 / 4, 3 / 4), ("uav123", 2 / 4, 3 / 4), ("lasot", 2 / 4, 2 / 4)],
)
def test_absent_frames_count_as_each_toolkit_counts_them(benchmark, success, precision):
    scores = overall(benchmark, [BOX, BOX, NONE, BOX], [BOX, BOX, BOX, FAR])
    assert (scores["auc"], scores["precision"]) == pytest.approx((success * 20 / 21, precision))


def test_an_empty_prediction():
    assert overall("otb100", [BOX] * 3, [BOX, NONE, [0.0] * 4])["precision"] == 1
    assert overall("clips", [BOX] * 2, [BOX, NONE])["precision"] == 0.5


def test_precision_thresholds_are_inclusive():
    scores = overall("clips", [BOX] * 4, [[14.0, 10, 20, 20], [15.0, 10, 20, 20], [30.0, 10, 20, 20], FAR])
    assert (scores["precision"], scores["norm_precision"]) == (0.75, 0.25)


def test_reset_scores_by_hand():
    truth = sequence([BOX] * 20, tags={"late": np.arange(20) >= 8})
    failing, steady = run([1, BOX, BOX, 2, 0, 0, 0, 0, 1] + [BOX] * 11), run([1] + [BOX] * 19)
    report = score_reset({truth: [failing]}, (5, 5))
    # After four frames the failed segment has averaged 2/4, and the one after it 1.
    assert report.overall == {"accuracy": 1, "robustness": 5, "failures": 1, "eao": 0.75}
    assert report.attributes["late"]["failures"] == 0
    assert score_reset({truth: [failing, steady]}, (5, 5)).overall["failures"] == 0.5
    assert "eao" not in score_reset({truth: [steady]}, (100, 356)).overall


def test_bootstrap_is_paired_and_seeded():
    scores = dict(zip(map(str, range(50)), np.random.default_rng(0).uniform(0, 1, 50), strict=True))
    mean, low, high = bootstrap_interval(scores)
    assert (high - low) / 2 == pytest.approx(1.96 * np.std(list(scores.values())) / 50**0.5, rel=0.05)
    assert bootstrap_interval(dict(reversed(scores.items()))) == (mean, low, high)
    better = {name: value + 0.01 for name, value in scores.items()}
    assert bootstrap_interval(better, scores) == pytest.approx((0.01, 0.01, 0.01))
    with pytest.raises(InputError, match="extra"):
        bootstrap_interval(scores | {"extra": 1}, scores)
