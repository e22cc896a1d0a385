from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def shared(pytestconfig) -> Path:
    """The folder of footage and published results beside the checkout."""
    folder = pytestconfig.rootpath.parent / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("needs ../shared/data, which holds footage and results that are not ours to distribute")
    return folder
