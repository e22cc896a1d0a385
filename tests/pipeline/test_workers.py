import os
import socket
from importlib.util import find_spec

import pytest

from polartrack.cli import main
from polartrack.errors import InputError
from polartrack.pipeline import run_jobs
from tests.support.clips import write_clip
from tests.support.jobs import act
from tests.support.ray_cluster import ray_cluster


@pytest.fixture(scope="module")
def cluster():
    if not find_spec("ray"):
        pytest.skip("the ray extra is not installed")
    with ray_cluster() as address:
        yield address


@pytest.mark.parametrize("place", ["processes", "ray"])
def test_failing_jobs_and_killed_workers_stop_no_others(request, tmp_path, place):
    address = request.getfixturevalue("cluster") if place == "ray" else None
    jobs = [(what, tmp_path / what) for what in ("raise", "die once", "die", "work")]
    outcomes = {outcome.job[0]: outcome for outcome in run_jobs(act, jobs, workers=2, ray=address)}
    assert {what: outcome.error for what, outcome in outcomes.items()} == {
        "raise": "KeyError: 'bad'",
        "die once": None,
        "die": "its worker process died 3 times",
        "work": None,
    }
    assert outcomes["die once"].value not in (None, os.getpid())


def test_stopping_lets_running_jobs_tidy_up(tmp_path):
    outcomes = run_jobs(act, [("hang", tmp_path / "a"), ("await", tmp_path / "a")], workers=2)
    assert next(outcomes).job[0] == "await"
    outcomes.close()
    assert (tmp_path / "a").read_text() == "tidied"


def test_batch_on_ray_equals_batch_here(cluster, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_clip("clip.mp4", 6)
    (tmp_path / "jobs.csv").write_text("video,x,y,w,h\nclip.mp4,40,40,48,48\n")
    for extra in (["-o", "there", "--ray", cluster], ["-o", "here"]):
        with pytest.raises(SystemExit, match="0"):
            main(["batch", "jobs.csv", "--model", "fast", *extra])
    assert (tmp_path / "there/clip.csv").read_text() == (tmp_path / "here/clip.csv").read_text()


def test_no_cluster_at_the_address(cluster):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        for address in (f"127.0.0.1:{unused.getsockname()[1]}", "local"):
            with pytest.raises(InputError, match="cannot join"):
                list(run_jobs(abs, [1], ray=address))
