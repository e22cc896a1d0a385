"""All that a tracker knows of its target, apart from the shared model, and its file."""

import json
import os
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import PlainSerializer, PlainValidator, SerializationInfo, TypeAdapter, ValidationInfo
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from polartrack.choices import Method
from polartrack.errors import InputError, ModelError
from polartrack.geometry import Pose, short_way
from polartrack.tracking.frames import FrameFormat
from polartrack.tracking.silhouette import Silhouette

_VERSION = 1
_TILTED = 15
THIN = 3.5
"""The ratio of length to width from which a box is thin."""


def _store(array: np.ndarray, info: SerializationInfo) -> str:
    tensors: Any = info.context
    tensors[key := str(len(tensors))] = np.ascontiguousarray(array)
    return key


def _fetch(key: str, info: ValidationInfo) -> np.ndarray:
    file: Any = info.context
    return file.get_tensor(key).copy()


Array = Annotated[np.ndarray, PlainValidator(_fetch), PlainSerializer(_store)]


@dataclass
class FilterState:
    """TDD's filter and its sample memory. The first `first_samples` slots hold the first frame's."""

    filter: Array
    patches: Array
    maps: Array
    weights: Array
    first_samples: int
    used: int
    since_sample: int = 0
    since_update: int = 0
    peaks: list[float] = field(default_factory=list)
    usual_energy: float | None = None


@dataclass
class TurnState:
    """RSI's references and the angular velocity.

    Attributes:
        references: log-polar views of the first frame and of a recent one.
        first_upright: the tilt's view of the first frame, and `upright` its blend with later upright views.
        offset: degrees by which the target was further turned than the recent view was sampled.
        growth: the log of how much larger it was.
        spin: degrees a frame, apart from the camera's roll.
        steady: whether the last measurement found no turn.
        waited: frames since that measurement.
    """

    references: Array
    first_upright: Array
    upright: Array
    offset: float = 0.0
    growth: float = 0.0
    spin: float = 0.0
    steady: bool = False
    waited: int = 0


@dataclass
class RollState:
    """The camera's roll.

    Attributes:
        scene: frame number `frame`, small and grey. While that frame lies ahead, nothing is checked.
        rate: degrees a frame.
        level: how far it has rolled in all, and so the lean of a target that has stayed upright.
    """

    scene: Array
    frame: int = 0
    rate: float = 0.0
    level: float = 0.0


@dataclass
class TemplateState:
    """The head's template: the first frame's, and its blend with recent frames, which is what is matched.

    `habit` turns the head's box into the user's: shifts across and down, and factors of width and height.
    """

    first: list[Array]
    blend: list[Array]
    habit: tuple[float, float, float, float] = (0.0, 0.0, 1.0, 1.0)
    waited: int = 0


@dataclass
class AlignState:
    """The first frame's view of the box, and its blend with later ones, which is what is matched.

    `likeness` takes a view to its cosine with the first, and `solver` to its offset from the blend.
    `excess` is the log of how much more area the target last had than the tracker's box.
    """

    first: Array
    likeness: Array
    reference: Array
    solver: Array
    excess: float = 0.0
    waited: int = 0


@dataclass
class CoastState:
    """The target's pixels and score at the network's last pass, and the frames since."""

    patch: Array
    score: float
    frames: int = 0


@dataclass
class PastState:
    """The target on frame number `frame`, with a size and a velocity that follow slowly."""

    frame: int
    pose: Pose
    velocity: tuple[float, float]
    proven: float
    template: list[Array]
    filter: Array


@dataclass
class SearchState:
    """A recent scene that the target was surely in, and how far the search for it has got.

    Attributes:
        scene: the whole frame, at `scale` frame pixels a pixel.
        cores: the pixels in the middle of the target, on the first frame and in `scene`.
        ground: while it is sought, where the camera's moves have taken the place at which the target went.
        drift: how far that was on the last frame, and `backdrop` that frame, small and grey.
        stir: where something moved by itself in `backdrop`, 0..1.
        queue: the next places, and `tried` the last ones, each as x, y and its coarse match.
    """

    scene: Array
    scale: float
    seen_at: Pose
    cores: list[Array]
    age: int = 0
    drift: tuple[float, float] = (0.0, 0.0)
    backdrop: Array | None = None
    stir: Array | None = None
    ground: tuple[float, float] | None = None
    queue: list[tuple[float, float, float]] = field(default_factory=list)
    tried: list[tuple[float, float, float]] = field(default_factory=list)


@dataclass
class State:
    """One target.

    Attributes:
        glimpse: a recent frame, much reduced, to tell a cut by.
        silhouette: the shape of the head's mask on the first frame.
        past: the target before its box may have swollen.
        trail: while it is missed, the faint match of the last frame.
        good: the pose that is reported while it is missed.
        weak: frames in a row on which it was followed by a weak match.
        offset: from `pose` to the one that is reported, as `polartrack.tracking.aligning` holds offsets.
        rivals: where look-alikes were on the last frame.
        growth: the running mean of the log of the size's change a frame.
        usual: the running mean of the score, and `proven` that of the sure frames alone.
        doubt: how far recent scores have fallen short, added up.
        missed: frames since the target was last seen.
        crowded: frames for which a look-alike that came close may still be touching the target.
        cut: whether the scene changed as the target went.
        suspect: whether the box has gone over to an object that may be a look-alike.
        split: frames for which the box stays uncertain, having split into two objects that both fit.
        probation: frames for which a find is still held against other places, and nothing is learned from it.
        late: whether that find came after so long a gap that no score ends its probation early.
        sure_at: the last frame of status `tracking`.
    """

    method: Method
    format: FrameFormat
    first: Pose
    pose: Pose
    good: Pose
    template: TemplateState
    align: AlignState | None
    online: FilterState
    turn: TurnState
    roll: RollState
    search: SearchState
    glimpse: Array
    silhouette: Silhouette | None = None
    coast: CoastState | None = None
    past: PastState | None = None
    trail: Pose | None = None
    offset: list[float] = field(default_factory=lambda: [0.0] * 4)
    velocity: tuple[float, float] = (0.0, 0.0)
    rivals: list[tuple[float, float]] = field(default_factory=list)
    growth: float = 0.0
    usual: float = 0.7
    proven: float = 0.7
    doubt: float = 0.0
    weak: int = 0
    missed: int = 0
    crowded: int = 0
    cut: bool = False
    suspect: bool = False
    split: int = 0
    probation: int = 0
    late: bool = False
    sure_at: int = 0
    frame: int = 0

    @property
    def turns(self) -> bool:
        """Whether the method measures rotation."""
        return self.method != Method.RPTPP

    @property
    def has_head(self) -> bool:
        """Whether the method measures the box with RPT++'s head."""
        return self.method != Method.RSINET

    @property
    def agile(self) -> bool:
        """Whether the target leans or is thin, so that it may turn at any moment, and a turn matters."""
        return self.leans or is_thin(self.pose)

    @property
    def whereabouts(self) -> list[tuple[float, float]]:
        """Where the target was last: in the frame, and in the scene if that is being followed."""
        return [self.pose[:2], *filter(None, [self.search.ground])]

    @property
    def leans(self) -> bool:
        """Whether the target has turned from upright."""
        return abs(self.lean(self.pose.angle)) > _TILTED

    def lean(self, angle: float) -> float:
        """Degrees from upright, as the first box was, to `angle`, the short way round."""
        return short_way(angle - self.first.angle - self.roll.level)


def is_thin(pose: Pose) -> bool:
    """Whether a box is so long that a small turn takes the target out of it."""
    return max(pose.w / pose.h, pose.h / pose.w) > THIN


def save_state(state: State, fingerprint: str, path: Path) -> None:
    """Write a safetensors file, whole or not at all."""
    tensors: dict[str, np.ndarray] = {}
    values = _adapter().dump_json(state, context=tensors).decode()
    header = {"polartrack_state": str(_VERSION), "weights": fingerprint, "state": values}
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        partial.write_bytes(save(tensors, header))
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def load_state(path: Path, fingerprint: str) -> State:
    """Read what `save_state` wrote with the same weights."""
    try:
        with safe_open(path, "numpy") as file:
            header = file.metadata() or {}
            if (version := header["polartrack_state"]) != str(_VERSION):
                raise ModelError(f"{path} is a tracker state of version {version}: upgrade polartrack")
            if header["weights"] != fingerprint:
                raise ModelError(f"{path} was saved with other weights: restore it with that model")
            return _adapter().validate_python(json.loads(header["state"]), context=file)
    except (OSError, SafetensorError, KeyError, ValueError) as error:
        raise InputError(f"{path} is not a saved tracker state: {str(error).splitlines()[0]}") from error


@cache
def _adapter() -> TypeAdapter[State]:
    return TypeAdapter(State)
