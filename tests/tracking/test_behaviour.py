"""What the shipped weights must do."""

import cv2
import numpy as np
import pytest

import polartrack
from polartrack.datasets import read_dataset
from polartrack.evaluation import evaluate
from polartrack.video.synthetic import texture
from tests.tracking.scenes import BACKGROUND, HEIGHT, START, WIDTH, is_on, moved, shot, walk


@pytest.fixture(scope="module", params=["fast", "accurate"])
def model(request):
    return polartrack.load_model(request.param, threads=1)


@pytest.fixture
def tracker(begin, model):
    """One that has followed the target to and fro, and back to its start."""
    tracker = begin(model=model)
    for frame in [*walk(5), *walk(4)[::-1], shot(START), shot(START)]:
        tracker.update(frame)
    return tracker


@pytest.mark.parametrize("method", ["rptpp", "rsinet", "fused"])
def test_every_method_follows_motion_and_growth(begin, model, method):
    tracker = begin(model=model, method=method, details=True)
    for step in range(1, 31):
        result = tracker.update(shot(pose := moved(5 * step, -step, zoom=1.012**step)))
        assert is_on(result, pose)
    assert result.status == "tracking"
    assert result.box.h == pytest.approx(pose.h, rel=0.12)
    assert abs(result.angle) < 4
    assert len(result.details.points) == (0 if method == "rsinet" else 9)


@pytest.mark.parametrize("taller", [1, 1.008])
def test_the_box_of_a_rigid_target_is_right_to_a_pixel_as_it_grows_or_stretches(begin, model, taller):
    tracker, errors = begin(model=model), []
    for step in range(1, 41):
        pose = moved(3 * step, step)._replace(w=START.w * 1.008**step, h=START.h * taller**step)
        errors.append(np.subtract(tracker.update(shot(pose)).box, pose.box()))
    assert np.abs(errors).mean() < 1


@pytest.mark.parametrize(("method", "speed"), [("fused", 7), ("rsinet", -7)])
def test_the_angle_counts_from_a_tilted_first_box_past_a_full_turn(begin, model, method, speed):
    tracker = begin(shot(moved(angle=20)), moved(angle=20).polygon(), model, method=method)
    for step in range(1, 56):
        result = tracker.update(shot(pose := moved(step, angle=20 + speed * step)))
    assert result.angle == pytest.approx(speed * 55, abs=4)
    np.testing.assert_allclose(result.polygon, pose.polygon(), atol=7)


@pytest.mark.parametrize("rate", [1, 5])
def test_a_round_target_turns_with_a_rolling_camera(begin, model, rate):
    scene = cv2.circle(texture(800, 800, 3, 40, 0.5), (400, 400), 60, (150, 150, 150), -1)
    scene = cv2.circle(scene, (400, 400), 12, (20, 20, 90), -1, cv2.LINE_AA)
    turns = (cv2.getRotationMatrix2D((400, 400), -rate * step, 1) for step in range(41))
    first, *frames = (cv2.warpAffine(scene, turn, (800, 800))[240:560, 160:640] for turn in turns)
    results = list(map(begin(first, (228, 148, 25, 25), model).update, frames))
    assert results[-1].angle == pytest.approx(40 * rate, rel=0.125)


def test_a_fast_target_does_not_stick_to_a_like_shape_that_it_passes(begin):
    def frame(x):
        image = cv2.circle(BACKGROUND // 2, (256, 150), 14, (250, 200, 200), -1, cv2.LINE_AA)
        return cv2.circle(image, (x, 150), 14, (200, 230, 40), -1, cv2.LINE_AA)

    for start in range(40, 64, 4):
        tracker = begin(frame(start), (start - 14, 136, 29, 29))
        for x in range(start + 26, 450, 26):
            box = tracker.update(frame(x)).box
            assert box.x + box.w / 2 == pytest.approx(x, abs=10)


@pytest.mark.parametrize("step", [(-9, 0), (9, 0), (0, -9), (0, 9)])
def test_b6_a_target_that_slides_out_is_lost(begin, step):
    tracker = begin()
    results = [tracker.update(shot(moved(*np.multiply(step, count)))) for count in range(1, 48)]
    assert results[-1].status == "lost"
    assert np.isfinite([result.box for result in results]).all()


def test_a_twin_beside_a_target_that_slides_out_is_not_called_the_target(begin, model):
    tracker = begin(model=model)
    for step in range(1, 21):
        result = tracker.update(
            shot(moved(70 - 12 * min(step, 15)) if step > 10 else moved(999), pose := moved(-12 * step))
        )
        assert result.status != "tracking" or result.box.x < max(pose.cx, 0)


def test_a_small_target_is_found_as_soon_as_the_camera_pans_back_to_it(begin):
    scene, target = texture(1700, 1000, 8, 5), START._replace(cx=700, cy=420, w=16, h=20)
    scene = shot(target, background=scene)
    corners = np.transpose(
        [
            np.interp(range(70), (0, 10, 30, 50, 60), axis)
            for axis in ((0, 0, 0, 400, 400), (250, 250, 480, 480, 200))
        ]
    )
    first, *frames = (scene[y : y + 520, x : x + 1280] for x, y in corners.astype(int))
    results = list(map(begin(first, target._replace(cy=170).box()).update, frames))
    assert results[40].status == "lost"
    for result, (x, y) in zip(results[53:], corners[54:], strict=True):
        assert is_on(result, target._replace(cx=target.cx - x, cy=target.cy - y))


def test_the_box_keeps_up_with_a_target_that_nears_fast(begin, model):
    tracker = begin(shot(moved(100, zoom=0.5)), moved(100, zoom=0.5).box(), model)
    for step in range(1, 21):
        result = tracker.update(shot(pose := moved(100, zoom=0.5 * 1.12**step)))
    assert result.box[2:] == pytest.approx(pose[2:4], rel=0.1)


def test_f1_after_black_frames_the_target_is_found_at_its_size(begin):
    tracker = begin()
    dark = {(result.status, result.box) for result in map(tracker.update, [0 * BACKGROUND] * 300)}
    assert dark == {("lost", START.box())}
    assert is_on([tracker.update(shot(moved(200, 60))) for _ in range(10)][-1], moved(200, 60))


def test_f2_flat_frames_teach_nothing(tracker):
    before = tracker.update(shot(START))
    for level in (0, 115, 255) * 5:
        result = tracker.update(np.full_like(BACKGROUND, level))
        assert (result.status, result.box) == ("lost", before.box)
        assert 0 <= result.score < 0.3
    assert tracker.update(shot(START)).score == pytest.approx(before.score, abs=0.05)


def test_f2_a_flat_first_frame_gives_finite_results(begin):
    tracker = begin(flat := np.full_like(BACKGROUND, 115))
    assert np.isfinite([(*result.box, result.score) for result in map(tracker.update, [flat] * 15)]).all()


def test_t1_a_target_that_vanishes_is_lost_within_five_frames(tracker):
    statuses = [tracker.update(BACKGROUND).status for _ in range(30)]
    assert "tracking" not in statuses
    assert set(statuses[4:]) == {"lost"}


def test_t2_after_a_cut_the_target_is_found_far_away(tracker):
    elsewhere, far = texture(WIDTH, HEIGHT, 9, 30, 0.5), moved(240, 90)
    assert [tracker.update(elsewhere).status for _ in range(15)][3:] == ["lost"] * 12
    results = [tracker.update(shot(far)) for _ in range(15)]
    assert all(result.status == "lost" or is_on(result, far) for result in results)
    assert results[-1].status == "tracking"


def test_t3_a_twin_that_crosses_is_not_called_the_target(begin, model):
    tracker = begin(shot(moved(200, 30), START), model=model)
    for step in range(1, 50):
        result = tracker.update(shot(moved(200 - 4 * step, 30), pose := moved(4 * step)))
    assert is_on(result, pose) or result.status == "uncertain"


@pytest.mark.parametrize("apart", [60, 220], ids=["beside", "far"])
def test_t3_a_twin_that_stays_is_not_called_the_target(begin, model, apart):
    tracker = begin(shot(START, moved(apart)), model=model)
    for _ in range(10):
        assert is_on(tracker.update(shot(START, moved(apart))), START)
    assert "tracking" not in {tracker.update(shot(moved(apart))).status for _ in range(30)}
    results = [tracker.update(shot(START, moved(apart))) for _ in range(15)]
    assert is_on(results[-1], START)


@pytest.mark.parametrize(("frames", "status"), [(10, "tracking"), (30, "uncertain")])
def test_t3_a_box_that_has_split_does_not_go_back_to_a_twin_in_its_old_place(begin, frames, status):
    tracker = begin()
    tracker._state.split = frames
    for step in range(1, 25):
        twins = [START] * (step > 10)
        result = tracker.update(shot(*twins, pose := moved(9 * step)))
        assert is_on(result, pose)
    assert result.status == status


def test_t3_a_brief_gap_is_no_reason_to_leap_to_a_twin_far_away(begin):
    small = START._replace(cx=40, w=15, h=19)
    twin = small._replace(cx=440)
    tracker = begin(shot(small, twin), small.box())
    assert not any(is_on(tracker.update(shot(twin)), twin) for _ in range(12))
    assert is_on([tracker.update(shot(small, twin)) for _ in range(6)][-1], small)


def test_t4_a_still_target_in_noise_neither_jitters_nor_drifts(begin):
    rng, tracker = np.random.default_rng(0), begin()
    frames = [
        (shot(START) + rng.normal(0, 5, BACKGROUND.shape)).clip(0, 255).astype(np.uint8) for _ in range(23)
    ]
    results = [tracker.update(frames[index % 23]) for index in range(500)]
    boxes = np.array([result.box for result in results])
    assert (boxes[:, :2] + boxes[:, 2:] / 2).std(0).max() < 0.5
    assert boxes[-1, 2:] == pytest.approx([START.w, START.h], rel=0.05)
    assert max(abs(result.angle) for result in results) < 2


def test_t5_a_jump_of_three_widths_is_followed_or_lost(tracker):
    results = [tracker.update(shot(moved(3 * START.w))) for _ in range(8)]
    assert all(result.status != "tracking" or is_on(result, moved(3 * START.w)) for result in results)
    assert results[-1].status == "tracking"


def test_real_footage(shared):
    clips = [
        clip
        for clip in read_dataset("clips", shared / "data/dev/otb")
        if clip.name in {"Human7", "Bird2", "Subway"}
    ]
    assert evaluate(clips, model="fast", workers=1).overall["auc"] > 0.68


@pytest.mark.parametrize(("name", "method"), [("drone/person12_2", "fused"), ("otb/Bolt", "rsinet")])
def test_a_person_does_not_spin_behind_a_roof_or_over_turning_lines(shared, fast, name, method):
    [clip] = read_dataset("clips", shared / "data/dev" / name)
    steps = polartrack.track(clip.frames, [clip.regions[0]], model=fast, method=method)
    assert max(abs(row.angle) for [row] in steps) < 45
