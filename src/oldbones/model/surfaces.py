"""Each drawn batch with its images in hand, and what stands in for an image that is missing."""

from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

import numpy as np

from oldbones import limits
from oldbones.model.combiners import Combiner
from oldbones.model.effects import Effects, Source
from oldbones.model.formula import Input
from oldbones.model.image import Image, Texture
from oldbones.model.material import Blend, Material, Stage
from oldbones.model.mesh import Batch, Part
from oldbones.model.model import Model

_WHITE = (255, 255, 255, 255)
_CLAY = (190, 190, 190, 255)
_DOT_SIDE = 64
_LEAST_PIXEL_ART, _LARGEST_BOX_SKIN, _BOX_COLUMNS = 16, 256, 5  # smaller images are mostly gradients
_DOT_BLENDS = Blend.ALPHA, Blend.NO_ALPHA_ADD, Blend.ADD
_NEUTRAL_CANDIDATES = [(grey, grey, grey, alpha) for grey in (255, 128, 0) for alpha in (255, 128, 0)]


class Sampler(NamedTuple):
    image: Image
    repeat_u: bool = True
    repeat_v: bool = True
    smooth: bool = True  # otherwise a magnified texel is a square. Minifying is always trilinear


@dataclass(frozen=True, eq=False)
class Surface:
    batch: Batch
    part: Part
    material: Material
    samplers: tuple[Sampler, ...]  # one for each stage
    always_opaque: bool = False  # at full opacity, no texel or vertex makes it see-through


def surfaces(model: Model) -> list[Surface]:
    """The visible batches in file order, less the glows and overlays whose texture is missing. Reads the textures."""
    drawn = list(model.drawn_batches())
    _check_texel_count(model, [material for _, material in drawn])
    worth_drawing = [(batch, material) for batch, material in drawn if not _is_lost_overlay(model, batch, material)]
    return [surface(model, batch, material) for batch, material in worth_drawing or drawn]


def surface(model: Model, batch: Batch, material: Material) -> Surface:
    samplers = tuple(
        _sampler(None if stage.texture is None else model.textures[stage.texture], material.combiner, index)
        for index, stage in enumerate(material.stages)
    )
    part = model.parts[batch.part]
    if samplers and _is_pixel_art(model, part, material.stages[0]):
        samplers = (samplers[0]._replace(smooth=False), *samplers[1:])
    found = Surface(batch, part, material, samplers, _is_always_opaque(model, material, samplers))
    may_be_keyed = material.blend_is_guessed and material.diffuse[3] >= 1 and not found.always_opaque
    if may_be_keyed and is_cut_out(model, found):  # blended, its edges would hide what is behind them
        keyed = replace(material, blend=Blend.ALPHA_KEY, alpha_key=0.5)
        return replace(found, batch=replace(batch, material=keyed, transparent=False), material=keyed)
    return found


def is_cut_out(model: Model, surface: Surface) -> bool:
    """Whether its alpha comes from textures alone, and those have hard edges."""
    if model.mesh.colors is not None and model.mesh.colors[:, 3].min() < 1:
        return False
    stages = {used.stage for used in surface.material.combiner.alpha.inputs if used.stage >= 0}
    return all(surface.samplers[stage].image.hard_edged for stage in stages)


def effect_surfaces(model: Model) -> tuple[Effects, list[Surface]]:
    """Each pass of each emitter and ribbon. Its batch's part is the source's index, and joint 1 + that sorts it.

    A soft dot stands in for a missing texture, so the effects come back with those sources' cells made one.
    """
    effects = model.effects
    passes = [material for source in effects.sources for material in source.materials]
    _check_texel_count(model, [*(material for _, material in model.drawn_batches()), *passes])
    sources, found = [], []
    for index, source in enumerate(effects.sources):
        part = Part(source.name, 0, 0, sort_joint=1 + index)
        own = [_effect_surface(model, index, source, part, layer) for layer in range(len(source.materials))]
        is_dot = any(surface.samplers[0].image is _soft_dot(surface.material.blend) for surface in own)
        sources.append(replace(source, rows=1, columns=1) if is_dot else source)
        found += own
    count = len(effects.emitters)
    return replace(effects, emitters=tuple(sources[:count]), ribbons=tuple(sources[count:])), found  # type: ignore[arg-type]


def _effect_surface(model: Model, index: int, source: Source, part: Part, layer: int) -> Surface:
    material = source.materials[layer]
    texture = None if material.stages[0].texture is None else model.textures[material.stages[0].texture]
    if texture and texture.image:
        sampler = Sampler(texture.image, texture.repeat_u, texture.repeat_v)
    else:
        if material.blend not in _DOT_BLENDS:
            material = replace(material, blend=Blend.ALPHA, depth_write=False)
        sampler = Sampler(_soft_dot(material.blend), False, False)
    batch = Batch(index, material, layer, material.blend > Blend.ALPHA_KEY, source.priority)
    return Surface(batch, part, material, (sampler,))


@cache
def _soft_dot(blend: Blend) -> Image:
    across = np.linspace(-1, 1, _DOT_SIDE)
    strength = np.maximum(1 - np.hypot(across, across[:, None]), 0) ** 2
    pixels = np.full((_DOT_SIDE, _DOT_SIDE, 4), 255, np.uint8)
    pixels[..., slice(3) if blend is Blend.NO_ALPHA_ADD else slice(3, 4)] = np.rint(255 * strength)[..., None]
    return Image(pixels)


@cache
def plain_image(color: tuple[int, int, int, int]) -> Image:
    return Image(np.array([[color]], np.uint8))


def _check_texel_count(model: Model, materials: list[Material]) -> None:
    """Checked as the images are read, so that no more than one is read past the limit."""
    seen: set[Image] = set()
    texels = 0
    for index in sorted({stage.texture for used in materials for stage in used.stages if stage.texture is not None}):
        if (image := model.textures[index].image) and image not in seen:
            seen.add(image)
            texels += image.pixels.size // 4
            limits.MODEL_TEXELS.check(texels, model.origin)


def _is_lost_overlay(model: Model, batch: Batch, material: Material) -> bool:
    """A glow, shine or veil has its whole shape in its texture: without that, it would be a white sheet."""
    if not material.stages or (first := material.stages[0].texture) is None or model.textures[first].image:
        return False
    is_veil = material.blend is Blend.ALPHA and not (material.lit and material.depth_write)
    return batch.layer > 0 or is_veil or material.blend > Blend.ALPHA


def _is_pixel_art(model: Model, part: Part, stage: Stage) -> bool:
    """A small image, or a skin whose faces meet on the lines between texels, where filtering would bleed."""
    texture = None if stage.texture is None else model.textures[stage.texture]
    if not (texture and texture.pixel_art_side and texture.image):
        return False
    height, width, _ = texture.image.pixels.shape
    if max(width, height) > _LARGEST_BOX_SKIN:
        return False
    texels = model.mesh.uvs[model.mesh.triangles[part.span].ravel(), 0] * np.array([width, height], np.float64)
    lines = np.rint(texels)
    is_box_skin = np.abs(texels - lines).max(initial=0) < 0.1 and len(np.unique(lines[:, 0])) >= _BOX_COLUMNS
    return bool(is_box_skin or _LEAST_PIXEL_ART <= min(width, height) <= max(width, height) <= texture.pixel_art_side)


def _sampler(texture: Texture | None, combiner: Combiner, stage: int) -> Sampler:
    if texture and texture.image:
        return Sampler(texture.image, texture.repeat_u, texture.repeat_v)
    if texture is None:
        return Sampler(plain_image(_WHITE))
    return Sampler(plain_image(_CLAY if stage == 0 else _neutral_color(combiner, stage)))


@cache
def _neutral_color(combiner: Combiner, stage: int) -> tuple[int, int, int, int]:
    """The colour that takes a later stage out of a combiner: white under Mod, grey under Mod2x, black under Add."""
    values = dict.fromkeys(Input, 0.5) | {Input.V_ALPHA: 1.0}

    def disturbance(color: tuple[int, int, int, int]) -> float:
        tried = values | {used: color[3 if used is used.alpha else 0] / 255 for used in Input if used.stage == stage}
        alpha = float(combiner.alpha.evaluate(tried))
        first_alpha = values[Input.A_ALPHA] if Input.A_ALPHA in combiner.alpha.inputs else 1.0
        return abs(float(combiner.rgb.evaluate(tried)) - values[Input.V] * values[Input.A]) + abs(alpha - first_alpha)

    return min(_NEUTRAL_CANDIDATES, key=disturbance)


def _is_always_opaque(model: Model, material: Material, samplers: tuple[Sampler, ...]) -> bool:
    if material.blend not in (Blend.ALPHA_KEY, Blend.ALPHA):
        return material.blend is Blend.OPAQUE
    alpha = material.combiner.alpha
    if not all(samplers[used.stage].image.opaque for used in alpha.inputs if used.stage >= 0):
        return False
    vertices_opaque = model.mesh.colors is None or bool((model.mesh.colors[:, 3] >= 1).all())
    return vertices_opaque and alpha.evaluate(dict.fromkeys(Input, 1.0)) >= 1
