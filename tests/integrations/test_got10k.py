"""Through the real got10k toolkit, on local sequences."""

import numpy as np
import pytest
from PIL import Image

from polartrack.evaluation import evaluate, score
from polartrack.integrations.got10k import Tracker
from tests.datasets import trees

experiments = pytest.importorskip("got10k.experiments")
pytestmark = pytest.mark.filterwarnings("ignore:.*sequences are missing")


def without_plots(experiment):
    experiment.plot_curves = lambda *_: None
    return experiment


def test_the_toolkit_runs_the_tracker_and_agrees_on_its_scores(tmp_path):
    root = trees.got10k(tmp_path / "data", count=10)
    experiment = without_plots(experiments.ExperimentGOT10k(root, "val", tmp_path, tmp_path / "reports"))
    experiment.run(Tracker(model="fast", threads=1))
    evaluate(root, "got10k-val", model="fast", output=tmp_path / "GOT-10k/ours", workers=1)
    for name in ("GOT-10k_Val_000001", "GOT-10k_Val_000002"):  # a tracker that strays out of the frame
        stray = trees.boxes(10) + np.random.default_rng(0).uniform((-40, -9, 0, 0), (9, 9, 50, 99), (10, 4))
        trees.write_rows(tmp_path / f"GOT-10k/stray/{name}/{name}_001.txt", stray)
        trees.write_rows(tmp_path / f"GOT-10k/stray/{name}/{name}_002.txt", trees.boxes(10) + 1)
        trees.write_rows(tmp_path / f"GOT-10k/stray/{name}/{name}_time.txt", np.ones((10, 2)))
    names = ["polartrack", "ours", "stray"]
    theirs = experiment.report(names)
    ours = score(root, [tmp_path / "GOT-10k" / name for name in names], "got10k-val")
    for name in names:
        expected = theirs[name]["overall"]["ao"], theirs[name]["overall"]["sr"]
        assert (ours[name].overall["ao"], ours[name].overall["sr50"]) == pytest.approx(expected)
    assert ours["polartrack"].overall["ao"] == pytest.approx(ours["ours"].overall["ao"], abs=1e-3)
    assert ours["polartrack"].overall["ao"] > 0.5


def test_the_toolkit_reads_our_otb_results(tmp_path, monkeypatch):
    monkeypatch.setattr("got10k.datasets.OTB._download", lambda *_: None)
    root = trees.otb(tmp_path / "otb", "Jogging", file="groundtruth_rect.1.txt")
    trees.otb(root, "Jogging", file="groundtruth_rect.2.txt")
    trees.otb(root, "Human4", file="groundtruth_rect.2.txt")
    ours = evaluate(root, "otb100", model="fast", output=tmp_path / "OTB2015/ours", partial=True, workers=1)
    experiment = without_plots(experiments.ExperimentOTB(root, 2015, tmp_path, tmp_path / "reports"))
    assert experiment.report(["ours"])["ours"]["overall"]["success_score"] == pytest.approx(
        ours.overall["auc"]
    )


def test_pil_images_and_paths_give_the_same_box(tmp_path):
    trees.write_images(tmp_path, "%d.jpg", range(2))
    tracker, found = Tracker(model="fast", threads=1), []
    for read in (str, lambda path: Image.open(path).convert("RGB")):
        tracker.init(read(tmp_path / "0.jpg"), trees.boxes(1)[0])
        found.append(tracker.update(read(tmp_path / "1.jpg")))
    assert found[0] == pytest.approx(found[1], abs=0.1)
