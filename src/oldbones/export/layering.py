"""Lining a material's texture stages up under one set of coordinates, since glTF and OBJ allow one colour texture."""

from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from oldbones.animate.appearance import Appearance
from oldbones.arrays import Array
from oldbones.model import Coordinates, Mesh, Stage
from oldbones.model.surfaces import Sampler, Surface

_TOLERANCE = 2e-3  # in texture coordinates
_IDENTITY = (1.0, 0.0, 0.0, 0.0, 1.0, 0.0)


class Fit(Enum):
    EXACT = auto()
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
        planes = np.divide(pixels.transpose(2, 0, 1), 255, dtype=np.float32, order="C")
        if self.mapping == _IDENTITY and pixels.shape[:2] == (height, width):
            return planes
        u, v = (np.arange(width) + 0.5) / width, (np.arange(height)[:, None] + 0.5) / height
        a, b, c, d, e, f = self.mapping
        return _bilinear(planes, a * u + (b * v if b else 0) + c, (d * u if d else 0) + e * v + f, self.sampler)


def line_up(mesh: Mesh, surface: Surface, appearance: Appearance) -> tuple[Stage, Sampler | None, tuple[Layer, ...]]:
    """The stage whose coordinates are kept, with its sampler, and a layer for every stage."""
    stages, samplers = surface.material.stages, surface.samplers
    detailed = [
        index
        for index, stage in enumerate(stages)
        if stage.coordinates is not Coordinates.SPHERE and samplers[index].image.pixels.size > 4
    ]
    layers = [
        Layer(sampler, Fit.REFLECTED if stage.coordinates is Coordinates.SPHERE else Fit.EXACT)
        for stage, sampler in zip(stages, samplers, strict=True)
    ]
    if not detailed:
        return Stage(None), None, tuple(layers)
    main = detailed[0]
    if len(detailed) > 1:
        uvs = mesh.uvs[np.unique(mesh.triangles[surface.part.span])].astype(np.float64)
        placed = {index: _transformed(uvs, stages[index], appearance) for index in detailed}
        # A stage that stays put is usually the mask that gives a sliding one its shape.
        main = min(
            detailed, key=lambda index: (not np.ptp(placed[index], axis=0).all(), stages[index].transform is not None)
        )
        for index in set(detailed) - {main}:
            slides = stages[index].transform != stages[main].transform
            layers[index] = _fitted(samplers[index], placed[index], samplers[main], placed[main], slides)
    return stages[main], samplers[main], tuple(layers)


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


def _bilinear(planes: Array, u: Array, v: Array, sampler: Sampler) -> Array:
    _, height, width = planes.shape
    left, right, across = _neighbours(u, width, sampler.repeat_u)
    top, bottom, down = _neighbours(v, height, sampler.repeat_v)
    flat = planes.reshape(4, -1)
    upper, lower = (
        flat.take(row * width + left, axis=1) * (1 - across) + flat.take(row * width + right, axis=1) * across
        for row in (top, bottom)
    )
    blended: Array = upper + (lower - upper) * down
    return blended


def _neighbours(coordinates: Array, size: int, repeats: bool) -> tuple[Array, Array, Array]:
    texels = (coordinates % 1 if repeats else coordinates.clip(0, 1)) * size - 0.5
    before = np.floor(texels).astype(np.intp)
    first, second = ((index % size if repeats else index.clip(0, size - 1)) for index in (before, before + 1))
    return first, second, (texels - before).astype(np.float32)
