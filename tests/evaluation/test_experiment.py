import json
import shutil
from contextlib import contextmanager
from importlib.util import find_spec

import numpy as np
import pytest

from polartrack.datasets import read_dataset
from polartrack.datasets.files import read_rows
from polartrack.errors import InputError, PolartrackError
from polartrack.evaluation import evaluate, score
from polartrack.geometry import Pose
from tests.datasets import trees
from tests.support.ray_cluster import ray_cluster

PERFECT = pytest.approx(20 / 21)
pytestmark = pytest.mark.filterwarnings("ignore:.*sequences are missing")


@pytest.fixture
def clips(tmp_path):
    tilted = [Pose.from_region(box)._replace(h=12, angle=30).polygon() for box in trees.boxes(6)]
    trees.clip(tmp_path / "clips/turned/a", 6, tilted)
    trees.clip(tmp_path / "clips/upright/b", 8, np.vstack([np.full((2, 4), np.nan), trees.boxes(6, 2)]))
    return tmp_path / "clips"


def tracked(clips, **options):
    """How many sequences an evaluation has to track."""
    counts = []

    @contextmanager
    def progress(_, steps):
        counts.append(steps)
        yield lambda: None

    evaluate(clips, progress=progress, **options)
    return counts[0]


def test_polygons_and_a_late_first_box(clips, fake, tmp_path):
    report = evaluate(clips, output=tmp_path / "ours", **fake)
    assert report.column("auc") == {"turned/a": PERFECT, "upright/b": PERFECT}
    assert list(report.attributes) == ["turned", "upright"]
    assert score(clips, [tmp_path / "ours"])["ours"].as_json() == report.as_json()
    assert evaluate(read_dataset("clips", clips), **fake).overall == report.overall
    assert 0.5 < evaluate(clips, method="rptpp", **fake).column("auc")["turned/a"] < 0.8


def test_workers_change_nothing(clips):
    assert (
        evaluate(clips, model="fast", workers=2).as_json()
        == evaluate(clips, model="fast", workers=1).as_json()
    )


@pytest.mark.skipif(not find_spec("ray"), reason="the ray extra is not installed")
def test_ray_changes_nothing(clips, command):
    with ray_cluster() as address:
        there = command("eval", clips, "--model", "fast", "--json", "--ray", address)[1]
    assert json.loads(there) == evaluate(clips, model="fast", workers=1).as_json()


def test_a_bad_clip_is_reported_and_the_rest_is_kept(clips, fake, tmp_path):
    trees.write_rows(trees.clip(clips / "c") / "groundtruth.txt", trees.boxes(7))
    with pytest.raises(PolartrackError, match=r"1 of 3 .* c: it has 8 frames but 7 annotated rows"):
        evaluate(clips, output=tmp_path / "ours", **fake)
    trees.write_rows(clips / "c/groundtruth.txt", trees.boxes(8))
    assert tracked(clips, output=tmp_path / "ours", **fake) == 1


def test_resume_redoes_only_what_changed(clips, fake, tmp_path):
    options = fake | {"output": tmp_path / "ours"}
    assert [tracked(clips, **options), tracked(clips, **options)] == [2, 0]
    trees.write_text(tmp_path / "ours/turned/a.txt", "1,2,3,4\n")
    assert tracked(clips, **options) == 1
    trees.write_rows(clips / "upright/b/groundtruth.txt", trees.boxes(8))
    assert tracked(clips, **options) == 1
    (clips / "upright/b/video.mp4").touch()
    assert [tracked(clips, **options), tracked(clips, overwrite=True, **options)] == [1, 0]


@pytest.mark.parametrize("change", ["method", "config.json", "weights.safetensors", "locate.onnx"])
def test_resume_never_takes_another_trackers_results(clips, fake, tmp_path, change):
    options = fake | {"output": tmp_path / "ours"}
    evaluate(clips, **options)
    if change == "method":
        options["method"] = "rsinet"
    else:
        (fake["model"] / change).write_text("changed")
    with pytest.raises(InputError, match=r"results of another (method|model): .*--overwrite"):
        evaluate(clips, **options)
    assert tracked(clips, overwrite=True, **options) == 2


def test_a_folder_of_other_files_is_left_alone(clips, fake):
    with pytest.raises(InputError, match="did not write"):
        evaluate(clips, output=clips, **fake)


def test_otb_results_are_one_based_and_found_under_any_toolkits_name(fake, tmp_path):
    root, ours = trees.otb(tmp_path / "otb", "Jogging", file="groundtruth_rect.2.txt"), tmp_path / "ours"
    assert evaluate(root, "OTB-100", output=ours, partial=True, **fake).overall["auc"] == PERFECT
    assert read_rows(ours / "Jogging-2.txt") == read_rows(root / "Jogging/groundtruth_rect.2.txt")
    for name in ("Jogging-2", "Jogging.2", "Jogging_2"):
        assert score(root, [ours], "otb100", partial=True)["ours"].overall["auc"] == PERFECT
        (ours / f"{name}.txt").unlink()
    with pytest.raises(InputError, match="no result for 1 of 1 sequences: Jogging-2"):
        score(root, [ours], "otb100", partial=True)
    trees.write_rows(ours / "Jogging-2.txt", trees.boxes(7))
    with pytest.raises(InputError, match="7 rows, but Jogging-2 has 6 frames"):
        score(root, [ours], "otb100", partial=True)


def test_vot_restarts_five_frames_after_a_failure(fake, tmp_path):
    truth = trees.boxes(14)
    truth[[3, 12], 0] += 80
    root = trees.vot(tmp_path / "vot", regions=truth)
    report = evaluate(root, "vot2018", output=tmp_path / "ours", **fake)
    file = tmp_path / "ours/baseline/ants/ants_001.txt"
    assert "".join("." if "," in row else row for row in file.read_text().split()) == "1..200001...20"
    assert report.overall["failures"] == 2
    assert score(root, [tmp_path / "ours"], "vot2018")["ours"].overall == report.overall
    trees.write_rows(file, truth)
    with pytest.raises(InputError, match="reset protocol"):
        score(root, [tmp_path / "ours"], "vot2018")


def test_commands(clips, fake, command, tmp_path, monkeypatch):
    pytest.importorskip("matplotlib")
    monkeypatch.chdir(tmp_path)
    options = "--model", fake["model"], "--workers", 1
    status, out, _ = command("eval", clips, *options)
    assert (status, out.split()[-3:]) == (0, ["0.952", "1.000", "1.000"])
    assert not (tmp_path / "results").exists()
    assert json.loads(command("eval", clips, *options, "--json", "-o", "ours")[1])["auc"] == PERFECT

    shutil.copytree("ours", "_$x^$ <b>")
    status, out, _ = command("score", clips, "ours", "_$x^$ <b>", "--attributes", "--plot", "plot.svg")
    assert (status, out.count("ours"), out.count("turned")) == (0, 3, 1)
    assert "[0.952] _$x^$ &lt;b&gt;" in (tmp_path / "plot.svg").read_text()
    assert "already exists" in command("score", clips, "ours", "--plot", "plot.svg")[2]
    assert "choose from" in command("score", clips, "ours", "--benchmark", "otb7")[2]

    trees.vot(tmp_path / "vot")
    assert command("eval", "vot", "--benchmark", "vot2019", *options, "--plot", "eao.png")[0] == 0
    assert len(list(tmp_path.glob("results/vot2019/model-fused-*/baseline/ants/ants_001.txt"))) == 1
    assert (tmp_path / "eao.png").read_bytes().startswith(b"\x89PNG")
