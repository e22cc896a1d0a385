"""Small data sets in each benchmark's layout, cut from the generated clip."""

import cv2
import numpy as np

from tests.support.clips import make_frames, true_box, write_clip

SIZE = (160, 120)


def boxes(count, first=0):
    return np.array([true_box(number, SIZE) for number in range(first, first + count)])


def write_text(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, newline="")
    return path


def write_rows(path, rows, separator=",", end="\n"):
    lines = (separator.join(f"{value:.10g}" for value in np.ravel(row)) + end for row in rows)
    return write_text(path, "".join(lines))


def write_images(folder, pattern, numbers):
    """The clip's frames 0, 1, ... under the given numbers."""
    folder.mkdir(parents=True, exist_ok=True)
    for number, image in zip(numbers, make_frames(len(numbers), SIZE), strict=True):
        cv2.imencode(".jpg", image[..., ::-1])[1].tofile(folder / (pattern % number))


def clip(folder, count=8, regions=None):
    write_rows(folder / "groundtruth.txt", boxes(count) if regions is None else regions)
    write_clip(folder / "video.mp4", count, SIZE)
    return folder


def otb(root, name="Basketball", count=6, first=1, pattern="%04d.jpg", file="groundtruth_rect.txt", **form):
    write_images(root / name / "img", pattern, range(first, first + count))
    write_rows(root / name / file, boxes(count) + np.array([1, 1, 0, 0]), **form)
    return root


def vot(root, name="ants", regions=None, images="color"):
    regions = boxes(8) if regions is None else regions
    write_images(root / name / images, "%08d.jpg", range(1, len(regions) + 1))
    write_rows(root / name / "groundtruth.txt", regions)
    write_text(
        root / name / "sequence", f"channels.color=color/%08d.jpg\nformat=default\nfps=30\nname={name}\n"
    )
    with (root / "list.txt").open("a") as listing:
        listing.write(f"{name}\n")
    return root


def got10k(root, split="val", sequences=2, count=6):
    names = [f"GOT-10k_{split.title()}_{number + 1:06d}" for number in range(sequences)]
    write_text(root / split / "list.txt", "\n".join(names))
    for name in names:
        folder = root / split / name
        write_images(folder, "%08d.jpg", range(1, count + 1))
        write_rows(folder / "groundtruth.txt", boxes(1 if split == "test" else count))
        if split != "test":
            write_rows(folder / "absence.label", [number == 2 for number in range(count)])
            write_rows(folder / "cover.label", [0 if number in (2, 3) else 8 for number in range(count)])
            write_rows(folder / "cut_by_image.label", [0] * count)
            facts = "[METAINFO]\nurl: x\nobject_class: duck\nroot_class: animal\nresolution: (160, 120)"
            write_text(folder / "meta_info.ini", facts)
    return root


def lasot(root, name, count=6):
    folder = root / name.rpartition("-")[0] / name
    write_images(folder / "img", "%08d.jpg", range(1, count + 1))
    write_rows(folder / "groundtruth.txt", boxes(count))
    write_rows(folder / "full_occlusion.txt", [np.arange(count) == 2])
    write_rows(folder / "out_of_view.txt", [np.arange(count) == 4])
    return folder


def trackingnet(root, chunk, name, count):
    write_images(root / chunk / "frames" / name, "%d.jpg", range(count))
    write_rows(root / chunk / "anno" / f"{name}.txt", boxes(1 if chunk == "TEST" else count), end="\r\n")
    return root
