"""Each benchmark's reader, protocol and conventions."""

from collections import abc
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from polartrack.datasets.catalogue import BenchmarkSequence, Catalogue, catalogue_of, load
from polartrack.datasets.clips import read_clips
from polartrack.datasets.got10k import got10k_catalogue
from polartrack.datasets.lasot import lasot_catalogue
from polartrack.datasets.otb import otb_catalogue
from polartrack.datasets.sequence import Sequence
from polartrack.datasets.trackingnet import trackingnet_catalogue
from polartrack.datasets.uav123 import uav123_catalogue
from polartrack.datasets.vot import vot_catalogue
from polartrack.errors import InputError
from polartrack.evaluation.one_pass import score_got10k, score_one_pass
from polartrack.evaluation.report import Report, Runs
from polartrack.evaluation.reset import score_reset

Dataset = str | Path | abc.Sequence[Sequence]


@dataclass(frozen=True)
class Benchmark:
    """How a data set is read, run and scored.

    Attributes:
        origin: the number that its files give the first pixel.
        resets: the tracker is restarted after a failure.
        run_folder: where a sequence's numbered runs lie in a results folder; None for one file a sequence.
        server_size: how many sequences its server expects in a submission.
    """

    name: str
    catalogue: abc.Callable[[Path], Catalogue]
    scorer: abc.Callable[[Runs], Report]
    origin: int = 0
    resets: bool = False
    run_folder: str | None = None
    server_size: int | None = None

    def read(self, dataset: Dataset, *, partial: bool, frames: bool) -> list[BenchmarkSequence]:
        """The sequences in a folder, or those given. See `catalogue.load`."""
        if not isinstance(dataset, str | Path):
            catalogue = catalogue_of(dataset)
            if len(catalogue) < len(dataset):
                raise InputError("two sequences have the same name: give each its own")
        elif Path(dataset).is_dir():
            catalogue = self.catalogue(Path(dataset).resolve())
        else:
            raise InputError(f"{dataset} is not a folder: name the folder that holds the data set")
        return load(catalogue, partial=partial, frames=frames)

    def score(self, runs: Runs) -> Report:
        """The scores, or an empty report if only a server can give them."""
        return Report() if any(sequence.withheld for sequence in runs) else self.scorer(runs)


def _clips_catalogue(root: Path) -> Catalogue:
    """Clips in folders such as `drone/` and `street/` get the folder as their attribute."""
    clips = [BenchmarkSequence(**vars(clip)) for clip in read_clips(root)]
    return catalogue_of(
        replace(c, attributes=(c.name.split("/")[0],) if "/" in c.name else ()) for c in clips
    )


def _vot(name: str, lengths: tuple[int, int]) -> Benchmark:
    scorer = partial(score_reset, lengths=lengths)
    return Benchmark(name, vot_catalogue, scorer, resets=True, run_folder="baseline")


_score_as_otb = partial(score_one_pass, absent="hit", origin=1)

BENCHMARKS = (
    Benchmark("clips", _clips_catalogue, score_one_pass),
    Benchmark("otb100", otb_catalogue, _score_as_otb, origin=1),
    Benchmark("uav123", uav123_catalogue, _score_as_otb, origin=1),
    Benchmark("lasot", partial(lasot_catalogue, split="test"), partial(score_one_pass, absent="miss")),
    Benchmark(
        "got10k", partial(got10k_catalogue, split="test"), score_got10k, run_folder="", server_size=180
    ),
    Benchmark("got10k-val", partial(got10k_catalogue, split="val"), score_got10k, run_folder=""),
    Benchmark("trackingnet", partial(trackingnet_catalogue, split="TEST"), score_one_pass, server_size=511),
    _vot("vot2016", (108, 371)),
    _vot("vot2017", (100, 356)),
    _vot("vot2018", (100, 356)),
    _vot("vot2019", (46, 291)),
)


def find_benchmark(name: str) -> Benchmark:
    """A benchmark by its name, however that is hyphenated or capitalised: OTB-100 is otb100."""
    for benchmark in BENCHMARKS:
        if benchmark.name.replace("-", "") == name.lower().replace("-", "").replace("_", ""):
            return benchmark
    raise InputError(f"unknown benchmark {name!r}: choose from {', '.join(b.name for b in BENCHMARKS)}")
