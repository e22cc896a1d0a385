import math

import numpy as np
import pytest
import torch

from polartrack.nn.layers import lattice
from polartrack.training.library import Library
from polartrack.training.loop import Batches
from polartrack.training.losses import centred_overlap, focal_loss, kl_loss, overlap
from polartrack.training.recipe import load_recipe
from polartrack.training.scenes import MASK_STEP


def test_the_positive_region_is_where_a_box_of_the_same_size_overlaps():
    cells, half = torch.tensor([[10.0, 10], [12, 11], [7, 10], [30, 10]]), torch.tensor([4.0, 3])
    wanted = overlap(torch.cat([cells - half, cells + half], 1), torch.tensor([6.0, 7, 14, 13]))
    torch.testing.assert_close(centred_overlap(cells, torch.tensor([[10.0, 10, 8, 6]]))[0], wanted)


@pytest.mark.parametrize(("error", "wanted"), [(0.5, 0.25 / 8), (-3.0, 2.5 / 4)])
def test_the_kl_loss_is_equation_9(error, wanted):
    assert kl_loss(torch.tensor(error), torch.tensor(2.0)).item() == pytest.approx(wanted + math.log(4) / 2)


def test_the_focal_loss_discounts_easy_cases():
    loss = focal_loss(torch.tensor([0.9, 0.9]).logit(), torch.tensor([1.0, 0.0]))
    assert loss.tolist() == pytest.approx([-0.01 * math.log(0.9), -0.81 * math.log(0.1)], rel=1e-4)


def test_a_scene_depends_on_its_seed_and_step_alone_and_its_box_holds_the_object(photographs):
    plain = "augmentation = { pasted = 0, parts = 0, distractors = 0, occluded = 0, absent = 0 }"
    recipe = load_recipe(str(photographs / "tiny.toml"), [plain])
    batches = Batches(recipe, Library(recipe.sources, photographs, 32), range(4))
    crops, boxes, _, present, *_ = batches[3]
    assert not torch.equal(batches[4][0], crops)
    assert torch.equal(batches[3][0], crops)
    assert present.all()
    contrasts = []  # the objects have three times the contrast of their backgrounds
    for crop, (cx, cy, w, h) in zip(crops.numpy(), boxes.tolist(), strict=True):
        inside = crop[max(0, int(cy - h / 3)) : int(cy + h / 3), max(0, int(cx - w / 3)) : int(cx + w / 3)]
        contrasts.append(inside.std((0, 1)).mean() / crop.std((0, 1)).mean())
    assert np.median(contrasts) > 1.5


def test_a_folded_objects_mask_fills_less_of_its_box_and_stays_inside(photographs):
    plain = "augmentation = { pasted = 1, parts = 0, distractors = 0, occluded = 0, absent = 0, shift = 0 }"
    filled = []
    for folded in (0, 1):
        recipe = load_recipe(str(photographs / "tiny.toml"), [plain, f"augmentation.folded = {folded}"])
        _, boxes, masks, *_ = Batches(recipe, Library(recipe.sources, photographs, 32), range(16))[0]
        places = MASK_STEP * lattice(masks.shape[1], masks)
        outside = ((places - boxes[:, None, None, :2]).abs() > boxes[:, None, None, 2:] / 2 + MASK_STEP).any(
            3
        )
        assert not masks[outside].any()
        filled.append((MASK_STEP**2 * masks.sum((1, 2)) / boxes[:, 2:].prod(1)).mean())
    assert 0.4 < filled[1] < filled[0] - 0.03 < 1
