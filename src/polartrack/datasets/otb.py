"""OTB-100. `otb100.txt` lists its targets, each with the attributes that the benchmark's authors gave it."""

from functools import partial
from pathlib import Path

from polartrack.datasets.catalogue import BenchmarkSequence, Catalogue, read_names
from polartrack.datasets.files import NumberedFrames, read_regions

_ATTRIBUTES = {
    "BC": "background clutter",
    "DEF": "deformation",
    "FM": "fast motion",
    "IPR": "in-plane rotation",
    "IV": "illumination variation",
    "LR": "low resolution",
    "MB": "motion blur",
    "OCC": "occlusion",
    "OPR": "out-of-plane rotation",
    "OV": "out of view",
    "SV": "scale variation",
}
_FIRST_IMAGE = {"BlurCar1": 247, "BlurCar3": 3, "BlurCar4": 18, "David": 300, "Tiger1": 6}
_TIGER1_FRAMES = 349  # the download also annotates five earlier frames, which the benchmark skips


def otb_catalogue(root: Path) -> Catalogue:
    """`SEQ/img/0001.jpg` and 1-based `SEQ/groundtruth_rect[.N].txt`; or a folder a target, `Jogging-1`."""
    return {name: partial(_read, root, name, codes) for name, codes in otb_attributes().items()}


def otb_attributes() -> dict[str, list[str]]:
    """Each target's attribute codes, as the benchmark's authors gave them."""
    table = map(str.split, read_names(Path(__file__).with_name("otb100.txt")))
    return {name: codes for name, *codes in table}


def _read(root: Path, name: str, codes: list[str]) -> BenchmarkSequence:
    clip, _, target = name.partition("-")
    folder = root / name if (root / name).is_dir() else root / clip
    annotation = folder / "groundtruth_rect.txt"
    if target and (folder.name == clip or not annotation.is_file()):
        annotation = folder / f"groundtruth_rect.{target}.txt"
    regions = read_regions(annotation, boxes_only=True) - (1, 1, 0, 0)
    if name == "Tiger1":
        regions = regions[-_TIGER1_FRAMES:]
    first = _FIRST_IMAGE.get(name, 1)
    pattern = "%05d.jpg" if name == "Board" else "%04d.jpg"
    return BenchmarkSequence(
        name,
        NumberedFrames(folder / "img", pattern, range(first, first + len(regions))),
        regions,
        attributes=tuple(_ATTRIBUTES[code] for code in codes),
        aliases=(clip if clip == "Human4" else f"{clip}.{target}", f"{clip}_{target}") if target else (),
    )
