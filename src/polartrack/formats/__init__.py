"""Tracks as files.

with open_writer("track.csv", Clip("clip.mp4", 1280, 720)) as writer:
    writer.write([Row.of(result, frame=0, time=0.0, target="ball")], image)
"""

from polartrack.formats.base import Writer
from polartrack.formats.files import OutputError, check_output
from polartrack.formats.registry import open_writer
from polartrack.formats.rows import Clip, Row

__all__ = ["Clip", "OutputError", "Row", "Writer", "check_output", "open_writer"]
