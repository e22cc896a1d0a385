"""The tracker's loop."""

from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from polartrack.choices import DEFAULT_MODEL, Method
from polartrack.errors import InputError
from polartrack.geometry import checked_pose
from polartrack.result import Details, Result, Status
from polartrack.runtime import Model, load_model
from polartrack.tracking import aligning, coasting, following, online, rolling, searching, templates, turning
from polartrack.tracking.finding import Finder
from polartrack.tracking.frames import Picture, as_pixels, frame_format
from polartrack.tracking.locating import calibrate
from polartrack.tracking.moving import expected_pose, miss, move
from polartrack.tracking.reporting import carry_on, report
from polartrack.tracking.sight import see, window_round
from polartrack.tracking.state import State, load_state, save_state


class Tracker:
    """Follows one object.

    Args:
        model: a shipped model's name, a folder made by ``polartrack train``, or what `load_model` returned.
        method: ``fused``, ``rptpp`` or ``rsinet``.
        device: ``cpu`` or ``cuda``; a loaded model keeps its own.
        threads: for the networks; a loaded model keeps its own.
        details: give each result the score map and the nine points.
    """

    def __init__(
        self,
        model: str | Path | Model = DEFAULT_MODEL,
        method: str = Method.FUSED,
        *,
        device: str = "cpu",
        threads: int | None = None,
        details: bool = False,
    ) -> None:
        if method not in list(Method):
            raise InputError(f"method is {method!r}: use {', '.join(Method)}")
        self.model = model if isinstance(model, Model) else load_model(model, device, threads)
        self.method, self.details = Method(method), details
        self._config = self.model.config.tracking
        self._state: State | None = None
        self._details: Details | None = None

    def init(self, frame: Any, box: ArrayLike) -> Result:
        """Start on the object in `box`: x, y, w, h, or four corners. Anything tracked before is forgotten."""
        model, pixels = self.model, as_pixels(frame)
        pose = checked_pose(box, pixels.shape[1], pixels.shape[0])
        picture = Picture(pixels, frame_format(pixels, pose))
        window = window_round(model, pose)
        sight = see(model, window, picture.crop(window))
        self._state = State(
            method=self.method,
            format=picture.format,
            first=pose,
            pose=pose,
            good=pose,
            template=templates.start_template(model, sight, pose),
            align=aligning.start_aligning(model, picture, sight, pose)
            if self.method == Method.FUSED
            else None,
            online=online.start_filter(model, picture, sight, pose),
            turn=turning.start_turning(model, sight, pose),
            roll=rolling.start_rolling(picture),
            search=searching.start_search(picture, pose),
            glimpse=picture.glimpse,
        )
        if self._state.has_head:
            calibrate(model, self._state, sight)
        return self._result(1.0, Status.TRACKING)

    def update(self, frame: Any) -> Result:
        """Find the object in the next frame."""
        state, config = self._started(), self._config
        picture = Picture(as_pixels(frame), state.format)
        state.frame += 1
        state.turn.waited += 1
        kept, state.coast = state.coast, None
        # At full speed, so that a fast target leaves its background out of the short reach of coasting.
        ahead = expected_pose(state, 1)
        if kept and (pose := coasting.coast(kept, picture, ahead, config.coast_above)):
            kept.frames += 1
            state.coast = kept if kept.frames < config.coast_frames else None
            move(state, pose)
            carry_on(state)
            return self._result(kept.score, Status.TRACKING, self._details)

        look, found = Finder(self.model, state, picture).find(expected_pose(state, config.momentum))
        if found:
            sure = following.follow(self.model, state, picture, look)
            status = Status.TRACKING if sure else Status.UNCERTAIN
        else:
            miss(state)
            status = Status.UNCERTAIN if look.is_lookalike(config) else Status.LOST
        self._details = look.findings.details(look.choice.candidate) if self.details else None
        return self._result(look.score, status, self._details)

    def save(self, path: str | Path) -> None:
        """Write all that is known of the target to a file."""
        save_state(self._started(), self.model.fingerprint, Path(path))

    def restore(self, path: str | Path) -> None:
        """Go on from a saved state, with its method, in place of `init`. The weights must be the same."""
        self._state = load_state(Path(path), self.model.fingerprint)
        self.method, self._details = self._state.method, None

    def _result(self, score: float, status: Status, details: Details | None = None) -> Result:
        state = self._started()
        pose = report(state, weak=score < self._config.sure_above)
        return Result(pose.box(), pose.polygon(), pose.angle - state.first.angle, score, status, details)

    def _started(self) -> State:
        if self._state is None:
            raise InputError("the tracker has no target yet: call init(frame, box) first")
        return self._state
