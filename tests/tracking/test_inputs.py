import numpy as np
import pytest
import torch
from PIL import Image

import polartrack
from polartrack.errors import InputError, ModelError, PolartrackWarning
from polartrack.tracking.frames import Picture, Window, frame_format
from polartrack.video.synthetic import texture
from tests.tracking.scenes import HEIGHT, START, WIDTH, is_on, moved, shot, values, walk


def run(begin, convert=lambda frame: frame):
    tracker = begin(convert(shot(START)))
    return [tracker.update(convert(frame)) for frame in walk(8)]


def test_b3_a_thin_box_runs(begin):
    frame = texture(1280, 720, 0)
    assert begin(frame, (5, 5, 500, 10)).update(frame).box == pytest.approx((5, 5, 500, 10), abs=70)


@pytest.mark.parametrize("kind", [list, tuple, np.array, torch.tensor, lambda box: map(np.float32, box)])
def test_b4_any_numbers_are_taken_unrounded(fast, kind):
    box = [118.25, 122.5, 44.75, 56.5]
    given = kind(box)
    assert polartrack.Tracker(fast).init(
        shot(START), list(given) if isinstance(given, map) else given
    ).box == tuple(box)


@pytest.mark.parametrize("side", [1, 4])
def test_b8_a_speck_warns_and_is_not_inflated(begin, side):
    frame = shot(START._replace(w=4, h=4))
    with pytest.warns(PolartrackWarning, match="too small"):
        tracker = begin(frame, START._replace(w=side, h=side).box())
    assert max(max(tracker.update(frame).box[2:]) for _ in range(20)) < 2 * side


def test_b8_the_whole_frame_is_a_target(begin):
    tracker = begin(box=(0, 0, WIDTH, HEIGHT))
    assert [tracker.update(shot(START)) for _ in range(10)][-1].box == pytest.approx(
        (0, 0, WIDTH, HEIGHT), abs=30
    )


GREYS = {
    "HxW": lambda frame: frame[..., 1],
    "HxWx1": lambda frame: frame[..., 1:2],
    "RGBA": lambda frame: np.dstack([frame[..., 1]] * 3 + [frame[..., 0]]),
    "L": lambda frame: Image.fromarray(frame[..., 1]),
    "P": lambda frame: Image.fromarray(frame[..., 1]).convert("P"),
}


@pytest.mark.parametrize("kind", GREYS)
def test_f3_other_channels_give_the_three_channel_track(begin, kind):
    wanted = run(begin, lambda frame: np.dstack([frame[..., 1]] * 3))
    np.testing.assert_allclose([r.box for r in run(begin, GREYS[kind])], [r.box for r in wanted], atol=0.1)


def test_f4_a_narrow_16_bit_range_is_stretched_by_one_window(begin):
    def thermal(frame):
        return (7000 + frame[..., 1] * (400 / 255)).astype(np.uint16)

    steady, flared = begin(thermal(shot(START))), begin(thermal(shot(START)))
    for frame in map(thermal, walk(8)):
        result = steady.update(frame)
        frame[-20:, -20:] = 60_000
        assert flared.update(frame).box == result.box
    assert is_on(result, moved(16, 8, 8))


@pytest.mark.parametrize("white", [1, 255])
def test_f5_floats_give_the_8_bit_track(begin, white):
    floats = run(begin, lambda frame: frame * (white / 255))
    np.testing.assert_allclose([r.box for r in floats], [r.box for r in run(begin)], atol=0.5)


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (None, "the frame is None"),
        (np.zeros((0, 0, 3), np.uint8), "0x0"),
        (np.zeros((1, 1, 3), np.uint8), "1x1"),
        (np.zeros((8, 9000), np.uint8), "8192"),
        (np.zeros((100, 100, 3), np.uint8), "the first was 480x320"),
        (np.zeros((3, HEIGHT, WIDTH), np.uint8), "channels last"),
    ],
)
def test_f5_f7_a_bad_frame_is_refused_and_harms_nothing(begin, frame, message):
    tracker = begin()
    with pytest.raises(InputError, match=message):
        tracker.update(frame)
    assert values(map(tracker.update, walk(8))) == values(run(begin))


def test_f8_a_frame_is_neither_changed_nor_kept(begin):
    buffer = np.empty((HEIGHT, WIDTH, 3), np.uint8)

    def reused(frame):
        buffer[:] = frame[::-1, :, ::-1]
        view = buffer[::-1, :, ::-1]
        view.flags.writeable = False
        return view

    assert values(run(begin, reused)) == values(run(begin))


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"model": "quick"}, ModelError, "accurate, fast"),
        ({"method": "kcf"}, InputError, "rptpp, rsinet, fused"),
        ({"device": "tpu"}, InputError, "cpu or cuda"),
        ({"threads": 0}, InputError, "1 or more"),
    ],
)
def test_bad_options_name_the_choices(options, error, message):
    with pytest.raises(error, match=message):
        polartrack.Tracker(**options)


def test_c1_missing_weights_are_explained(tmp_path):
    with pytest.raises(ModelError, match=r"lacks config\.json"):
        polartrack.Tracker(tmp_path)


@pytest.mark.parametrize("samples", [1, 3])
def test_a_crop_of_a_large_target_averages_fine_stripes_and_keeps_its_place(samples):
    pixels = np.zeros((600, 600, 3), np.uint8)
    pixels[:, ::3, 0], pixels[:, 300:, 1] = 255, 255
    picture = Picture(pixels, frame_format(pixels, START))
    crop = picture.crop(Window(301.5, 300, 5, 0, 64, samples)).astype(float)
    assert (crop[..., 0].std() < 70) == (samples > 1)
    assert crop[:, 31, 1].max() == 0
    assert crop[:, 33, 1].min() == 255
