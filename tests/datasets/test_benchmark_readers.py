"""Case E4, and the training readers: small trees with the real downloads' quirks."""

import json
import shutil

import numpy as np
import pytest

from polartrack.datasets import read_dataset
from polartrack.datasets.catalogue import load
from polartrack.datasets.lasot import lasot_catalogue
from polartrack.datasets.otb import otb_catalogue
from polartrack.datasets.trackingnet import trackingnet_catalogue
from polartrack.datasets.uav123 import uav123_catalogue
from polartrack.datasets.vot import vot_catalogue
from polartrack.datasets.youtube_bb import extract_frames
from polartrack.errors import InputError, PolartrackWarning
from polartrack.video import read_image
from tests.datasets import trees
from tests.support.clips import read_number, write_clip


def absent(sequence):
    return np.flatnonzero(np.isnan(sequence.regions[:, 0])).tolist()


def test_otb_quirks(tmp_path):
    trees.otb(tmp_path, "David", first=300, separator="\t")
    trees.write_images(tmp_path / "David/img", "%04d.jpg", [1, 299])
    trees.otb(tmp_path, "BlurCar1", first=247)
    trees.otb(tmp_path, "Board", pattern="%05d.jpg", separator=" ")
    trees.otb(tmp_path, "Diving")
    trees.write_images(tmp_path / "Diving/img", "%04d.jpg", [7, 8])
    trees.otb(tmp_path, "Jogging", file="groundtruth_rect.1.txt")
    trees.otb(tmp_path, "Jogging", file="groundtruth_rect.2.txt", count=5)
    trees.otb(tmp_path, "Human4", file="groundtruth_rect.2.txt")
    trees.write_text(tmp_path / "Human4/groundtruth_rect.1.txt", "")
    with pytest.warns(PolartrackWarning, match="93 of 100 sequences are missing: Basketball, Biker"):
        found = {s.name: s for s in load(otb_catalogue(tmp_path), partial=True)}
    assert {name: (s.frames[0].name, len(s.frames)) for name, s in found.items()} == {
        "BlurCar1": ("0247.jpg", 6),
        "Board": ("00001.jpg", 6),
        "David": ("0300.jpg", 6),
        "Diving": ("0001.jpg", 6),
        "Human4-2": ("0001.jpg", 6),
        "Jogging-1": ("0001.jpg", 6),
        "Jogging-2": ("0001.jpg", 5),
    }
    assert np.array_equal(found["David"].regions, trees.boxes(6))
    assert "occlusion" in found["Jogging-2"].attributes
    with pytest.raises(InputError, match=r"93 of 100 .*--partial"):
        load(otb_catalogue(tmp_path))


@pytest.mark.parametrize("first_row", [1, 6])
def test_tiger1_starts_on_its_sixth_image(tmp_path, first_row):
    trees.write_rows(tmp_path / "Tiger1/groundtruth_rect.txt", [(n, 1, 9, 9) for n in range(first_row, 355)])
    tiger = otb_catalogue(tmp_path)["Tiger1"]()
    assert (tiger.frames[0].name, tiger.frames[-1].name, tiger.regions[0, 0]) == ("0006.jpg", "0354.jpg", 5)


def test_uav123_parts_share_a_video(tmp_path):
    trees.write_text(tmp_path / "anno/UAV123/bird1_2.txt", "11,21,5,5\nNaN,NaN,NaN,NaN\n")
    trees.write_text(tmp_path / "anno/UAV123/att/bird1_2.txt", "1,0,0,1,0,0,0,0,0,0,0,0")
    trees.write_text(tmp_path / "anno/UAV123/car1_s.txt", "11,21,5,5\n")
    catalogue = uav123_catalogue(tmp_path)
    bird = catalogue["bird1_2"]()
    assert len(catalogue) == 123
    assert bird.frames[0] == tmp_path / "data_seq/UAV123/bird1/000775.jpg"
    assert (bird.regions[0].tolist(), absent(bird)) == ([10, 20, 5, 5], [1])
    assert bird.attributes == ("scale variation", "fast motion")
    assert catalogue["car1_s"]().frames[0].parent.name == "car1_s"


@pytest.mark.parametrize("images", ["color", ""])
def test_vot_pads_short_tags_and_finds_the_size(tmp_path, images):
    trees.vot(tmp_path, images=images)
    trees.write_rows(tmp_path / "ants/camera_motion.tag", [0, 1])
    (ants,) = load(vot_catalogue(tmp_path))
    assert ants.size == trees.SIZE
    assert ants.tags["camera motion"].tolist() == [False, True] + [False] * 6


def test_got10k_hides_absent_and_covered_frames(tmp_path):
    trees.got10k(tmp_path, "train", sequences=3)
    shutil.rmtree(tmp_path / "train/GOT-10k_Train_000002")
    with pytest.warns(PolartrackWarning, match="1 of 3 sequences are missing: GOT-10k_Train_000002"):
        first, _ = read_dataset("got10k", tmp_path)
    assert (absent(first), first.category, first.size) == ([2, 3], "duck", trees.SIZE)
    assert read_number(read_image(first.frames[5])) == 5


def test_lasot_splits_flags_and_gaps(tmp_path):
    trees.lasot(tmp_path, "cat-1")
    trees.lasot(tmp_path, "cat-2").rename(tmp_path / "cat-2")  # as in the archive of the test set alone
    (trees.lasot(tmp_path, "cat-3") / "img/00000006.jpg").unlink()
    trees.write_text(tmp_path / "training_set.txt", "cat-1\n")
    trees.write_text(tmp_path / "testing_set.txt", "cat-2\r\ncat-3\r\ndog-1")
    trees.write_rows(tmp_path / "att/cat-2.txt", [np.arange(14) == 2])
    (cat,) = read_dataset("lasot", tmp_path)
    assert (cat.name, cat.category, absent(cat)) == ("cat-1", "cat", [2, 4])
    assert lasot_catalogue(tmp_path, "test")["cat-2"]().attributes == ("deformation",)
    with pytest.raises(InputError, match="2 of 3 sequences are missing: cat-3, dog-1"):
        load(lasot_catalogue(tmp_path, "test"))
    trees.write_text(tmp_path / "cat/cat-1/out_of_view.txt", "0,0")
    with pytest.raises(InputError, match="2 values where 6 are needed"):
        read_dataset("lasot", tmp_path)


def test_trackingnet_counts_from_zero_unpadded(tmp_path):
    trees.trackingnet(tmp_path, "TRAIN_0", "-abc_0", 12)
    trees.trackingnet(tmp_path, "TRAIN_11", "xyz_1", 2)
    trees.trackingnet(tmp_path, "TEST", "test_0", 11)
    assert [s.name for s in read_dataset("trackingnet", tmp_path)] == ["-abc_0", "xyz_1"]
    (first,) = read_dataset("trackingnet", tmp_path, "TRAIN_0")
    assert [read_number(read_image(frame)) for frame in first.frames] == list(range(12))
    (test,) = load(trackingnet_catalogue(tmp_path, "TEST"))
    assert (test.withheld, absent(test)) == (True, list(range(1, 11)))


@pytest.mark.parametrize(
    ("split", "clip"), [("train", "train/ILSVRC2015_VID_train_0000/c"), ("val", "val/c")]
)
def test_imagenet_vid_tracks_have_gaps(tmp_path, split, clip):
    box = "<bndbox><xmax>19</xmax><xmin>10</xmin><ymax>39</ymax><ymin>20</ymin></bndbox>"
    for number, tracks in enumerate([[], [0], [1], [0, 1]]):
        objects = "".join(f"<object><trackid>{t}</trackid><name>n0{t}</name>{box}</object>" for t in tracks)
        file = tmp_path / "ILSVRC2015/Annotations/VID" / clip / f"{number:06d}.xml"
        trees.write_text(file, f"<annotation>{objects}</annotation>")
    trees.write_images(tmp_path / "ILSVRC2015/Data/VID" / clip, "%06d.JPEG", range(4))
    first, second = read_dataset("imagenet-vid", tmp_path, split)
    assert (first.frames[0].name, absent(first), first.category) == ("000001.JPEG", [1], "n00")
    assert second.regions.tolist() == [[10, 20, 10, 20]] * 2


def test_youtube_bb_from_videos(tmp_path):
    rows = [
        "-vid,2000,5,cat,0,present,0.25,0.75,0.1,0.3",
        "-vid,0,5,cat,0,present,0.25,0.75,0.1,0.3",
        "-vid,1000,5,cat,0,absent,-1,-1,-1,-1",
        "-vid,9000,5,cat,0,present,0.25,0.75,0.1,0.3",
        "gone,0,5,cat,0,present,0.25,0.75,0.1,0.3",
    ]
    trees.write_text(tmp_path / "yt_bb_detection_train.csv", "\n".join(rows))
    (tmp_path / "videos").mkdir()
    write_clip(tmp_path / "videos/-vid.mp4", 12, trees.SIZE, fps=5)
    extract_frames(tmp_path)
    with pytest.warns(PolartrackWarning, match="missing: gone"):
        (cat,) = read_dataset("youtube-bb", tmp_path)
    assert [read_number(read_image(frame)) for frame in cat.frames] == [0, 10]
    assert np.allclose(cat.regions, [40, 12, 80, 24])


def test_pysot_crops_are_centred(tmp_path):
    labels = {"a/clip": {"00": {"000030": [500, 500, 540, 540], "000000": [0, 0, 10, 10]}}}
    trees.write_text(tmp_path / "train.json", json.dumps(labels))
    trees.write_images(tmp_path / "crop511/a/clip", "%06d.00.x.jpg", [0, 30])
    (track,) = read_dataset("pysot-crops", tmp_path)
    assert [frame.name for frame in track.frames] == ["000000.00.x.jpg", "000030.00.x.jpg"]
    assert np.allclose(track.regions, [223.75, 223.75, 63.5, 63.5])
