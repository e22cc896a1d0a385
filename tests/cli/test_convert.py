import cv2
import pytest

from polartrack.cli import main
from tests.formats.tracks import LENGTH, SEEN, export
from tests.support.clips import read_number, write_clip


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    export(tmp_path / "t.csv")

    def run(command):
        with pytest.raises(SystemExit) as stop:
            main(command.split())
        return stop.value.code, capsys.readouterr().err

    return run


def test_there_and_back(run, tmp_path):
    assert run("convert t.csv -o t.JSONL")[0] == run("convert t.JSONL -o back.csv")[0] == 0
    assert (tmp_path / "back.csv").read_text() == (tmp_path / "t.csv").read_text()


def test_frames_come_from_the_video_as_displayed(run, tmp_path):
    write_clip(tmp_path / "clip.mp4", LENGTH, rotation=90)
    code, message = run("convert t.csv -o set --format yolo --video clip.mp4")
    assert code == 0
    assert "2 frames are left out" in message
    images = sorted(tmp_path.glob("set/images/train/*"))
    assert [read_number(cv2.imread(str(path))) for path in images] == SEEN


def test_plot(run, tmp_path):
    assert run("plot t.csv --smooth 0.3")[0] == 0
    assert cv2.imread(str(tmp_path / "t.png")).std() > 10
    assert "already exists" in run("plot t.csv")[1]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("convert t.csv -o t.csv --overwrite", "would replace the input"),
        ("convert t.csv -o t.xml", "pass --video"),
        ("convert t.csv -o t.doc", "cannot tell the format"),
        ("convert t.csv -o t.xml --video short.mp4", "has 5 frames"),
        ("convert none.csv -o t.txt", "cannot read"),
        ("plot t.csv -o t.doc", ".png"),
    ],
)
def test_refusals_change_nothing(run, tmp_path, command, message):
    write_clip(tmp_path / "short.mp4", 5)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    code, error = run(command)
    assert code == 1
    assert message in error
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
