import json

import cv2
import numpy as np
import pytest

from polartrack.datasets import read_dataset

BOX = [10, 20, 30, 15]


def put(path, content=None):
    path.parent.mkdir(parents=True, exist_ok=True)
    if content is not None:
        path.write_text(content)
        return
    image = np.zeros((50, 100), np.uint8)
    image[20:35, 10:40] = 255
    cv2.imwrite(path, image)


def voc(root):
    box = "<bndbox><xmin>11</xmin><ymin>21</ymin><xmax>40</xmax><ymax>35</ymax></bndbox>"
    objects = "".join(f"<object><name>cat</name><difficult>{hard}</difficult>{box}</object>" for hard in "01")
    put(root / "Annotations/a.xml", f"<annotation>{objects}</annotation>")
    put(root / "JPEGImages/a.jpg")


def coco(root):
    marks = [{"image_id": 7, "category_id": 3, "bbox": BOX, "iscrowd": crowd} for crowd in (0, 1)]
    data = {"images": [{"id": 7, "file_name": "a.jpg"}], "categories": [{"id": 3, "name": "cat"}]}
    put(root / "annotations/instances_train2017.json", json.dumps(data | {"annotations": marks}))
    put(root / "train2017/a.jpg")


def yolo(root):
    put(root / "labels/train/a.txt", "0 0.25 0.55 0.3 0.3\n")
    put(root / "images/train/a.jpg")


def masks(root):
    put(root / "images/a.jpg")
    put(root / "masks/a.png")


def davis(root):
    put(root / "JPEGImages/480p/cat/00000.jpg")
    put(root / "Annotations/480p/cat/00000.png")


def eth80(root):
    put(root / "2/4/car11-000-000.png")
    put(root / "2/4/maps/car11-000-000-map.png")


def mot(root):
    put(root / "street/gt/gt.txt", "1,1,11,21,30,15,1,1,0.9\n1,2,5,5,9,9,1,1,0.1\n2,1,0,0,9,9,1,1,1\n")
    put(root / "street/img1/000001.jpg")


@pytest.mark.parametrize("build", [voc, coco, yolo, masks, davis, eth80, mot])
def test_each_layout_gives_the_same_zero_based_box(build, tmp_path):
    build(tmp_path)
    [sequence] = read_dataset(build.__name__, tmp_path)
    np.testing.assert_allclose(sequence.regions, [BOX])
    assert sequence.frames[0].is_file()


@pytest.mark.parametrize(("build", "box"), [(davis, BOX), (masks, [20, 20, 20, 15])])
def test_a_mask_in_pieces_is_one_object_in_a_video_and_several_in_a_photograph(build, box, tmp_path):
    build(tmp_path)
    [file] = tmp_path.rglob("*.png")
    mask = cv2.imread(file)
    mask[:, 16:20] = 0
    cv2.imwrite(file, mask)
    [sequence] = read_dataset(build.__name__, tmp_path)
    np.testing.assert_allclose(sequence.regions, [box])
