"""A wheel and a git install each track a video from outside the checkout, with no network and no PyTorch."""

import os
import subprocess
import sys

import pytest

from polartrack.formats import read_track
from polartrack.pipeline.demo import demo_pose, write_demo_clip

PIP = [sys.executable, "-m", "pip", "--quiet"]
OFFLINE = ["--no-deps", "--no-index", "--no-build-isolation"]
TRACK = """
import runpy, sys

def offline(event, args):
    assert event not in ("socket.connect", "socket.getaddrinfo"), args

sys.addaudithook(offline)
sys.modules["torch"] = None
import polartrack
assert polartrack.__file__.startswith(sys.argv.pop(1))
runpy.run_module("polartrack.cli", run_name="__main__")
"""


def wheel(root, folder):
    subprocess.run([*PIP, "wheel", *OFFLINE, "--wheel-dir", folder, root], check=True)
    [file] = folder.glob("*.whl")
    assert file.stat().st_size < 50e6
    return file


def repository(root, _):
    if not (root / ".git").exists():
        pytest.skip("needs a git clone")
    return f"git+{root.as_uri()}"


@pytest.mark.parametrize("source", [wheel, repository])
def test_an_install_tracks(source, pytestconfig, tmp_path):
    site = tmp_path / "site"
    subprocess.run(
        [*PIP, "install", *OFFLINE, "--target", site, source(pytestconfig.rootpath, tmp_path)], check=True
    )
    write_demo_clip(tmp_path / "clip.mp4")
    job = ["track", "clip.mp4", "--box", ",".join(map(str, demo_pose(0).box())), "--end", "10"]
    subprocess.run(
        [sys.executable, "-c", TRACK, site, *job],
        check=True,
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(site)},
    )
    assert list(read_track(tmp_path / "clip.csv").of("0"))[-1].box == pytest.approx(demo_pose(9).box(), abs=6)
