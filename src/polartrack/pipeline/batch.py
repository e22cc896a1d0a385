"""Many videos from one table of jobs."""

import hashlib
import os
import warnings
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import cv2

import polartrack
from polartrack.errors import InputError
from polartrack.formats import check_output
from polartrack.formats.files import writing
from polartrack.pipeline.boxes import Mark, Record, at_line, gather, record_mark, table
from polartrack.pipeline.run import Run
from polartrack.pipeline.save import Outputs, save, tally
from polartrack.text import read_lines
from polartrack.video import open_video

_SETTINGS = ("end", "direction", "render")


@dataclass
class Job:
    """The rows of a jobs file that share an output.

    Attributes:
        problem: what is wrong with those rows, if anything.
    """

    video: Path
    output: Path
    end: str | None = None
    direction: str = "forward"
    render: Path | None = None
    marks: list[Mark] = field(default_factory=list)
    problem: str | None = None

    @property
    def results(self) -> list[Path]:
        """The files that it makes. Each gets its name only when the whole job is done."""
        return [self.render, self.output] if self.render else [self.output]

    @property
    def finished(self) -> bool:
        return not self.problem and all(path.is_file() for path in self.results)


def read_jobs(path: Path, folder: Path) -> list[Job]:
    """Read a jobs file, whose paths are relative to itself. Tracks without an `output` go into `folder`."""
    records = table(read_lines(path))
    if not records or not any("video" in record for _, record in records):
        raise InputError(
            f"{path} lists no jobs: give a header such as video,x,y,w,h and a row for each target"
        )
    home, jobs = path.resolve().parent, dict[tuple[Path, Path], Job]()
    for number, record in records:
        new = _job(record, home, folder.resolve())
        job = jobs.setdefault((new.video, new.output), new)
        try:
            with at_line(path, number):
                if "video" not in record:
                    raise InputError("the video is missing")
                if any(name in record and getattr(new, name) != getattr(job, name) for name in _SETTINGS):
                    raise InputError(
                        "end, direction or render differs from an earlier row: name another output"
                    )
                job.marks.append(record_mark(record))
        except InputError as error:
            job.problem = job.problem or str(error)
    claims = {path.resolve(): None} | dict.fromkeys(job.video for job in jobs.values())
    owners: dict[Path, Job] = {}
    for job in jobs.values():
        for result in job.results:
            if result in claims:
                job.problem = f"output {result} would replace an input: choose another name"
            elif (other := owners.setdefault(result, job)) is not job:
                job.problem = other.problem = f"two jobs would write {result}: give each its own output"
    return list(jobs.values())


def _job(record: Record, home: Path, folder: Path) -> Job:
    video, output, render = (
        Path(os.path.normpath(home / Path(record[name].replace("\\", "/")).expanduser()))
        if name in record
        else None
        for name in ("video", "output", "render")
    )
    video = video or home / "(no video)"
    if output is None:
        if video.parent.is_relative_to(home):
            place = video.parent.relative_to(home)
        else:  # videos of one name in different folders must not share a track
            place = Path(f"{video.parent.name}-{hashlib.sha256(bytes(video.parent)).hexdigest()[:6]}")
        output = folder / place / f"{video.name if video.is_dir() else video.stem}.csv"
    return Job(video, output, record.get("end"), record.get("direction", "forward").lower(), render)


@cache
def _model(name: str, device: str) -> Any:
    cv2.setNumThreads(1)
    return polartrack.load_model(name, device=device, threads=1)


def do_job(job: Job, model: str, method: str, device: str, overwrite: bool) -> str:
    """Do one job on one thread, and say how it went. A job that fails leaves `NAME.partial.csv`."""
    if job.problem:
        raise InputError(job.problem)
    drafts = {
        path: path.with_suffix(f".partial{path.suffix}")
        for path in job.results
        if overwrite or not path.is_file()
    }
    outputs = Outputs(drafts.get(job.output), render=job.render and drafts.get(job.render), overwrite=True)
    with (
        warnings.catch_warnings(record=True, action="always") as caught,
        open_video(job.video, threads=1) as video,
    ):
        for path in drafts:
            check_output(path, overwrite, video.files)
        run = Run(
            video, gather(job.marks), end=job.end, direction=job.direction,
            model=_model(model, device), method=method, threads=1,
        )  # fmt: skip
        counts = save(run, outputs)
    for path, draft in drafts.items():
        with writing(path):
            draft.replace(path)
    return "; ".join([tally(counts), *dict.fromkeys(f"warning: {warning.message}" for warning in caught)])
