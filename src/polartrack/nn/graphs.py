"""The network cut into the four graphs that tracking runs. Coordinates in and out are crop pixels."""

import torch
from torch import Tensor, nn

from polartrack.nn.head import peaks
from polartrack.nn.network import Network


class _Graph(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network


class Features(_Graph):
    """uint8 crops (B, S, S, 3) -> TDD's features (B, cells, C), the tilt's map, then the head's maps."""

    def forward(self, crop: Tensor) -> tuple[Tensor, ...]:
        maps = self.network.maps(self.network.image(crop))
        cells = self.network.discriminator(maps).flatten(2).transpose(1, 2)
        return cells, self.network.tilt.embed(maps), *self.network.head.embed(maps)


class Template(_Graph):
    """A box (1, 4) and the head's maps -> the template's tensors."""

    def forward(self, box: Tensor, *features: Tensor) -> tuple[Tensor, ...]:
        return tuple(self.network.head.template(list(features), box))


class CroppedTemplate(_Graph):
    """A box (1, 4) and a search crop -> the template's tensors, from a backbone pass on a crop of its own."""

    def forward(self, box: Tensor, crop: Tensor) -> tuple[Tensor, ...]:
        return tuple(self.network.cropped_template(self.network.image(crop), box))


class Locate(_Graph):
    """A prior (B, cells), the head's maps and the template -> the dense score (B, cells) and the candidates.

    The prior is added to the dense score to choose the candidates. A candidate's row holds its cell's index,
    its refined score, its four uncertainties and its nine refined points. A head with a mask gives that last,
    as (B, cells).
    """

    def forward(self, prior: Tensor, *tensors: Tensor) -> tuple[Tensor, ...]:
        head = self.network.head
        features, template = list(tensors[: len(head.necks)]), list(tensors[len(head.necks) :])
        dense = head.dense(features, template)
        scores, count = dense.logits.sigmoid(), head.config.candidates
        ranking = scores + prior
        cells = ranking.argsort(1, descending=True) if count == "all" else peaks(ranking, count)
        coarse = head.coarse(dense, template[-1], cells)
        refined = head.refine(dense, coarse)
        columns = torch.stack([cells.float(), refined.logits.sigmoid()], 2)
        places = torch.cat([coarse.sigma, refined.points.flatten(2)], 2) * head.stride
        masks = [head.mask(dense.maps[0][1]).flatten(1).sigmoid()] if head.config.mask else []
        return scores, torch.cat([columns, places], 2), *masks


class Turn(_Graph):
    """A crop, its tilt map, a box (1, 4), two log-polar references and a tilt reference -> a log-polar view,
    a tilt view, a row for each log-polar reference, and the log likelihoods of the tilt.

    A row holds the log scale and the degrees from the reference, the spread of each, and the match.
    """

    def forward(
        self, crop: Tensor, leaning: Tensor, box: Tensor, references: Tensor, upright: Tensor
    ) -> tuple[Tensor, ...]:
        pose, tilt = self.network.pose, self.network.tilt
        features, view = pose(self.network.image(crop), box, box.new_zeros(1)), tilt(leaning, box)
        shift = pose.compare(features, references)
        rows = torch.cat([shift.mean, shift.spread, shift.match[:, None]], 1)
        return features[0], view, rows, tilt.compare(view, upright)


def graphs(network: Network) -> dict[str, tuple[nn.Module, tuple[Tensor, ...]]]:
    """Each graph by its file's name, with example inputs."""
    config = network.eval().config
    seed = torch.Generator().manual_seed(0)

    side, size = config.search_size, config.target_size
    crop = torch.randint(256, (1, side, side, 3), generator=seed, dtype=torch.uint8)
    box = torch.tensor([[side // 2, side // 2, 0.8 * size, 1.2 * size]])
    with torch.no_grad():
        _, leaning, *maps = Features(network)(crop)
        reader, source = (
            (CroppedTemplate(network), (crop,)) if config.template_size else (Template(network), maps)
        )
        template = reader(box, *source)
        upright = network.tilt(leaning, box + 2)
        view = network.pose(network.image(crop), box, torch.zeros(1))
    found = {
        "features": (Features(network), (crop,)),
        "template": (reader, (box, *source)),
        "locate": (Locate(network), (torch.zeros(1, maps[-1].shape[-1] ** 2), *maps, *template)),
        "turn": (Turn(network), (crop, leaning, box, torch.cat([view, view.roll(1, 3)]), upright)),
    }
    return {name: (graph.eval(), inputs) for name, (graph, inputs) in found.items()}
