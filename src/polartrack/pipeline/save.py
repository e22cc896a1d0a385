"""Doing a run, and writing its track and render as it goes."""

from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path

from polartrack.errors import InputError
from polartrack.formats import Clip, Track, check_output, format_of, open_writer, write_track
from polartrack.formats.motion import MAX_WINDOW
from polartrack.pipeline.drawing import Style
from polartrack.pipeline.render import Renderer, check_render, render_track
from polartrack.pipeline.run import Run
from polartrack.result import Status
from polartrack.video import Video


@dataclass(frozen=True)
class Outputs:
    """Where a run's results go.

    Attributes:
        format: of `track`; by default the one that its ending names.
        smooth: a window in seconds, to write a smoothed track beside the raw one.
    """

    track: Path | None = None
    format: str | None = None
    smooth: float | None = None
    render: Path | None = None
    style: Style = field(default_factory=Style)
    overwrite: bool = False

    def check(self, video: Video, inputs: Iterable[Path] = ()) -> None:
        """Refuse now whatever would be refused after the tracking, or after another output was begun."""
        inputs = [*inputs, *video.files]
        if self.track:
            check_output(self.track, self.overwrite, inputs)
            format = format_of(self.track, self.format)
        if self.smooth is not None:
            if not self.track or format not in ("csv", "jsonl"):
                raise InputError("a smoothed track needs a .csv or .jsonl output: pass one with -o")
            if not 0 < self.smooth <= MAX_WINDOW:
                raise InputError(
                    f"cannot smooth over {self.smooth:g} s: give above 0 and up to {MAX_WINDOW:g}"
                )
        if self.render:
            check_render(self.render, inputs, self.overwrite)
            if self.track and self.track.resolve() == self.render.resolve():
                raise InputError(f"{self.render} is named for both the track and the render: rename one")


def save(run: Run, outputs: Outputs, advance: Callable[[], None] = lambda: None) -> Counter[Status]:
    """Track, write, and count the rows by status. Whatever stops it, the rows so far are in a valid file.

    Rows that must first be sorted or smoothed wait on disk and are written at the end. `advance` is called
    after each frame that is tracked, and each that is rendered afterwards.
    """
    video, counts = run.video, Counter[Status]()
    outputs.check(video)
    # Counting the frames takes a pass over the file, so it is done only for the format that needs it.
    counted = outputs.track and format_of(outputs.track, outputs.format) == "cvat" and not video.live
    clip = Clip(Path(video.name).name, video.width, video.height, video.count if counted else None)
    with closing(Track()) as store:
        with ExitStack() as stack:
            steps = stack.enter_context(closing(run.steps()))
            first = list(islice(steps, 1))  # if the tracker refuses the frames, no earlier result is touched
            writer = renderer = None
            if outputs.track and run.in_order and not outputs.smooth:
                writer = stack.enter_context(
                    open_writer(outputs.track, clip, outputs.format, overwrite=outputs.overwrite)
                )
            elif outputs.track:
                stack.callback(_write_stored, store, video, clip, outputs)
            if outputs.render and run.in_order:
                renderer = stack.enter_context(closing(Renderer(video, outputs.render, outputs.style)))
            for frame, rows in chain(first, steps):
                if writer:
                    writer.write(rows, video.displayable(frame.image) if writer.needs_images else None)
                if outputs.smooth or not run.in_order:
                    store.add(rows)
                if renderer:
                    renderer.write(frame, rows)
                counts.update(row.status for row in rows)
                advance()
        if outputs.render and not renderer:
            frames = render_track(video, store, outputs.render, outputs.style, overwrite=outputs.overwrite)
            with closing(frames):
                for _ in frames:
                    advance()
    return counts


def tally(counts: Counter[Status]) -> str:
    """What `save` counted, in words."""
    return f"{counts.total()} rows ({', '.join(f'{count} {status}' for status, count in counts.items())})"


def _write_stored(store: Track, video: Video, clip: Clip, outputs: Outputs) -> None:
    if outputs.track and len(store):
        for _ in write_track(
            store, outputs.track, clip, outputs.format, smooth=outputs.smooth, overwrite=outputs.overwrite,
            image_at=lambda number: video.displayable(video.frame(number).image),
        ):  # fmt: skip
            pass
