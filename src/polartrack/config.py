"""A model's settings: the shape of its network and how the tracker uses it."""

import difflib
from typing import Any, Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    model_validator,
)

from polartrack.errors import InputError

TILTS = range(-180, 180, 5)
"""The turns, in degrees, among which the tilt branch chooses."""


class Settings(BaseModel):
    """Frozen settings that reject unknown keys."""

    model_config = ConfigDict(frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _reject_unknown(cls, values: Any) -> Any:
        for key in values if isinstance(values, dict) else ():
            if key not in cls.model_fields:
                nearest = difflib.get_close_matches(key, cls.model_fields, 1, 0)[0]
                raise ValueError(f"unknown key {key!r}: did you mean {nearest!r}?")
        return values

    @classmethod
    def parse(cls, values: Any, origin: object) -> Self:
        """Validate plain data; an error names `origin` and the key."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            first = error.errors()[0]
            where = ".".join(map(str, first["loc"]))
            message = first["msg"].removeprefix("Value error, ")
            raise InputError(f"{origin}: {where}{': ' * bool(where)}{message}") from error


class HeadConfig(Settings):
    """RPT++'s head. Levels index the backbone's feature maps as timm numbers them."""

    levels: tuple[int, ...] = Field((3,), min_length=1)
    """One head for each; all have the same stride."""
    width: PositiveInt = 64
    depth: PositiveInt = 3
    towers: Literal[1, 2] = 1
    """2 gives the score and the points a tower each."""
    correlation: Literal["depthwise", "pixel"] = "pixel"
    template_cells: PositiveInt = 5
    detail_levels: tuple[int, ...] = (1, 2)
    """Finer maps that are merged in after the towers; the head then predicts at their stride."""
    detail_width: PositiveInt = 48
    hidden_width: PositiveInt = 128
    mask: bool = False
    """Also learn which cells show the target. It teaches extents, and tracking reads it too."""
    uncertainty: bool = True
    box_features: Literal["point", "border", "region", "keypoints", "extreme"] = "extreme"
    score_features: Literal["point", "border", "region", "keypoints", "polar"] = "polar"
    mu: PositiveFloat = 10.0
    fixed_region: PositiveInt | None = None
    """Side in cells of extreme pooling's region, in place of the uncertainty's."""
    polar_samples: int = Field(8, ge=2)
    candidates: PositiveInt | Literal["all"] = 5
    """How many peaks of the dense score are pooled, or every cell."""


class FilterConfig(Settings):
    """RSINet's target-distractor filter (TDD)."""

    levels: tuple[int, ...] = Field((2, 3), min_length=1)
    width: PositiveInt = 48
    kernel: Literal[1, 3, 5, 7] = 3


class PoseConfig(Settings):
    """RSINet's log-polar module (RSI). Radii are in target sizes."""

    angles: int = Field(48, ge=16)
    rings: int = Field(12, ge=4)
    inner_radius: PositiveFloat = 0.14
    outer_radius: PositiveFloat = 0.9
    width: PositiveInt = 16
    tilt_levels: tuple[int, ...] = Field((2, 3), min_length=1)
    tilt_width: PositiveInt = 48


class GuideConfig(Settings):
    """A frozen vision transformer, whose tokens widen the backbone's coarsest map."""

    backbone: str = "timm/vit_small_patch14_dinov2.lvd142m"
    blocks: PositiveInt = 9


class NetworkConfig(Settings):
    """Everything that decides the network's tensors and graphs."""

    backbone: str = "timm/mobilenetv3_large_100.ra_in1k"
    pretrained: bool = True
    output_stride: PositiveInt | None = None
    """Dilate the backbone in place of striding past this."""
    tuned: tuple[str, ...] = ()
    """Prefixes of the backbone's tensors that are trained, and so stored with the model."""
    search_size: int = Field(160, ge=32)
    template_size: PositiveInt | None = None
    """Side of the template's own crop; by default the template is read from a search crop."""
    context: PositiveFloat = 3.6
    """Side of the search crop, in target sizes."""
    guide: GuideConfig | None = None
    head: HeadConfig = HeadConfig()
    filter: FilterConfig = FilterConfig()
    pose: PoseConfig = PoseConfig()

    @property
    def target_size(self) -> float:
        """Size in crop pixels of a target that has not changed."""
        return self.search_size / self.context


class TrackingConfig(Settings):
    """How the tracker weighs the network's outputs."""

    crop_samples: int = Field(1, ge=1, le=8)
    """The most samples, each way, that are averaged into one pixel of a large target's crop."""

    online_share: float = Field(0.5, ge=0, lt=1)
    """TDD's share of the score."""
    window_share: float = Field(0.3, ge=0, lt=1)
    """How much nearness to the expected place counts."""
    change_penalty: float = Field(0.08, ge=0)
    """Cost of a change of size or aspect."""
    size_rate: float = Field(0.45, gt=0, le=1)
    """How fast the size follows a sure candidate."""
    momentum: float = Field(0.5, ge=0, le=1)
    """Share of the recent velocity that the next crop moves by."""
    rival_penalty: float = Field(0.5, ge=0, le=1)
    """Share of its score that a candidate loses for being where a look-alike is expected."""

    recent_share: float = Field(0.4, ge=0, le=1)
    """Share of recent frames in the head's template."""

    optimiser: Literal["gradient", "steepest", "adaptive"] = "adaptive"
    gradient_rate: PositiveFloat = 0.02
    """The fixed step of the `gradient` optimiser."""
    first_steps: PositiveInt = 20
    update_steps: PositiveInt = 2
    update_every: PositiveInt = 10
    energy_gate: float = Field(0.8, ge=0)
    """RSINet's kappa."""
    memory: int = Field(32, ge=16)
    sample_every: PositiveInt = 3
    sample_rate: float = Field(0.04, gt=0, lt=1)
    first_share: float = Field(0.3, ge=0, lt=1)
    """Least total weight of the first frame's samples."""

    log_polar: bool = True
    """Off leaves `rsinet` with TDD alone, as in the first row of its ablation."""
    turn_every: PositiveInt = 3
    """Frames between RSI's measurements while `fused` follows a target that is not turning."""
    turn_gain: float = Field(0.5, ge=0, le=1)
    """How strongly a sure tilt from the first frame corrects the angle, each frame."""

    align_steps: PositiveInt = 2
    """The most Lucas-Kanade steps that correct the box of `fused`."""

    coast_frames: int = Field(0, ge=0)
    """Frames in a row on which an unchanged target is followed without the network."""
    coast_above: float = Field(0.72, gt=0, le=1)
    """The correlation of its pixels that counts as unchanged on the first of them; later ones need more."""

    retry_below: float = Field(0.7, ge=0, le=1)
    """Share of its usual score under which the target is looked for again in other crops."""
    lost_below: float = 0.28
    """A target whose score stays under this is lost."""
    sure_above: float = 0.4
    """The score of status `tracking`."""
    found_above: float = 0.39
    """The score that a place far from the last one needs to end a search."""


class ModelConfig(Settings):
    """The `config.json` of a model folder."""

    version: Literal[1] = 1
    network: NetworkConfig = NetworkConfig()
    tracking: TrackingConfig = TrackingConfig()
