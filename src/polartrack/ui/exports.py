"""What the page can export. Files go beside the project, under names that are not yet taken."""

from collections.abc import Generator
from contextlib import closing
from itertools import count
from pathlib import Path

from polartrack.errors import InputError
from polartrack.formats import ENDINGS, Clip, Track, write_track
from polartrack.pipeline import Style, render_track
from polartrack.video import Video

_STYLES = {"render": Style(), "blurred": Style(blur=True), "centred": Style(centre=True)}
_ENDINGS = {**ENDINGS, "plot": ".png", **dict.fromkeys(_STYLES, ".mp4")}


def free_path(project: Path, kind: str) -> Path:
    """For example clip-track.csv, then clip-track-2.csv."""
    if kind not in _ENDINGS:
        raise InputError(f"there is no export {kind!r}: give one of {', '.join(_ENDINGS)}")
    stem = f"{Path(project.stem).stem}-{'track' if kind in ('csv', 'jsonl') else kind}"
    paths = (project.with_name(f"{stem}{f'-{n}' if n > 1 else ''}{_ENDINGS[kind]}") for n in count(1))
    return next(path for path in paths if not path.exists()).absolute()


def export(
    track: Track, video: Video, clip: Clip, kind: str, path: Path, smooth: float | None
) -> Generator[int]:
    """Write one export step by step, and close the track."""
    with closing(track):
        if kind in _STYLES:
            yield from render_track(video, track, path, _STYLES[kind])
        elif kind == "plot":
            from polartrack.formats.plot import save_plot

            save_plot(track, path, smooth)
        else:
            yield from write_track(
                track,
                path,
                clip,
                kind,
                image_at=lambda n: video.displayable(video.frame(n).image),
                smooth=smooth,
            )
