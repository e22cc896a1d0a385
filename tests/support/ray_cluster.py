"""A one-node Ray cluster on loopback, for tests."""

import os
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

_HEAD = """
import sys, ray
context = ray.init(
    address="local", num_cpus=2, num_gpus=0, resources={"TPU": 0}, include_dashboard=False,
    object_store_memory=80 << 20, _temp_dir=sys.argv[1], logging_level="error", log_to_driver=False,
)
print("address", context.address_info["gcs_address"], flush=True)
sys.stdin.read()
ray.shutdown()
"""


@contextmanager
def ray_cluster():
    """Yield the address of a new cluster. Ray reads its settings on import, so import it only inside."""
    with tempfile.TemporaryDirectory(prefix="ray") as home:
        # Without this file Ray asks cloud metadata servers where it runs, even with usage statistics off.
        Path(home, "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
        settings = {
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on any system: loopback, and no address probe
            "RAY_AUTH_MODE": "disabled",
        }
        root = Path(__file__).parents[2]
        own = {"HOME": home, "PYTHONPATH": f"{root}{os.pathsep}{root / 'src'}"}
        with (
            patch.dict(os.environ, settings),
            subprocess.Popen(
                [sys.executable, "-c", _HEAD, home],
                env=os.environ | own,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
            ) as head,
        ):
            from ray._private import ray_constants

            assert not ray_constants.ENABLE_RAY_CLUSTER, "Ray was imported before it was confined to loopback"
            address = next(line.split()[1] for line in head.stdout if line.startswith("address"))
            assert address.startswith("127.0.0.1:")
            yield address
