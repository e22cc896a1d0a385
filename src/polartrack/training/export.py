"""Write a model folder: settings, tensors, ONNX graphs and a model card."""

import logging
import warnings
from pathlib import Path

import onnx
import torch
from onnxruntime.quantization import quantize_dynamic
from safetensors.torch import save

from polartrack.config import ModelConfig
from polartrack.errors import InputError
from polartrack.nn.graphs import graphs
from polartrack.nn.network import Network
from polartrack.runtime.folder import CARD, CONFIG, WEIGHTS, read_config, write_config
from polartrack.runtime.pytorch import load_network
from polartrack.training.checkpoint import CHECKPOINT, START_CARD, read_checkpoint
from polartrack.training.recipe import Recipe

_TITLE = "# Model card"


def export(source: Path, folder: Path) -> None:
    """Make a model in `folder` from a training run as far as it has got, or from another model folder."""
    if (source / CHECKPOINT).is_file():
        saved = read_checkpoint(source)
        recipe, network = saved.recipe, Network(saved.recipe.network)
        network.load_trained(saved.average)
        config = ModelConfig(network=recipe.network, tracking=recipe.tracking)
        card = _card(recipe, saved.step)
        if recipe.start_from:
            earlier = (source / START_CARD).read_text("utf-8")
            card += "\n" + earlier.replace(_TITLE, "## The model that it started from", 1)
    elif (source / CONFIG).is_file():
        network, config, card = load_network(source), read_config(source), (source / CARD).read_text("utf-8")
    else:
        raise InputError(f"{source} holds neither a training run nor a model")
    write_model(network, config, card, folder)


def write_model(network: Network, config: ModelConfig, card: str, folder: Path, int8: bool = True) -> None:
    """Write every file of a model folder. `int8` is for the matrices of a guide."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, (graph, inputs) in graphs(network).items():
        file = folder / f"{name}.onnx"
        with warnings.catch_warnings(), torch.no_grad():
            # Every shape is fixed, so tracing is exact; it also keeps source paths out of the files.
            warnings.simplefilter("ignore", torch.jit.TracerWarning)
            warnings.simplefilter("ignore", DeprecationWarning)
            warnings.simplefilter("ignore", UserWarning)
            torch.onnx.export(graph, inputs, file, dynamo=False, opset_version=18)
        if name == "features" and config.network.guide and int8:
            _quantise(file)
        onnx.checker.check_model(file)
    knots, penalty = network.discriminator.constants()
    strides = torch.tensor([network.head.stride, network.discriminator.stride])
    constants = {
        "runtime.knots": knots.detach(),
        "runtime.penalty": penalty.detach(),
        "runtime.strides": strides,
    }
    (folder / WEIGHTS).write_bytes(save(network.trained_tensors() | constants))
    (folder / CARD).write_text(card, "utf-8")
    write_config(folder, config)


def _quantise(file: Path) -> None:
    """Weights of 7 bits cannot saturate the 16-bit sums of CPUs without VNNI."""
    logging.disable(logging.WARNING)  # it advises a preprocessing step that fixed shapes do not need
    try:
        quantize_dynamic(onnx.load(file), file, ["MatMul", "Attention"], per_channel=True, reduce_range=True)
    finally:
        logging.disable(logging.NOTSET)


def _card(recipe: Recipe, steps: int) -> str:
    network, total = recipe.network, sum(source.weight for source in recipe.sources)
    tuned = f"tuned in {', '.join(network.tuned)}" if network.tuned else "frozen"
    losses = [name for name, weight in recipe.losses if weight]
    only = f" for only some of its losses ({', '.join(losses)})" if 0 in dict(recipe.losses).values() else ""
    lines = [
        _TITLE,
        "",
        f"A polartrack model on the backbone `{network.backbone}` "
        f"({'pretrained' if network.pretrained else 'not pretrained'}, {tuned}), "
        + (
            f"guided by {guide.blocks} frozen blocks of `{guide.backbone}`, "
            if (guide := network.guide)
            else ""
        )
        + f"with a search crop of {network.search_size} px.",
        "",
        f"It was trained on {steps * recipe.schedule.batch:,} pairs{only} with seed {recipe.seed}"
        + (f", starting from the model `{Path(recipe.start_from).name}`" if recipe.start_from else "")
        + ", drawn from these data sets as their authors labelled them:",
        "",
        "| Data set | Share | Left out |",
        "|---|---|---|",
    ]
    for source in recipe.sources:
        name = source.credit or Path(source.path).resolve().name
        lines.append(f"| {name} | {source.weight / total:.0%} | {', '.join(source.exclude)} |")
    return "\n".join(lines) + "\n"
