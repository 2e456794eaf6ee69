"""Stored colours, which the old renderers used as they are, in the linear light that glTF's numbers are in."""

import numpy as np

from oldbones.arrays import Array


def to_linear(srgb: Array) -> Array:
    return np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4).clip(0, 1)
