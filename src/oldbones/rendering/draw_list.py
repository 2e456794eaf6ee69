"""The one draw list: everything that a renderer needs for a frame, in the order to draw it."""

from typing import NamedTuple, Protocol

from oldbones.animate.appearance import UNFADED, Appearance
from oldbones.arrays import Bytes, Floats
from oldbones.model import Blend, Mesh
from oldbones.model.surfaces import Surface
from oldbones.rendering.camera import Camera
from oldbones.rendering.lighting import Lighting, Rgb

type Rgba = tuple[float, float, float, float]

TRANSPARENT: Rgba = (0.0, 0.0, 0.0, 0.0)


class Geometry(NamedTuple):
    mesh: Mesh
    palette: Floats  # (P, 4, 4), from mesh space to view space


class Draw(NamedTuple):
    surface: Surface  # the same object in every frame, so that renderers can keep its state
    geometry: int
    triangles: slice  # rows of the geometry's triangles
    color: Floats  # (4,): diffuse times tint, and opacity
    uv_matrices: tuple[Floats, ...]  # (2, 3) for each stage
    blend: Blend  # in place of the material's own, since a faded batch blends
    alpha_cutoff: float  # fragments with less alpha are dropped; 0 for no test
    depth_only: bool = False

    @property
    def smooth_cutout(self) -> bool:
        """Whether the alpha test is made at each sample, along alpha's slope, which antialiases a cut-out's edge."""
        return self.alpha_cutoff > 1 / 255

    def fog_color(self, scene: Rgb) -> Rgb:
        """What this draw fades to: the colour that its blend mode leaves unseen, else the scene's."""
        return _UNSEEN_COLORS.get(self.blend, scene)


_UNSEEN_COLORS: dict[Blend, Rgb] = {
    Blend.NO_ALPHA_ADD: (0.0, 0.0, 0.0),
    Blend.ADD: (0.0, 0.0, 0.0),
    Blend.MOD: (1.0, 1.0, 1.0),
    Blend.MOD2X: (0.5, 0.5, 0.5),
}


class DrawList(NamedTuple):
    geometries: list[Geometry]
    draws: list[Draw]
    camera: Camera
    lighting: Lighting


class Renderer(Protocol):
    def draw(
        self, frame: DrawList, width: int, height: int, background: Rgba = TRANSPARENT, threads: int | None = None
    ) -> Bytes:
        """(H, W, 4) RGBA, not premultiplied.

        Colour is blended as on a black or coloured screen, and alpha counts how much of the background is hidden.
        Alpha is then raised to the brightest channel, so that a glow on a transparent background keeps its light.
        """


def draw_of(surface: Surface, appearance: Appearance) -> Draw:
    material = surface.material
    color = appearance.color(material)[0]
    opacity = float(color[3])
    blend, cutoff = material.blend, material.alpha_cutoff(opacity)
    if opacity >= UNFADED and surface.always_opaque:
        blend, cutoff = Blend.OPAQUE, 0.0
    elif blend <= Blend.ALPHA_KEY and (opacity < UNFADED or surface.batch.transparent):
        blend = Blend.ALPHA
    uv_matrices = tuple(appearance.uv_matrix(stage)[0] for stage in material.stages)
    return Draw(surface, 0, surface.part.span, color, uv_matrices, blend, cutoff)
