"""Each Direct3D material as the nearest that glTF and OBJ have: one texture, one colour, and a way of using alpha."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from pathlib import PureWindowsPath
from typing import NamedTuple

import numpy as np

from oldbones import limits
from oldbones.animate.appearance import INVISIBLE, UNFADED, Appearance
from oldbones.animate.sampling import Times
from oldbones.arrays import Array, Floats
from oldbones.export.layering import Fit, Lineup, line_up
from oldbones.export.painting import FILTERS, GLOWS, Alpha, Paint, Recipe, paint, texels_to_bake
from oldbones.model import Animation, Blend, Coordinates, Image, Material, Model, Stage
from oldbones.model.surfaces import Sampler, Surface, is_cut_out
from oldbones.notices import Kind
from oldbones.threads import in_parallel

_LOSSES: dict[Fit | tuple[Blend, ...], str] = {
    Fit.AT_VERTICES: "a second texture that masks the first is replaced by vertex colours",
    Fit.FROZEN: "two textures that slide or repeat apart are baked into one",
    Fit.AVERAGED: "a second texture on other coordinates is replaced by its mean colour",
    Fit.REFLECTED: "a sphere-mapped shine is replaced by its mean colour, with metalness and roughness",
    GLOWS: "additive blending becomes unlit alpha blending",
    FILTERS: "multiplying blend modes become unlit alpha blending",
}


class Mode(Enum):
    OPAQUE = auto()
    MASK = auto()
    BLEND = auto()


@dataclass(frozen=True, eq=False)
class Look:
    name: str
    material: Material
    paint: Paint
    sampler: Sampler  # the base image, and how all the images wrap
    stage: Stage  # the coordinates and transform of all the images
    mode: Mode
    cutoff: float
    color: Floats  # (4,): the batch's, at the moment shown
    uv_matrix: Floats  # (2, 3), likewise

    @property
    def coordinates(self) -> Coordinates:
        return self.stage.coordinates

    @property
    def is_textured(self) -> bool:
        return self.paint.base.pixels.size > 4

    @property
    def is_lit(self) -> bool:
        return _is_lit(self.material)

    @cached_property
    def emission(self) -> tuple[Image, Array] | None:
        """The light that a lit look gives off, as a texture and its factor. Direct3D's is in its texture's colours."""
        if not (self.is_lit and (self.paint.glow or max(self.material.emissive) > 0)):
            return None
        image = self.paint.glow or self.paint.base
        color = np.ones(3) if self.paint.glow else np.array(self.material.emissive).clip(0, 1)
        return image, color if self.is_textured else color * image.pixels[0, 0, :3] / 255

    def factors(self, colors: Array) -> Array:
        """(T, 4): what multiplies the base texture, or stands for it, when the batch has these colours."""
        factors: Array = self.multipliers(colors)
        return factors if self.is_textured else factors * (self.paint.base.pixels[0] / np.float32(255))

    def multipliers(self, colors: Array) -> Array:
        """(N, 4): colours of the batch or its vertices, as they must be now that its blend mode has changed."""
        blend, factors = self.material.blend, np.fmin(np.fmax(colors, 0), 1)
        if blend in (Blend.NO_ALPHA_ADD, *FILTERS):  # these take no notice of alpha, until it hides the batch
            factors[:, 3] = factors[:, 3] >= INVISIBLE
        if blend in FILTERS:
            factors[:, :3] = 1
        elif blend in (Blend.ADD, Blend.NO_ALPHA_ADD):  # a dark glow is a faint one
            strength = factors[:, :3].max(axis=1, keepdims=True)
            factors[:, :3] = np.divide(factors[:, :3], strength, out=np.ones((len(factors), 3)), where=strength > 0)
            factors[:, 3:] *= strength
        result: Array = factors
        return result


class Dressing(NamedTuple):
    look: Look
    shades: Array | None  # (V, 4): more colour for the part's vertices, in their order


class _Plan(NamedTuple):
    material: Material
    recipe: Recipe
    stage: Stage
    sampler: Sampler | None
    mode: Mode
    cutoff: float


def looks(
    model: Model,
    drawn: Sequence[Surface],
    clip: Animation,
    time: float,
    fades: Callable[[Material], bool] | None = None,
    threads: int | None = None,
) -> list[Dressing]:
    """A look for each surface, as it is at one moment. Surfaces that look alike share one.

    fades: whether a material's opacity will be animated. None for a format with neither animation nor vertex alpha.
    """
    appearance = Appearance.at(clip, Times.playing(clip, time))
    lineups = [line_up(model.mesh, surface, appearance, vertex_colors=fades is not None) for surface in drawn]
    plans = [
        _plan(model, surface, lineup, appearance, bool(fades and fades(surface.material)))
        for surface, lineup in zip(drawn, lineups, strict=True)
    ]
    recipes = list(dict.fromkeys(plan.recipe for plan in plans))
    work = sum(map(texels_to_bake, recipes))
    limits.MODEL_TEXELS.check(work, f"{model.origin}: baked textures")
    paints = dict(zip(recipes, in_parallel(paint, recipes, threads if work > len(recipes) else 1), strict=True))
    made: dict[_Plan, Look] = {}
    for plan in dict.fromkeys(plans):
        material, recipe, stage, sampler, mode, cutoff = plan
        painted, name = paints[recipe], _name(model, material, len(made))
        sampler = sampler._replace(image=painted.base) if sampler else Sampler(painted.base)
        color, uv_matrix = appearance.color(material)[0], appearance.uv_matrix(stage)[0]
        made[plan] = Look(name, material, painted, sampler, stage, mode, cutoff, color, uv_matrix)
        _warn(model, plan)
    return [Dressing(made[plan], lineup.shades) for plan, lineup in zip(plans, lineups, strict=True)]


def _plan(model: Model, surface: Surface, lineup: Lineup, appearance: Appearance, fades: bool) -> _Plan:
    material = surface.material
    stage, sampler, layers, _ = lineup
    color = appearance.color(material)[0]
    mode, cutoff, alpha = _alpha_use(model, surface, float(color[3]), fades)
    if fades and mode is Mode.MASK:
        model.warnings.add(Kind.APPROXIMATED, "solid parts that fade in or out are cut off instead, to sort correctly")
    recipe = Recipe(material.combiner, layers, material.blend, material.alpha_cutoff(), alpha, _is_lit(material))
    if material.blend in FILTERS:
        recipe = recipe._replace(vertex_color=tuple(np.fmin(np.fmax(color[:3], 0), 1).tolist()))
    return _Plan(material, recipe, stage, sampler, mode, cutoff)


def _alpha_use(model: Model, surface: Surface, opacity: float, fades: bool) -> tuple[Mode, float, Alpha]:
    """Viewers sort blended meshes as wholes and write no depth for them, so blending is kept for what needs it."""
    blend, is_faint = surface.material.blend, INVISIBLE <= opacity < UNFADED
    if blend is Blend.OPAQUE or (surface.always_opaque and blend is Blend.ALPHA_KEY):
        if is_faint:
            return Mode.BLEND, 0.0, Alpha.SOLID
        return (Mode.MASK, 0.5, Alpha.SOLID) if fades or opacity < UNFADED else (Mode.OPAQUE, 0.0, Alpha.UNUSED)
    if blend is Blend.ALPHA_KEY:
        return (Mode.BLEND, 0.0, Alpha.KEYED) if is_faint else (Mode.MASK, surface.material.alpha_cutoff(), Alpha.KEPT)
    if blend is Blend.ALPHA and opacity >= UNFADED and surface.material.depth_write and not surface.batch.layer:
        if surface.always_opaque and not fades:
            return Mode.OPAQUE, 0.0, Alpha.UNUSED
        if not fades and is_cut_out(model, surface):
            return Mode.MASK, 0.5, Alpha.KEPT
    return Mode.BLEND, 0.0, Alpha.KEPT


def _is_lit(material: Material) -> bool:
    return material.lit and material.blend <= Blend.ALPHA


def _name(model: Model, material: Material, number: int) -> str:
    textures = [model.textures[stage.texture] for stage in material.stages if stage.texture is not None]
    files = [texture.name or (texture.source.origin if texture.image else "") for texture in textures[:1]]
    return material.name or PureWindowsPath(*filter(None, files)).stem or f"material_{number}"


def _warn(model: Model, plan: _Plan) -> None:
    causes: list[Fit | tuple[Blend, ...]] = [layer.fit for layer in plan.recipe.layers]
    causes += [blends for blends in (GLOWS, FILTERS) if plan.material.blend in blends]
    losses = [_LOSSES[cause] for cause in causes if cause in _LOSSES]
    if not plan.material.depth_test:
        losses.append("what is drawn over everything is now hidden by nearer parts")
    if plan.material.blend is Blend.ALPHA and plan.mode is Mode.MASK:
        losses.append("blended textures with hard edges become alpha masks, to sort correctly")
    for loss in losses:
        model.warnings.add(Kind.APPROXIMATED, loss)
