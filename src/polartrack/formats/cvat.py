"""CVAT for video 1.1."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from xml.sax.saxutils import escape

import numpy as np

from polartrack.formats.base import Writer
from polartrack.formats.files import GrowingFile
from polartrack.formats.rows import Clip, Row
from polartrack.formats.store import Track

_END = "</annotations>\n"
_NOT_XML = re.compile("[\x00-\x1f\ufffe\uffff]")
# Upper bounds, in bytes, on one <box> and on the tags round a name.
_BOX_ROOM, _NAME_ROOM = 150, 500


class CvatWriter(Writer):
    """The format groups boxes by target, so rows wait on disk, with room claimed for them, until `close`."""

    def __init__(self, path: Path, clip: Clip) -> None:
        opening = '<?xml version="1.0" encoding="utf-8"?>\n<annotations>\n<version>1.1</version>\n'
        self._file = GrowingFile(path, opening, _END)
        self._file.reserve(_room(clip.name))
        self._clip = clip
        self._track = Track()
        self._latest: dict[str, int] = {}

    def write(self, rows: Sequence[Row], image: np.ndarray | None = None) -> None:
        room = 0
        for row in rows:
            if row.target not in self._latest:
                room += _room(row.target)
            follows = abs(row.frame - self._latest.get(row.target, -2)) == 1
            room += _BOX_ROOM * (1 if follows else 2)  # Each stretch of frames may need a closing box.
            self._latest[row.target] = row.frame
        self._file.reserve(room)
        self._track.add(rows)

    def close(self) -> None:
        with closing(self._file), closing(self._track):
            names = self._track.targets()
            size = self._clip.length or self._track.last_frame() + 1
            labels = "".join(f"<label><name>{_text(name)}</name></label>" for name in names)
            self._file.append(
                f"<meta><task><name>{_text(self._clip.name)}</name><size>{size}</size>"
                f"<mode>interpolation</mode><labels>{labels}</labels><original_size>"
                f"<width>{self._clip.width}</width><height>{self._clip.height}</height>"
                "</original_size></task></meta>\n"
            )
            for number, name in enumerate(names):
                opening = f'<track id="{number}" label="{_text(name)}" source="auto">\n'
                self._file.append(opening, "</track>\n" + _END)
                for box in _boxes(self._track.of(name), self._clip.length):
                    self._file.append(box)
                self._file.append("</track>\n", _END)


def _boxes(rows: Iterable[Row], length: int | None) -> Iterator[str]:
    """CVAT carries a box on until an `outside` one, so one closes each stretch that ends early."""
    last = None
    for row in rows:
        if row.lost:
            continue
        if last and row.frame > last.frame + 1:
            yield _box(last, outside=True)
        yield _box(row, outside=False)
        last = row
    if last and last.frame + 1 != length:
        yield _box(last, outside=True)


def _box(row: Row, outside: bool) -> str:
    x, y, w, h = row.box
    return (
        f'<box frame="{row.frame + outside}" xtl="{x:.3f}" ytl="{y:.3f}" xbr="{x + w:.3f}" ybr="{y + h:.3f}" '
        f'outside="{outside:d}" occluded="0" keyframe="1" z_order="0"/>\n'
    )


def _text(name: str) -> str:
    return escape(_NOT_XML.sub(" ", name), {'"': "&quot;"})


def _room(name: str) -> int:
    return _NAME_ROOM + 2 * len(_text(name).encode(errors="replace"))
