"""`polartrack bench`."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from polartrack.choices import DEFAULT_MODEL, Method
from polartrack.cli import options, scores
from polartrack.cli.progress import progress_bar
from polartrack.errors import InputError

app = typer.Typer()


@app.command("bench")
def bench_command(
    source: Annotated[
        Path | None,
        typer.Argument(
            help="A folder of annotated clips, or a video with --box.  [default: the demo's clip]"
        ),
    ] = None,
    box: Annotated[
        str | None, typer.Option(metavar="X,Y,W,H", help="The target on a video's first frame.")
    ] = None,
    peers: Annotated[
        Path | None, typer.Option(help="A folder holding NanoTrack v2's and VitTrack's ONNX files.")
    ] = None,
    frames: Annotated[int | None, typer.Option(min=2, help="Use only each clip's first frames.")] = None,
    threads: Annotated[
        int | None, typer.Option(min=1, help="Threads for every tracker.  [default: one a core, up to 4]")
    ] = None,
    model: options.ModelOption = DEFAULT_MODEL,
    method: options.MethodOption = Method.FUSED,
    device: options.DeviceOption = "cpu",
    as_json: scores.JsonOption = False,
) -> None:
    """Time polartrack beside OpenCV's trackers on the same frames."""
    import numpy as np

    from polartrack.choices import core_count
    from polartrack.datasets import Sequence, read_dataset
    from polartrack.evaluation.speed import compare_speed
    from polartrack.pipeline.boxes import parse_box
    from polartrack.pipeline.demo import write_demo_clip

    if (source is None and box) or (source and source.is_file() and not box):
        raise InputError("a video and --box go together: give both, or a folder of annotated clips")
    threads = threads or min(core_count(), 4)
    with TemporaryDirectory() as scratch:
        if source is None:
            clip = Path(scratch, "demo.mp4")
            sequences = [Sequence("the demo's clip", clip, np.array([write_demo_clip(clip)]))]
        elif box:
            sequences = [Sequence(source.name, source, np.array([parse_box(box)]))]
        else:
            sequences = read_dataset("clips", source)
        figures = compare_speed(
            sequences,
            threads=threads,
            peers=peers,
            model=model,
            method=method,
            device=device,
            frames=frames,
            progress=progress_bar,
        )
    if as_json:
        print(json.dumps({"threads": threads, "trackers": figures}, indent=2))
        return
    scores.print_table("Tracker", {name: row for name, row in figures.items() if "skipped" not in row})
    print(f"{figures['polartrack']['updates']} updates each; threads: {threads}")
    for name, row in figures.items():
        if "skipped" in row:
            print(f"{name} was not run: {row['skipped']}")
