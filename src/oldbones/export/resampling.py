"""Reading a texture at any coordinates, for baking."""

import numpy as np

from oldbones.arrays import Array
from oldbones.model.surfaces import Sampler


def planes_of(sampler: Sampler) -> Array:
    """(4, H, W), from 0 to 1."""
    return np.divide(sampler.image.pixels.transpose(2, 0, 1), 255, dtype=np.float32, order="C")


def bilinear(planes: Array, u: Array, v: Array, sampler: Sampler) -> Array:
    """(4, ...), for `u` and `v` that broadcast together."""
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
