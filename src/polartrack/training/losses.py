"""The training objective. Every term is a plain mean over pairs, so that processes can share a batch."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from polartrack.config import TILTS
from polartrack.crops import padded_size
from polartrack.nn.head import peaks
from polartrack.nn.layers import lattice
from polartrack.nn.network import Network
from polartrack.nn.pooling import pseudo_box
from polartrack.training.recipe import LossWeights
from polartrack.training.scenes import MASK_STEP, TEMPLATES, VIEWS

POSITIVE, NEGATIVE = 0.5, 0.4
_DENSE_FLOOR = 0.3
_TRAINED_PEAKS = 6
_UNROLLED_STEPS = 5
_HINGE_BELOW = 0.05
_TILT_PRIOR = 45.0
"""About the standard deviation of the turns. It is taken out, so that the tilt learns a likelihood."""
_POSE_ERRORS = (0.05, 0.05, 0.1, 12.0)
"""What RSI must bear, as standard deviations: the centre in target sizes, the log size, and degrees."""


def overlap(a: Tensor, b: Tensor) -> Tensor:
    """Intersection over union of x1, y1, x2, y2 boxes."""
    shared = (
        (torch.minimum(a[..., 2:], b[..., 2:]) - torch.maximum(a[..., :2], b[..., :2])).clamp(min=0).prod(-1)
    )
    areas = (a[..., 2:] - a[..., :2]).clamp(min=0).prod(-1) + (b[..., 2:] - b[..., :2]).prod(-1)
    return shared / (areas - shared + 1e-9)


def centred_overlap(cells: Tensor, box: Tensor) -> Tensor:
    """(B, cells): the IoU with `box` (B, 4: cx, cy, w, h) of a box of its size on each cell."""
    shared = (1 - (cells - box[:, None, :2]).abs() / box[:, None, 2:]).clamp(min=0).prod(-1)
    return shared / (2 - shared)


def kl_loss(error: Tensor, sigma: Tensor) -> Tensor:
    """Eq. 9."""
    return F.smooth_l1_loss(error, torch.zeros_like(error), reduction="none") / sigma**2 + sigma.log()


def focal_loss(logits: Tensor, wanted: Tensor) -> Tensor:
    """Focal loss with gamma 2 and no class weight; `wanted` may lie between 0 and 1."""
    return (wanted - logits.sigmoid()) ** 2 * F.binary_cross_entropy_with_logits(
        logits, wanted, reduction="none"
    )


class Objective(nn.Module):
    """Runs the network on a batch of scenes and gives each weighted loss.

    A branch whose losses have no weight is not run, and so stays as it is.
    """

    def __init__(self, network: Network, weights: LossWeights) -> None:
        super().__init__()
        self.network, self.weights = network, weights

    def forward(
        self,
        crop: Tensor,
        box: Tensor,
        mask: Tensor,
        present: Tensor,
        boxed: Tensor,
        angle: Tensor,
        mirrored: Tensor,
        jitter: Tensor,
    ) -> dict[str, Tensor]:
        """The arguments are `View`'s fields, as (scenes * VIEWS, ...)."""
        first = torch.arange(len(crop), device=crop.device) // VIEWS * VIEWS
        partner = first + first.new_tensor(TEMPLATES).repeat(len(crop) // VIEWS)
        image = self.network.image(crop)
        maps = self.network.maps(image)
        weights, losses = self.weights, {}
        if any((weights.dense, weights.mask, weights.coarse, weights.score, weights.box)):
            losses = self._head(image, maps, box, mask, partner, present, boxed)
        errors = jitter * jitter.new_tensor(_POSE_ERRORS)
        centre = box[:, :2] + errors[:, :2] * padded_size(box[:, 2:3], box[:, 3:])
        rough = torch.cat([centre, box[:, 2:] * errors[:, 2:3].exp()], 1)
        if weights.tilt:
            losses["tilt"] = self._tilt(maps, rough, angle, present)
        with torch.autocast(crop.device.type, enabled=False):
            if weights.filter:
                exact = {key: level.float() for key, level in maps.items()}
                losses["filter"] = self._filter(exact, box, present)
            if weights.pose:
                comparable = present & present[partner] & (mirrored == mirrored[partner])
                losses["pose"] = self._pose(image, rough, partner, angle - angle[partner], comparable, errors)
        return {name: getattr(weights, name) * value for name, value in losses.items()}

    def _head(
        self,
        image: Tensor,
        maps: dict[int, Tensor],
        box: Tensor,
        mask: Tensor,
        partner: Tensor,
        present: Tensor,
        boxed: Tensor,
    ) -> dict[str, Tensor]:
        head, config = self.network.head, self.network.config
        features = head.embed(maps)
        own = (
            self.network.cropped_template(image, box)
            if config.template_size
            else head.template(features, box)
        )
        template = [part[partner] for part in own]
        dense = head.dense(features, template)

        truth = box / head.stride
        corners = torch.cat([truth[:, :2] - truth[:, 2:] / 2, truth[:, :2] + truth[:, 2:] / 2], 1)[:, None]
        grid = lattice(dense.maps[0][0].shape[-1], box).flatten(0, 1)
        fit = centred_overlap(grid, truth) * boxed[:, None]
        best = fit.max(1, keepdim=True).values
        # A thin target can fall between the cells; its nearest one still counts.
        region = (fit >= best.clamp(max=POSITIVE)) & (fit > 0)
        wanted = ((fit / best.clamp(min=1e-6) - _DENSE_FLOOR) / (1 - _DENSE_FLOOR)).clamp(min=0)
        losses = {"dense": (focal_loss(dense.logits, wanted * present[:, None]).sum(1) / 2).mean()}
        if config.head.mask:
            logits, step = head.mask(dense.maps[0][1])[:, 0].float(), head.stride // MASK_STEP
            shown = mask[:, ::step, ::step]
            errors = F.binary_cross_entropy_with_logits(logits, shown.clamp(min=0), reduction="none")
            area = (config.target_size / head.stride) ** 2
            losses["mask"] = ((errors * (shown >= 0)).sum((1, 2)) * present).mean() / area

        every = torch.arange(len(grid), device=box.device).expand(len(box), -1)
        near = fit.topk(min(len(grid), int(config.target_size / head.stride) ** 2 // 2 + 1)).indices
        coarse = head.coarse(dense, template[-1], near)
        sigma = coarse.sigma if config.head.uncertainty else torch.ones_like(coarse.sigma)
        losses["coarse"] = _mean(
            kl_loss(pseudo_box(coarse.points) - corners, sigma).mean(2), region.gather(1, near)
        )

        if config.head.candidates != "all":
            every = torch.cat([near[:, :4:3], peaks(dense.logits.detach(), _TRAINED_PEAKS)], 1)
        coarse = head.coarse(dense, template[-1], every)
        refined = head.refine(dense, coarse)
        quality = overlap(pseudo_box(coarse.points.detach()), corners) * boxed[:, None]
        fitting = quality > POSITIVE
        positive = fitting & present[:, None]
        counted = focal_loss(refined.logits, positive.float()) * (fitting | (quality < NEGATIVE))
        losses["score"] = (counted.sum(1) / positive.sum(1).clamp(min=2)).mean()
        losses["box"] = _mean(-overlap(pseudo_box(refined.points), corners).clamp(min=1e-2).log(), fitting)
        return losses

    def _filter(self, maps: dict[int, Tensor], box: Tensor, present: Tensor) -> Tensor:
        """Fit TDD to each scene's clean views, and judge every step of the fit on its hard views."""
        part = self.network.discriminator
        features = part(maps)
        distance = part.distances(features, box[:, :2]) + 1e3 * ~present[:, None, None]

        def halves(cells: Tensor) -> tuple[Tensor, ...]:
            return cells.reshape(len(box) // VIEWS, 2, -1, cells.shape[-1]).unbind(1)

        (seen, unseen), (near, far) = halves(part.patches(features)), halves(distance)
        scores = unseen @ torch.cat(part.learn(seen, near, VIEWS // 2, _UNROLLED_STEPS), 2)
        wanted = part.ideal(far)
        return (torch.where(wanted < _HINGE_BELOW, scores.relu(), scores - wanted) ** 2).mean()

    def _tilt(self, maps: dict[int, Tensor], box: Tensor, angle: Tensor, present: Tensor) -> Tensor:
        """The turn between any two views of a scene, and from upright, as most things are photographed."""
        part = self.network.tilt
        views = part(part.embed(maps), box).unflatten(0, (-1, VIEWS))
        angle, present, tilts = angle.reshape(-1, VIEWS), present.reshape(-1, VIEWS), box.new_tensor(TILTS)

        def surprise(view: Tensor, reference: Tensor, turned: Tensor, known: Tensor) -> Tensor:
            with torch.autocast(box.device.type, enabled=False):
                logits = part.compare(view, reference) - (tilts / _TILT_PRIOR) ** 2 / 2
            nearness = (1 - (tilts - turned[..., None]).abs() / TILTS.step).clamp(min=0)
            return -((nearness * logits.log_softmax(2)).sum(2) * known).mean()

        a, b = torch.triu_indices(VIEWS, VIEWS, 1)
        between = surprise(views[:, a], views[:, b], angle[:, a] - angle[:, b], present[:, a] & present[:, b])
        return between + surprise(views, part.up, angle, present) / 2

    def _pose(
        self, image: Tensor, box: Tensor, partner: Tensor, turned: Tensor, comparable: Tensor, errors: Tensor
    ) -> Tensor:
        """Sample each view from a pose that is off by a known amount, and have RSI tell the difference."""
        part = self.network.pose
        features = part(image, box, errors[:, 3])
        shift = part.compare(features, features[partner])
        truth = errors[partner, 2:] - errors[:, 2:] + F.pad(turned[:, None], (1, 0))
        steps = truth.new_tensor(part.steps)
        # The cross-entropy with the shifts round the truth is what makes `spread` an honest uncertainty.
        nearness = (1 - ((part.shifts - truth[:, None]) / steps).abs()).clamp(min=0).prod(2)
        surprise = -(nearness * shift.logits.log_softmax(1)).sum(1)
        residual = F.smooth_l1_loss(shift.mean / steps, truth / steps, reduction="none", beta=0.25).sum(1)
        return ((residual + surprise / 2) * (comparable & (nearness.sum(1) > 0.99))).mean()


def _mean(values: Tensor, chosen: Tensor) -> Tensor:
    """The mean over pairs of each pair's mean over its chosen cells."""
    return ((values * chosen).sum(1) / chosen.sum(1).clamp(min=1)).mean()
