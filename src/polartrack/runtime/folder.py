"""The files of a model folder, and where the shipped models are."""

import json
from pathlib import Path

from polartrack.config import ModelConfig
from polartrack.errors import ModelError

SHIPPED = Path(__file__).parents[1] / "models"
CONFIG, WEIGHTS, CARD = "config.json", "weights.safetensors", "README.md"
GRAPHS = ("features", "template", "locate", "turn")


def find_model(model: str | Path) -> Path:
    """The folder of a shipped model's name or of a path."""
    shipped = {file.parent.name: file.parent for file in SHIPPED.glob(f"*/{CONFIG}")}
    folder = shipped.get(model, Path(model)) if isinstance(model, str) else model
    if not folder.is_dir():
        names = ", ".join(sorted(shipped))
        raise ModelError(f"no model {str(model)!r}: use {names}, or a folder made by `polartrack train`")
    for name in (CONFIG, WEIGHTS, *(f"{graph}.onnx" for graph in GRAPHS)):
        if not (folder / name).is_file():
            raise ModelError(f"the model in {folder} lacks {name}: write it with `polartrack export`")
    return folder


def write_config(folder: Path, config: ModelConfig) -> None:
    """Store a model's settings, all of them, so that later defaults do not change it."""
    (folder / CONFIG).write_text(config.model_dump_json(indent=2) + "\n", "utf-8")


def read_config(folder: Path) -> ModelConfig:
    """A model folder's settings."""
    try:
        values = json.loads((folder / CONFIG).read_bytes())
    except ValueError as error:
        raise ModelError(f"{folder / CONFIG} is not JSON: {error}") from error
    return ModelConfig.parse(values, folder / CONFIG)
