"""Sphere maps of a photographer's studio, which make enamel gleam and gold look like metal, and the glows."""

import numpy as np

from oldbones.animate.transforms import unit
from oldbones.arrays import Array, Bytes
from oldbones.sample.scarab.brushes import colour, coordinates, gradient, mix, ramp, to_pixels

_SIDE = 128


def gleam() -> Bytes:
    """Added to the enamel: a window, a small lamp, and a cool sheen toward the rim."""
    normals = _normals()
    grazing = 1 - normals[..., 2:]
    sheen = gradient(grazing, "000000", "000810", "0c2050", "484098")
    window = 0.7 * ramp(_facing(normals, -0.4, 0.62, 0.68), 0.974, 0.996) * colour("fff8e0")
    haze = 0.12 * ramp(_facing(normals, -0.4, 0.62, 0.68), 0.82, 1) * colour("e0ffd0")
    lamp = 0.3 * ramp(_facing(normals, 0.75, 0.3, 0.55), 0.96, 1) * colour("80d0ff")
    return to_pixels(sheen + window + haze + lamp)


def metal() -> Bytes:
    """Multiplies the gold, twice over: a bright sky, a dark horizon and a warm floor."""
    normals = _normals()
    height = 0.5 + 0.5 * _facing(normals, -0.3, 0.95, 0)
    studio = gradient(height, "a88868", "906c48", "584028", "483420", "88785c", "b0a890", "a8a8a8")
    window = ramp(_facing(normals, -0.4, 0.62, 0.68), 0.86, 0.99)
    lamp = 0.6 * ramp(_facing(normals, 0.8, 0.1, 0.55), 0.88, 1)
    return to_pixels(mix(studio, 1, np.maximum(window, lamp)))


def gem() -> Bytes:
    """White hot where it faces the viewer."""
    normals = _normals()
    fire = gradient(normals[..., 2:] ** 2, "041c78", "0450c0", "0890e0", "30c8e8", "a0e8f0")
    return to_pixels(fire + ramp(_facing(normals, -0.4, 0.62, 0.68), 0.95, 0.99))


def glow() -> Bytes:
    u, v = coordinates(_SIDE, _SIDE)
    distance = 2 * np.hypot(u - 0.5, v - 0.5)
    return to_pixels(gradient(distance, "70e8ff", "20b0ff", "1070ff"), 0.75 * np.maximum(1 - distance / 0.97, 0) ** 2.2)


def _normals() -> Array:
    """The view-space normal that looks up each texel. The game's sphere map runs from right to left."""
    u, v = coordinates(_SIDE, _SIDE)
    right, up = 1 - 2 * u, 1 - 2 * v
    return unit(np.concatenate([right, up, np.sqrt(np.maximum(1 - right**2 - up**2, 0))], axis=-1))


def _facing(normals: Array, right: float, up: float, toward: float) -> Array:
    cosine: Array = np.vecdot(normals, unit(np.array([right, up, toward])))[..., None]
    return cosine
