import pytest

import polartrack
from polartrack.config import ModelConfig
from polartrack.errors import InputError
from polartrack.geometry import box_overlap
from polartrack.nn.network import Network
from polartrack.training.ablation import find_table
from polartrack.training.export import export, write_model
from polartrack.training.loop import Batches, learning_rate, train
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


@pytest.mark.parametrize(
    ("name", "method", "steps", "small"),
    [
        ("rptpp-resnet50", "rptpp", 24, "network = { search_size = 63, template_size = 31, context = 2.5 }"),
        ("rsinet-resnet50", "rsinet", 80, "network = { search_size = 96, context = 3 }"),
    ],
    ids=["rptpp", "rsinet"],
)
def test_a_papers_recipe_overfits_exports_and_tracks(
    name, method, steps, small, photographs, tmp_path, monkeypatch
):
    """It learns four pairs on small crops with its own optimiser, then runs at its full size."""
    same = Batches.__getitem__
    monkeypatch.setattr(Batches, "__getitem__", lambda self, _: same(self, 0))
    recipe, losses = (
        load_recipe(name, [STILLS, small, f"schedule = {{ steps = {steps}, batch = 4, average = 0 }}"]),
        [],
    )
    train(recipe, photographs, tmp_path, report=lambda _, parts: losses.append(sum(parts.values())))
    print(f"{name}: loss {losses[0]:.2f} -> {losses[-1]:.2f}")
    assert losses[-1] < 0.5 * losses[0]

    full = load_recipe(name)
    write_model(
        Network(full.network),
        ModelConfig(network=full.network, tracking=full.tracking),
        "",
        tmp_path / "full",
    )
    export(tmp_path, tmp_path / "small")
    frame, box = texture(320, 240, 0), (130, 90, 50, 50)
    for folder in ("full", "small"):
        tracker = polartrack.Tracker(tmp_path / folder, method)
        tracker.init(frame, box)
        assert box_overlap(tracker.update(frame).box, box) > 0.3
