"""Success, precision and expected-overlap plots of several trackers."""

import io
from collections.abc import Mapping
from pathlib import Path

from polartrack.errors import InputError, needs_extra
from polartrack.evaluation.report import Report
from polartrack.formats.files import check_output, write_whole

with needs_extra("plot"):
    from matplotlib import rc_context
    from matplotlib.figure import Figure

_SUFFIXES = (".png", ".pdf", ".svg")
_LINES = ("-", "--", ":")


def check_plot(path: Path, overwrite: bool) -> None:
    """Refuse a file that `write_plot` could not write, before the long work starts."""
    if path.suffix.lower() not in _SUFFIXES:
        raise InputError(f"cannot plot to {path}: end its name with {', '.join(_SUFFIXES)}")
    check_output(path, overwrite)


def write_plot(reports: Mapping[str, Report], path: str | Path, *, overwrite: bool = False) -> None:
    """Draw a panel for each of the benchmark's curves, with the trackers ranked in its legend."""
    path, picture = Path(path), io.BytesIO()
    check_plot(path, overwrite)
    panels = list(zip(*(report.curves for report in reports.values()), strict=True))
    if not panels:
        raise InputError("there is nothing to plot: this benchmark's ground truth is withheld")
    with rc_context({"text.parse_math": False, "svg.fonttype": "none"}):
        figure = Figure((5 * len(panels), 4.2), layout="constrained")
        for axes, curves in zip(figure.subplots(1, len(panels), squeeze=False)[0], panels, strict=True):
            entries = []
            for place, ((name, report), curve) in enumerate(zip(reports.items(), curves, strict=True)):
                (line,) = axes.plot(curve.x, curve.y, _LINES[place // 10 % len(_LINES)])
                score = report.overall.get(curve.score)
                entries.append((score or 0, line, name if score is None else f"[{score:.3f}] {name}"))
            _, lines, labels = zip(*sorted(entries, key=lambda entry: -entry[0]), strict=True)
            axes.legend(lines, labels, fontsize="small")
            axes.set(title=curve.title, xlabel=curve.x_label, ylabel=curve.y_label, ylim=(0, 1), xmargin=0)
            axes.grid(alpha=0.3)
        figure.savefig(picture, format=path.suffix[1:].lower(), dpi=150)
    write_whole(path, picture.getvalue())
