"""Running a combiner over whole textures, and restating its blend mode as ordinary alpha blending."""

from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from oldbones.arrays import Array
from oldbones.export.layering import Fit, Layer
from oldbones.model import COMBINERS, Blend, Combiner, Image
from oldbones.model.formula import Input

GLOWS = Blend.NO_ALPHA_ADD, Blend.ADD, Blend.BLEND_ADD
FILTERS = Blend.MOD, Blend.MOD2X
_BACKDROP = 0.5  # the grey on which a filter comes out exactly
_MOST_METALLIC, _LEAST_ROUGH, _MATTE = 0.5, 0.3, 0.9  # pure metal is black in a viewer with nothing to reflect
_PLAIN = COMBINERS["Mod"]
_TINY = np.float32(1e-6)


class Alpha(Enum):
    """What the base texture's alpha has to be."""

    UNUSED = auto()
    SOLID = auto()
    KEPT = auto()
    KEYED = auto()  # 0 or 1, by the alpha test


class Recipe(NamedTuple):
    combiner: Combiner
    layers: tuple[Layer, ...]
    blend: Blend
    alpha: Alpha
    lit: bool
    vertex_color: tuple[float, ...] = (1.0, 1.0, 1.0)


class Paint(NamedTuple):
    """Images of one size, which is 1 by 1 for a plain colour."""

    base: Image
    glow: Image | None = None  # what the combiner adds whatever the light
    shine: Image | None = None  # roughness in green, metalness in blue


def paint(recipe: Recipe) -> Paint:
    if image := _as_it_is(recipe):
        return Paint(image)
    sizes = [layer.sampler.image.pixels.shape[:2] for layer in recipe.layers if layer.has_detail]
    size = max((height for height, _ in sizes), default=1), max((width for _, width in sizes), default=1)
    inputs = {
        Input.V: np.array(recipe.vertex_color, np.float32)[:, None, None],
        Input.V_ALPHA: np.ones((1, 1, 1), np.float32),
    }
    for stage, layer in enumerate(recipe.layers):
        inputs |= _stage_inputs(stage, layer.texels(*size))
    rgb, alpha = (np.clip(formula.evaluate(inputs), 0, 1) for formula in (recipe.combiner.rgb, recipe.combiner.alpha))

    glow = shine = None
    if recipe.lit and any(layer.fit is Fit.REFLECTED for layer in recipe.layers):
        shine = _shine(recipe, inputs, size)
    elif recipe.lit and any(Input.V not in factors for factors, _ in recipe.combiner.rgb.terms):
        unlit = np.clip(recipe.combiner.rgb.evaluate(inputs | {Input.V: 0.0}), 0, 1)
        rgb, glow = np.clip(recipe.combiner.rgb.evaluate(inputs) - unlit, 0, 1), _image(unlit, 1.0, size)
    return Paint(_image(*_as_alpha_blend(recipe, rgb, alpha), size), glow, shine)


def _as_it_is(recipe: Recipe) -> Image | None:
    """The texture itself, where baking would only copy it."""
    combiner = recipe.combiner
    if combiner.rgb != _PLAIN.rgb or recipe.blend > Blend.ALPHA or recipe.layers[0].fit is not Fit.EXACT:
        return None
    image = recipe.layers[0].sampler.image
    keeps_alpha = recipe.alpha is Alpha.KEPT and combiner.alpha == _PLAIN.alpha
    return image if recipe.alpha is Alpha.UNUSED or keeps_alpha or image.opaque else None


def _stage_inputs(stage: int, texels: Array) -> dict[Input, Array]:
    color = Input(Input.A + 2 * stage)
    return {color: texels[:3], color.alpha: texels[3:]}


def _shine(recipe: Recipe, inputs: dict[Input, Array], size: tuple[int, int]) -> Image | None:
    """A texel is as shiny as it is changed by going from the dark of the sphere map to the bright."""
    dark, bright = dict(inputs), dict(inputs)
    for stage, layer in enumerate(recipe.layers):
        if layer.fit is Fit.REFLECTED:
            texels = layer.sampler.image.pixels.reshape(-1, 4)
            low, high = np.quantile(texels[:: len(texels) // 4096 | 1], [0.05, 0.95], axis=0).astype(np.float32) / 255
            if len(texels) == 1:  # its texture is missing
                return None
            dark |= _stage_inputs(stage, low[:, None, None])
            bright |= _stage_inputs(stage, high[:, None, None])
    least, most = (recipe.combiner.rgb.evaluate(values).mean(axis=0) for values in (dark, bright))
    amount = np.clip(2 * np.abs(most - least) / (np.maximum(most, least) + 0.05), 0, 1)
    roughness = _MATTE + (_LEAST_ROUGH - _MATTE) * amount
    return _image(np.stack([np.ones_like(amount), roughness, _MOST_METALLIC * amount]), 1.0, size)


def _as_alpha_blend(recipe: Recipe, rgb: Array, alpha: Array) -> tuple[Array, Array | float]:
    passes = alpha >= recipe.blend.alpha_cutoff() - _TINY
    if recipe.blend in GLOWS:
        # The least alpha that can carry the light: exact on black, and clear where nothing is added.
        light = rgb * (alpha if recipe.blend is Blend.ADD else passes)
        cover = np.maximum(light.max(axis=0), alpha * (recipe.blend is Blend.BLEND_ADD))
        return np.where(cover > 0, light / (cover + _TINY), _hue(light)), cover
    if recipe.blend in FILTERS:
        change = (rgb * (2 if recipe.blend is Blend.MOD2X else 1) - 1) * passes
        cover = np.abs(change).max(axis=0)
        return _BACKDROP * (1 + change / (cover + _TINY)), cover
    return rgb, {Alpha.KEPT: alpha, Alpha.KEYED: passes}.get(recipe.alpha, 1.0)


def _hue(light: Array) -> Array:
    """The colour for clear texels, which filtering mixes into their neighbours. Black would leave a dark fringe."""
    mean = light.mean(axis=(1, 2), keepdims=True)
    hue: Array = mean / (mean.max() + _TINY)
    return hue


def _image(rgb: Array, alpha: Array | float, size: tuple[int, int]) -> Image:
    pixels = np.empty((*size, 4), np.uint8)
    for channel, plane in enumerate([*rgb, np.asarray(alpha, np.float32)]):
        pixels[..., channel] = plane * np.float32(255) + np.float32(0.5)
    return Image(pixels)
