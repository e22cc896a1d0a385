"""Tracks as files: `open_writer` streams rows out, `read_track` and `write_track` handle finished tracks."""

from polartrack.formats.base import Writer
from polartrack.formats.files import OutputError, check_output
from polartrack.formats.reading import read_track
from polartrack.formats.registry import ENDINGS, format_of, open_writer, write_track
from polartrack.formats.rows import Clip, Row
from polartrack.formats.store import Track

__all__ = [
    "ENDINGS",
    "Clip",
    "OutputError",
    "Row",
    "Track",
    "Writer",
    "check_output",
    "format_of",
    "open_writer",
    "read_track",
    "write_track",
]
