"""Networks small enough to train and export in a test."""

import tomllib

TINY = """
[network]
backbone = "timm/test_resnet"
pretrained = false
search_size = 96
context = 3
head = { width = 16, depth = 1, detail_width = 12, hidden_width = 16, candidates = 3 }
filter = { width = 8 }
pose = { width = 4, tilt_width = 4, angles = 16, rings = 4 }
"""


def tiny(**changes):
    """The settings of `TINY`; a dict changes some keys of its section."""
    values = tomllib.loads(TINY)["network"]
    return values | {
        key: values.get(key, {}) | value if isinstance(value, dict) else value
        for key, value in changes.items()
    }
