"""Video in, tracks out.

with open_video("clip.mp4") as video:
    run = Run(video, [Target("ball", {10: (40, 40, 48, 48)})], direction="both")
    for frame, rows in run.steps(): ...          # stop by leaving the loop
    for number in render_track(video, stored_track, "out.mp4", Style(blur=True)): ...
"""

from polartrack.pipeline.drawing import Style
from polartrack.pipeline.render import render_track
from polartrack.pipeline.run import Run, load_for, track
from polartrack.pipeline.targets import MAX_TARGETS, Target
from polartrack.pipeline.workers import Outcome, run_jobs

__all__ = [
    "MAX_TARGETS",
    "Outcome",
    "Run",
    "Style",
    "Target",
    "load_for",
    "render_track",
    "run_jobs",
    "track",
]
