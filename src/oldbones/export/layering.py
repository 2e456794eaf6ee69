"""Lining a material's texture stages up under one set of coordinates, since glTF and OBJ allow one colour texture."""

from enum import Enum, auto
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from oldbones.animate.appearance import Appearance
from oldbones.arrays import Array
from oldbones.export.resampling import as_planes, bilinear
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

    def texels(self, rows: range, height: int, width: int) -> Array:
        """(4, rows, width) from 0 to 1, as they lie under some rows of the main stage's texture."""
        pixels = self.sampler.image.pixels
        if self.mapping == _IDENTITY and pixels.shape[:2] == (height, width):
            return as_planes(pixels[rows.start : rows.stop])
        u, v = (np.arange(width) + 0.5) / width, (np.array(rows)[:, None] + 0.5) / height
        a, b, c, d, e, f = self.mapping
        return bilinear(self.sampler, a * u + (b * v if b else 0) + c, (d * u if d else 0) + e * v + f)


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

    def under(main: int) -> tuple[tuple[int, float], Lineup]:
        """With what is lost first."""
        fitted, shades, loss = list(layers), None, 0.0
        for index in (index for index in detailed if index != main):
            slides = stages[index].transform != stages[main].transform
            fitted[index] = _fitted(samplers[index], placed[index], samplers[main], placed[main], slides)
            if fitted[index].fit is Fit.EXACT or not vertex_colors:
                continue
            mask = _as_mask(surface, index, placed[index], triangles)
            if mask and (mask.is_smooth or (fitted[index].fit is Fit.AVERAGED and mask.error < mask.spread)):
                fitted[index], shades = mask.layer, mask.shades if shades is None else shades * mask.shades
                loss += mask.error + (stages[index].transform is not None)  # vertex colours cannot slide
        worst = max(fitted[index].fit.value for index in detailed)
        # A frozen pair is best left still, or its mask would slide away too.
        loss += worst == Fit.FROZEN.value and stages[main].transform is not None
        return (worst, loss), Lineup(stages[main], samplers[main], tuple(fitted), shades)

    return min(map(under, detailed), key=itemgetter(0))[1]


class _Mask(NamedTuple):
    """A stage as its brightest colour, and each vertex's share of that."""

    layer: Layer
    shades: Array
    error: float  # how far it strays between vertices, against its mean
    spread: float  # how far the mean itself would

    @property
    def is_smooth(self) -> bool:
        return self.error <= _ROUGHEST_MASK


def _as_mask(surface: Surface, stage: int, uvs: Array, triangles: Array) -> _Mask | None:
    """None unless the stage only multiplies."""
    combiner, sampler, color = surface.material.combiner, surface.samplers[stage], Input(Input.A + 2 * stage)
    uses = [(combiner.rgb, color)] * 3 + [(combiner.alpha, color.alpha)]
    is_used = np.array([source in formula.inputs for formula, source in uses])
    terms = [(factors, source) for formula, source in uses if source in formula.inputs for factors, _ in formula.terms]
    if color.alpha in combiner.rgb.inputs or any(factors.count(source) != 1 for factors, source in terms):
        return None
    corners, middles = (bilinear(sampler, u, v).T for u, v in (uvs.T, uvs[triangles].mean(axis=1).T))
    mean = middles.mean(axis=0)
    error, spread = (
        float((np.abs(guess - middles).mean(axis=0) / (mean + 1e-6) * is_used).max())
        for guess in (corners[triangles].mean(axis=1), mean)
    )
    peak = np.maximum(np.ceil(corners.max(axis=0) * 255 - 1e-3), 1)
    layer = Layer(Sampler(plain_image(tuple(peak.astype(int).tolist()))), Fit.AT_VERTICES)
    return _Mask(layer, np.where(is_used, corners * 255 / peak, 1).clip(0, 1), error, spread)


def _transformed(uvs: Array, stage: Stage, appearance: Appearance) -> Array:
    matrix = np.nan_to_num(appearance.uv_matrix(stage)[0])
    moved: Array = uvs[:, stage.coordinates] @ matrix[:, :2].T + matrix[:, 2]
    return moved


def _fitted(sampler: Sampler, own: Array, main: Sampler, main_uvs: Array, slides: bool) -> Layer:
    """Baking is right if one affine map takes the main coordinates, as they wrap, to this stage's."""
    fit = Fit.FROZEN if slides else Fit.EXACT
    wraps, main_wraps = ((each.repeat_u, each.repeat_v) for each in (sampler, main))
    low, high = main_uvs.min(axis=0) + _TOLERANCE, main_uvs.max(axis=0) - _TOLERANCE
    tile = np.floor(low) * main_wraps
    in_one_tile = bool(((low >= tile) & (high <= tile + 1)).all())
    if np.abs(own - main_uvs).max() < _TOLERANCE and (wraps == main_wraps or (in_one_tile and not tile.any())):
        return Layer(sampler, fit)
    known = np.column_stack([main_uvs - tile, np.ones(len(own))])
    mapping = np.linalg.lstsq(known, own)[0]
    if not np.abs(known @ mapping - own).max() < 10 * _TOLERANCE:
        return Layer(sampler, Fit.AVERAGED)
    repeats_with_it = np.abs(mapping[:2] - mapping[:2].round()).max() < _TOLERANCE and all(wraps + main_wraps)
    return Layer(
        sampler, fit if in_one_tile or repeats_with_it else Fit.FROZEN, tuple(mapping.T.round(4).ravel().tolist())
    )
