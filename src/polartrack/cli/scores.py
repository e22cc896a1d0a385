"""What `eval`, `score` and `bench` share: their options and their tables."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

import typer

BenchmarkOption = Annotated[
    str,
    typer.Option(
        "--benchmark",
        help="clips, otb100, uav123, lasot, got10k, got10k-val, trackingnet, or vot2016 to vot2019.",
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON in place of tables.")]
PartialOption = Annotated[bool, typer.Option("--partial", help="Go on when sequences are not on disk.")]
PlotOption = Annotated[Path | None, typer.Option("--plot", help="Draw the curves in a .png, .pdf or .svg.")]
SubmissionOption = Annotated[
    Path | None, typer.Option("--submission", help="Write a zip for GOT-10k's or TrackingNet's server.")
]
WITHHELD = "This test set is scored by its server: --submission FILE.zip writes the archive to upload."

# A figure's key -> its heading and its format.
_COLUMNS = {
    "fps": ("fps", ".1f"),
    "mean_ms": ("Mean ms", ".2f"),
    "p99_ms": ("p99 ms", ".2f"),
    "init_ms": ("Init ms", ".1f"),
    "auc": ("AUC", ".3f"),
    "precision": ("Precision", ".3f"),
    "norm_precision": ("Norm. precision", ".3f"),
    "ao": ("AO", ".3f"),
    "sr50": ("SR 0.5", ".3f"),
    "sr75": ("SR 0.75", ".3f"),
    "accuracy": ("Accuracy", ".3f"),
    "robustness": ("Robustness", ".3f"),
    "failures": ("Failures", ".4g"),
    "eao": ("EAO", ".3f"),
}


def print_table(heading: str, *sections: Mapping[str, Mapping[str, object]]) -> None:
    """Print named rows of figures, a blank line between sections. No figure is cut to fit a terminal."""
    keys = [key for key in _COLUMNS if any(key in row for section in sections for row in section.values())]
    lines = [[heading, *(_COLUMNS[key][0] for key in keys)]]
    for section in filter(None, sections):
        for name, row in section.items():
            lines.append([name, *(format(row[key], _COLUMNS[key][1]) if key in row else "" for key in keys)])
        lines.append([""] * (len(keys) + 1))
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for name, *cells in lines:
        print("  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:], strict=True)]).rstrip())
