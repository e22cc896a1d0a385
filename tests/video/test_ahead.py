import threading

from polartrack.video import read_ahead


def test_nothing_more_is_read_during_a_pause():
    made, resting = [], threading.Event()
    items = read_ahead((made.append(number) or number for number in range(5)), pause=resting.wait)
    assert next(items) == 0
    assert made == [0]
    resting.set()
    assert list(items) == [1, 2, 3, 4]
