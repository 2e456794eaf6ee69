"""Reading a texture at any coordinates, for baking."""

import numpy as np

from oldbones.arrays import Array, Bytes, Floats
from oldbones.model import Image
from oldbones.model.surfaces import Sampler

_SAMPLES = 1 << 12
_GOLDEN = (5**0.5 - 1) / 2


def as_planes(pixels: Bytes) -> Floats:
    """(4, ...) from 0 to 1, from (..., 4)."""
    return np.divide(np.moveaxis(pixels, -1, 0), 255, dtype=np.float32, order="C")


def bilinear(sampler: Sampler, u: Array, v: Array) -> Floats:
    """(4, ...) from 0 to 1, for `u` and `v` that broadcast together."""
    pixels = sampler.image.pixels
    left, right, across = _neighbours(u, pixels.shape[1], sampler.repeat_u)
    top, bottom, down = _neighbours(v, pixels.shape[0], sampler.repeat_v)

    def texels(rows: Array, columns: Array) -> Floats:
        return as_planes(pixels.reshape(-1, 4).take(rows * pixels.shape[1] + columns, axis=0))

    upper, lower = (texels(row, left) * (1 - across) + texels(row, right) * across for row in (top, bottom))
    blended: Floats = upper + (lower - upper) * down
    return blended


def sampled_texels(image: Image) -> Floats:
    """(4, N) from 0 to 1: a few thousand texels that stand for them all."""
    texels = image.pixels.reshape(-1, 4)
    if len(texels) > _SAMPLES:  # at steps of the golden ratio, which fall in with no row or pattern
        texels = texels.take((np.arange(_SAMPLES) * _GOLDEN % 1 * len(texels)).astype(np.intp), axis=0)
    return as_planes(texels)


def _neighbours(coordinates: Array, size: int, repeats: bool) -> tuple[Array, Array, Array]:
    texels = (coordinates % 1 if repeats else coordinates.clip(0, 1)) * size - 0.5
    before = np.floor(texels).astype(np.intp)
    first, second = ((index % size if repeats else index.clip(0, size - 1)) for index in (before, before + 1))
    return first, second, (texels - before).astype(np.float32)
