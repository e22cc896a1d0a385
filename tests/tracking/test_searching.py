import cv2
import numpy as np
import pytest

from polartrack.geometry import Pose
from polartrack.tracking import searching
from polartrack.tracking.colours import contrast_map
from polartrack.tracking.frames import Picture, frame_format
from polartrack.tracking.scenery import camera_move, small_scene, stir
from polartrack.video.synthetic import texture
from tests.tracking.scenes import BACKGROUND, is_on, moved, shot


def test_the_search_of_a_large_still_frame_does_not_circle_among_its_best_places():
    frame, pose = texture(1280, 720, 1), Pose(200, 200, 16, 20)
    picture = Picture(frame, frame_format(frame, pose))
    state = searching.start_search(picture, pose)
    assert len({searching.next_place(state, picture, 25, [pose[:2]], np.inf) for _ in range(90)}) == 90


@pytest.mark.parametrize(("seed", "expected"), [(1, (270, 190)), (2, (300, 170))], ids=["pan", "cut"])
def test_the_camera_s_move_carries_a_place_along_unless_the_scene_is_another(seed, expected):
    frames = texture(700, 400, 1, 40)[20:380, :640], texture(700, 400, seed, 40)[:360, 30:670]
    last, now = (Picture(frame, frame_format(frame, Pose(9, 9, 9, 9))) for frame in frames)
    assert camera_move(small_scene(last), small_scene(now), now) @ (300, 170, 1) == pytest.approx(
        expected, abs=2
    )


def test_what_moves_by_itself_stands_out_from_a_pan():
    ground = texture(540, 320, 1, 40)
    frames = shot(moved(), background=ground)[:, :480], shot(moved(20), background=ground)[:, 30:510]
    pictures = [Picture(frame, frame_format(frame, moved())) for frame in frames]
    last, now = map(small_scene, pictures)
    stirred = stir(last, now, camera_move(last, now, pictures[1]), pictures[1])
    assert stirred[26:33, 21:27].mean() > 0.6
    assert stirred[:, 40:].mean() < 0.25


@pytest.mark.filterwarnings("error")
def test_a_camera_that_nears_without_end_does_not_spoil_the_search(begin, monkeypatch):
    monkeypatch.setattr(searching, "camera_move", lambda *_: 1e9 * np.eye(2, 3))
    tracker = begin()
    assert [tracker.update(BACKGROUND).status for _ in range(40)][-1] == "lost"
    assert is_on([tracker.update(shot(moved(150))) for _ in range(10)][-1], moved(150))


def test_contrast_prefers_a_turned_target_to_a_large_patch_of_its_colour_and_to_a_bright_spot():
    seen, scene = np.full((2, 60, 90, 3), 140, np.uint8)
    seen[19:22, 18:23] = scene[38:43, 69:72] = scene[5:30, 5:30] = 40
    cv2.circle(scene, (50, 15), 2, (240, 240, 240), -1)
    contrasts = contrast_map(seen, Pose(20.5, 20.5, 5, 3), scene)
    assert contrasts[40, 70] == contrasts.max() > 0.9
    assert contrasts[17, 17] == 0
    assert contrasts[15, 50] < -0.9
