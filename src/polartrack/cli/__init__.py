"""The `polartrack` command: gathers the modules of `commands/`, and words errors and warnings."""

import pkgutil
import signal
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module

import typer

from polartrack.cli import commands
from polartrack.errors import PolartrackError, PolartrackWarning

_FIRST = ["demo", "track", "ui", "batch"]


def build_app() -> typer.Typer:
    """Every command in one app, the everyday ones first."""
    app = typer.Typer(
        help="Follow marked objects through a video: position, size, rotation, and whether they are lost.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,  # Rich's help pages take longer to import than all the rest
    )
    names = [module.name for module in pkgutil.iter_modules(commands.__path__)]
    for name in sorted(names, key=lambda name: _FIRST.index(name) if name in _FIRST else len(_FIRST)):
        app.add_typer(import_module(f"{commands.__name__}.{name}").app)
    return app


def main(args: Sequence[str] | None = None) -> None:
    """Run the command line. Always ends with SystemExit."""
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)  # files close as after Ctrl-C
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("once", PolartrackWarning)
            warnings.showwarning = lambda message, *_, **__: print(f"warning: {message}", file=sys.stderr)
            build_app()(args, prog_name="polartrack")
    except (PolartrackError, OSError) as error:
        print("error:", *str(error).splitlines(), file=sys.stderr)
        sys.exit(1)
    finally:
        signal.signal(signal.SIGTERM, previous)
