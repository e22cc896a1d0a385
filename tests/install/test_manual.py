"""The manual's Python examples run, its commands on `clip.mp4` succeed, and its links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest

from polartrack.cli import main
from tests.support.clips import write_clip

ROOT = Path(__file__).parents[2]
PAGES = {page.name: page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
COMMAND = re.compile(r"^polartrack ((?:track clip|convert |plot ).*)$", re.MULTILINE)


def run(command):
    with pytest.raises(SystemExit) as stop:
        main(shlex.split(command, comments=True))
    assert stop.value.code == 0, command


@pytest.mark.parametrize("name", PAGES)
def test_page(name, tmp_path, monkeypatch):
    text = PAGES[name].read_text("utf-8")
    for link in re.findall(r"\]\(([^)#]+)", text):
        assert (PAGES[name].parent / link).exists()

    monkeypatch.chdir(tmp_path)
    write_clip(tmp_path / "clip.mp4", 24)
    commands, names = COMMAND.findall(text), {}
    if commands and commands[0].startswith("convert"):
        run("track clip.mp4 --box 40,40,48,48 -o track.csv")
    for command in commands:
        run(command)
    for example in re.findall(r"^```python\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
        exec(example, names)
