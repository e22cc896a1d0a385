"""A job that worker processes can import."""

import os
import signal
import time
from pathlib import Path


def act(job):
    """Do as `(what, path)` says, and answer with the process id."""
    what, path = job[0], Path(job[1])
    if what == "raise":
        raise KeyError("bad")
    if what == "die" or (what == "die once" and not path.exists()):
        path.touch()
        os.kill(os.getpid(), signal.SIGKILL)
    if what == "hang":
        try:
            path.write_text("started")
            time.sleep(600)
        finally:
            path.write_text("tidied")
    while what == "await" and not (path.exists() and path.read_text()):
        time.sleep(0.02)
    return os.getpid()
