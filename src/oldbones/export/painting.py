"""Running a combiner over whole textures, and restating its blend mode as ordinary alpha blending."""

from collections import defaultdict
from enum import Enum, auto
from math import prod
from typing import NamedTuple

import numpy as np

from oldbones.arrays import Array, Bytes
from oldbones.export.colors import GAMMA
from oldbones.export.layering import Fit, Layer
from oldbones.export.resampling import sampled_texels
from oldbones.model import COMBINERS, Blend, Combiner, Image
from oldbones.model.formula import Input

GLOWS = Blend.NO_ALPHA_ADD, Blend.ADD, Blend.BLEND_ADD
FILTERS = Blend.MOD, Blend.MOD2X
# The greys on which they come out exactly. Black would not do for glows, which lie over each other and over bodies.
_BEHIND_GLOWS, _BEHIND_FILTERS = 0.25, 0.5
_MOST_METALLIC, _LEAST_ROUGH, _MATTE = 0.5, 0.3, 0.9  # pure metal is black in a viewer with nothing to reflect
_PLAIN = COMBINERS["Mod"]
_TINY = np.float32(1e-6)
_ONE = np.ones((1, 1, 1), np.float32)
_TEXELS_AT_ONCE = 1 << 15  # so that the work stays in the cache

type _Inputs = dict[Input, Array]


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
    cutoff: float  # of the alpha test
    alpha: Alpha
    lit: bool
    vertex_color: tuple[float, ...] = (1.0, 1.0, 1.0)

    @property
    def size(self) -> tuple[int, int]:
        """Height and width."""
        sizes = [(1, 1), *(layer.sampler.image.pixels.shape[:2] for layer in self.layers if layer.has_detail)]
        return max(height for height, _ in sizes), max(width for _, width in sizes)

    @property
    def reflects(self) -> bool:
        return any(layer.fit is Fit.REFLECTED for layer in self.layers)


class Paint(NamedTuple):
    """Images of one size, which is 1 by 1 for a plain colour."""

    base: Image
    glow: Image | None = None  # what the combiner adds whatever the light
    shine: Image | None = None  # roughness in green, metalness in blue


def paint(recipe: Recipe) -> Paint:
    if image := _as_it_is(recipe):
        return Paint(image)
    height, width = recipe.size
    plain = {Input.V: np.array(recipe.vertex_color, np.float32)[:, None, None], Input.V_ALPHA: _ONE}
    for stage, layer in enumerate(recipe.layers):
        if not layer.has_detail:
            plain |= _stage_inputs(stage, sampled_texels(layer.sampler.image).mean(axis=1))
    extremes = _sphere_extremes(recipe)
    canvases: dict[str, Bytes] = defaultdict(lambda: np.empty((height, width, 4), np.uint8))
    step = -(-_TEXELS_AT_ONCE // width)
    for top in range(0, height, step):
        inputs = dict(plain)
        for stage, layer in enumerate(recipe.layers):
            if layer.has_detail:
                inputs |= _stage_inputs(stage, layer.texels(range(height)[top : top + step], height, width))
        for name, planes in _strip(recipe, inputs, extremes).items():
            for channel, plane in enumerate(planes):
                canvases[name][top : top + step, :, channel] = plane * np.float32(255) + np.float32(0.5)
    if recipe.blend in GLOWS:
        _color_clear_texels(canvases["base"])
    return Paint(**{name: Image(pixels) for name, pixels in canvases.items()})


def texels_to_bake(recipe: Recipe) -> int:
    return 0 if _as_it_is(recipe) else prod(recipe.size)


def _strip(recipe: Recipe, inputs: _Inputs, extremes: list[_Inputs]) -> dict[str, list[Array]]:
    """Four planes for each field of `Paint` that is needed."""
    color, others = recipe.combiner.rgb, {}
    rgb, alpha = color.evaluate(inputs), np.clip(recipe.combiner.alpha.evaluate(inputs), 0, 1)
    if extremes:
        others["shine"] = _shine(*(color.evaluate(inputs | extreme).mean(axis=0) for extreme in extremes))
    elif recipe.lit and not recipe.reflects and any(Input.V not in factors for factors, _ in color.terms):
        unlit = np.clip(color.evaluate(inputs | {Input.V: 0.0}), 0, 1)
        # Viewers add the two in linear light.
        rgb = np.maximum(np.clip(rgb, 0, 1) ** GAMMA - unlit**GAMMA, 0) ** (1 / GAMMA)
        others["glow"] = [*unlit, _ONE]
    rgb, alpha = _as_alpha_blend(recipe, np.clip(rgb, 0, 1), alpha)
    return {"base": [*rgb, alpha], **others}


def _as_it_is(recipe: Recipe) -> Image | None:
    """The texture itself, where baking would only copy it."""
    combiner = recipe.combiner
    if combiner.rgb != _PLAIN.rgb or recipe.blend > Blend.ALPHA or recipe.layers[0].fit is not Fit.EXACT:
        return None
    image = recipe.layers[0].sampler.image
    keeps_alpha = recipe.alpha is Alpha.KEPT and combiner.alpha == _PLAIN.alpha
    return image if recipe.alpha is Alpha.UNUSED or keeps_alpha or image.opaque else None


def _stage_inputs(stage: int, texels: Array) -> _Inputs:
    """From (4, H, W), or (4,) for one colour."""
    color, planes = Input(Input.A + 2 * stage), texels if texels.ndim > 1 else texels[:, None, None]
    return {color: planes[:3], color.alpha: planes[3:]}


def _sphere_extremes(recipe: Recipe) -> list[_Inputs]:
    """The dark of the sphere maps, and the bright. Neither if there is no shine to show, as when one is missing."""
    extremes: list[_Inputs] = [{}, {}]
    for stage, layer in enumerate(recipe.layers):
        if recipe.lit and layer.fit is Fit.REFLECTED and layer.sampler.image.pixels.size > 4:
            texels = np.sort(sampled_texels(layer.sampler.image))
            outliers = texels.shape[1] // 20
            extremes[0] |= _stage_inputs(stage, texels[:, outliers])
            extremes[1] |= _stage_inputs(stage, texels[:, -1 - outliers])
    return extremes if extremes[0] else []


def _shine(dark: Array, bright: Array) -> list[Array]:
    """A texel is as shiny as it is changed by going from the dark of the sphere map to the bright."""
    amount = np.minimum(2 * np.abs(bright - dark) / (np.maximum(bright, dark) + 0.05), 1)
    return [_ONE, _MATTE + (_LEAST_ROUGH - _MATTE) * amount, _MOST_METALLIC * amount, _ONE]


def _as_alpha_blend(recipe: Recipe, rgb: Array, alpha: Array) -> tuple[Array, Array]:
    passes = alpha >= recipe.cutoff - _TINY
    if recipe.blend in GLOWS:
        # The least alpha that can carry the light, which is none where nothing is added.
        hidden = alpha * (recipe.blend is Blend.BLEND_ADD)
        change = rgb * (alpha if recipe.blend is Blend.ADD else passes) - hidden * _BEHIND_GLOWS
        cover = np.clip(change.max(axis=0) / (1 - _BEHIND_GLOWS), hidden, 1)
        return np.minimum(_BEHIND_GLOWS + change / (cover + _TINY), 1), cover
    if recipe.blend in FILTERS:
        change = (rgb * (2 if recipe.blend is Blend.MOD2X else 1) - 1) * passes
        cover = np.abs(change).max(axis=0)
        return _BEHIND_FILTERS * (1 + change / (cover + _TINY)), cover
    return rgb, {Alpha.KEPT: alpha, Alpha.KEYED: passes}.get(recipe.alpha, _ONE)


def _color_clear_texels(pixels: Bytes) -> None:
    """Filtering mixes them into their neighbours, so black would leave a dark fringe."""
    texels = sampled_texels(Image(pixels))
    light = (texels[:3] * texels[3]).sum(axis=1) + _TINY
    clear = np.append(light / light.max() * 255, 0).astype(np.uint8)
    np.putmask(pixels.view(np.uint32), pixels[..., 3] == 0, clear.view(np.uint32))
