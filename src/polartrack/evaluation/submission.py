"""Archives for the GOT-10k and TrackingNet servers, which score a malformed one without saying why."""

import io
import zipfile
from pathlib import Path

import numpy as np

from polartrack.datasets.catalogue import BenchmarkSequence
from polartrack.datasets.files import read_rows
from polartrack.errors import InputError
from polartrack.evaluation.benchmarks import Benchmark, Dataset, find_benchmark
from polartrack.evaluation.results import ResultsFolder
from polartrack.formats.files import check_output, write_whole


def write_submission(
    dataset: Dataset, results: str | Path, benchmark: str, archive: str | Path, *, overwrite: bool = False
) -> None:
    """Check a results folder against the test set, then zip it in the server's form.

    The rows are written anew with commas, and files that the server does not expect are left out.
    """
    folder = ResultsFolder(Path(results), find_benchmark(benchmark))
    sequences = check_submission(dataset, folder.benchmark, Path(archive), overwrite)
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as packed:
        for sequence, runs in folder.read_all(sequences).items():
            for file, run in zip(folder.run_files(sequence), runs, strict=True):
                if run.regions.shape[1] != 4 or not np.isfinite(run.regions).all():
                    raise InputError(f"{file} has a row that is not four finite numbers: give x,y,w,h")
                packed.writestr(file.relative_to(folder.path).as_posix(), folder.text(run))
            if folder.benchmark.run_folder is not None:
                file = folder.time_file(sequence)
                packed.writestr(file.relative_to(folder.path).as_posix(), _times(file, sequence, len(runs)))
    write_whole(Path(archive), buffer.getvalue())


def check_submission(
    dataset: Dataset, benchmark: Benchmark, archive: Path, overwrite: bool
) -> list[BenchmarkSequence]:
    """What can be checked before any tracking. Returns the test set."""
    check_output(archive, overwrite)
    if benchmark.server_size is None:
        raise InputError("only the got10k and trackingnet benchmarks take submissions")
    sequences = benchmark.read(dataset, partial=False, frames=True)
    tests = sum(sequence.withheld for sequence in sequences)
    if not tests == len(sequences) == benchmark.server_size:
        raise InputError(
            f"the server expects {benchmark.server_size} test sequences, but the data set has {tests}: "
            "name the complete test set"
        )
    return sequences


def _times(file: Path, sequence: BenchmarkSequence, runs: int) -> str:
    rows = read_rows(file)
    if len(rows) != len(sequence.regions) or any(len(row) != runs for row in rows):
        raise InputError(
            f"{file} must have {len(sequence.regions)} rows of seconds, with a column for each run"
        )
    return "".join(",".join(f"{value:.6f}" for value in row) + "\n" for row in rows)
