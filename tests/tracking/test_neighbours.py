"""Targets that touch another object, or go behind one."""

import cv2
import pytest

import polartrack
from polartrack.video.synthetic import paste, texture
from tests.tracking.scenes import BACKGROUND, START, is_on, moved, shot


@pytest.fixture(scope="module")
def accurate():
    return polartrack.load_model("accurate", threads=1)


@pytest.mark.parametrize(("speed", "below"), [(10, 20), (6, 0), (3, 0)])
def test_a_target_keeps_its_course_through_a_twin(begin, accurate, speed, below):
    tracker = begin(shot(moved(200, below), START), model=accurate)
    for step in range(1, 200 // speed):
        result = tracker.update(shot(moved(200 - speed * step, below), pose := moved(speed * step)))
    assert is_on(result, pose)


def test_a_box_that_swelled_over_a_neighbour_goes_back_to_the_target(begin):
    def frame(step):
        image = BACKGROUND.copy()
        paste(image, texture(60, 80, 5, 11), neighbour)
        return shot(moved(4 * step), background=image)

    neighbour = moved(100, 10)._replace(w=70, h=90)
    tracker = begin(frame(0))
    for step in range(1, 24):
        tracker.update(frame(step))
    tracker._state.pose, tracker._state.coast = neighbour, None
    assert is_on([tracker.update(frame(step)) for step in range(24, 60)][-1], moved(4 * 59))


def test_a_covered_target_leaves_its_whole_box_and_not_that_of_its_remnant(begin):
    tracker, results = begin(), []
    for covered in (0, 0, 0, 52, 56, 56, 56, 56, 56, 56):
        frame, top = shot(START), round(START.box().y)
        frame[: top + covered] = BACKGROUND[: top + covered]
        results.append(tracker.update(frame))
    assert results[-1].status == "lost"
    assert results[-1].box == results[2].box


def test_a_target_that_fades_as_it_moves_on_is_found_as_soon_as_it_shows(begin):
    tracker, results = begin(), []
    for step in range(1, 14):
        shown = 0.14 if 2 < step < 13 else 1
        results.append(
            tracker.update(cv2.addWeighted(shot(moved(20 * step)), shown, BACKGROUND, 1 - shown, 0))
        )
    assert results[-2].status == "lost"
    assert is_on(results[-1], moved(20 * 13))
