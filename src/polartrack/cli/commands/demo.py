"""`polartrack demo`."""

from itertools import count
from pathlib import Path
from typing import Annotated

import typer

from polartrack.choices import DEFAULT_MODEL, Method
from polartrack.cli.commands.track import track
from polartrack.cli.options import MethodOption, ModelOption, OverwriteOption

app = typer.Typer()


@app.command("demo")
def demo(
    folder: Annotated[
        Path | None, typer.Option("--output", "-o", help="A folder.  [default: a new polartrack-demo]")
    ] = None,
    model: ModelOption = DEFAULT_MODEL,
    method: MethodOption = Method.FUSED,
    overwrite: OverwriteOption = False,
) -> None:
    """Generate a short clip, track it, and write the CSV and the rendered video."""
    from polartrack.formats import check_output
    from polartrack.pipeline.demo import write_demo_clip

    if folder is None:
        names = (Path("polartrack-demo" + (f"-{number}" if number > 1 else "")) for number in count(1))
        folder = next(name for name in names if overwrite or not name.exists())
    clip, output, render = folder / "clip.mp4", folder / "track.csv", folder / "tracked.mp4"
    for path in (clip, output, render):
        check_output(path, overwrite)
    box = "badge=" + ",".join(f"{value:g}" for value in write_demo_clip(clip))
    typer.echo(f"polartrack track {clip} --box {box} -o {output} --render {render}", err=True)
    track(str(clip), [box], output=output, render=render, model=model, method=method, overwrite=overwrite)
