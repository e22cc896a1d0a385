import cv2
import numpy as np

from polartrack.geometry import Pose
from polartrack.tracking import searching
from polartrack.tracking.colours import contrast_map
from polartrack.tracking.frames import Picture, frame_format
from polartrack.video.synthetic import texture


def test_the_search_of_a_large_still_frame_does_not_circle_among_its_best_places():
    frame, pose = texture(1280, 720, 1), Pose(200, 200, 16, 20)
    picture = Picture(frame, frame_format(frame, pose))
    state = searching.start_search(picture, pose)
    assert len({searching.next_place(state, picture, 25, pose, np.inf) for _ in range(90)}) == 90


def test_contrast_prefers_a_turned_target_to_a_large_patch_of_its_colour_and_to_a_bright_spot():
    seen, scene = np.full((2, 60, 90, 3), 140, np.uint8)
    seen[19:22, 18:23] = scene[38:43, 69:72] = scene[5:30, 5:30] = 40
    cv2.circle(scene, (50, 15), 2, (240, 240, 240), -1)
    contrasts = contrast_map(seen, Pose(20.5, 20.5, 5, 3), scene)
    assert contrasts[40, 70] == contrasts.max() > 0.9
    assert contrasts[17, 17] == 0
    assert contrasts[15, 50] < -0.9
