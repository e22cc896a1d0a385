import cv2
import pytest

from polartrack.geometry import Pose
from polartrack.video.synthetic import paste, texture
from tests.support.networks import TINY


@pytest.fixture(scope="session")
def photographs(tmp_path_factory):
    """A folder with `stills/`, six photographs with masks, and `tiny.toml`, a recipe for them."""
    root = tmp_path_factory.mktemp("data")
    (root / "stills").mkdir()
    for index in range(6):
        image, pose = texture(200, 160, index, contrast=0.3), Pose(80 + 8 * index, 80, 40 + 5 * index, 50)
        mask = 0 * image
        paste(image, sprite := texture(40, 40, 10 + index), pose)
        paste(mask, sprite | 255, pose)
        cv2.imwrite(root / f"stills/{index}.jpg", image)
        cv2.imwrite(root / f"stills/{index}.png", mask)
    schedule = "[schedule]\nsteps = 4\nbatch = 8\ncheckpoint_every = 2\nmixed_precision = false\n"
    (root / "tiny.toml").write_text(f'{TINY}{schedule}[[sources]]\nlayout = "masks"\npath = "stills"\n')
    return root
