"""`polartrack convert` and `polartrack plot`: what can be made of a finished track."""

from contextlib import ExitStack, closing
from pathlib import Path
from typing import Annotated

import typer

from polartrack.cli.options import OverwriteOption
from polartrack.cli.progress import progress_bar

app = typer.Typer()

TrackArgument = Annotated[Path, typer.Argument(metavar="TRACK", help="A CSV or JSON Lines track.")]
SmoothOption = Annotated[
    float | None, typer.Option(metavar="SECONDS", help="Add a track smoothed over this window, such as 0.3.")
]


@app.command("convert")
def convert(
    source: TrackArgument,
    output: Annotated[Path, typer.Option("--output", "-o", help="A file, or a folder for coco and yolo.")],
    format: Annotated[
        str | None, typer.Option(help="csv, jsonl, mot, cvat, coco or yolo.  [default: by the ending]")
    ] = None,
    video: Annotated[Path | None, typer.Option(help="What was tracked; for cvat, coco and yolo.")] = None,
    smooth: SmoothOption = None,
    overwrite: OverwriteOption = False,
) -> None:
    """Write a finished track in another format, without tracking again."""
    from polartrack.formats import Clip, read_track, write_track
    from polartrack.video import open_video

    with ExitStack() as stack:
        track = stack.enter_context(closing(read_track(source)))
        clip, inputs = None, [source]
        if video:
            footage = stack.enter_context(open_video(video))
            clip = Clip(video.name, footage.width, footage.height, footage.count)
            inputs += [video, *footage.files]
        frames = write_track(
            track, output, clip, format, smooth=smooth, overwrite=overwrite, inputs=inputs,
            image_at=lambda number: footage.displayable(footage.frame(number).image),
        )  # fmt: skip
        with progress_bar("Converting", None) as advance, closing(frames):
            for _ in frames:
                advance()
    typer.echo(f"wrote {output}", err=True)


@app.command("plot")
def plot(
    source: TrackArgument,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A .png, .svg or .pdf.  [default: TRACK as .png]")
    ] = None,
    smooth: SmoothOption = None,
    overwrite: OverwriteOption = False,
) -> None:
    """Draw each target's path, and its speed and angle over time."""
    from polartrack.formats import check_output, read_track
    from polartrack.formats.plot import save_plot

    with closing(read_track(source)) as track:
        output = output or source.with_suffix(".png")
        check_output(output, overwrite, [source])
        save_plot(track, output, smooth)
    typer.echo(f"wrote {output}", err=True)
