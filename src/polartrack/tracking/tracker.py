"""The tracker's loop."""

import math
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from polartrack.choices import DEFAULT_MODEL, Method
from polartrack.errors import InputError
from polartrack.geometry import Pose, checked_pose
from polartrack.result import Details, Result, Status
from polartrack.runtime import Model, load_model
from polartrack.tracking import online, searching, templates, turning
from polartrack.tracking.choosing import Choice, choose
from polartrack.tracking.frames import Picture, as_pixels, frame_format
from polartrack.tracking.locating import Findings, locate
from polartrack.tracking.sight import Sight, see, window_round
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

    def init(self, frame: Any, box: ArrayLike) -> Result:
        """Start on the object in `box`: x, y, w, h, or four corners. Anything tracked before is forgotten."""
        model, pixels = self.model, as_pixels(frame)
        pose = checked_pose(box, pixels.shape[1], pixels.shape[0])
        picture = Picture(pixels, frame_format(pixels, pose))
        sight = self._see(picture, pose)
        self._state = State(
            method=self.method,
            format=picture.format,
            pose=pose,
            first_angle=pose.angle,
            template=templates.start_template(model, sight, pose),
            online=online.start_filter(model, picture, sight, pose),
            turn=turning.start_turning(model, sight, pose),
            search=searching.start_search(picture, pose),
        )
        return self._result(pose, 1.0, Status.TRACKING)

    def update(self, frame: Any) -> Result:
        """Find the object in the next frame."""
        state, config = self._started(), self._config
        picture = Picture(as_pixels(frame), state.format)
        last, lead = state.pose, config.momentum
        expected = Pose(
            last.cx + lead * state.velocity[0],
            last.cy + lead * state.velocity[1],
            last.w,
            last.h,
            last.angle + state.turn.spin,
        )
        findings, choice = self._look(picture, expected)
        self.debug = choice
        needed = config.lost_below
        if state.missed:
            near = choice.candidate.nearness if state.missed < config.x.get("grace", 1000) else 0
            needed = config.found_above + (config.x.get("back", 0.25) - config.found_above) * near
        if choice.score >= needed and not (choice.lookalike and config.x.get("refuse", 0)):
            return self._follow(picture, findings, choice)

        state.missed += 1
        state.turn.spin = 0.0
        if state.missed > config.x.get("wait", 1):
            reach = 0.3 * findings.sight.window.side * findings.sight.window.scale
            cx, cy = searching.next_place(state.search, picture, reach)
            far_findings, far = self._look(picture, last._replace(cx=cx, cy=cy))
            if far.score >= config.x.get("second", 0.8) * config.found_above:
                far_findings, far = self._look(
                    picture, last._replace(cx=far.candidate.pose.cx, cy=far.candidate.pose.cy)
                )
            if far.score >= config.found_above and not searching.had_twin(
                state.search, picture, far.candidate.pose
            ):
                self.debug = far
                return self._follow(picture, far_findings, far)
        return self._result(
            last, choice.score, Status.LOST, findings.details(choice.candidate) if self.details else None
        )

    def save(self, path: str | Path) -> None:
        """Write all that is known of the target to a file."""
        save_state(self._started(), self.model.fingerprint, Path(path))

    def restore(self, path: str | Path) -> None:
        """Go on from a saved state, with its method, in place of `init`. The weights must be the same."""
        self._state = load_state(Path(path), self.model.fingerprint)
        self.method = self._state.method

    def _see(self, picture: Picture, pose: Pose) -> Sight:
        window = window_round(self.model, pose)
        return see(self.model, window, picture.crop(window))

    def _look(self, picture: Picture, expected: Pose) -> tuple[Findings, Choice]:
        state = self._started()
        findings = locate(self.model, state, self._see(picture, expected))
        return findings, choose(self._config, findings.candidates, expected, state.rivals)

    def _follow(self, picture: Picture, findings: Findings, choice: Choice) -> Result:
        """Move to the chosen candidate, and learn from it if it is sure."""
        model, state, config = self.model, self._started(), self._config
        last, seen, limits = state.pose, choice.candidate.pose, state.format
        rate = config.size_rate * choice.candidate.fit
        pose = seen._replace(w=last.w + rate * (seen.w - last.w), h=last.h + rate * (seen.h - last.h))
        growth = 1.0
        if state.method != Method.RPTPP and config.log_polar:
            turn, growth = turning.measure(
                model, state.turn, findings.sight, pose, state.method == Method.RSINET
            )
            pose = pose._replace(angle=pose.angle + turn)
        if state.method != Method.RSINET:
            growth = 1.0
        longest = math.hypot(limits.width, limits.height)
        state.pose = pose = Pose(
            min(max(pose.cx, 0.0), limits.width),
            min(max(pose.cy, 0.0), limits.height),
            min(max(pose.w * growth, 1.0), longest),
            min(max(pose.h * growth, 1.0), longest),
            pose.angle,
        )
        (vx, vy), steady = state.velocity, config.x.get("vel", 0.5)
        state.velocity = (
            (0.0, 0.0)
            if state.missed
            else (vx + steady * (pose.cx - last.cx - vx), vy + steady * (pose.cy - last.cy - vy))
        )
        state.rivals = [rival.pose[:2] for rival in choice.rivals]
        contested = choice.lookalike or any(rival.score > 0.9 * choice.score for rival in choice.rivals)
        sure = choice.score >= config.sure_above and not contested
        if choice.score >= config.x.get("learn", 0.3) and not choice.lookalike:
            online.learn(model, state.online, findings.sight, findings.online, pose, bool(choice.rivals))
        if state.method != Method.RSINET:
            templates.follow_shape(state.template, pose)
            if sure:
                templates.refresh(model, state.template, findings.sight, seen)
        if sure:
            state.search = searching.refreshed(state.search, picture, pose)
        state.missed = 0
        details = findings.details(choice.candidate) if self.details else None
        r = config.x.get("out", 0)
        shown = pose._replace(w=pose.w + r * (seen.w - pose.w), h=pose.h + r * (seen.h - pose.h))
        return self._result(shown, choice.score, Status.TRACKING if sure else Status.UNCERTAIN, details)

    def _result(self, pose: Pose, score: float, status: Status, details: Details | None = None) -> Result:
        return Result(
            pose.box(), pose.polygon(), pose.angle - self._started().first_angle, score, status, details
        )

    def _started(self) -> State:
        if self._state is None:
            raise InputError("the tracker has no target yet: call init(frame, box) first")
        return self._state
