"""Rotation, loss and recovery on real footage that is turned, cut, shifted and panned.

python benchmarks/robustness.py FOLDER... [--model M] [--method M] [--only PART] [--rate 5]

Each folder holds annotated clips. Those with upright boxes are turned, cut and panned.
"""

import argparse
from fnmatch import fnmatchcase
from itertools import repeat
from pathlib import Path

import cv2
import numpy as np

import polartrack
from polartrack.choices import DEFAULT_MODEL
from polartrack.datasets import read_dataset
from polartrack.datasets.otb import otb_attributes
from polartrack.evaluation.overlap import exact_overlap
from polartrack.geometry import box_overlap
from polartrack.video import open_video

ZOOM, TURNED_FRAMES = 1.3, 80
BEFORE, CUT, GRACE, AFTER = 25, 30, 5, 15
PANNED_FRAMES, VIEW, PAN_STAGES = 80, 0.6, (12, 24, 40, 50)
UPRIGHT = "Basketball BlurBody Bolt* Couple Human* Jogging* Subway Woman person* Car* BlurCar* Suv truck*"
"""Clips of people who walk or run, and of cars that keep their course."""


def first_frames(clip, count):
    with open_video(clip.frames, threads=1) as video:
        return [np.ascontiguousarray(frame.image) for frame in video.frames(0, count)]


def turned(clip, rate, still):
    """The clip's frames, or its first one again and again, turned and zoomed about the target."""
    frames, boxes, centre = first_frames(clip, TURNED_FRAMES), clip.regions, None
    if still:
        frames, boxes = frames[:1] * TURNED_FRAMES, repeat(boxes[0])
    for number, (frame, box) in enumerate(zip(frames, boxes, strict=False)):
        centre = centre if np.isnan(box).any() else tuple(box[:2] + box[2:] / 2 - 0.5)
        matrix = cv2.getRotationMatrix2D(centre, -rate * number, ZOOM ** (number / TURNED_FRAMES))
        yield cv2.warpAffine(frame, matrix, frame.shape[1::-1])


def angle_errors(tracker, clip, rate, still=False):
    frames = turned(clip, rate, still)
    tracker.init(next(frames), clip.regions[0])
    return np.array([tracker.update(frame).angle - rate * number for number, frame in enumerate(frames, 1)])


def interrupted(clip, other):
    """Frames before, during and after a cut to `other`, and the boxes after it, half a frame to the side."""
    frames = first_frames(clip, BEFORE + CUT + AFTER)
    height, width = frames[0].shape[:2]
    elsewhere = [cv2.resize(frame, (width, height)) for frame in first_frames(other, CUT)]
    boxes = clip.regions[BEFORE + CUT : len(frames)].copy()
    left, right = np.nanmin(boxes[:, 0]), width - np.nanmax(boxes[:, 0] + boxes[:, 2])
    shift = int(min(width / 2, right) if right > left else -min(width / 2, left))  # the target stays whole
    boxes[:, 0] += shift
    return frames[:BEFORE], elsewhere, [np.roll(frame, shift, 1) for frame in frames[BEFORE + CUT :]], boxes


def loss_and_recovery(tracker, box, before, elsewhere, after, boxes):
    """The share of the cut's frames that are called lost, and whether the target is found again."""
    tracker.init(before[0], box)
    for frame in before[1:]:
        tracker.update(frame)
    lost = [tracker.update(frame).status == "lost" for frame in elsewhere]
    results = (tracker.update(frame) for frame in after)
    found = (r.status != "lost" and box_overlap(r.box, b) > 0.5 for r, b in zip(results, boxes, strict=True))
    return np.mean(lost[GRACE:]), any(found)


def panned(clip):
    """The frames and boxes of a view that follows the target, swings off it and returns, framed anew."""
    frames = first_frames(clip, PANNED_FRAMES)
    boxes, extent = clip.regions[: len(frames)].copy(), np.array(frames[0].shape[1::-1])
    view = (VIEW * extent).astype(int)
    if len(frames) < PANNED_FRAMES or not (boxes[:, 2:] < view / 3).all():
        return None
    centres = cv2.GaussianBlur(boxes[:, :2] + boxes[:, 2:] / 2, (1, 15), 5, borderType=cv2.BORDER_REPLICATE)
    inward, gone = np.sign(extent / 2 - centres[30]), view[0] / 2 + 2 * boxes[30, 2]
    stages = inward * [(0, 0), (gone, 0), (gone, view[1] / 3), (view[0] / 5, view[1] / 3)]
    swing = np.transpose([np.interp(range(len(frames)), PAN_STAGES, axis) for axis in stages.T])
    corners = (centres + swing - view / 2).round()
    boxes[:, :2] -= corners
    middles = (corners + (view - 1) / 2).tolist()
    return list(map(cv2.getRectSubPix, frames, repeat(view.tolist()), middles)), boxes


def return_and_mistakes(tracker, frames, boxes):
    """The shares of frames on target after the camera's return, and of all that are `tracking` off it."""
    results = [tracker.init(frames[0], boxes[0]), *map(tracker.update, frames[1:])]
    overlaps = exact_overlap(np.array([result.box for result in results]), boxes)
    sure = np.array([result.status == "tracking" for result in results])
    return np.mean(overlaps[PAN_STAGES[-1] :] > 0.3), np.mean(sure & (overlaps < 0.1))


def whole_run(tracker, clip):
    with open_video(clip.frames, threads=1) as video:
        frames = (frame.image for frame in video.frames())
        return [tracker.init(next(frames), clip.regions[0]), *map(tracker.update, frames)]


def statuses_on_target(tracker, clip):
    results = whole_run(tracker, clip)
    found = [result.box if clip.regions.shape[1] == 4 else result.polygon.ravel() for result in results]
    return np.array([result.status for result in results])[exact_overlap(np.array(found), clip.regions) > 0.5]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--method", default="fused")
    parser.add_argument("--only", choices=["turn", "upright", "cut", "pan", "status"])
    parser.add_argument("--rate", type=float, default=5, help="degrees a frame, for `turn`")
    options = parser.parse_args()
    tracker = polartrack.Tracker(options.model, options.method)
    every = [clip for folder in options.folders for clip in read_dataset("clips", folder)]
    clips = [clip for clip in every if clip.regions.shape[1] == 4]

    if options.only in (None, "turn"):
        errors = {clip.name: angle_errors(tracker, clip, options.rate) for clip in clips}
        # The applied angle is the whole truth only where the target does not turn by itself.
        known = [name for name, codes in otb_attributes().items() if name in errors and "IPR" not in codes]
        groups = {
            "OTB's targets without in-plane rotation": [errors[name] for name in known],
            "first frames, held still": [angle_errors(tracker, clip, options.rate, True) for clip in clips],
            "all, with their own turning as error": list(errors.values()),
            "all, less what is measured without the turn": [
                errors[c.name] - angle_errors(tracker, c, 0) for c in clips
            ],
        }
        for label, group in groups.items():
            if group:
                median, worse = np.percentile(abs(np.concatenate(group)), [50, 90])
                print(f"angle error, {label} ({len(group)}): median {median:.1f}, p90 {worse:.1f} degrees")
    upright = [clip for clip in clips if any(fnmatchcase(clip.name, name) for name in UPRIGHT.split())]
    if upright and options.only in (None, "upright"):
        angles = {clip.name: [abs(result.angle) for result in whole_run(tracker, clip)] for clip in upright}
        median, worse, most = np.percentile(np.concatenate(list(angles.values())), [50, 99, 100])
        print(
            f"angle of upright targets ({len(angles)}): median {median:.1f}, p99 {worse:.1f}, "
            f"at most {most:.0f} degrees, on {max(angles, key=lambda name: max(angles[name]))}"
        )
    if options.only in (None, "cut"):
        lost, found = [], []
        for index, clip in enumerate(clips):
            scenes = interrupted(clip, clips[(index + len(clips) // 2) % len(clips)])
            share, again = loss_and_recovery(tracker, clip.regions[0], *scenes)
            lost.append(share)
            if np.nanmean(scenes[3][:, 3]) >= len(scenes[0][0]) / 20:
                found.append(again)
        print(f"lost during a cut: {np.mean(lost):.1%} of frames, on {len(clips)} clips")
        print(f"found within {AFTER} frames: {sum(found)} of {len(found)} clips ({np.mean(found):.0%})")
    if options.only in (None, "pan"):
        shares = [return_and_mistakes(tracker, *scene) for scene in map(panned, clips) if scene]
        if shares:
            back, wrong = np.mean(shares, 0)
            print(f"panned off and back ({len(shares)}): {back:.0%} on target, {wrong:.1%} tracking off it")
    if options.only in (None, "status"):
        statuses = np.concatenate([statuses_on_target(tracker, clip) for clip in every])
        shares = ", ".join(f"{np.mean(statuses == status):.1%} {status}" for status in ("lost", "uncertain"))
        print(f"of {len(statuses)} frames with overlap > 0.5: {shares}")


if __name__ == "__main__":
    main()
