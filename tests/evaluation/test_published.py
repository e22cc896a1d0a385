"""Published trackers' raw results must give their published scores."""

import json
import tarfile

import numpy as np
import pytest

from polartrack.cli import main
from polartrack.evaluation import score

PUBLISHED = {
    "VOT2018": {
        "Ocean-online": {"accuracy": 0.592, "robustness": 0.117, "eao": 0.489},
        "DaSiamRPN": {"accuracy": 0.586, "robustness": 0.276, "eao": 0.3827},
        "NanoTrackV3": {"eao": 0.449},
        "LightTrack": {"eao": 0.418},
        "NanoTrackV1": {"eao": 0.311},
    },
    "VOT2019": {"NanoTrackV3": {"eao": 0.296}, "LightTrack": {"eao": 0.328}, "NanoTrackV1": {"eao": 0.247}},
    "OTB100": {
        "SiamBAN": {"auc": 0.696, "precision": 0.910},
        "Ocean-online": {"auc": 0.684, "precision": 0.920},
        "ATOM": {"auc": 0.667, "precision": 0.879},
    },
}


@pytest.fixture
def published(shared, tmp_path_factory):
    folder = tmp_path_factory.getbasetemp() / "published"
    if not folder.exists():
        with tarfile.open(shared / "data/published.tar.xz") as archive:
            archive.extractall(folder.parent, filter="data")
    return folder


@pytest.mark.parametrize("benchmark", PUBLISHED)
def test_published_scores(published, benchmark, capsys):
    folders = [str(published / "results" / benchmark / name) for name in PUBLISHED[benchmark]]
    with pytest.raises(SystemExit, match="0"):
        main(
            [
                "score",
                str(published / "groundtruth" / benchmark),
                *folders,
                "--benchmark",
                benchmark,
                "--json",
            ]
        )
    found = json.loads(capsys.readouterr().out)
    for name, scores in PUBLISHED[benchmark].items():
        assert {key: found[name][key] for key in scores} == pytest.approx(scores, abs=0.001), name
        assert len(found[name]["attributes"]) == (11 if benchmark == "OTB100" else 5)


def test_otb_scores_equal_got10k(published):
    toolkit = pytest.importorskip("got10k.experiments").ExperimentOTB
    experiment = toolkit.__new__(toolkit)  # the constructor would download OTB
    experiment.nbins_iou, experiment.nbins_ce = 21, 51
    truths, results = published / "groundtruth/OTB100", published / "results/OTB100/SiamBAN"
    unlike = set()
    for name, ours in score(truths, [results], "otb100")["SiamBAN"].sequences.items():
        truth = np.loadtxt(truths / name / "groundtruth_rect.txt", delimiter=",")
        boxes = np.vstack([truth[:1], np.loadtxt(results / f"{name}.txt", delimiter=",")[1:]])
        success, precision = experiment._calc_curves(*experiment._calc_metrics(boxes, truth))
        if (ours["auc"], ours["precision"]) != pytest.approx((success.mean(), precision[20]), abs=1e-4):
            unlike.add(name)
    # Only these have true boxes with a value <= 0, which got10k alone scores like any other.
    assert unlike <= {"Biker", "Board", "Crowds", "Twinnings"}
