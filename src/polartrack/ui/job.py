"""Long work on a thread of its own."""

import logging
import threading
import time
import uuid
import warnings
from collections.abc import Generator
from contextlib import closing
from pathlib import Path

from polartrack.errors import PolartrackError, PolartrackWarning


class Job:
    """Runs through `steps` until they end or `stop` is called, and keeps what went wrong."""

    def __init__(self, label: str, steps: Generator[object], total: int, output: Path | None = None) -> None:
        self._label, self._total, self._output = label, total, output
        self._done, self._started, self._stopped = 0, time.monotonic(), False
        self.id = uuid.uuid4().hex
        self._ended: float | None = None
        self._error: str | None = None
        self._warnings: list[str] = []
        self._thread = threading.Thread(target=self._run, args=[steps], name="polartrack-job")
        self._thread.start()

    @property
    def running(self) -> bool:
        return self._ended is None

    def stop(self) -> None:
        """Return once the work has stopped and what it made is saved."""
        self._stopped |= self.running
        self._thread.join()

    def describe(self) -> dict[str, object]:
        return {
            "id": self.id,
            "label": self._label,
            "running": self.running,
            "stopped": self._stopped,
            "done": self._done,
            "total": self._total,
            "fps": self._done / max((self._ended or time.monotonic()) - self._started, 1e-3),
            "output": self._output and str(self._output),
            "error": self._error,
            "warnings": self._warnings,
        }

    def _run(self, steps: Generator[object]) -> None:
        with warnings.catch_warnings(record=True) as caught:  # Safe, as only one job runs at a time.
            warnings.simplefilter("always", PolartrackWarning)
            try:
                with closing(steps):
                    for _ in steps:
                        self._done += 1
                        if self._stopped:
                            break
            except Exception as error:
                self._error = str(error) or type(error).__name__
                if not isinstance(error, PolartrackError):
                    logging.getLogger(__name__).exception("%s failed", self._label)
        self._warnings = [str(w.message) for w in caught if w.category is PolartrackWarning]
        self._ended = time.monotonic()
