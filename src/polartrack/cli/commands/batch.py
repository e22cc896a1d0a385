"""`polartrack batch`."""

import sys
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from polartrack.choices import DEFAULT_MODEL, Method
from polartrack.cli.options import DeviceOption, MethodOption, ModelOption, RayOption, WorkersOption
from polartrack.cli.progress import progress_bar

app = typer.Typer()


@app.command("batch")
def batch(
    path: Annotated[
        Path,
        typer.Argument(
            metavar="JOBS.csv",
            help="A row for each target: video, x, y, w, h, and if wanted target, start, end, direction, "
            "output and render.",
        ),
    ],
    folder: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="A folder for the tracks.  [default: tracks, beside JOBS.csv]"),
    ] = None,
    model: ModelOption = DEFAULT_MODEL,
    method: MethodOption = Method.FUSED,
    device: DeviceOption = "cpu",
    workers: WorkersOption = None,
    ray: RayOption = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Do finished jobs again.")] = False,
) -> None:
    """Track many videos on all cores, skipping those that are finished."""
    from polartrack.pipeline import run_jobs
    from polartrack.pipeline.batch import do_job, read_jobs

    jobs = read_jobs(path, folder or path.parent / "tracks")
    pending, failed = [job for job in jobs if overwrite or not job.finished], 0
    if ray and Path(model).is_dir():  # a cluster's workers have their own current folder
        model = str(Path(model).resolve())
    work = partial(do_job, model=model, method=method, device=device, overwrite=overwrite)
    with (
        progress_bar("Videos", len(pending)) as advance,
        closing(run_jobs(work, pending, workers=workers, ray=ray)) as outcomes,
    ):
        for job, report, error in outcomes:
            failed += error is not None
            print(
                f"failed {job.video}: {error}" if error else f"wrote {job.output}: {report}",
                file=sys.stderr,
            )
            advance()
    typer.echo(f"{len(pending) - failed} done, {len(jobs) - len(pending)} already finished, {failed} failed")
    raise typer.Exit(1 if failed else 0)
