"""Names and defaults that every front end shares. Importing this loads no third-party library."""

import os
from enum import StrEnum

DEFAULT_MODEL = "accurate"


class Method(StrEnum):
    """Which stages of the tracker run."""

    RPTPP = "rptpp"
    RSINET = "rsinet"
    FUSED = "fused"


def core_count() -> int:
    """The cores that this process may use."""
    return os.process_cpu_count() or 1
