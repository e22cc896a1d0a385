import cv2
import numpy as np
import pytest

from polartrack.errors import VideoError
from polartrack.video import open_video
from tests.support.clips import make_frames, read_number, write_folder


@pytest.mark.parametrize("name", ["{}.png", "frame_{}.PNG", "été {:03}.jpg"])
def test_v8_natural_order(tmp_path, name):
    write_folder(tmp_path, 12, name=name)
    for stray in (".DS_Store", "._1.png", "notes.txt"):
        (tmp_path / stray).write_text("stray")
    frames = list(open_video(tmp_path, fps=4).frames())
    assert [(read_number(frame.image), frame.time) for frame in frames] == [(n, n / 4) for n in range(12)]


def test_a_list_keeps_its_order(tmp_path):
    write_folder(tmp_path, 3)
    video = open_video([tmp_path / "3.png", tmp_path / "1.png"])
    assert [read_number(frame.image) for frame in video.frames_backward(0, 2)] == [0, 2]
    assert np.array_equal(video.frame(1).image, next(make_frames()))


def test_16_bit_is_kept(tmp_path):
    image = np.arange(7000, 7400, dtype=np.uint16).reshape(20, 20)
    cv2.imwrite(str(tmp_path / "a.tif"), image)
    assert np.array_equal(open_video(tmp_path).frame(0).image, image)


def test_faults_name_the_file(tmp_path):
    with pytest.raises(VideoError, match="holds no images"):
        open_video(tmp_path)
    write_folder(tmp_path, 3)
    (tmp_path / "2.png").write_bytes(b"")
    cv2.imwrite(str(tmp_path / "3.png"), np.zeros((9, 9), np.uint8))
    for number, message in ((1, r"2\.png is damaged"), (2, r"3\.png \(frame 2\) is 9x9")):
        with pytest.raises(VideoError, match=message):
            open_video(tmp_path).frame(number)
