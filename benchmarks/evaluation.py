"""How `eval` scales with workers, and what scoring costs: python benchmarks/evaluation.py [CLIPS]"""

import sys
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from polartrack.choices import core_count
from polartrack.datasets import Sequence, read_dataset
from polartrack.datasets.catalogue import BenchmarkSequence
from polartrack.evaluation import evaluate
from polartrack.evaluation.benchmarks import find_benchmark
from polartrack.evaluation.report import Code, Run
from polartrack.pipeline.demo import LENGTH, demo_pose, write_demo_clip

POLYGONS = np.array([demo_pose(number).polygon().ravel() for number in range(LENGTH)])


def show(label: str, frames: int, work) -> None:
    began = time.perf_counter()
    work()
    print(f"{label:<40}{frames / (time.perf_counter() - began):>10.0f} frames/s")


def main() -> None:
    with TemporaryDirectory() as scratch:
        if len(sys.argv) > 1:
            clips = read_dataset("clips", Path(sys.argv[1]))
        else:
            write_demo_clip(video := Path(scratch, "demo.mp4"))
            clips = [Sequence(str(number), video, POLYGONS) for number in range(8 * core_count())]
        for workers in sorted({1, core_count()}):
            frames = sum(len(clip.regions) for clip in clips)
            show(f"eval, {workers} workers", frames, partial(evaluate, clips, workers=workers))
    for name in ("clips", "vot2018"):
        for count in (100, 1000):
            run = Run(POLYGONS + 3, np.full(LENGTH, Code.REGION))
            runs = {BenchmarkSequence(str(n), [], POLYGONS, size=(640, 360)): [run] for n in range(count)}
            show(
                f"score {name}, {count} sequences", count * LENGTH, partial(find_benchmark(name).score, runs)
            )


if __name__ == "__main__":
    main()
