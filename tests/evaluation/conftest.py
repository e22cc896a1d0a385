import pytest

from polartrack.cli import main
from polartrack.runtime.folder import CONFIG, GRAPHS, WEIGHTS
from tests.support.fakes import use_fake_tracker


@pytest.fixture
def fake(monkeypatch, tmp_path):
    """`evaluate`'s options for a tracker that is always right."""
    use_fake_tracker(monkeypatch)
    (tmp_path / "model").mkdir()
    for name in (CONFIG, WEIGHTS, *(f"{graph}.onnx" for graph in GRAPHS)):
        (tmp_path / "model" / name).write_text(name)
    return {"model": tmp_path / "model", "workers": 1}


@pytest.fixture
def command(capsys):
    """Runs the command line, and returns its exit status, output and messages."""

    def run(*args):
        with pytest.raises(SystemExit) as stop:
            main([str(arg) for arg in args])
        return stop.value.code, *capsys.readouterr()

    return run
