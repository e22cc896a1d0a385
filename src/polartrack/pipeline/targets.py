"""What to track, and over which frames."""

import math
import operator
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from polartrack.errors import InputError
from polartrack.geometry import checked_pose
from polartrack.video import Video

MAX_TARGETS = 256

Moment = int | str
"""A frame number, or a time as text: "2.5s", "1:30", "1:02:03.5"."""


@dataclass(frozen=True)
class Target:
    """One object, and the boxes that a person gave for it.

    Attributes:
        keyframes: x, y, w, h or four corners, by frame or time; under None, the box on the start frame.
            Tracking begins at the first that it meets, and starts afresh from each later one.
    """

    name: str
    keyframes: Mapping[Any, ArrayLike]


Boxes = Iterable[ArrayLike | Target] | Mapping[str, ArrayLike]


class Leg(NamedTuple):
    """One pass over the frames from `first` towards `stop` (exclusive; None is the video's end).

    Attributes:
        keyframes: each target's boxes by frame number.
        silent: whether a target's row on its first keyframe is left to another pass.
        seconds: when to stop a live source, whose frames cannot be looked up by time.
    """

    first: int
    stop: int | None
    backward: bool
    keyframes: dict[str, dict[int, ArrayLike]]
    silent: bool = False
    seconds: float = math.inf


def as_targets(boxes: Boxes) -> list[Target]:
    """Make plain boxes into targets, named by their place from "0"."""
    if isinstance(boxes, Mapping):
        boxes = [Target(str(name), {None: box}) for name, box in boxes.items()]
    targets: dict[str, Target] = {}
    for place, box in enumerate(boxes):
        if place == MAX_TARGETS:
            raise InputError(f"more than {MAX_TARGETS} targets: split them over several runs")
        if np.isscalar(box):
            raise InputError(f"boxes holds {box!r}, not a box: give a list of them, as in [(x, y, w, h)]")
        target = box if isinstance(box, Target) else Target(str(place), {None: box})
        if not target.name or target.name in targets:
            raise InputError(f"target name {target.name!r} is empty or used twice: give each its own")
        targets[target.name] = target
    if not targets:
        raise InputError("no box to track: give at least one")
    return list(targets.values())


def frame_number(moment: Moment, video: Video) -> int:
    """The frame that a number or a time names."""
    seconds = _seconds(moment)
    return int(moment) if seconds is None else video.number_at(seconds)


def _seconds(moment: Moment) -> float | None:
    """The time that a moment names; None for a frame number."""
    text = str(moment).strip().lower()
    if re.fullmatch(r"\d{1,15}", text):
        return None
    clock = re.fullmatch(r"(?:(?:(\d+):)?(\d+):)?(\d+(?:[.,]\d*)?|\.\d+)\s*(s|sec)?", text)
    if not clock or not (clock[2] or clock[4]):
        raise InputError(
            f"{moment!r} is no frame or time: give a frame from 0, or a time such as 2.5s or 1:30"
        )
    hours, minutes, seconds = (float((part or "0").replace(",", ".")) for part in clock.groups()[:3])
    return 3600 * hours + 60 * minutes + seconds


def plan(video: Video, boxes: Boxes, start: Moment | None, end: Moment | None, direction: str) -> list[Leg]:
    """Check a request against its video, and lay out the passes that serve it."""
    if direction not in ("forward", "backward", "both"):
        raise InputError(f"direction is {direction!r}: give forward, backward or both")
    targets, backward = as_targets(boxes), direction == "backward"
    first = frame_number(start, video) if start is not None else video.count - 1 if backward else 0
    if video.live and end is not None and (limit := _seconds(end)) is not None:
        return [leg._replace(seconds=limit) for leg in plan(video, targets, start, None, direction)]
    stop = None if end is None else frame_number(end, video)
    ahead = operator.gt if backward else operator.lt
    if first:
        video.check_number(first)
    if stop is not None and not ahead(first, stop):
        raise InputError(f"end {end} is not {'before' if backward else 'after'} the start, frame {first}")

    keyframes = {}
    for target in targets:
        given = _numbered(target, video, first)
        keyframes[target.name] = {
            number: box
            for number, box in given.items()
            if (direction == "both" or not ahead(number, first)) and (stop is None or ahead(number, stop))
        }
        if not keyframes[target.name]:
            raise InputError(f"target {target.name} has no box between the start and the end")
    if backward:
        return [Leg(max(map(max, keyframes.values())), -1 if stop is None else stop, True, keyframes)]
    legs = [Leg(min(map(min, keyframes.values())), stop, False, keyframes)]
    earlier = {name: {min(own): own[min(own)]} for name, own in keyframes.items() if min(own) > 0}
    if direction == "both" and earlier:
        legs.insert(0, Leg(max(map(max, earlier.values())), -1, True, earlier, silent=True))
    return legs


def _numbered(target: Target, video: Video, start: int) -> dict[int, ArrayLike]:
    numbered: dict[int, ArrayLike] = {}
    for moment, box in target.keyframes.items():
        number = start if moment is None else frame_number(moment, video)
        if number:
            video.check_number(number)
        if number in numbered:
            raise InputError(f"target {target.name} has two boxes on frame {number}: keep one")
        checked_pose(box, video.width, video.height)
        numbered[number] = box
    return numbered
