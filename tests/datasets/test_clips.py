import numpy as np
import pytest

from polartrack.datasets import read_dataset
from polartrack.datasets.files import NumberedFrames, read_regions
from polartrack.errors import InputError, PolartrackWarning
from tests.datasets import trees


@pytest.mark.parametrize(
    "text",
    [
        "1.5,2,3,4\n5,6,7,8",
        "\ufeff1.5, 2, 3, 4\r\n5, 6, 7, 8\r\n\r\n",
        "1.5\t2\t3\t4\n5 6  7 8\n",
        "1,5;2;3;4\n;;;\n5;6;7;8;\n",
        'My labels\n\nX,Y,Width,Height\n"1.5","2","3","4"\n5,6,7,8,,\n',
    ],
)
def test_annotations_as_people_save_them(tmp_path, text):
    assert read_regions(trees.write_text(tmp_path / "a.txt", text)).tolist() == [[1.5, 2, 3, 4], [5, 6, 7, 8]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no boxes"),
        ("1,2,3,4\n1,2,3\n", "row 2 has 3 numbers"),
        ("1,2,3,4\n1,2,three,4\n", "line 2"),
        ("1,2,x,4\n1,2,3,4\n", "line 1"),
        ("1,5\t2,5\t3,0\t4,0\n", "line 1"),
        ("x1,y1,x2,y2\n1,2,3,4\n", "x, y, w, h in that order"),
    ],
)
def test_unclear_annotations_are_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read_regions(trees.write_text(tmp_path / "a.txt", text))


def test_absent_rows_and_boxes_among_corners(tmp_path):
    text = "0,0,2,0,2,2,0,2\nNaN\nnan,nan,nan,nan\n0,0,0,0\n1,1,2,3\n"
    regions = read_regions(trees.write_text(tmp_path / "a.txt", text))
    assert np.isnan(regions).all(1).tolist() == [False, True, True, True, False]
    assert regions[4].tolist() == [1, 1, 3, 1, 3, 4, 1, 4]


def test_numbered_frames_are_made_on_demand(tmp_path):
    frames = NumberedFrames(tmp_path, "%d.jpg", range(10**12))
    assert (len(frames), frames[-1].name) == (10**12, "999999999999.jpg")
    assert [path.name for path in frames[9:11]] == ["9.jpg", "10.jpg"]


def test_clips_are_found_at_any_depth(tmp_path):
    trees.clip(tmp_path / "street/car")
    trees.write_images(tmp_path / "bird/img", "%d.jpg", range(1, 13))
    trees.write_rows(tmp_path / "bird/GroundTruth.txt", trees.boxes(12))
    trees.write_images(tmp_path / "unlabelled", "%d.jpg", [1])
    with pytest.warns(PolartrackWarning, match="unlabelled was left out"):
        bird, car = read_dataset("clips", tmp_path)
    assert (bird.name, car.name, car.frames.name) == ("bird", "street/car", "video.mp4")
    assert [path.stem for path in bird.frames] == [str(number) for number in range(1, 13)]
    assert [clip.name for clip in read_dataset("clips", tmp_path / "bird")] == ["bird"]


def test_images_must_match_the_rows(tmp_path):
    trees.write_images(tmp_path, "%d.jpg", range(3))
    trees.write_rows(tmp_path / "groundtruth.txt", trees.boxes(4))
    with pytest.raises(InputError, match="3 images but 4 rows"):
        read_dataset("clips", tmp_path)


def test_a_clip_needs_a_box(tmp_path):
    with pytest.raises(InputError, match="no box with an area"):
        read_dataset("clips", trees.clip(tmp_path, 2, np.zeros((2, 4))))


@pytest.mark.parametrize(
    ("layout", "split", "message"),
    [("cocoa", None, "choose from"), ("clips", "val", "no splits"), ("clips", None, "no clips")]
    + [(layout, None, "does not exist") for layout in ("got10k", "lasot", "imagenet-vid", "youtube-bb")]
    + [("trackingnet", None, "no folder"), ("pysot-crops", None, "not a pysot")],
)
def test_a_wrong_request_is_named(tmp_path, layout, split, message):
    with pytest.raises(InputError, match=message):
        read_dataset(layout, tmp_path, split)
