"""Through the real vot-toolkit, in its own process, on local sequences."""

import os
import subprocess
import sys
from importlib.util import find_spec

import numpy as np
import pytest

from polartrack.datasets.files import read_rows
from polartrack.evaluation import evaluate, score
from polartrack.geometry import Pose
from tests.datasets import trees

# The toolkit's command, without its check for updates. A stack that names no data set downloads none.
TOOLKIT = "import vot.utilities.cli as cli; cli.check_updates = lambda: (False, None); cli.main()"
# Not `supervised`: in vot-toolkit 0.9.0 that experiment breaks inside the toolkit.
STACK = "{title: local, experiments: {baseline: {type: unsupervised, repetitions: 1}}}"
TRACKERS = """[polartrack]
protocol = traxpython
command = polartrack.integrations.vot
timeout = 300
env_POLARTRACK_MODEL = fast
"""


@pytest.mark.skipif(not (find_spec("vot") and find_spec("trax")), reason="needs vot-toolkit and vot-trax")
def test_the_toolkit_gets_the_results_that_eval_gets(tmp_path, pytestconfig):
    data = trees.vot(tmp_path / "sequences", "upright")
    trees.vot(data, "tilted", [Pose.from_region(box)._replace(angle=20).polygon() for box in trees.boxes(5)])
    trees.write_text(tmp_path / "config.yaml", "stack: ./stack.yaml\nregistry:\n- ./trackers.ini\n")
    trees.write_text(tmp_path / "stack.yaml", STACK)
    trees.write_text(tmp_path / "trackers.ini", f"{TRACKERS}paths = {pytestconfig.rootpath / 'src'}\n")
    done = subprocess.run(
        [sys.executable, "-c", TOOLKIT, "evaluate", "--workspace", tmp_path, "polartrack"],
        env=os.environ | {"VOT_RESULTS_BINARY": "false", "NUMBA_DISABLE_JIT": "1"},
        cwd=tmp_path,
        capture_output=True,
        text=True,
        timeout=600,
    )
    theirs = tmp_path / "results/polartrack"
    assert (theirs / "baseline/tilted/tilted_001.txt").exists(), done.stdout + done.stderr
    evaluate(data, "vot2018", model="fast", output=tmp_path / "ours", workers=1)
    for name in ("upright", "tilted"):
        file = f"baseline/{name}/{name}_001.txt"
        for their_row, our_row in zip(
            read_rows(theirs / file), read_rows(tmp_path / "ours" / file), strict=True
        ):
            np.testing.assert_allclose(their_row, our_row, atol=0.05)
    assert score(data, [theirs], "vot2018")["polartrack"].overall["failures"] == 0
    assert 0 < read_rows(theirs / "baseline/tilted/tilted_001_confidence.value")[-1][0] <= 1
