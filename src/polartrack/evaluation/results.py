"""Folders of result files, in the layout and pixel origin that each benchmark's toolkits use."""

import glob
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from polartrack.datasets.catalogue import BenchmarkSequence, some
from polartrack.datasets.files import as_regions, read_rows
from polartrack.errors import InputError, MissingFileError
from polartrack.evaluation.benchmarks import Benchmark
from polartrack.evaluation.report import Code, Run, Runs
from polartrack.formats.files import write_whole

DECIMALS = 4


@dataclass(frozen=True)
class ResultsFolder:
    """One tracker's results on one benchmark."""

    path: Path
    benchmark: Benchmark

    def read_all(self, sequences: list[BenchmarkSequence]) -> Runs:
        """Every sequence's runs. A missing file or one of the wrong length is an error."""
        if not self.path.is_dir():
            raise InputError(f"{self.path} is not a folder: name a folder of one tracker's result files")
        if missing := [sequence.name for sequence in sequences if not self.run_files(sequence)]:
            raise MissingFileError(
                f"{self.path} has no result for {len(missing)} of {len(sequences)} sequences: "
                f"{some(missing)} (looked for {self._first_run(missing[0])})"
            )
        return {sequence: self.read(sequence) for sequence in sequences}

    def read(self, sequence: BenchmarkSequence) -> list[Run]:
        """A sequence's runs, 0-based."""
        return [self._read_run(file, sequence) for file in self.run_files(sequence)]

    def write(self, sequence: BenchmarkSequence, run: Run, seconds: np.ndarray) -> None:
        """Store a run and its time on each frame, under every name that a toolkit may look for."""
        for name in (sequence.name, *sequence.aliases):
            write_whole(self._first_run(name), self.text(run).encode())
        write_whole(self.time_file(sequence), "".join(f"{value:.6f}\n" for value in seconds).encode())

    def remove(self, sequence: BenchmarkSequence) -> None:
        """Delete a sequence's results."""
        while files := self.run_files(sequence):
            for file in files:
                file.unlink()
        self.time_file(sequence).unlink(missing_ok=True)

    def text(self, run: Run) -> str:
        """A run as comma-separated rows."""
        rows = (run.regions + self._origin(run.regions)).tolist()
        return "".join(
            ",".join(f"{value:.{DECIMALS}f}" for value in row) + "\n" if code == Code.REGION else f"{code}\n"
            for row, code in zip(rows, run.codes, strict=True)
        )

    def run_files(self, sequence: BenchmarkSequence) -> list[Path]:
        """The files that hold a sequence's runs."""
        if self.benchmark.run_folder is not None:
            folder = self._first_run(sequence.name).parent
            return sorted(folder.glob(f"{glob.escape(sequence.name)}_[0-9][0-9][0-9].txt"))
        return [file for file in map(self._first_run, (sequence.name, *sequence.aliases)) if file.is_file()][
            :1
        ]

    def time_file(self, sequence: BenchmarkSequence) -> Path:
        """The file of seconds spent on each frame."""
        flat = self.benchmark.run_folder is None
        folder = self.path / "times" if flat else self._first_run(sequence.name).parent
        return folder / f"{sequence.name}_time.txt"

    def _first_run(self, name: str) -> Path:
        if self.benchmark.run_folder is None:
            return self.path / f"{name}.txt"
        return self.path / self.benchmark.run_folder / name / f"{name}_001.txt"

    def _origin(self, regions: np.ndarray) -> np.ndarray:
        return self.benchmark.origin * (np.array([1, 1, 0, 0]) if regions.shape[1] == 4 else np.ones(8))

    def _read_run(self, file: Path, sequence: BenchmarkSequence) -> Run:
        rows = read_rows(file)
        if len(rows) != len(sequence.regions):
            raise InputError(
                f"{file} has {len(rows)} rows, but {sequence.name} has {len(sequence.regions)} frames"
            )
        codes = np.full(len(rows), Code.REGION)
        if self.benchmark.resets:
            if rows[0] != [Code.INITIALISED]:
                raise InputError(f"{file} does not start with the row 1: it is not from VOT's reset protocol")
            for index, row in enumerate(rows):
                if row in ([Code.SKIPPED], [Code.INITIALISED], [Code.FAILED]):
                    codes[index], rows[index] = row[0], [np.nan]
        regions = as_regions(rows, file)
        return Run(regions - self._origin(regions), codes)
