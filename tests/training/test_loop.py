import os
import socket
import subprocess
import sys

import numpy as np
import pytest
import torch
from safetensors.numpy import load_file

import polartrack
from polartrack.cli import main
from polartrack.errors import InputError
from polartrack.nn.network import Network
from polartrack.pipeline.demo import LENGTH, demo_pose, write_demo_clip
from polartrack.runtime.folder import WEIGHTS, find_model
from polartrack.training.checkpoint import read_checkpoint
from polartrack.training.loop import train
from polartrack.training.recipe import load_recipe


def command(*args):
    with pytest.raises(SystemExit) as stop:
        main(list(map(str, args)))
    return stop.value.code


@pytest.fixture(scope="module")
def clips(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clips") / "demo"
    folder.mkdir()
    write_demo_clip(folder / "video.mp4")
    np.savetxt(folder / "groundtruth.txt", [demo_pose(n).box() for n in range(LENGTH)], delimiter=",")
    return folder.parent


@pytest.mark.parametrize("optimiser", ["adamw", "muon"])
def test_a_killed_run_goes_on_to_the_same_weights(photographs, tmp_path, optimiser):
    changes = [f'schedule.optimiser = "{optimiser}"', "network.head = { width = 32, mask = true }"]
    recipe = load_recipe(str(photographs / "tiny.toml"), changes)

    def kill(step, _):
        if step == 3:
            raise KeyboardInterrupt

    train(recipe, photographs, tmp_path / "whole")
    with pytest.raises(KeyboardInterrupt):
        train(recipe, photographs, tmp_path / "broken", report=kill)
    assert read_checkpoint(tmp_path / "broken").step == 2
    train(recipe, photographs, tmp_path / "broken")
    whole, broken = (read_checkpoint(tmp_path / name).average for name in ("whole", "broken"))
    torch.testing.assert_close(broken, whole)
    assert list((tmp_path / "whole/tensorboard").glob("events.*"))
    with pytest.raises(InputError, match="another recipe"):
        train(recipe.model_copy(update={"seed": 5}), photographs, tmp_path / "whole")


def test_a_branch_without_a_loss_stays_as_it_is(photographs, tmp_path):
    recipe = load_recipe(str(photographs / "tiny.toml"), ["schedule.steps = 2"])
    recipe = recipe.model_copy(update={"losses": load_recipe("tilt").losses})
    torch.manual_seed(recipe.seed)
    before = Network(recipe.network).trained_tensors()
    train(recipe, photographs, tmp_path)
    after = read_checkpoint(tmp_path).average
    assert {key.split(".")[0] for key in after if not torch.equal(after[key], before[key])} == {"tilt"}


def test_two_processes_learn_what_one_does(photographs, tmp_path):
    changes = ['schedule = { steps = 2, optimiser = "sgd", frozen_statistics = true, rates = [[0, 0.01]] }']
    recipe = load_recipe(str(photographs / "tiny.toml"), changes)
    train(recipe, photographs, tmp_path / "one")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    torchrun = [
        "-m",
        "torch.distributed.run",
        "--nproc-per-node=2",
        "--master-addr=127.0.0.1",
        f"--master-port={port}",
    ]
    job = [
        "train",
        photographs / "tiny.toml",
        "--data",
        photographs,
        "-o",
        tmp_path / "two",
        "--set",
        *changes,
    ]
    loopback = {"GLOO_SOCKET_IFNAME": socket.if_nameindex()[0][1], "CUDA_VISIBLE_DEVICES": ""}
    subprocess.run(
        [sys.executable, *torchrun, "-m", "polartrack.cli", *job], check=True, env=os.environ | loopback
    )
    one, two = (read_checkpoint(tmp_path / name) for name in ("one", "two"))
    torch.testing.assert_close(two.weights, one.weights, atol=1e-5, rtol=1e-4)
    assert max(moment["momentum_buffer"].abs().max() for moment in one.moments.values()) > 0.1


def test_one_command_fine_tunes_a_shipped_model(clips, tmp_path):
    brief = "schedule = { steps = 2, batch = 4 }"
    assert command("train", "finetune", "--data", clips, "-o", tmp_path / "mine", "--set", brief) == 0
    before, after = (load_file(find_model(model) / WEIGHTS) for model in ("fast", tmp_path / "mine"))
    assert 0 < abs(after["head.levels.0.score.weight"] - before["head.levels.0.score.weight"]).max() < 0.01
    card = (tmp_path / "mine/README.md").read_text()
    assert "starting from the model `fast`" in card
    assert "DUTS" in card.partition("The model that it started from")[2]
    *_, [row] = polartrack.track(
        clips / "demo/video.mp4", [demo_pose(0).box()], end=9, model=tmp_path / "mine"
    )
    assert row.box == pytest.approx(demo_pose(8).box(), abs=8)

    assert command("export", tmp_path / "mine", "-o", tmp_path / "copy") == 0
    assert (tmp_path / "copy" / WEIGHTS).read_bytes() == (tmp_path / "mine" / WEIGHTS).read_bytes()
    assert command("export", "fast", "-o", tmp_path / "copy") == 1


def test_one_command_prints_an_ablation_beside_the_papers_figures(clips, tmp_path, capsys):
    assert command("ablate", "rsinet", clips, "--model", "fast", "-o", tmp_path, "--workers", 1) == 0
    rows = [line.strip("| ").split(" | ") for line in capsys.readouterr().out.splitlines()[2:]]
    assert [row[-1] for row in rows] == ["0.662", "0.678", "0.684", "0.697"]
    assert all(0.2 < float(row[1].split()[0]) < 1 for row in rows)
