"""What a frame that shows the target changes: its pose, and all that is learned."""

import math

from polartrack.geometry import Pose
from polartrack.runtime import Model
from polartrack.tracking import (
    coasting,
    online,
    reporting,
    searching,
    silhouette,
    swelling,
    templates,
    turning,
)
from polartrack.tracking.choosing import APART, distance
from polartrack.tracking.finding import is_convincing
from polartrack.tracking.frames import Picture
from polartrack.tracking.looking import SCORE_MEMORY, Look
from polartrack.tracking.moving import move
from polartrack.tracking.sight import window_round
from polartrack.tracking.state import State, is_thin

_CONTESTED = 0.9
"""A look-alike with this share of the target's score makes it uncertain."""
_LEARN_ABOVE = 0.3
_DROPPED = 0.9
"""A score under this share of the usual one may come from a turn."""
_HIDDEN = 0.7
"""Under this share of its sure scores an upright target keeps its angle, and not that of what covers it."""
_RESIZING = 0.08
"""Coasting holds the size, so it needs the head, and a log size this near to the head's."""
_SPLIT, _RIVALLING, _SPLIT_FRAMES = 0.88, 0.8, 100
"""A box that shrinks so beside an object with this share of its score has split, and is uncertain so long."""
_CLOSE, _MERGED_FRAMES, _MERGED_RATE = 1.2, 10, 0.1


def follow(model: Model, state: State, picture: Picture, look: Look) -> bool:
    """Move to what was found, and learn from it as far as it can be trusted. Returns whether it is sure."""
    config, (_, choice, score) = model.config.tracking, look
    convincing = is_convincing(state, score)
    merged = _watch_rivals(state, look, convincing)
    move(state, _on_axis(state, look, _measured_pose(model, state, picture, look, merged)))
    reporting.correct(model, state, picture, look)
    swelling.watch(state)
    contested = any(rival.score > _CONTESTED * score for rival in choice.rivals)
    doubted = contested or choice.lookalike or state.suspect or state.split
    sure = score >= config.sure_above and not doubted and (convincing or not state.probation)
    if not state.probation:
        _learn(model, state, picture, look, sure, merged)
    state.missed, state.cut, state.glimpse = 0, False, picture.glimpse
    return sure


def _learn(model: Model, state: State, picture: Picture, look: Look, sure: bool, merged: bool) -> None:
    config, (findings, choice, score) = model.config.tracking, look
    convincing = is_convincing(state, score)
    if score >= _LEARN_ABOVE and not (choice.lookalike or merged):
        online.learn(model, state.online, findings.sight, findings.online, state.pose, bool(choice.rivals))
    if state.has_head:
        templates.follow_shape(state.template, state.pose)
        if sure and not merged:
            templates.refresh(model, state.template, findings.sight, look.pose)
    if sure:
        state.sure_at = state.frame
        state.proven += SCORE_MEMORY * (score - state.proven)
    if sure and convincing:
        state.search = searching.refreshed(state.search, picture, state.pose)
        spinning = abs(state.turn.spin) >= turning.SPINNING or state.roll.rate
        resizing = not state.has_head or abs(math.log(look.pose.size / state.pose.size)) > _RESIZING
        if config.coast_frames and not (choice.rivals or state.missed or merged or spinning or resizing):
            state.coast = coasting.start_coasting(picture, state.pose, score)


def _watch_rivals(state: State, look: Look, convincing: bool) -> bool:
    """Note where the look-alikes are. Returns whether a close one has merged with the target."""
    rivals = look.choice.rivals
    merged = state.crowded > 0 and not rivals
    close = any(distance(rival.pose, *look.pose[:2]) < _CLOSE for rival in rivals)
    # A box that splits in two held a look-alike as well, and either half may be the target.
    rivalled = close and not state.rivals and any(rival.score > _RIVALLING * look.score for rival in rivals)
    halved = rivalled and look.pose.size < _SPLIT * state.pose.size
    state.split = _SPLIT_FRAMES if halved else max(state.split - 1, 0)
    state.crowded = _MERGED_FRAMES if close else max(state.crowded - 1, 0)
    # Only an object seen beside a convincing target is known to be another one.
    state.rivals = [
        rival.pose[:2]
        for rival in rivals
        if convincing or any(distance(rival.pose, *known) < APART for known in state.rivals)
    ]
    return merged


def _on_axis(state: State, look: Look, pose: Pose) -> Pose:
    """Turn the box of a thin target with its mask, which keeps up with turns and bends that RSI does not."""
    if not (state.turns and state.silhouette and is_thin(state.first)):
        return pose
    now = look.findings.silhouette(pose)
    return pose._replace(angle=pose.angle + silhouette.turn(state.silhouette, now)) if now else pose


def _measured_pose(model: Model, state: State, picture: Picture, look: Look, merged: bool) -> Pose:
    """The find's centre, a smoothed size that does not swell over a `merged` look-alike, and RSI's angle."""
    config, sight, last = model.config.tracking, look.findings.sight, state.pose
    rate = config.size_rate * look.choice.candidate.fit * (_MERGED_RATE if merged else 1)
    cx, cy, w, h, angle = look.pose
    zoom = sight.window.scale / window_round(model, last).scale  # of a wider second look
    pose = Pose(cx, cy, rate * w + (1 - rate) * zoom * last.w, rate * h + (1 - rate) * zoom * last.h, angle)
    due = not (state.has_head and state.turn.steady) or state.turn.waited >= config.turn_every
    due |= state.agile or look.score < _DROPPED * state.usual
    hidden = look.score < _HIDDEN * state.proven and not (state.leans or state.roll.rate)
    if hidden or not (state.turns and config.log_polar and due):
        return pose
    turn, growth = turning.measure(model, state, picture, sight, pose)
    growth = 1.0 if state.has_head else growth  # the head's extent is the better one
    return Pose(cx, cy, pose.w * growth, pose.h * growth, angle + turn)
