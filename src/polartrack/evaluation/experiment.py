"""Scoring a model on a data set, or scoring result files that any tracker wrote."""

import functools
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, closing, nullcontext
from pathlib import Path

from polartrack.choices import DEFAULT_MODEL, Method
from polartrack.datasets.catalogue import some
from polartrack.errors import InputError, PolartrackError
from polartrack.evaluation.benchmarks import Dataset, find_benchmark
from polartrack.evaluation.report import Report
from polartrack.evaluation.results import ResultsFolder
from polartrack.evaluation.resume import Journal, describe
from polartrack.evaluation.runs import Contestant, run_sequence
from polartrack.pipeline.workers import run_jobs

# Called with a label and a number of steps; yields the function that counts one step.
Progress = Callable[[str, int], AbstractContextManager[Callable[[], None]]]


def no_progress(label: str, steps: int) -> AbstractContextManager[Callable[[], None]]:
    """Show nothing."""
    return nullcontext(lambda: None)


def evaluate(
    dataset: Dataset,
    benchmark: str = "clips",
    *,
    model: str | Path = DEFAULT_MODEL,
    method: str = Method.FUSED,
    device: str = "cpu",
    output: str | Path | None = None,
    overwrite: bool = False,
    partial: bool = False,
    workers: int | None = None,
    ray: str | None = None,
    progress: Progress = no_progress,
) -> Report:
    """Track every sequence, several at a time on one thread each, and score the results.

    Args:
        dataset: the data set's folder, or a list of `Sequence` objects.
        output: a folder for result files. Sequences that this tracker finished there are not run again.
        overwrite: discard another tracker's results in `output`.
        partial: go on, with a warning, when some of the benchmark's sequences are not on disk.
        workers: sequences at a time; by default one a core.
        ray: the address of a Ray cluster to run them on.
    """
    protocol, contestant = find_benchmark(benchmark), Contestant.find(model, method, device)
    sequences = protocol.read(dataset, partial=partial, frames=True)
    if not ray:
        contestant.model()  # a model that cannot run fails once, before any result is touched
    journal, runs, failures = None, {}, {}
    if output is not None:
        journal = Journal(ResultsFolder(Path(output), protocol), describe(contestant, protocol.name))
        journal.open(sequences, overwrite)
        runs = {sequence: kept for sequence in sequences if (kept := journal.finished(sequence))}
    # Longest first, so that no worker is left alone with a long one at the end.
    waiting = sorted((s for s in sequences if s not in runs), key=lambda s: -len(s.regions))
    job = functools.partial(run_sequence, contestant, protocol.resets)
    with (
        progress("Tracking", len(waiting)) as step,
        closing(run_jobs(job, waiting, workers=workers, ray=ray)) as outcomes,
    ):
        for sequence, value, error in outcomes:
            if value is None:
                failures[sequence.name] = error
            else:
                runs[sequence] = [value[0]]
                if journal:
                    journal.record(sequence, *value)
            step()
    if failures:
        name = min(failures)
        raise PolartrackError(
            f"{len(failures)} of {len(sequences)} sequences failed ({some(sorted(failures))}); "
            f"{name}: {failures[name]}"
        )
    return protocol.score({sequence: runs[sequence] for sequence in sequences})


def score(
    dataset: Dataset, results: Iterable[str | Path], benchmark: str = "clips", *, partial: bool = False
) -> dict[str, Report]:
    """Score folders of result files, one a tracker, by folder name. A benchmark's frames are not needed."""
    protocol = find_benchmark(benchmark)
    folders: dict[str, Path] = {}
    for folder in map(Path, results):
        if folders.setdefault(name := folder.resolve().name, folder) != folder:
            raise InputError(f"two results folders are named {name}: rename one, since reports go by name")
    sequences = protocol.read(dataset, partial=partial, frames=False)
    return {
        name: protocol.score(ResultsFolder(folder, protocol).read_all(sequences))
        for name, folder in folders.items()
    }
