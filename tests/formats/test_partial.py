"""Whenever writing stops, what is on the disk is valid."""

import json
from contextlib import contextmanager

import numpy as np
import pytest
from defusedxml import ElementTree

from polartrack.formats import Clip, OutputError, open_writer, read_track
from polartrack.formats.files import GrowingFile
from tests.formats.tracks import make_row

IMAGE = np.zeros((8, 8, 3), np.uint8)


def coco_rows(path):
    coco = json.loads((path / "annotations/instances_default.json").read_text())
    assert {a["image_id"] for a in coco["annotations"]} <= {image["id"] for image in coco["images"]}
    assert {a["category_id"] for a in coco["annotations"]} == {c["id"] for c in coco["categories"]}
    return len(coco["annotations"])


COUNT_ROWS = {
    "csv": lambda path: len(read_track(path)),
    "jsonl": lambda path: len(read_track(path)),
    "mot": lambda path: len(np.loadtxt(path, delimiter=",")),
    "cvat": lambda path: len(ElementTree.parse(path).findall("track/box[@outside='0']")),
    "coco": coco_rows,
}


@contextmanager
def file_size_limit(size):
    resource = pytest.importorskip("resource")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.mark.parametrize("format", COUNT_ROWS)
@pytest.mark.parametrize("room", [5000, 7777])
def test_a_full_disk_keeps_every_accepted_row(tmp_path, format, room):
    path, accepted = tmp_path / "out", 0
    with (
        pytest.raises(OutputError, match="cannot write"),
        file_size_limit(room),
        open_writer(path, Clip("clip", 320, 240), format) as writer,
    ):
        for number in range(1000):
            writer.write([make_row(number, "a"), make_row(number, "b")], IMAGE)
            accepted += 2
    assert COUNT_ROWS[format](path) == accepted > 0


def test_a_full_disk_leaves_no_half_image(tmp_path):
    with (
        pytest.raises(OutputError),
        file_size_limit(300),
        open_writer(tmp_path, Clip("c", 320, 240), "yolo") as writer,
    ):
        writer.write([make_row(0)], IMAGE)
    assert not list((tmp_path / "images/train").iterdir())


@pytest.mark.parametrize("format", COUNT_ROWS)
def test_ctrl_c_in_the_middle_of_a_write(tmp_path, format, monkeypatch):
    whole = GrowingFile._write

    def half(self, data):
        monkeypatch.undo()
        whole(self, data[: len(data) // 2])
        raise KeyboardInterrupt

    with (
        pytest.raises(KeyboardInterrupt),
        open_writer(tmp_path / "out", Clip("c", 320, 240), format) as writer,
    ):
        for number in range(4):
            if number == 3:
                monkeypatch.setattr(GrowingFile, "_write", half)
            writer.write([make_row(number)], IMAGE)
    assert COUNT_ROWS[format](tmp_path / "out") == 3
