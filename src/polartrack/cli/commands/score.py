"""`polartrack score`."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from polartrack.cli import options, scores
from polartrack.errors import InputError

app = typer.Typer()


@app.command("score")
def score_command(
    groundtruth: Annotated[Path, typer.Argument(help="The data set's folder.")],
    results: Annotated[list[Path], typer.Argument(help="A folder of result files for each tracker.")],
    benchmark: scores.BenchmarkOption = "clips",
    attributes: Annotated[bool, typer.Option("--attributes", help="Add a table for each attribute.")] = False,
    plot: scores.PlotOption = None,
    submission: scores.SubmissionOption = None,
    as_json: scores.JsonOption = False,
    partial: scores.PartialOption = False,
    overwrite: options.OverwriteOption = False,
) -> None:
    """Score the result files of any trackers."""
    from polartrack.evaluation import score, write_submission

    if submission:
        if len(results) > 1 or plot:
            raise InputError("--submission takes one results folder, and no --plot")
        write_submission(groundtruth, results[0], benchmark, submission, overwrite=overwrite)
        print(f"Wrote {submission}", file=sys.stderr)
        return
    if plot:
        from polartrack.evaluation.plots import check_plot, write_plot

        check_plot(plot, overwrite)
    reports = score(groundtruth, results, benchmark, partial=partial)
    first = next(iter(reports.values()))
    if not first.overall:
        raise InputError(scores.WITHHELD)
    if as_json:
        print(json.dumps({name: report.as_json() for name, report in reports.items()}, indent=2))
    else:
        overall = {name: report.overall for name, report in reports.items()}
        scores.print_table(f"{len(first.sequences)} sequences", overall)
        for label in first.attributes if attributes else ():
            scores.print_table(label, {name: report.attributes[label] for name, report in reports.items()})
    if plot:
        write_plot(reports, plot, overwrite=overwrite)
