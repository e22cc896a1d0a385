import numpy as np
import pytest
import torch

import polartrack
from polartrack.config import ModelConfig
from polartrack.errors import InputError
from polartrack.nn.network import Network
from polartrack.training.ablation import find_table
from polartrack.training.export import write_model
from polartrack.training.library import Library
from polartrack.training.loop import Batches, learning_rate
from polartrack.training.losses import Objective
from polartrack.training.recipe import load_recipe
from polartrack.video.synthetic import texture

STILLS = 'sources = [{ layout = "masks", path = "stills" }]'


def test_c3_a_misspelt_key_names_the_nearest():
    with pytest.raises(InputError, match="'setps': did you mean 'steps'"):
        load_recipe("fast", ["schedule.setps = 3"])


def test_rptpp_has_the_papers_schedule():
    schedule = load_recipe("rptpp-resnet50").schedule
    rates = [learning_rate(schedule, epoch * schedule.steps // 20) for epoch in (0, 5, 20)]
    assert rates == pytest.approx([0.001, 0.005, 0.0005])
    assert (schedule.optimiser, schedule.unfreeze) == ("sgd", 0.5)


@pytest.mark.parametrize("name", ["rptpp-5", "rptpp-6", "rptpp-7", "rptpp-8", "rptpp-9", "rsinet"])
def test_the_rows_of_an_ablation_are_different_valid_recipes(name):
    rows = find_table(name).rows
    assert len({load_recipe("fast", row.set) for row in rows}) == len(rows)


@pytest.mark.parametrize(("name", "method"), [("rptpp-resnet50", "rptpp"), ("rsinet-resnet50", "rsinet")])
def test_a_papers_recipe_learns_four_pairs_exports_and_tracks(name, method, photographs, tmp_path):
    """At its full size, with the backbone's maps computed once: benchmarks/overfit.py goes further."""
    recipe = load_recipe(name, [STILLS, "network.tuned = []"])
    batch = Batches(recipe, Library(recipe.sources, photographs, recipe.network.target_size), [0])[0]
    torch.manual_seed(0)
    network = Network(recipe.network)
    maps, computed = network.maps, {}
    network.maps = lambda image: computed.get(image.shape) or computed.setdefault(image.shape, maps(image))
    objective, losses = Objective(network, recipe.losses).train(), []
    optimiser = torch.optim.Adam([tensor for tensor in network.parameters() if tensor.requires_grad], 3e-4)
    for _ in range(4):
        losses.append(sum(objective(*batch).values()))
        losses[-1].backward()
        optimiser.step()
        optimiser.zero_grad()
    assert losses[-1] < 0.85 * losses[0]

    del network.maps
    write_model(network, ModelConfig(network=recipe.network, tracking=recipe.tracking), "", tmp_path)
    tracker, frame = polartrack.Tracker(tmp_path, method), texture(320, 240, 0)
    tracker.init(frame, (130, 90, 50, 50))
    assert np.isfinite(tracker.update(frame).polygon).all()
