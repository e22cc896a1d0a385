"""A figure of each target's path, speed and angle."""

import io
from pathlib import Path

import numpy as np

from polartrack.errors import InputError, needs_extra
from polartrack.formats.files import write_whole
from polartrack.formats.motion import smoothed, stretches
from polartrack.formats.store import Track

with needs_extra("plot"):
    from matplotlib.figure import Figure

_ENDINGS = (".png", ".svg", ".pdf")
_LONGEST_LEGEND = 20


def save_plot(track: Track, path: Path, smooth: float | None = None) -> None:
    """Write `draw`'s figure in the format that the path's ending names."""
    if path.suffix.lower() not in _ENDINGS:
        raise InputError(f"cannot draw {path}: end its name in one of {', '.join(_ENDINGS)}")
    data = io.BytesIO()
    draw(track, smooth).savefig(data, format=path.suffix[1:], dpi=130)
    write_whole(path, data.getvalue())


def draw(track: Track, smooth: float | None = None) -> Figure:
    """Plot the box's centre and angle; with `smooth` (seconds), smoothed over the faint raw track."""
    figure = Figure(figsize=(11, 5), layout="constrained")
    axes = figure.subplot_mosaic([["path", "speed"], ["path", "angle"]])
    axes["path"].set(title="Path", xlabel="x (px)", ylabel="y (px)")
    axes["path"].set_aspect("equal", adjustable="datalim")
    axes["path"].invert_yaxis()
    axes["speed"].set(title="Speed", ylabel="px/s")
    axes["angle"].set(title="Angle", xlabel="time (s)", ylabel="degrees, clockwise")
    axes["angle"].sharex(axes["speed"])
    names, lines = track.targets(), []
    for number, name in enumerate(names):
        raw = track.series(name)
        for series, alpha in [(raw, 1.0)] if smooth is None else [(raw, 0.25), (smoothed(raw, smooth), 1.0)]:
            time, x, y, speed, angle = _curves(series)
            for panel, curve in {"path": (x, y), "speed": (time, speed), "angle": (time, angle)}.items():
                (line,) = axes[panel].plot(*curve, color=f"C{number}", alpha=alpha, linewidth=1.2)
        lines.append(line)
    for panel_axes in axes.values():
        panel_axes.grid(alpha=0.3)
    if len(names) <= _LONGEST_LEGEND:
        for text in figure.legend(lines, names, loc="outside right upper").get_texts():
            text.set_parse_math(False)
    return figure


def _curves(series: np.ndarray) -> np.ndarray:
    """Time, centre x, centre y, speed and angle, with NaN between stretches so that lines break there."""
    gap = np.full((1, 5), np.nan)
    parts = [gap]
    for stretch in stretches(series):
        time, centre = stretch[:, 1], stretch[:, 2:4] + stretch[:, 4:6] / 2
        speed = np.full(len(time), np.nan)
        if len(time) > 1:
            with np.errstate(divide="ignore", invalid="ignore"):
                speed = np.hypot(*np.gradient(centre, time, axis=0).T)
        parts += [np.column_stack([time, centre, speed, stretch[:, 6]]), gap]
    return np.concatenate(parts).T
