"""Case E3."""

import shutil
import zipfile

import pytest

from polartrack.errors import InputError
from polartrack.evaluation import write_submission
from tests.datasets import trees


def test_got10k_from_tracking_to_archive(tmp_path, fake, command):
    root, archive = trees.got10k(tmp_path / "got", "test", sequences=180, count=2), tmp_path / "got.zip"
    options = "--benchmark", "got10k", "--model", fake["model"], "--workers", 1, "-o", tmp_path / "ours"
    assert command("eval", root, *options, "--submission", archive)[0] == 0
    name = "GOT-10k_Test_000180"
    with zipfile.ZipFile(archive) as packed:
        assert len(packed.namelist()) == 360
        assert packed.read(f"{name}/{name}_001.txt").split()[1] == b"21.0000,20.5000,24.0000,24.0000"
        assert len(packed.read(f"{name}/{name}_time.txt").split()) == 2
    assert "its server" in command("score", root, tmp_path / "ours", "--benchmark", "got10k")[2]
    trees.write_text(tmp_path / "ours" / name / f"{name}_time.txt", "0.1\n")
    with pytest.raises(InputError, match="2 rows of seconds"):
        write_submission(root, tmp_path / "ours", "got10k", tmp_path / "other.zip")


def test_trackingnet_is_checked_before_it_is_written(tmp_path):
    root, results, archive = tmp_path / "data", tmp_path / "theirs", tmp_path / "out.zip"
    for number in range(511):
        trees.write_text(root / f"TEST/anno/-v{number}.txt", "1,2,3,4\r\n")
        trees.write_text(root / f"TEST/frames/-v{number}/0.jpg", "")
        trees.write_text(root / f"TEST/frames/-v{number}/1.jpg", "")
        trees.write_text(results / f"-v{number}.txt", "1 2 3 4\n5 6 7 8\n")
    trees.write_text(results / "extra/notes.txt", "private")

    def refused(message, folder=results):
        with pytest.raises(InputError, match=message):
            write_submission(root, folder, "trackingnet", archive)
        assert not archive.exists()

    refused("no result for 511", tmp_path)
    for text, message in [("1,2,3,4\n", "1 rows, but -v7 has 2"), ("1,2,3,4\nnan\n", "not four finite")]:
        trees.write_text(results / "-v7.txt", text)
        refused(message)
    shutil.copy(results / "-v8.txt", results / "-v7.txt")
    write_submission(root, results, "trackingnet", archive)
    with zipfile.ZipFile(archive) as packed:
        assert sorted(packed.namelist()) == sorted(f"-v{number}.txt" for number in range(511))
        assert packed.read("-v7.txt") == b"1.0000,2.0000,3.0000,4.0000\n5.0000,6.0000,7.0000,8.0000\n"

    archive.unlink()
    (root / "TEST/anno/-v0.txt").unlink()
    refused("1 of 511 sequences are missing")
    shutil.rmtree(root / "TEST/frames/-v0")
    refused("expects 511 test sequences, but the data set has 510")
