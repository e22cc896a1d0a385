"""Which results in a folder may be kept: only those of the same tracker on the same frames."""

import hashlib
import json
from pathlib import Path

import numpy as np

from polartrack.datasets.catalogue import BenchmarkSequence
from polartrack.errors import InputError
from polartrack.evaluation.report import Run
from polartrack.evaluation.results import ResultsFolder
from polartrack.evaluation.runs import Contestant
from polartrack.formats.files import write_whole

_MANIFEST, _STAMPS, _VERSION = "polartrack.json", ".finished", 1
# The sources that decide a tracker's answers, so that an upgrade or an edit never inherits old results.
_SOURCES = ("*.py", "tracking/*.py", "runtime/*.py", "evaluation/runs.py")


def describe(contestant: Contestant, benchmark: str) -> dict[str, object]:
    """Everything but the data that results depend on."""
    package = Path(__file__).parents[1]
    sources = (file.read_bytes() for pattern in _SOURCES for file in sorted(package.glob(pattern)))
    return {
        "version": _VERSION,
        "benchmark": benchmark,
        "model": contestant.digest,
        "method": contestant.method,
        "device": contestant.device,
        "code": _digest(*sources),
    }


def default_folder(benchmark: str, model: str | Path, method: str, device: str) -> Path:
    """A folder below `results/` whose name changes whenever the tracker does."""
    contestant = Contestant.find(model, method, device)
    mark = _digest(json.dumps(describe(contestant, benchmark)).encode())[:8]
    return Path("results", benchmark, f"{contestant.folder.name}-{method}-{mark}")


class Journal:
    """A results folder that remembers what made each result."""

    def __init__(self, results: ResultsFolder, settings: dict[str, object]) -> None:
        self._results, self._settings = results, settings
        self._manifest = json.dumps(settings, indent=2).encode()

    def open(self, sequences: list[BenchmarkSequence], overwrite: bool) -> None:
        """Claim the folder. Another tracker's results are refused, or with `overwrite` removed."""
        if conflict := self._conflict():
            if not overwrite:
                raise InputError(
                    f"{self._results.path} {conflict}: choose another folder, or pass --overwrite"
                )
            for sequence in sequences:  # all at once, so that a stopped run leaves no mixture of two trackers
                self._results.remove(sequence)
        write_whole(self._results.path / _MANIFEST, self._manifest)

    def finished(self, sequence: BenchmarkSequence) -> list[Run] | None:
        """A sequence's stored run, if neither it nor anything that made it has changed since."""
        try:
            fresh = self._stamp_file(sequence).read_bytes() == self._stamp(sequence)
        except FileNotFoundError:
            return None
        return self._results.read(sequence) if fresh else None

    def record(self, sequence: BenchmarkSequence, run: Run, seconds: np.ndarray) -> None:
        """Store a run as finished."""
        self._results.remove(sequence)
        self._results.write(sequence, run, seconds)
        write_whole(self._stamp_file(sequence), self._stamp(sequence))

    def _conflict(self) -> str | None:
        if not any(self._results.path.glob("[!.]*")):
            return None
        try:
            earlier = dict(json.loads((self._results.path / _MANIFEST).read_bytes()))
        except FileNotFoundError, ValueError, TypeError:
            return "holds files that `polartrack eval` did not write"
        changed = [key for key, value in self._settings.items() if earlier.get(key) != value]
        return f"holds results of another {', '.join(changed)}" if changed else None

    def _stamp_file(self, sequence: BenchmarkSequence) -> Path:
        return self._results.path / _STAMPS / _digest(sequence.name.encode())

    def _stamp(self, sequence: BenchmarkSequence) -> bytes:
        media = [sequence.frames] if isinstance(sequence.frames, Path) else sequence.frames
        facts = np.array([(stat.st_size, stat.st_mtime_ns) for stat in map(Path.stat, media)])
        written = (*self._results.run_files(sequence), self._results.time_file(sequence))
        inputs = self._manifest, sequence.regions.tobytes(), facts.tobytes()
        return _digest(*inputs, *map(Path.read_bytes, written)).encode()


def _digest(*parts: bytes) -> str:
    return hashlib.sha256(b"".join(parts)).hexdigest()
