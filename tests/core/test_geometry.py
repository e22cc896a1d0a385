import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from polartrack.errors import InputError, PolartrackWarning
from polartrack.geometry import Box, Pose, box_overlap, checked_pose

sides = st.floats(2, 300)


@given(st.floats(-500, 500), st.floats(-500, 500), sides, sides, st.floats(-44, 44), st.integers(0, 3))
def test_corners_give_back_their_pose_from_any_first_corner(cx, cy, w, h, angle, first):
    pose = Pose(cx, cy, w, h, angle)
    corners = np.roll(pose.polygon(), first, 0)
    assert Pose.from_region(corners) == pytest.approx(pose, abs=1e-6)
    assert Pose.from_region(corners[::-1]) == pytest.approx(pose, abs=1e-6)


def test_positive_angles_are_clockwise_on_screen():
    top_left, top_right = Pose(0, 0, 10, 2, 20).polygon()[:2]
    assert top_right[1] > top_left[1]


def test_a_quarter_turn_swaps_the_upright_sides():
    assert Pose(50, 50, 40, 10, 90).box() == pytest.approx((45, 30, 10, 40))


@pytest.mark.parametrize(
    ("box", "message"),
    [
        ((0, 0, 0, 0), "no area"),
        ((10, 10, -5, 20), "no area"),
        ((10, np.nan, 5, 5), "not finite"),
        ((10, 10, np.inf, 5), "not finite"),
        ((1, 2, 3), "shape"),
        ((1, 2, 3, 4, 5), "shape"),
        ("left", "not numbers"),
        ((700, 10, 20, 20), "outside the 640x480 frame"),
        ((0.2, 0.3, 0.1, 0.1), "fractions"),
    ],
)
def test_b1_b2_b5_impossible_boxes_are_refused(box, message):
    with pytest.raises(InputError, match=message):
        checked_pose(box, 640, 480)


def test_b5_a_box_half_outside_is_clipped():
    with pytest.warns(PolartrackWarning, match="clipped to the 640x480"):
        assert checked_pose((-20, 10, 40, 30), 640, 480).box() == (0, 10, 20, 30)


def test_b7_corners_given_as_sizes_get_a_hint():
    assert Box.from_corners(400, 300, 500, 380) == Box.from_center(450, 340, 100, 80) == (400, 300, 100, 80)
    with pytest.warns(PolartrackWarning, match="two corners"):
        checked_pose((400, 300, 500, 380), 640, 480)


def test_overlap():
    others = [(0, 0, 10, 10), (5, 0, 10, 10), (20, 20, 5, 5)]
    assert box_overlap((0, 0, 10, 10), others) == pytest.approx([1, 1 / 3, 0])
