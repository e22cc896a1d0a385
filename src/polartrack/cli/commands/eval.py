"""`polartrack eval`."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from polartrack.choices import DEFAULT_MODEL, Method
from polartrack.cli import options, scores
from polartrack.cli.progress import progress_bar

app = typer.Typer()


@app.command("eval")
def eval_command(
    dataset: Annotated[Path, typer.Argument(help="A folder of annotated clips, or a benchmark's folder.")],
    benchmark: scores.BenchmarkOption = "clips",
    model: options.ModelOption = DEFAULT_MODEL,
    method: options.MethodOption = Method.FUSED,
    device: options.DeviceOption = "cpu",
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            help="Folder for result files; a stopped run resumes there.  "
            "[default: none for clips, else one below results/]",
        ),
    ] = None,
    plot: scores.PlotOption = None,
    submission: scores.SubmissionOption = None,
    as_json: scores.JsonOption = False,
    partial: scores.PartialOption = False,
    overwrite: options.OverwriteOption = False,
    workers: options.WorkersOption = None,
    ray: options.RayOption = None,
) -> None:
    """Track a data set and score the results."""
    from polartrack.evaluation import evaluate, write_submission
    from polartrack.evaluation.benchmarks import find_benchmark
    from polartrack.evaluation.resume import default_folder
    from polartrack.evaluation.submission import check_submission

    protocol = find_benchmark(benchmark)
    if plot:
        from polartrack.evaluation.plots import check_plot, write_plot

        check_plot(plot, overwrite)
    if submission:
        check_submission(dataset, protocol, submission, overwrite)
    if output is None and protocol.name != "clips":
        output = default_folder(protocol.name, model, method, device)
    report = evaluate(
        dataset,
        benchmark,
        model=model,
        method=method,
        device=device,
        output=output,
        overwrite=overwrite,
        partial=partial,
        workers=workers,
        ray=ray,
        progress=progress_bar,
    )
    if as_json:
        print(json.dumps(report.as_json(), indent=2))
    elif report.overall:
        overall = {f"overall ({len(report.sequences)})": report.overall}
        scores.print_table("Sequence", report.sequences, report.attributes, overall)
    if output:
        print(f"Results are in {output}", file=sys.stderr)
    if submission and output:
        write_submission(dataset, output, benchmark, submission, overwrite=overwrite)
        print(f"Wrote {submission}", file=sys.stderr)
    elif not report.overall:
        print(scores.WITHHELD, file=sys.stderr)
    if plot:
        write_plot({f"{Path(model).name} {method}": report}, plot, overwrite=overwrite)
