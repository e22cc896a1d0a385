"""What a person can do on the page, apart from HTTP."""

import hashlib
import threading
import time
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from polartrack.errors import InputError
from polartrack.formats import Clip, Row
from polartrack.geometry import Pose, checked_pose
from polartrack.pipeline import MAX_TARGETS, Run, Target
from polartrack.result import Result, Status
from polartrack.ui.exports import export, free_path
from polartrack.ui.job import Job
from polartrack.ui.pictures import Pictures
from polartrack.ui.project import Project, Subject
from polartrack.video import Frame, Video

MAX_NAME = 100
_SAVE_SECONDS = 0.25


class Editor:
    """One video and its project. Safe to call from several threads. `options` go to the pipeline's `Run`."""

    def __init__(self, video: Video, project: Path, **options: Any) -> None:
        self._video, self._options = video, options
        self._clip = Clip(Path(video.name).name, video.width, video.height, video.count)
        self._project = Project(project, self._clip, _fingerprint(video))
        self.pictures = Pictures(video)
        self._lock = threading.RLock()
        self._job: Job | None = None
        self._unsaved: list[Row] = []
        self._newest: Frame | None = None

    def close(self) -> None:
        self.stop()
        with self._lock:
            self._project.close()

    def state(self, frame: int, follow: bool = False) -> dict[str, Any]:
        """All that the page shows at a frame, or with `follow` at the newest tracked one. It is all saved."""
        with self._lock:
            job = self._job and self._job.describe()
            self._save()
            if follow and self._newest:
                self.pictures.offered, frame = self._newest, self._newest.number
            frame = min(max(frame, 0), self._video.count - 1)
            project = self._project
            rows = {row.target: row for row in project.track.at(frame)}
            targets = [
                {
                    "id": id,
                    "name": target.name,
                    "keyframes": sorted(target.keyframes),
                    "spans": project.spans(id),
                }
                | _describe(rows.get(id), target.keyframes.get(frame))
                for id, target in project.targets.items()
            ]
            return {
                "video": vars(self._clip) | {"fps": self._video.fps},
                "project": project.path.name,
                "frame": frame,
                "time": float(self._video.times[frame]),
                "targets": targets,
                "undo": project.last_step,
                "job": job,
            }

    def draw(self, id: str | None, frame: int, pose: Pose) -> str:
        """Set a target's box on a frame, or with no `id` make a new target. Returns the id."""
        self._video.check_number(frame)
        checked = checked_pose(_region(pose), self._clip.width, self._clip.height)
        pose = pose if pose.angle else checked
        with self._change("draw box") as project:
            if id is None and len(project.targets) == MAX_TARGETS:
                raise InputError(f"a project holds at most {MAX_TARGETS} targets")
            id = id or project.new_target()
            self._target(id).keyframes[frame] = pose
            result = Result(pose.box(), pose.polygon(), self._angle(id, frame, pose), 1.0, Status.TRACKING)
            project.add([Row.of(result, frame, float(self._video.times[frame]), id)])
        return id

    def rename(self, id: str, name: str) -> None:
        name = " ".join(name.split())
        with self._change("rename") as project:
            if not 0 < len(name) <= MAX_NAME:
                raise InputError(f"give a name of 1 to {MAX_NAME} characters")
            if any(target.name == name for other, target in project.targets.items() if other != id):
                raise InputError(f"another target is called {name}: give each its own name")
            self._target(id).name = name

    def remove(self, id: str) -> None:
        with self._change(f"remove {self._target(id).name}") as project:
            project.clear(id, 0, self._video.count)
            del project.targets[id]

    def clear(self, id: str, frame: int) -> None:
        """Remove a target's boxes from a frame up to the next one that was drawn."""
        self._video.check_number(frame)
        with self._change("clear boxes") as project:
            later = (key for key in self._target(id).keyframes if key > frame)
            project.clear(id, frame, min(later, default=self._video.count))

    def undo(self) -> None:
        with self._idle():
            self._project.undo()

    def track(self, frame: int, backward: bool, selected: str | None) -> str:
        """Start tracking on from a frame, to the end of the video. Returns the job's id."""
        self._video.check_number(frame)
        sign, direction = (-1, "backward") if backward else (1, "forward")
        with self._idle():
            starts = self._starts(frame, sign, selected)
            targets = []
            for id, row in starts.items():
                drawn = self._project.targets[id].keyframes.items()
                ahead = {key: _region(pose) for key, pose in drawn if sign * (key - row.frame) >= 0}
                targets.append(Target(id, {row.frame: row.polygon, **ahead}))
            run = Run(self._video, targets, direction=direction, **self._options)
            with self._project.step(f"track {direction}"):
                self._newest = None
            self._job = Job(f"Tracking {direction}", self._follow(run, starts), run.count_hint or 0)
            return self._job.id

    def export(self, kind: str, smooth: float | None) -> str:
        """Start writing one of the exports. Returns the job's id."""
        with self._idle():
            path, track = free_path(self._project.path, kind), self._project.named_track()
            if not len(track):
                raise InputError("there is nothing to export yet: draw a box and track it")
            total = track.last_frame() + 1 - next(track.frames())[0].frame
            self._job = Job(
                "Exporting", export(track, self._video, self._clip, kind, path, smooth), total, path
            )
            return self._job.id

    def stop(self) -> None:
        if self._job:
            self._job.stop()

    @contextmanager
    def _idle(self) -> Iterator[None]:
        with self._lock:
            if self._job and self._job.running:
                raise InputError("wait for the work in progress, or stop it")
            yield

    @contextmanager
    def _change(self, label: str) -> Iterator[Project]:
        with self._idle(), self._project.step(label):
            yield self._project

    def _target(self, id: str) -> Subject:
        if id not in self._project.targets:
            raise InputError("that target no longer exists")
        return self._project.targets[id]

    def _starts(self, frame: int, sign: int, selected: str | None) -> dict[str, Row]:
        """The row that each target is tracked from. Finished tracks are left alone unless asked for."""
        project, starts = self._project, {}
        for id, target in project.targets.items():
            for start in [
                frame,
                *sorted(key for key in target.keyframes if sign * (key - frame) > 0)[::sign],
            ]:
                row = project.row(id, start)
                drawn_here = start == frame and frame in target.keyframes
                if row and not row.lost and (drawn_here or not project.row(id, start + sign)):
                    starts[id] = row
                    break
            else:  # a run that stopped while the target was lost goes on from its last box
                stopped = project.row(id, frame) and not project.row(id, frame + sign)
                if stopped and (row := self._last_found(id, frame, sign)):
                    starts[id] = row
        if not starts and selected in project.targets and (row := self._last_found(selected, frame, sign)):
            starts[selected] = row
        if not starts:
            raise InputError("there is no box to track from: drag one round the object on this frame")
        return starts

    def _last_found(self, id: str, frame: int, sign: int) -> Row | None:
        found = self._project.found(id)
        behind = found[sign * (found - frame) <= 0][::sign]
        return self._project.row(id, int(behind[-1])) if len(behind) else None

    def _angle(self, id: str, frame: int, pose: Pose) -> float:
        """The angle of a drawn box: that of the target's nearest box, plus the tilt between the two."""
        found = self._project.found(id)
        if set(found[:2].tolist()) <= {frame}:
            return 0.0
        nearest = self._project.row(id, int(found[np.abs(found - frame).argmin()]))
        assert nearest
        return nearest.angle + (pose.angle - Pose.from_region(nearest.polygon).angle + 45) % 90 - 45

    def _follow(self, run: Run, starts: dict[str, Row]) -> Generator[None]:
        saved = time.monotonic()
        try:
            with closing(run.steps()) as steps:
                for frame, rows in steps:
                    with self._lock:
                        self._newest = frame
                        for row in rows:
                            if row.frame != (start := starts[row.target]).frame:
                                self._unsaved.append(replace(row, angle=start.angle + row.angle))
                    if time.monotonic() > saved + _SAVE_SECONDS:
                        self._save()
                        saved = time.monotonic()
                    yield
        finally:
            self._save()

    def _save(self) -> None:
        with self._lock:
            if self._unsaved:
                try:
                    self._project.add(self._unsaved)
                finally:
                    self._unsaved = []


def _region(pose: Pose) -> ArrayLike:
    return pose.polygon() if pose.angle else pose.box()


def _describe(row: Row | None, drawn: Pose | None) -> dict[str, object]:
    if row is None:
        return {}
    pose = None if row.lost else (drawn or Pose.from_region(row.polygon))._asdict()
    return {"status": row.status, "score": float(row.score), "angle": row.angle, "pose": pose}


def _fingerprint(video: Video) -> str:
    """Tells videos apart wherever they are moved or copied, without reading them whole."""
    with video.files[0].open("rb") as file:
        return f"{video.width}x{video.height}x{video.count} {hashlib.sha256(file.read(1 << 20)).hexdigest()}"
