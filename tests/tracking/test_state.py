import copy
import gc
import json
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest

import polartrack
from polartrack.errors import InputError, ModelError
from tests.tracking.scenes import BACKGROUND, START, shot, values, walk

OTHER = (300, 200, 50, 40)
RESUME = """
import json, sys, numpy, polartrack
tracker = polartrack.Tracker("fast", threads=1)
tracker.restore(sys.argv[1])
results = map(tracker.update, numpy.load(sys.argv[2]))
print(json.dumps([(*result.box, result.angle, result.score, result.status) for result in results]))
assert "torch" not in sys.modules
"""


def test_s1_targets_on_one_model_do_not_disturb_each_other(begin):
    first, second = begin(), begin(box=OTHER)
    together = [(first.update(frame), second.update(frame)) for frame in walk(12)]
    for results, alone in zip(zip(*together, strict=True), (begin(), begin(box=OTHER)), strict=True):
        assert values(results) == values(map(alone.update, walk(12)))


def test_s2_a_second_init_equals_a_new_tracker(begin):
    used = begin(box=OTHER)
    values(map(used.update, walk(12)))
    used.init(shot(START), START.box())
    assert values(map(used.update, walk(12))) == values(map(begin().update, walk(12)))


def test_s3_update_needs_init(fast):
    with pytest.raises(InputError, match="call init"):
        polartrack.Tracker(fast).update(BACKGROUND)


@pytest.mark.parametrize("saved_at", [20, 27], ids=["tracking", "lost"])
def test_s4_a_saved_state_goes_on_in_a_new_process(begin, tmp_path, saved_at):
    frames, tracker = walk(24) + [BACKGROUND] * 6 + walk(12), begin()
    values(map(tracker.update, frames[:saved_at]))
    tracker.save(tmp_path / "state")
    np.save(tmp_path / "frames.npy", frames[saved_at:])
    printed = subprocess.check_output(
        [sys.executable, "-c", RESUME, tmp_path / "state", tmp_path / "frames.npy"]
    )
    assert list(map(tuple, json.loads(printed))) == values(map(tracker.update, frames[saved_at:]))


def test_s4_other_weights_and_other_files_are_refused(begin, fast, tmp_path):
    begin().save(tmp_path / "state")
    other = copy.copy(fast)
    other.fingerprint = "0"
    with pytest.raises(ModelError, match="other weights"):
        polartrack.Tracker(other).restore(tmp_path / "state")
    (tmp_path / "state").write_text("x,y,w,h")
    with pytest.raises(InputError, match="not a saved tracker state"):
        polartrack.Tracker(fast).restore(tmp_path / "state")


def test_s5_the_global_generator_is_neither_used_nor_moved(begin):
    tracks = []
    for seed in (1, 2):
        np.random.seed(seed)  # noqa: NPY002
        tracks.append(values(map(begin().update, walk(12))))
        assert np.random.random() == np.random.RandomState(seed).random()  # noqa: NPY002
    assert tracks[0] == tracks[1]


def test_s7_memory_is_flat(begin):
    tracker, frames, sizes = begin(), walk(20) + walk(20)[::-1] + [BACKGROUND] * 10, []
    tracemalloc.start()
    for _ in range(16):
        for frame in frames:
            tracker.update(frame)
        gc.collect()
        sizes.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert sizes[-1] - sizes[3] < 30_000
