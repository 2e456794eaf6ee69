"""Lining a material's texture stages up under one set of coordinates, since glTF and OBJ allow one colour texture."""

from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from oldbones.animate.appearance import Appearance
from oldbones.arrays import Array
from oldbones.export.resampling import bilinear, planes_of
from oldbones.export.selection import compact
from oldbones.model import Coordinates, Mesh, Stage
from oldbones.model.formula import Input
from oldbones.model.surfaces import Sampler, Surface, plain_image

_TOLERANCE = 2e-3  # in texture coordinates
_ROUGHEST_MASK = 0.15  # how far a mask may stray between vertices, against its mean
_IDENTITY = (1.0, 0.0, 0.0, 0.0, 1.0, 0.0)


class Fit(Enum):
    """How a stage is brought under the main one. The better ways come first."""

    EXACT = auto()
    AT_VERTICES = auto()  # it is a smooth mask, which vertex colours can carry while the main stage slides
    FROZEN = auto()  # it slides against the main stage, and is caught at one moment
    AVERAGED = auto()  # its coordinates have nothing to do with the main stage's
    REFLECTED = auto()  # a sphere map


class Layer(NamedTuple):
    sampler: Sampler
    fit: Fit = Fit.EXACT
    mapping: tuple[float, ...] = _IDENTITY  # 2 by 3, from the main stage's texture coordinates to its own

    @property
    def has_detail(self) -> bool:
        return self.sampler.image.pixels.size > 4 and self.fit in (Fit.EXACT, Fit.FROZEN)

    def texels(self, height: int, width: int) -> Array:
        """(4, H, W) from 0 to 1, as they lie under the main stage's texture; or (4, 1, 1) if all are one colour."""
        pixels = self.sampler.image.pixels
        if not self.has_detail:
            mean: Array = pixels.reshape(-1, 4).mean(axis=0).astype(np.float32)[:, None, None] / 255
            return mean
        planes = planes_of(self.sampler)
        if self.mapping == _IDENTITY and pixels.shape[:2] == (height, width):
            return planes
        u, v = (np.arange(width) + 0.5) / width, (np.arange(height)[:, None] + 0.5) / height
        a, b, c, d, e, f = self.mapping
        return bilinear(planes, a * u + (b * v if b else 0) + c, (d * u if d else 0) + e * v + f, self.sampler)


class Lineup(NamedTuple):
    stage: Stage  # the main one, whose coordinates and transform are kept
    sampler: Sampler | None  # its image and wrapping
    layers: tuple[Layer, ...]  # for every stage
    shades: Array | None = None  # (V, 4): what the AT_VERTICES layers multiply the part's vertices by, in their order


def line_up(mesh: Mesh, surface: Surface, appearance: Appearance, vertex_colors: bool) -> Lineup:
    """`vertex_colors` says whether the format can carry a mask in those."""
    stages, samplers = surface.material.stages, surface.samplers
    layers = tuple(
        Layer(sampler, Fit.REFLECTED if stage.coordinates is Coordinates.SPHERE else Fit.EXACT)
        for stage, sampler in zip(stages, samplers, strict=True)
    )
    detailed = [index for index, layer in enumerate(layers) if layer.has_detail]
    if len(detailed) < 2:
        return (
            Lineup(stages[detailed[0]], samplers[detailed[0]], layers)
            if detailed
            else Lineup(Stage(None), None, layers)
        )
    used, triangles = compact(mesh.triangles[surface.part.span])
    placed = {index: _transformed(mesh.uvs[used].astype(np.float64), stages[index], appearance) for index in detailed}

    def under(main: int) -> Lineup:
        fitted, shades = list(layers), None
        for index in (index for index in detailed if index != main):
            slides = stages[index].transform != stages[main].transform
            fitted[index] = _fitted(samplers[index], placed[index], samplers[main], placed[main], slides)
            may_shade = vertex_colors and fitted[index].fit is not Fit.EXACT
            if may_shade and (mask := _as_mask(surface, index, placed[index], triangles)):
                fitted[index], shades = mask[0], mask[1] if shades is None else shades * mask[1]
        return Lineup(stages[main], samplers[main], tuple(fitted), shades)

    def loss(lineup: Lineup) -> tuple[int, bool]:
        worst = max(lineup.layers[index].fit.value for index in detailed)
        # A frozen pair is best left still, or its mask would slide away too.
        return worst, worst == Fit.FROZEN.value and lineup.stage.transform is not None

    return min(map(under, detailed), key=loss)


def _as_mask(surface: Surface, stage: int, uvs: Array, triangles: Array) -> tuple[Layer, Array] | None:
    """A stage as its brightest colour and each vertex's share of that, if it only multiplies and changes slowly."""
    combiner, sampler, color = surface.material.combiner, surface.samplers[stage], Input(Input.A + 2 * stage)
    uses = [(combiner.rgb, color)] * 3 + [(combiner.alpha, color.alpha)]
    is_used = np.array([source in formula.inputs for formula, source in uses])
    terms = [(factors, source) for formula, source in uses if source in formula.inputs for factors, _ in formula.terms]
    if color.alpha in combiner.rgb.inputs or any(factors.count(source) != 1 for factors, source in terms):
        return None
    planes = planes_of(sampler)
    corners, middles = (bilinear(planes, u, v, sampler).T for u, v in (uvs.T, uvs[triangles].mean(axis=1).T))
    error = np.abs(corners[triangles].mean(axis=1) - middles).mean(axis=0)
    if ((error > _ROUGHEST_MASK * middles.mean(axis=0)) & is_used).any():
        return None
    peak = np.maximum(np.ceil(corners.max(axis=0) * 255 - 1e-3), 1)
    layer = Layer(Sampler(plain_image(tuple(peak.astype(int).tolist()))), Fit.AT_VERTICES)
    return layer, np.where(is_used, corners * 255 / peak, 1).clip(0, 1)


def _transformed(uvs: Array, stage: Stage, appearance: Appearance) -> Array:
    matrix = np.nan_to_num(appearance.uv_matrix(stage)[0])
    moved: Array = uvs[:, stage.coordinates] @ matrix[:, :2].T + matrix[:, 2]
    return moved


def _fitted(sampler: Sampler, own: Array, main: Sampler, main_uvs: Array, slides: bool) -> Layer:
    """Baking is right if one affine map takes the main coordinates, as they wrap, to this stage's."""
    fit = Fit.FROZEN if slides else Fit.EXACT
    low, high = main_uvs.min(axis=0) + _TOLERANCE, main_uvs.max(axis=0) - _TOLERANCE
    tile = np.floor(low) * [main.repeat_u, main.repeat_v]
    in_one_tile = bool(((low >= tile) & (high <= tile + 1)).all())
    if np.abs(own - main_uvs).max() < _TOLERANCE and (sampler[1:] == main[1:] or (in_one_tile and not tile.any())):
        return Layer(sampler, fit)
    known = np.column_stack([main_uvs - tile, np.ones(len(own))])
    mapping = np.linalg.lstsq(known, own)[0]
    if not np.abs(known @ mapping - own).max() < 10 * _TOLERANCE:
        return Layer(sampler, Fit.AVERAGED)
    repeats_with_it = np.abs(mapping[:2] - mapping[:2].round()).max() < _TOLERANCE and all(sampler[1:] + main[1:])
    return Layer(
        sampler, fit if in_one_tile or repeats_with_it else Fit.FROZEN, tuple(mapping.T.round(4).ravel().tolist())
    )
