"""Options that several commands share. Write `model: ModelOption = DEFAULT_MODEL`."""

from typing import Annotated

import typer

from polartrack.choices import Method

ModelOption = Annotated[
    str, typer.Option("--model", help="fast, accurate, or a folder made by `polartrack train`.")
]
MethodOption = Annotated[Method, typer.Option("--method", case_sensitive=False, help="Which stages run.")]
DeviceOption = Annotated[str, typer.Option("--device", help="cpu or cuda.")]
ThreadsOption = Annotated[int | None, typer.Option("--threads", min=1, help="Threads for the networks.")]
WorkersOption = Annotated[
    int | None, typer.Option("--workers", min=1, help="Jobs at a time.  [default: one a core]")
]
RayOption = Annotated[
    str | None, typer.Option("--ray", metavar="ADDRESS", help="Run the jobs on this Ray cluster.")
]
OverwriteOption = Annotated[bool, typer.Option("--overwrite", help="Replace earlier results.")]
