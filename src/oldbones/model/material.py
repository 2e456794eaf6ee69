"""Materials as Direct3D has them: texture stages, a combiner, and blend, depth and cull state."""

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

from oldbones.model.combiners import Combiner
from oldbones.model.guarantees import require


class Factor(IntEnum):
    """A blend factor, with its D3DBLEND number."""

    ZERO = 1
    ONE = 2
    SOURCE_COLOR = 3
    SOURCE_ALPHA = 5
    INVERSE_SOURCE_ALPHA = 6
    DESTINATION_COLOR = 9


class BlendState(NamedTuple):
    source: Factor
    destination: Factor
    covers: bool  # hides what is behind it, so it adds to a picture's alpha; glows and filters do not


class Blend(IntEnum):
    """How a fragment joins the picture. The numbers are M2's."""

    OPAQUE = 0
    ALPHA_KEY = 1
    ALPHA = 2
    NO_ALPHA_ADD = 3
    ADD = 4
    MOD = 5
    MOD2X = 6
    BLEND_ADD = 7

    @property
    def state(self) -> BlendState:
        return _BLEND_STATES[self]


_BLEND_STATES = {
    Blend.OPAQUE: BlendState(Factor.ONE, Factor.ZERO, covers=True),
    Blend.ALPHA_KEY: BlendState(Factor.ONE, Factor.ZERO, covers=True),
    Blend.ALPHA: BlendState(Factor.SOURCE_ALPHA, Factor.INVERSE_SOURCE_ALPHA, covers=True),
    Blend.NO_ALPHA_ADD: BlendState(Factor.ONE, Factor.ONE, covers=False),
    Blend.ADD: BlendState(Factor.SOURCE_ALPHA, Factor.ONE, covers=False),
    Blend.MOD: BlendState(Factor.DESTINATION_COLOR, Factor.ZERO, covers=False),
    Blend.MOD2X: BlendState(Factor.DESTINATION_COLOR, Factor.SOURCE_COLOR, covers=False),
    Blend.BLEND_ADD: BlendState(Factor.ONE, Factor.INVERSE_SOURCE_ALPHA, covers=True),
}


class Coordinates(IntEnum):
    """Where a stage gets its texture coordinates."""

    UV0 = 0
    UV1 = 1
    SPHERE = 2  # from the view-space reflection; never transformed


@dataclass(frozen=True)
class Stage:
    texture: int | None  # an index into Model.textures; None is plain white
    coordinates: Coordinates = Coordinates.UV0
    transform: int | None = None  # a track of the UV channels: uv' = c + R S (uv + t - c), with c = (0.5, 0.5)


@dataclass(frozen=True)
class Material:
    """The combiner's `v` is `saturate(diffuse * tint * vertex colour * light + emissive)`, where light is 1 if unlit.

    Its alpha is the batch's opacity (diffuse alpha times every track in `opacities`) times the vertex's alpha.
    """

    combiner: Combiner
    stages: tuple[Stage, ...]  # one for each texture that the combiner reads
    blend: Blend = Blend.OPAQUE
    name: str = ""
    lit: bool = True
    fogged: bool = True
    two_sided: bool = False
    depth_test: bool = True
    depth_write: bool = True
    diffuse: tuple[float, float, float, float] = (1.0, 1.0, 1.0, 1.0)
    emissive: tuple[float, float, float] = (0.0, 0.0, 0.0)
    specular: tuple[float, float, float] = (0.0, 0.0, 0.0)  # for exporters: the renderers draw no highlights
    specular_power: float = 0.0
    tint: int | None = None  # a track of Channel.TINT
    opacities: tuple[int, ...] = ()  # tracks of Channel.OPACITY
    alpha_key: float = 224 / 255  # the least alpha that Blend.ALPHA_KEY keeps
    blend_is_guessed: bool = False  # the file gives none, so a texture with hard edges is keyed instead

    def __post_init__(self) -> None:
        needed = self.combiner.stage_count
        require(len(self.stages) == needed, "stages", f"{self.combiner.name} needs {needed}")

    def alpha_cutoff(self, opacity: float = 1.0) -> float:
        """The least alpha that a fragment needs to be kept, in a batch of this opacity."""
        if self.blend in (Blend.OPAQUE, Blend.BLEND_ADD):
            return 0.0
        return opacity * self.alpha_key if self.blend is Blend.ALPHA_KEY else 1 / 255
