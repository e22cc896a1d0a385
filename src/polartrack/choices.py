"""Names and defaults that every front end shares. Importing this loads no third-party library."""

from enum import StrEnum

DEFAULT_MODEL = "fast"


class Method(StrEnum):
    """Which stages of the tracker run."""

    RPTPP = "rptpp"
    RSINET = "rsinet"
    FUSED = "fused"
