"""Training scenes: four crops of one object, which make four template and search pairs.

The first two views show the whole object and serve as templates. In the hard last two it may be far from
the centre, blurred, covered or gone.
"""

from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from polartrack.config import NetworkConfig
from polartrack.crops import padded_size
from polartrack.geometry import Pose
from polartrack.training import painting
from polartrack.training.library import Library, Subject, usable_frames
from polartrack.training.painting import Placement, reshaping
from polartrack.training.recipe import Augmentation

VIEWS = 4
TEMPLATES = [1, 0, 0, 1]
"""The template's view, for each view."""
MASK_STEP = 4
_LEAST_SEEN = 0.15


class View(NamedTuple):
    """A crop and its labels; in a batch, each field has two more leading axes: scene and view.

    Attributes:
        box: cx, cy, w, h in crop pixels, hidden parts included.
        mask: of every `MASK_STEP`th pixel, the share that shows the object; -1 where that is unknown.
        present: whether the box is the target's.
        boxed: whether the box is any object's. A look-alike in the target's place teaches the box branch
            to find an object's edges when the template is little help.
        angle: degrees by which the object was turned.
        jitter: errors of centre (2), log size and angle, in standard deviations, for RSI to start from.
    """

    crop: np.ndarray
    box: np.ndarray
    mask: np.ndarray
    present: bool
    boxed: bool
    angle: np.float32
    mirrored: bool
    jitter: np.ndarray


class Scene:
    """What stays the same over the views of one object: its cast, its setting and its camera."""

    def __init__(self, rng: np.random.Generator, library: Library, network: NetworkConfig, mix: Augmentation):
        self.rng, self.library, self.mix = rng, library, mix
        self.side, self.size = network.search_size, network.target_size
        self.sequence, source = library.draw(rng)
        frames = usable_frames(self.sequence)
        first = rng.choice(frames)
        self.still = len(frames) == 1
        subject = library.subject(self.sequence, first)
        if self.still and self._chance(mix.parts):
            subject = self._part(subject)
        gap = source.max_gap * rng.choice([0.15, 1, 1])
        later = rng.choice(frames[abs(frames - first) <= gap], VIEWS - 1)
        self.subjects = [subject] + [
            subject if self.still else library.subject(self.sequence, i) for i in later
        ]

        self.zoom = np.exp(rng.uniform(0.1, 1.7))
        cut_out = subject.exact and (source.studio or self._chance(mix.pasted))
        self.backdrop = library.photograph(rng, self.sequence, self.zoom) if cut_out else None
        self.pasted = self.backdrop is not None
        turned = rng.uniform(-180, 180) if subject.exact and self._chance(0.2 if self.pasted else 0.08) else 0
        thinned = rng.normal(-0.25, 0.6) if self.still and self._chance(0.4 if self.pasted else 0.15) else 0
        self.shape = reshaping(turned, thinned, self._chance(0.5))
        self.border = int(rng.choice([cv2.BORDER_CONSTANT, cv2.BORDER_REFLECT], p=[0.45, 0.55]))
        crowded = self._chance(mix.distractors if self.pasted else mix.distractors / 2)
        self.rivals = [rival for _ in range(rng.integers(1, 4) * crowded) if (rival := self._rival())]
        self.grey = self._chance(0.12)
        self.resolution = np.exp(rng.uniform(np.log(9 / self.size), 0)) if self._chance(0.4) else None

    def view(self, index: int) -> View:
        """Paint one of the four views."""
        rng, mix, hard = self.rng, self.mix, index >= 2
        subject = self.subjects[index]
        shares = [0.6, 0.32, 0.08] if subject.exact else [1 - mix.turned_boxes, mix.turned_boxes, 0]
        angle = rng.normal(0, mix.angle_jitter * rng.choice([0.2, 1, 2.2], p=shares))
        mirrored = self._chance(mix.mirrored)
        change = (
            rng.choice([0.3, 1, 1.6, 2.3], p=[0.3, 0.35, 0.25, 0.1])
            * (1 if self.still else 0.6)
            * (1.3 if self.pasted else 1)
        )
        reach = mix.shift * (rng.choice([0.4, 1, 1]) if hard else 0.45)
        place = Placement(
            self.side // 2 + rng.uniform(-reach, reach, 2) * self.size,
            self.size * np.exp(mix.scale_jitter * np.clip(rng.normal(), -2.5, 2.5) * (1.2 if hard else 0.8)),
            reshaping(angle, rng.normal(0, 0.18 * change), mirrored) @ self.shape,
            0.035 * min(change, 2.2),
            rng.normal(0, 50) if mix.folded and self.pasted and self._chance(mix.folded) else 0.0,
            rng.normal(0, 25) if mix.swirled and self._chance(mix.swirled) else 0.0,
        )
        present = not (hard and self._chance(mix.absent))
        stand_in = None if present or self._chance(0.35) else self.library.relative(rng, self.sequence)
        if stand_in and self.pasted and not stand_in.exact:
            stand_in = None
        boxed = present or stand_in is not None
        canvas, target = self._stage(stand_in or subject, place, boxed)
        shown = target[..., 3] > 100
        box = cv2.boundingRect(shown.view(np.uint8))
        area = np.count_nonzero(shown)

        in_front = []
        for rival in self.rivals:
            if self._chance(0.8):
                covers = hard and self._chance(0.35)
                layer = self._beside(rival, place, 0.35 if covers else 0.55, 1.7)
                if covers:
                    in_front.append(layer)
                else:
                    painting.paste(canvas, layer)
        if boxed and (self.pasted or self.rivals):
            painting.paste(canvas, target)
        if hard and self._chance(mix.occluded):
            in_front.append(self._beside(self._occluder(), place, 0.25, 0.8))
        for layer in in_front:
            painting.paste(canvas, layer)
            shown &= layer[..., 3] < 128

        boxed = bool(boxed and min(box[2:]) > 2 and np.count_nonzero(shown) > _LEAST_SEEN * area)
        x, y, w, h = box if boxed else (self.side // 2, self.side // 2, self.size, self.size)
        label = np.array([x + (w - 1) / 2, y + (h - 1) / 2, w, h], np.float32)
        mask = cv2.blur(shown.astype(np.float32), (2 * MASK_STEP - 1,) * 2)[::MASK_STEP, ::MASK_STEP]
        jitter = rng.standard_normal(4, np.float32) * np.float32(rng.choice([0.4, 1]))
        return View(
            self._photographed(canvas, hard),
            label,
            mask if subject.exact else -np.sign(mask),
            present and boxed,
            boxed,
            np.float32(angle),
            mirrored,
            jitter,
        )

    def _stage(self, subject: Subject, place: Placement, boxed: bool) -> tuple[np.ndarray, np.ndarray]:
        """The canvas and the target's layer."""
        rng = self.rng
        if self.backdrop:
            if self._chance(0.3):
                self.backdrop = self.library.photograph(rng, self.sequence, self.zoom) or self.backdrop
            centre = place.centre + rng.normal(0, 0.7 * self.size, 2)
            behind = Placement(centre, self.size * self.zoom, reshaping(rng.normal(place.swirl, 4)))
            canvas = painting.warp(rng, self.backdrop, behind, self.side, cv2.BORDER_REFLECT)
            target = painting.warp(rng, subject, place._replace(swirl=0.0), self.side)
            return canvas, painting.recolour(rng, target, 0.12, 0.03)
        border = self.border
        if not boxed:
            if self._chance(0.3) and (elsewhere := self.library.photograph(rng, self.sequence)):
                subject = elsewhere
            else:  # the same place, with the target just out of view
                away = reshaping(90 * int(rng.integers(4)))[0] * (self.side / 2 + 1.1 * place.size)
                place, border = place._replace(centre=self.side // 2 + away), cv2.BORDER_CONSTANT
        target = painting.warp(rng, subject, place, self.side, border)
        return target.copy(), target

    def _part(self, subject: Subject) -> Subject:
        """Mark a piece of the object, so that the box follows the template and not the whole thing."""
        rng = self.rng
        ys, xs = np.nonzero(subject.pixels[..., 3] > 127)
        if not len(xs):
            return subject
        pick, extent = rng.integers(len(xs)), np.ptp(subject.outline, axis=0) + 1
        w, h = np.maximum(padded_size(*extent) * rng.uniform(0.35, 0.6) * np.exp(rng.normal(0, 0.25, 2)), 6)
        return subject.marked(Pose((3 * xs[pick] + xs.mean()) / 4, (3 * ys[pick] + ys.mean()) / 4, w, h))

    def _rival(self) -> Subject | None:
        """A look-alike: the object itself in other colours, one of its class, or any other."""
        kind = self.rng.random()
        if kind < 0.4:
            twin = self.subjects[-1].cut_out()
            pixels = twin.pixels[:, ::-1] if self._chance(0.5) else twin.pixels
            return replace(twin, pixels=painting.recolour(self.rng, pixels, 0.25, 0.2))
        if kind < 0.75 and (relative := self.library.relative(self.rng, self.sequence)):
            return relative.cut_out()
        return self.library.cutout(self.rng, self.sequence)

    def _occluder(self) -> Subject:
        """Another object, or a pole, wall or bush cut from some picture."""
        rng = self.rng
        if self._chance(0.5) and (cutout := self.library.cutout(rng, self.sequence)):
            return cutout
        pixels = (self.backdrop or self.library.photograph(rng, self.sequence) or self.subjects[0]).pixels
        h, w = np.minimum(np.maximum(40 * np.exp(rng.normal(0, 0.8, 2)), 4), pixels.shape[:2]).astype(int)
        y, x = rng.integers(len(pixels) - h + 1), rng.integers(pixels.shape[1] - w + 1)
        patch = pixels[y : y + h, x : x + w].copy()
        patch[..., 3] = 255
        return Subject(patch, True)

    def _beside(self, other: Subject, place: Placement, nearest: float, farthest: float) -> np.ndarray:
        """A layer with `other` near the target; distances are in the target's widths and heights."""
        rng = self.rng
        extent = np.ptp(self.subjects[0].outline @ place.shape.T, axis=0) + 1
        step = reshaping(rng.uniform(0, 360))[0] * extent / padded_size(*extent) * place.size
        near = Placement(
            place.centre + step * rng.uniform(nearest, farthest),
            place.size * np.exp(rng.normal(0, 0.2)),
            reshaping(rng.normal(0, 10), rng.normal(0, 0.15)) @ self.shape,
            0.05,
        )
        return painting.warp(rng, other, near, self.side)

    def _photographed(self, canvas: np.ndarray, hard: bool) -> np.ndarray:
        rng = self.rng
        canvas = painting.recolour(rng, canvas, float(rng.choice([0.08, 0.25])), 0.05)
        if self._chance(0.2):
            canvas = painting.shade(rng, canvas)
        crop = cv2.cvtColor(canvas, cv2.COLOR_RGBA2GRAY if self.grey else cv2.COLOR_RGBA2RGB)
        if self._chance(0.22 if hard else 0.06):
            crop = painting.motion_blur(rng, crop, rng.uniform(0.04, 0.3) * self.size)
        if self.grey:
            crop = cv2.cvtColor(crop, cv2.COLOR_GRAY2RGB)
        if self.resolution:
            crop = painting.coarsen(rng, crop, min(1, self.resolution * np.exp(rng.normal(0, 0.3))))
        return crop

    def _chance(self, share: float) -> bool:
        return self.rng.random() < share
