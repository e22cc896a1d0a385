"""A track drawn on its video."""

import warnings
from collections.abc import Generator, Iterable, Sequence
from contextlib import closing
from pathlib import Path

from polartrack.errors import InputError, PolartrackWarning
from polartrack.formats import Row, Track, check_output
from polartrack.formats.files import writing
from polartrack.pipeline.drawing import Painter, Style
from polartrack.video import Frame, Video, read_ahead
from polartrack.video.encoder import Encoder

RENDER_SUFFIXES = (".mp4", ".m4v", ".mov")


def check_render(path: Path, inputs: Iterable[Path], overwrite: bool) -> None:
    """Refuse a path that a render may not take."""
    check_output(path, overwrite, inputs)
    if path.suffix.lower() not in RENDER_SUFFIXES:
        raise InputError(f"cannot render to {path}: the render is H.264 in MP4, so end its name with .mp4")


class Renderer:
    """Takes frames in order with their rows. After `close` the file plays, however early that comes."""

    def __init__(self, video: Video, path: Path, style: Style) -> None:
        self._video, self._path, self._style, self._paint = video, path, style, Painter(style)
        self._exposed: list[int] = []
        with writing(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            self._encoder = Encoder(path, video.width, video.height, video.fps, video)

    def write(self, frame: Frame, rows: Sequence[Row]) -> None:
        """Add a frame. Its image may be painted on."""
        if self._style.blur and any(row.lost for row in rows):
            self._exposed[1:] = [frame.number] if self._exposed else [frame.number] * 2
        with writing(self._path):
            self._encoder.write(self._paint(self._video.displayable(frame.image), rows), frame.time)

    def close(self) -> None:
        with writing(self._path):
            self._encoder.close()
        if self._exposed:
            first, last = self._exposed
            message = f"a target was lost between frames {first} and {last}: check that {self._path} hides it"
            warnings.warn(message, PolartrackWarning, stacklevel=2)


def render_track(
    video: Video, track: Track, path: str | Path, style: Style | None = None, *, overwrite: bool = False
) -> Generator[int]:
    """Render a finished track, from its first frame to its last, yielding each frame's number when done.

    Nothing happens until it is iterated. Closing it early leaves a shorter video.
    """
    check_render(Path(path), video.files, overwrite)
    if not len(track):
        raise InputError("the track has no rows to render")
    frames = read_ahead(video.frames(next(track.frames())[0].frame, track.last_frame() + 1))
    with closing(Renderer(video, Path(path), style or Style())) as renderer, closing(frames):
        for frame in frames:
            renderer.write(frame, track.at(frame.number))
            yield frame.number
