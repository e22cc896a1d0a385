"""The training loop: seeded, resumable, and spread over devices and processes by Accelerate."""

from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
import torch
from accelerate import Accelerator, DistributedDataParallelKwargs
from safetensors.torch import load_file
from torch import Tensor
from torch.utils.data import DataLoader, Dataset, default_collate

from polartrack.errors import InputError
from polartrack.nn.network import Network
from polartrack.runtime.folder import CARD, WEIGHTS, find_model
from polartrack.training.checkpoint import (
    CHECKPOINT,
    START_CARD,
    Checkpoint,
    read_checkpoint,
    write_checkpoint,
)
from polartrack.training.library import Library
from polartrack.training.losses import Objective
from polartrack.training.optimisers import make_optimiser
from polartrack.training.recipe import Recipe, Schedule
from polartrack.training.scenes import VIEWS, Scene

Report = Callable[[int, dict[str, float]], None]


class Batches(Dataset):
    """One process's share of each step's scenes. A scene depends on the seed, step and place alone."""

    def __init__(self, recipe: Recipe, library: Library, places: Iterable[int]) -> None:
        self.recipe, self.library, self.places = recipe, library, list(places)

    def __getitem__(self, step: int) -> list[Tensor]:
        recipe, views = self.recipe, []
        for place in self.places:
            rng = np.random.default_rng([recipe.seed, step, place])
            scene = Scene(rng, self.library, recipe.network, recipe.augmentation)
            views += [scene.view(index) for index in range(VIEWS)]
        return list(default_collate(views))


def learning_rate(schedule: Schedule, step: int) -> float:
    """The rate of a step."""
    times, rates = np.transpose(schedule.rates)
    now = step / schedule.steps
    if schedule.exponential_decay and now > times[rates.argmax()]:
        return float(np.exp(np.interp(now, times, np.log(rates))))
    return float(np.interp(now, times, rates))


def train(recipe: Recipe, data: Path, run: Path, *, workers: int = 0, report: Report | None = None) -> bool:
    """Train into the folder `run`, going on from its checkpoint if it has one.

    Returns whether this is the main process, which is the one that should export.
    """
    schedule = recipe.schedule
    accelerator = Accelerator(
        cpu=not torch.cuda.is_available(),
        log_with="tensorboard",
        project_dir=run,
        kwargs_handlers=[DistributedDataParallelKwargs(find_unused_parameters=True)],
    )
    scenes, processes = schedule.batch // VIEWS, accelerator.num_processes
    if scenes % processes:
        raise InputError(
            f"schedule.batch must be a multiple of {VIEWS * processes} with {processes} processes"
        )
    saved = read_checkpoint(run) if (run / CHECKPOINT).exists() else None
    if saved and saved.recipe.model_copy(update={"tracking": recipe.tracking}) != recipe:
        raise InputError(f"{run} holds a run of another recipe: choose another folder")
    if not saved and (run / WEIGHTS).exists():
        raise InputError(f"{run} holds a model: choose another folder")
    if saved and saved.step == schedule.steps:
        if accelerator.is_main_process:  # the tracking settings may be new
            write_checkpoint(run, saved._replace(recipe=recipe))
        return accelerator.is_main_process
    library = Library(recipe.sources, data, recipe.network.target_size)

    torch.manual_seed(recipe.seed)
    network = Network(recipe.network).to(accelerator.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    if recipe.start_from and not saved:
        start = find_model(recipe.start_from)
        network.load_trained(load_file(start / WEIGHTS), grow=True)
        if accelerator.is_main_process:
            run.mkdir(parents=True, exist_ok=True)
            (start / CARD).copy(run / START_CARD)
    optimiser = make_optimiser(network, schedule)
    average = {key: tensor.clone() for key, tensor in network.trained_tensors().items()}
    if saved:
        network.load_trained(saved.weights)
        optimiser.load_state_dict(optimiser.state_dict() | {"state": saved.moments})
        average = {key: tensor.to(accelerator.device) for key, tensor in saved.average.items()}
    objective, optimiser = accelerator.prepare(Objective(network, recipe.losses), optimiser)
    objective.train(not schedule.frozen_statistics)
    accelerator.init_trackers("tensorboard")

    steps = range(saved.step if saved else 0, schedule.steps)
    batches = Batches(recipe, library, range(accelerator.process_index, scenes, processes))
    tuned = [tensor for tensor in network.backbone.parameters() if tensor.requires_grad]
    mixed = schedule.mixed_precision and _has_bfloat16()  # not Accelerate's, which is fixed once a process
    for step, batch in zip(steps, DataLoader(batches, None, sampler=steps, num_workers=workers), strict=True):
        for tensor in tuned:
            tensor.requires_grad_(step >= schedule.unfreeze * schedule.steps)
        for group in optimiser.param_groups:
            group["lr"] = group["share"] * learning_rate(schedule, step)
        with torch.autocast(accelerator.device.type, torch.bfloat16, enabled=mixed):
            losses = objective(*(part.to(accelerator.device) for part in batch))
        accelerator.backward(sum(losses.values()))
        accelerator.clip_grad_norm_(objective.parameters(), schedule.clip)
        optimiser.step()
        optimiser.zero_grad()
        if not accelerator.is_main_process:
            continue

        weights = network.trained_tensors()
        for key, tensor in weights.items():
            if tensor.is_floating_point():
                average[key].lerp_(tensor, max(1 - schedule.average, 10 / (step + 10)))
        done, values = step + 1, {name: value.item() for name, value in losses.items()}
        accelerator.log(values, done)
        if done % schedule.checkpoint_every == 0 or done == schedule.steps:
            write_checkpoint(run, Checkpoint(recipe, done, weights, average, optimiser.state_dict()["state"]))
        if report:
            report(done, values)
    main = accelerator.is_main_process
    accelerator.end_training()
    return main


def _has_bfloat16() -> bool:
    """Whether the hardware computes in it; emulated, it is slower than float32."""
    if torch.cuda.is_available():
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))
