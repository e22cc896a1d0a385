import pytest

from polartrack.cli import main
from polartrack.formats import read_track
from tests.support.clips import write_clip
from tests.support.fakes import use_fake_tracker


@pytest.fixture
def batch(tmp_path, capsys):
    """Runs a jobs file beside a/clip.mp4 and b/clip.mp4, and gives the exit status and the output."""
    for name in "ab":
        (tmp_path / name).mkdir()
        write_clip(tmp_path / name / "clip.mp4", 6)

    def call(text, *args):
        (tmp_path / "jobs.csv").write_text(text)
        with pytest.raises(SystemExit) as stop:
            main(["batch", str(tmp_path / "jobs.csv"), "--model", "fast", *(args or ("--workers", "1"))])
        return stop.value.code, "".join(capsys.readouterr())

    return call


def test_bad_jobs_are_reported_and_finished_ones_skipped(batch, tmp_path):
    (tmp_path / "bad.mp4").write_text("no video")
    text = (
        "video,target,start,x,y,w,h\n"
        "bad.mp4,,,40,40,48,48\n"
        "a/clip.mp4,ball,,40,40,48,48\n"
        "other.mp4,,,40,forty,48,48\n"
        "b/clip.mp4,,,40,40,48,48\n"
        "a/clip.mp4,cup,4,100,40,48,48\n"
    )
    status, said = batch(text, "--workers", "2")
    assert status == 1 and "2 done, 0 already finished, 2 failed" in said
    assert "bad.mp4 is not a video" in said and "line 4: y is 'forty'" in said
    first, second = (tmp_path / "tracks" / name / "clip.csv" for name in "ab")
    assert (len(read_track(first)), read_track(first).targets()) == (8, ["ball", "cup"])

    from_a_worker = second.read_text()
    first.write_text("kept")
    second.unlink()
    assert "1 done, 1 already finished, 2 failed" in batch(text)[1]
    assert (first.read_text(), second.read_text()) == ("kept", from_a_worker)


def test_a_job_that_broke_is_not_finished(batch, tmp_path, monkeypatch):
    use_fake_tracker(monkeypatch)
    clip = write_clip(tmp_path / "cut.mkv", 40)
    whole, text = clip.read_bytes(), 'Video;Box;Render\ncut.mkv;"40,40,48,48";out/cut.mp4\n'
    clip.write_bytes(whole[:-900])
    for _ in range(2):
        assert "0 done, 0 already finished, 1 failed" in batch(text)[1]
    assert 0 < len(read_track(tmp_path / "tracks" / "cut.partial.csv")) < 40
    clip.write_bytes(whole)
    assert batch(text)[0] == 0
    assert sorted(path.name for path in tmp_path.glob("[to]*/*")) == ["cut.csv", "cut.mp4"]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a/clip.mp4,1 1 9 9,x.csv,\nb/clip.mp4,1 1 9 9,x.csv,", "two jobs would write"),
        ("a/clip.mp4,1 1 9 9,jobs.csv,", "would replace an input"),
        ("a/clip.mp4,1 1 9 9,,3\na/clip.mp4,1 1 9 9,,4", "differs from an earlier row"),
        ("a/clip.mp4,1,1,9,9,,", "more cells"),
        ("", "lists no jobs"),
    ],
)
def test_unclear_jobs_write_nothing(batch, tmp_path, rows, message):
    status, said = batch(f"video,box,output,end\n{rows}\n", "--workers", "1", "--overwrite")
    assert status == 1 and message in said
    assert [path.name for path in tmp_path.rglob("*.csv")] == ["jobs.csv"]
