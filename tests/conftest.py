from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared(pytestconfig) -> Path:
    """The folder of footage and published results beside the checkout."""
    folder = pytestconfig.rootpath.parent / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("needs ../shared/data, which holds footage and results that are not ours to distribute")
    return folder
