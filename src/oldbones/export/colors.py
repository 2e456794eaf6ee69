"""Stored colours, which the old renderers used as they are, in the linear light that glTF's numbers are in."""

import numpy as np

from oldbones.arrays import Array, Floats

GAMMA = 2.2  # near enough to the sRGB curve, and quicker


def to_linear(srgb: Array) -> Array:
    """From 0 to 1."""
    return np.where(srgb <= 0.04045, srgb / 12.92, np.minimum((srgb + 0.055) / 1.055, 1) ** 2.4)


def to_linear_rgba(colors: Array) -> Floats:
    """(N, 4), from 0 to 1. Alpha is linear already."""
    linear: Floats = colors.clip(0, 1).astype(np.float32, order="C")
    linear[:, :3] = to_linear(linear[:, :3])
    return linear
