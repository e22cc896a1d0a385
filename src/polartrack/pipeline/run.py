"""The loop: one decode and one model serve every target."""

from collections.abc import Callable, Generator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

import polartrack
from polartrack.choices import DEFAULT_MODEL, Method, core_count
from polartrack.formats import Row
from polartrack.pipeline.targets import MAX_TARGETS, Boxes, Leg, Moment, plan
from polartrack.video import Frame, Source, Video, open_video, read_ahead
from polartrack.video.base import Decoding

Steps = Generator[tuple[Frame, list[Row]]]
_LARGE = 1280 * 720
"""From so many pixels up, decoding is as much work as the `fast` networks, which gain little from threads."""
_INLINE_PIXELS = 2 * 1920 * 1088
"""Up to so many pixels a frame, times the cores, one thread decodes as fast as all of them track."""


class _Follower:
    """One target on one pass."""

    def __init__(self, name: str, keyframes: dict[int, ArrayLike], tracker: Any) -> None:
        self.name, self.keyframes, self.tracker = name, keyframes, tracker
        self.started, self.angle, self.turned = False, 0.0, 0.0

    def step(self, frame: Frame) -> Row:
        if frame.number in self.keyframes:
            result = self.tracker.init(frame.image, self.keyframes[frame.number])
            self.started, self.turned = True, self.angle  # the angle runs on through a correction
        else:
            result = self.tracker.update(frame.image)
        self.angle = self.turned + result.angle
        if self.turned:
            result = replace(result, angle=self.angle)
        return Row.of(result, frame.number, frame.time, self.name)


def load_for(video: Video, model: str | Path, device: str, threads: int | None, targets: int = 1) -> Any:
    """Load a model with its share of the cores beside the decoder and the other targets."""
    if threads is None and targets >= core_count():
        threads = 1
    if threads is None and model == "fast" and video.width * video.height >= _LARGE:
        threads = 1 if core_count() < 4 else 2
    return polartrack.load_model(model, device=device, threads=threads)


class Run:
    """A checked request. `steps` does the work, and closing that iterator stops it.

    The arguments are those of `track`. `model` may also be a loaded model.
    """

    def __init__(
        self,
        video: Video,
        boxes: Boxes,
        *,
        start: Moment | None = None,
        end: Moment | None = None,
        direction: str = "forward",
        model: Any = DEFAULT_MODEL,
        method: str = Method.FUSED,
        device: str = "cpu",
        threads: int | None = None,
        details: bool = False,
    ) -> None:
        self.video, self._legs = video, plan(video, boxes, start, end, direction)
        if isinstance(model, str | Path):
            model = load_for(
                video, model, device, threads, max((len(leg.keyframes) for leg in self._legs), default=1)
            )
        self._tracker = lambda: polartrack.Tracker(model=model, method=method, details=details)
        self._tracker()  # a bad method is refused now
        self._model, self._threads = model, threads or core_count()
        self._workers = MAX_TARGETS if model.batched else self._threads

    @property
    def in_order(self) -> bool:
        """Whether each frame comes once, in the order of time."""
        return not any(leg.backward for leg in self._legs)

    @property
    def count_hint(self) -> int | None:
        """About how many steps there will be."""
        total, hint = 0, self.video.count_hint
        for leg in self._legs:
            stops = [stop for stop in (leg.stop, hint) if stop is not None]
            if not stops:
                return None
            total += abs(min(stops) - leg.first) - leg.silent
        return total

    def steps(self) -> Steps:
        """Each frame with its rows, in the order in which they are tracked."""
        with ThreadPoolExecutor(self._workers, "polartrack-track") as pool:
            for leg in self._legs:
                yield from self._pass(leg, pool.map if min(self._workers, len(leg.keyframes)) > 1 else map)

    def _decoding(self) -> Decoding:
        pixels = self.video.width * self.video.height
        if self._model.takes_every_core:  # FFmpeg's threads cannot be paused, and would stall the backbone's
            return "inline" if pixels * core_count() <= _INLINE_PIXELS else "threads"
        return "ahead" if self._threads > 1 and pixels >= _LARGE else "threads"

    def _pass(self, leg: Leg, each: Callable[..., Any]) -> Steps:
        followers = [_Follower(name, own, self._tracker()) for name, own in leg.keyframes.items()]
        if leg.backward:
            assert leg.stop is not None
            frames = self.video.frames_backward(leg.stop + 1, leg.first + 1)
        else:
            frames = self.video.frames(leg.first, leg.stop, decoding=self._decoding())
        if not self.video.live and self._threads > 1:
            frames = read_ahead(frames, pause=self._model.wait_for_core)
        with closing(frames):
            for frame in frames:
                if frame.time >= leg.seconds:
                    break
                active = [one for one in followers if one.started or frame.number in one.keyframes]
                rows = list(each(_Follower.step, active, [frame] * len(active)))
                if leg.silent:
                    rows = [row for row in rows if frame.number not in leg.keyframes[row.target]]
                if rows:
                    yield frame, rows


def track(
    source: Source,
    boxes: Boxes,
    *,
    start: Moment | None = None,
    end: Moment | None = None,
    direction: str = "forward",
    model: Any = DEFAULT_MODEL,
    method: str = Method.FUSED,
    device: str = "cpu",
    threads: int | None = None,
    details: bool = False,
    fps: float | None = None,
) -> Generator[list[Row]]:
    """Follow objects through a video, yielding a list for each frame with a row for each target.

    A row is a `Result` with `frame`, `time` and `target`. A damaged video raises `VideoError` after the rows
    that could be read.

    Args:
        source: a video file, a folder or list of images, a camera's number or a stream's URL.
        boxes: a list of boxes (x, y, w, h or four corners) or of `Target`s, or a dict of boxes by name.
        start: the frame that plain boxes are on: a number, or a time such as "2.5s" or "1:30". By default
            the first frame, or the last when tracking backward.
        end: where to stop, exclusive. When tracking backward it lies before the start.
        direction: "forward", "backward", or "both": back to frame 0, then forward.
        fps: the rate of images (default 30).
    """
    video = open_video(source, fps=fps, threads=threads)
    try:
        run = Run(
            video, boxes, start=start, end=end, direction=direction,
            model=model, method=method, device=device, threads=threads, details=details,
        )  # fmt: skip
    except BaseException:
        video.close()
        raise

    def rows_by_frame() -> Generator[list[Row]]:
        with video, closing(run.steps()) as steps:
            for _, rows in steps:
                yield rows

    return rows_by_frame()
