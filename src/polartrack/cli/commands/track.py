"""`polartrack track`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from polartrack.choices import DEFAULT_MODEL, Method
from polartrack.cli.options import DeviceOption, MethodOption, ModelOption, OverwriteOption, ThreadsOption
from polartrack.cli.progress import progress_bar
from polartrack.errors import InputError

app = typer.Typer()


@app.command("track")
def track(
    source: Annotated[
        str, typer.Argument(metavar="VIDEO", help="A video, a folder of images, a camera's number or a URL.")
    ],
    box: Annotated[
        list[str] | None,
        typer.Option(
            metavar="X,Y,W,H",
            help="A target, in pixels; or its four corners. Repeat for more. NAME@FRAME=X,Y,W,H names it and "
            "places it on a frame or time; a further box of that name is a correction.",
        ),
    ] = None,
    boxes: Annotated[Path | None, typer.Option(metavar="FILE", help="Boxes from a text or CSV file.")] = None,
    start: Annotated[
        str | None, typer.Option(metavar="WHEN", help="Where the boxes are: a frame, or a time (2.5s, 1:30).")
    ] = None,
    end: Annotated[str | None, typer.Option(metavar="WHEN", help="Stop before this frame or time.")] = None,
    direction: Annotated[str, typer.Option(help="From the start: forward, backward or both.")] = "forward",
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="The track.  [default: VIDEO's name as .csv, here]")
    ] = None,
    format: Annotated[
        str | None, typer.Option(help="csv, jsonl, mot, cvat, coco or yolo.  [default: by the ending]")
    ] = None,
    smooth: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="Add a track smoothed over this window.")
    ] = None,
    render: Annotated[Path | None, typer.Option(help="An .mp4 with the track drawn on it.")] = None,
    blur: Annotated[bool, typer.Option("--blur", help="In the render, hide the targets.")] = False,
    centre: Annotated[
        bool, typer.Option("--centre", "--center", help="In the render, keep the first target in the middle.")
    ] = False,
    details: Annotated[
        bool, typer.Option("--details", help="In the render, draw the points and the score map.")
    ] = False,
    fps: Annotated[float | None, typer.Option(help="The rate of a folder of images.  [default: 30]")] = None,
    model: ModelOption = DEFAULT_MODEL,
    method: MethodOption = Method.FUSED,
    device: DeviceOption = "cpu",
    threads: ThreadsOption = None,
    overwrite: OverwriteOption = False,
) -> None:
    """Follow objects through a video."""
    from polartrack.formats import ENDINGS, format_of
    from polartrack.pipeline import Run, Style
    from polartrack.pipeline.boxes import gather, parse_mark, read_marks
    from polartrack.pipeline.save import Outputs, save, tally
    from polartrack.video import LiveVideo, open_video, public_name

    if not box and not boxes:
        page = f"polartrack ui {shlex.quote(public_name(source))}"
        raise InputError(f"no box: pass --box X,Y,W,H, or point at the object with `{page}`")
    if (blur or centre or details) and not render:
        raise InputError("--blur, --centre and --details change the render: pass --render out.mp4")
    if details and direction.lower() != "forward":
        raise InputError("--details is drawn while tracking forward only: drop it or --direction")
    targets = gather([*(read_marks(boxes) if boxes else ()), *map(parse_mark, box or ())])
    with open_video(source, fps=fps, threads=threads) as video:
        if output is None and (format or smooth or not render):
            name = "live" if video.live else Path(source).resolve().stem
            output = Path(name + (ENDINGS[format_of("track.csv", format)] or f"-{format}"))
        outputs = Outputs(output, format, smooth, render, Style(blur, centre), overwrite)
        outputs.check(video, [boxes] if boxes else [])
        run = Run(
            video, targets, start=start, end=end, direction=direction.lower(),
            model=model, method=method, device=device, threads=threads, details=details,
        )  # fmt: skip
        total = run.count_hint and run.count_hint * (2 if render and not run.in_order else 1)
        try:
            with progress_bar("Tracking", total) as advance:
                counts = save(run, outputs, advance)
        except KeyboardInterrupt:
            typer.echo("stopped: what was tracked so far is kept", err=True)
            raise typer.Exit(130) from None
        finally:
            if isinstance(video, LiveVideo):
                typer.echo(f"dropped {video.dropped} frames to stay with the live source", err=True)
    written = " and ".join(str(path) for path in (output, render) if path)
    typer.echo(f"wrote {written}: {tally(counts)}", err=True)
