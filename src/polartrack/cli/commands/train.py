"""`polartrack train`, `export` and `ablate`."""

from pathlib import Path
from typing import Annotated

import typer

from polartrack.cli.options import OverwriteOption, WorkersOption
from polartrack.errors import InputError, needs_extra

app = typer.Typer()

DataOption = Annotated[Path, typer.Option("--data", help="The folder that the recipe's data sets are in.")]
SetOption = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change the recipe, as a line of TOML.")
]


@app.command("train")
def train_command(
    recipe: Annotated[str, typer.Argument(help="A built-in recipe's name, or a TOML file.")],
    data: DataOption = Path(),
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="The model's folder.  [default: runs/RECIPE]")
    ] = None,
    overrides: SetOption = None,
    loaders: Annotated[int, typer.Option(min=0, help="Extra processes that make the pairs.")] = 0,
) -> None:
    """Train a model and export it. Run the same command again to go on after an interruption."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    from polartrack.training.recipe import load_recipe

    settings, run = load_recipe(recipe, overrides or ()), output or Path("runs", Path(recipe).stem)
    with needs_extra("train"):
        from polartrack.training.export import export
        from polartrack.training.loop import train

    console, schedule = Console(stderr=True), settings.schedule
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("training", total=schedule.steps)

        def report(step: int, losses: dict[str, float]) -> None:
            bar.update(task, completed=step, description=f"loss {sum(losses.values()):.2f}")
            if step % schedule.checkpoint_every == 0:
                console.print(f"step {step} of {schedule.steps}: loss {sum(losses.values()):.2f}")

        main = train(settings, data, run, workers=loaders, report=report)
    if main:
        export(run, run)
        typer.echo(f"the model is in {run}")


@app.command("export")
def export_command(
    source: Annotated[str, typer.Argument(help="A training run, finished or not, or a model.")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="The model's folder.  [default: SOURCE]")
    ] = None,
    overwrite: OverwriteOption = False,
) -> None:
    """Write a model's ONNX graphs, tensors, settings and card."""
    from polartrack.runtime.folder import find_model

    with needs_extra("train"):
        from polartrack.training.export import export

    folder = Path(source) if Path(source).is_dir() else find_model(source)
    output = output or Path(source)
    if output.resolve() != folder.resolve() and any(output.glob("*")) and not overwrite:
        raise InputError(f"{output} is not empty: choose another folder, or pass --overwrite")
    export(folder, output)
    typer.echo(f"the model is in {output}")


@app.command("ablate")
def ablate_command(
    table: Annotated[str, typer.Argument(help="rptpp-5 to rptpp-9, or rsinet.")],
    clips: Annotated[Path, typer.Argument(help="Annotated clips to evaluate on.")],
    recipe: Annotated[str, typer.Option(help="The recipe that every row starts from.")] = "fast",
    data: DataOption = Path(),
    overrides: SetOption = None,
    model: Annotated[str | None, typer.Option(help="Weights for a table that needs no training.")] = None,
    output: Annotated[Path, typer.Option("--output", "-o", help="Keeps the work.")] = Path("runs/ablations"),
    workers: WorkersOption = None,
) -> None:
    """Train and evaluate each row of a paper's ablation table, and print it beside the paper's figures."""
    with needs_extra("train"):
        from polartrack.training.ablation import ablate, find_table

    chosen = find_table(table)
    outcomes = ablate(
        chosen,
        clips,
        output,
        recipe=recipe,
        overrides=overrides or (),
        data=data,
        model=model,
        workers=workers,
    )
    for index, (row, auc, gain) in enumerate(outcomes):
        if not index:
            typer.echo(f"| Row | AUC (95% interval) | Gain over the first row | Paper's {chosen.measure} |")
            typer.echo("|---|---|---|---|")
        gained = f"{gain.mean:+.3f} ({gain.low:+.3f} to {gain.high:+.3f})" if index else ""
        typer.echo(
            f"| {row.name} | {auc.mean:.3f} ({auc.low:.3f} to {auc.high:.3f}) | {gained} | {row.paper:.3f} |"
        )
