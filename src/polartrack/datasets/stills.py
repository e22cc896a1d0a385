"""Readers for photographs: Pascal VOC, COCO, YOLO labels, and images with masks."""

import json
from collections.abc import Iterable
from pathlib import Path
from xml.etree import ElementTree

import cv2
import numpy as np

from polartrack.datasets.sequence import Sequence
from polartrack.errors import InputError
from polartrack.geometry import Box


def read_voc(root: Path) -> list[Sequence]:
    """`Annotations/*.xml` and `JPEGImages/`. A person's marked head counts as an object too."""
    found = []
    for file in sorted(root.glob("Annotations/*.xml")):
        image = root / "JPEGImages" / f"{file.stem}.jpg"
        for item in ElementTree.parse(file).iterfind("object"):
            if item.findtext("difficult") == "1":
                continue
            for part in [item, *item.iterfind("part[name='head']")]:
                corners = (
                    float(part.findtext(f"bndbox/{key}", "nan")) for key in ("xmin", "ymin", "xmax", "ymax")
                )
                x1, y1, x2, y2 = corners
                found.append(_still(image, Box.from_corners(x1 - 1, y1 - 1, x2, y2), part.findtext("name")))
    return found


def read_coco(root: Path) -> list[Sequence]:
    """`annotations/instances_SPLIT.json` with `SPLIT/` or `images/SPLIT/`. Crowds are left out."""
    found = []
    for file in sorted(root.glob("annotations/instances_*.json")):
        split = file.stem.removeprefix("instances_")
        folder = root / split if (root / split).is_dir() else root / "images" / split
        if not folder.is_dir():
            continue
        data = json.loads(file.read_bytes())
        images = {image["id"]: folder / image["file_name"] for image in data["images"]}
        names = {category["id"]: category["name"] for category in data["categories"]}
        found += [
            _still(images[item["image_id"]], item["bbox"], names[item["category_id"]])
            for item in data["annotations"]
            if not item.get("iscrowd") and min(item["bbox"][2:]) > 0
        ]
    return found


def read_yolo(root: Path) -> list[Sequence]:
    """`labels/**/X.txt` with rows of class, cx, cy, w, h as fractions of `images/**/X.jpg`."""
    found = []
    for file in sorted(root.glob("labels/**/*.txt")):
        image = (root / "images" / file.relative_to(root / "labels")).with_suffix(".jpg")
        size = np.tile(read_image(image, cv2.IMREAD_GRAYSCALE).shape[::-1], 2)
        for category, *values in np.array(file.read_text().split(), float).reshape(-1, 5):
            found.append(_still(image, Box.from_center(*(values * size)), f"{category:g}"))
    return found


def read_masks(root: Path) -> list[Sequence]:
    """Photographs `X.jpg` and masks `X.png` of the same name, anywhere below `root`, as in DUTS and ECSSD.

    An ImageNet name such as `n01532829_13482` gives the category.
    """
    images = {file.stem: file for file in root.rglob("*.jpg")}
    return [
        _still(images[mask.stem], mask_box(mask), mask.stem.rpartition("_")[0] or None, mask)
        for mask in sorted(root.rglob("*.png"))
        if mask.stem in images
    ]


def read_image(file: Path, flags: int) -> np.ndarray:
    """Decode an image file with OpenCV's `flags`, ignoring its orientation tag as annotations do."""
    image = cv2.imread(str(file), flags | cv2.IMREAD_IGNORE_ORIENTATION) if file.is_file() else None
    if image is None:
        raise InputError(f"{file} is missing or is not an image")
    return image


def mask_box(file: Path, *, whole: bool = False) -> np.ndarray:
    """The box round a mask's largest blob, since other blobs are often other objects. NaN if it is empty.

    `whole` is for masks of one object, which anything in front of it may cut into pieces.
    """
    mask = read_image(file, cv2.IMREAD_GRAYSCALE) > 127
    outlines, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    if not outlines:
        return np.full(4, np.nan)
    return np.array(
        cv2.boundingRect(np.vstack(outlines) if whole else max(outlines, key=cv2.contourArea)), float
    )


def _still(image: Path, box: Iterable[float], category: str | None, mask: Path | None = None) -> Sequence:
    return Sequence(image.stem, [image], np.array([[*box]], float), [mask] if mask else None, category)
