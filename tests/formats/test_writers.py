"""Each format as another library reads it (cases E1 and E2)."""

import json

import cv2
import motmetrics
import numpy as np
import pandas as pd
import pytest
import supervision as sv
from datumaro.plugins.data_formats.cvat.base import CvatBase
from defusedxml import ElementTree
from pycocotools.coco import COCO

from polartrack.errors import InputError, PolartrackWarning
from polartrack.formats import ENDINGS, open_writer
from polartrack.result import Status
from tests.formats.tracks import CLIP, FRAMES, SEEN, export, make_row
from tests.support.clips import read_number, true_box

BOXES = np.array([true_box(number) for number in SEEN])
ODD_NAME = '=1+1, <b a="&">: é #'
pytestmark = pytest.mark.filterwarnings("ignore:.*left out of the YOLO set")


def read_yolo(folder):
    return sv.DetectionDataset.from_yolo(
        *(str(folder / p) for p in ("images/train", "labels/train", "data.yaml"))
    )


def read_coco(folder):
    return COCO(folder / "annotations/instances_default.json")


def test_csv(tmp_path):
    table = pd.read_csv(export(tmp_path / "t.csv"))
    assert ",".join(table) == "frame,time,target,status,score,x,y,w,h,angle,x1,y1,x2,y2,x3,y3,x4,y4"
    assert table.frame.tolist() == list(range(1, 9))
    assert table[table.status == "lost"].iloc[:, 5:].isna().all(axis=None)
    seen = table.dropna()
    assert seen.frame.tolist() == SEEN
    np.testing.assert_allclose(seen[list("xywh")], BOXES)
    np.testing.assert_allclose(seen[["x3", "y3"]], BOXES[:, :2] + BOXES[:, 2:])


def test_json_lines(tmp_path):
    table = pd.read_json(export(tmp_path / "t.jsonl"), lines=True)
    assert len(table) == 8
    assert table.dropna().frame.tolist() == SEEN
    np.testing.assert_allclose(table.dropna().box.tolist(), BOXES)


def test_mot(tmp_path):
    table = motmetrics.io.loadtxt(export(tmp_path / "t.txt"))  # which makes the pixels 0-based again
    assert table.index.tolist() == [(number + 1, 1) for number in SEEN]
    np.testing.assert_allclose(table[["X", "Y", "Width", "Height"]], BOXES)


def test_cvat(tmp_path):
    items = {item.attributes["frame"]: item.annotations for item in CvatBase(str(export(tmp_path / "t.xml")))}
    inside = {n: boxes[0].get_bbox() for n, boxes in items.items() if not boxes[0].attributes["outside"]}
    assert list(inside) == SEEN
    np.testing.assert_allclose(list(inside.values()), BOXES)
    assert sorted(set(items) - set(inside)) == [4, 9]
    assert all(boxes[0].attributes["keyframe"] for boxes in items.values())


def test_cvat_sorts_streamed_rows_and_stays_inside_the_video(tmp_path):
    with open_writer(tmp_path / "t.xml", CLIP) as writer:
        for number in (11, 10, 9):
            writer.write([make_row(number, "a"), make_row(number, "b")])
    tracks = ElementTree.parse(tmp_path / "t.xml").findall("track")
    assert [[box.get("frame") for box in track] for track in tracks] == [["9", "10", "11"]] * 2


def test_coco(tmp_path):
    coco = read_coco(export(tmp_path, "coco"))
    boxes = {}
    for image in coco.imgs.values():
        number = read_number(cv2.imread(str(tmp_path / "images/default" / image["file_name"])))
        assert image["file_name"] == f"frame_{number:06d}.jpg"
        boxes[number] = [annotation["bbox"] for annotation in coco.imgToAnns[image["id"]]]
    assert boxes == {n: [list(true_box(n))] if n in SEEN else [] for n in range(1, 9)}


def test_yolo(tmp_path):
    with pytest.warns(PolartrackWarning, match="2 frames are left out"):
        dataset = read_yolo(export(tmp_path, "yolo"))
    found = {read_number(image): (image, labels.xyxy[0]) for _, image, labels in dataset}
    assert sorted(found) == SEEN
    np.testing.assert_allclose([sv.xyxy_to_xywh(found[n][1][None])[0] for n in SEEN], BOXES, atol=0.01)
    assert np.abs(found[1][0][..., ::-1].astype(int) - FRAMES[1]).mean() < 4


def test_image_sets_clip_boxes_to_the_frame(tmp_path):
    rows = [make_row(0, box=(-10, 220, 40, 40)), make_row(1, box=(400, 0, 10, 10))]
    assert [a["bbox"] for a in read_coco(export(tmp_path / "c", "coco", rows)).anns.values()] == [
        [0, 220, 30, 20]
    ]
    ((_, _, labels),) = read_yolo(export(tmp_path / "y", "yolo", rows))
    np.testing.assert_allclose(labels.xyxy, [[0, 220, 30, 240]], atol=0.01)


def test_image_sets_take_a_frame_twice(tmp_path):
    steps = [make_row(1, "a"), make_row(2, "a"), make_row(1, "b"), make_row(2, "b", Status.LOST)]
    for format in ("coco", "yolo"):
        with open_writer(tmp_path / format, CLIP, format) as writer:
            for row in steps:
                writer.write([row], FRAMES[row.frame])
    coco = read_coco(tmp_path / "coco")
    assert (len(coco.dataset["images"]), len(coco.anns)) == (2, 3)
    assert [labels.class_id.tolist() for _, _, labels in read_yolo(tmp_path / "yolo")] == [[0, 1]]


def test_names_stay_text(tmp_path):
    rows = [make_row(0, ODD_NAME)]
    assert pd.read_csv(export(tmp_path / "t.csv", rows=rows)).target[0] == "'" + ODD_NAME
    assert json.loads(export(tmp_path / "t.jsonl", rows=rows).read_text())["target"] == ODD_NAME
    assert ElementTree.parse(export(tmp_path / "t.xml", rows=rows)).find("track").get("label") == ODD_NAME
    assert read_coco(export(tmp_path / "c", "coco", rows)).cats[1]["name"] == ODD_NAME
    assert read_yolo(export(tmp_path / "y", "yolo", rows)).classes == [ODD_NAME]


@pytest.mark.parametrize("format", ENDINGS)
def test_nothing_is_replaced_unasked(tmp_path, format):
    path = export(tmp_path / "out", format)
    with pytest.raises(InputError, match="already exists"):
        export(path, format)
    with pytest.raises(InputError, match="would replace the input"):
        export(path, format, overwrite=True, inputs=[next(path.rglob("*.jpg"), path)])


def test_overwriting_a_set_removes_only_its_old_frames(tmp_path):
    export(tmp_path, "yolo")
    (tmp_path / "images/train/mine.jpg").touch()
    export(tmp_path, "yolo", [make_row(0)], overwrite=True)
    assert sorted(path.name for path in tmp_path.glob("*/train/*")) == [
        "frame_000000.jpg",
        "frame_000000.txt",
        "mine.jpg",
    ]
