import cv2
import numpy as np
import pytest

from polartrack.geometry import Pose
from polartrack.tracking import silhouette
from polartrack.tracking.frames import Window

BOX = Pose(100, 100, 160, 30)


def shape(length, width, angle, tilt=0):
    """Of an ellipse in the frame, from the mask of a crop that is turned by `tilt` and halved."""
    ellipse = ((99.5, 99.5), (length / 2, width / 2), angle - tilt)
    crop = cv2.ellipse(np.zeros((192, 192), np.float32), ellipse, 1, -1)
    mask = cv2.resize(crop, (24, 24), interpolation=cv2.INTER_AREA)
    return silhouette.read(mask, 8, Window(100, 100, 2, tilt, 192), BOX)


@pytest.mark.parametrize("tilt", [0, 30])
@pytest.mark.parametrize("angle", [-70, 25, 60])
def test_a_thin_box_turns_most_of_the_way_to_the_masks_axis(angle, tilt):
    now = shape(160, 30, angle, tilt)
    assert now.axis == pytest.approx(angle, abs=2)
    assert 0.6 < silhouette.turn(shape(160, 30, 0), now) / angle < 1


@pytest.mark.parametrize("now", [(160, 30, 2), (70, 60, 40), (0, 0, 40)])
def test_a_slight_turn_or_a_round_or_empty_mask_turns_nothing(now):
    assert silhouette.turn(shape(160, 30, 0), shape(*now)) == 0


def test_the_sides_follow_the_masks_spread():
    sides = silhouette.sides(shape(160, 80, 0), BOX, shape(120, 120, 0))
    np.testing.assert_allclose(sides, [120, 45], rtol=0.06)
