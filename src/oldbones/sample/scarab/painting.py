"""The scarab's own surfaces: cloisonné enamel, gold, and the wing."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple

import numpy as np

from oldbones.arrays import Array, Bytes
from oldbones.sample.scarab import pieces
from oldbones.sample.scarab.brushes import colour, coordinates, gradient, mix, mottle, ramp, to_line, to_pixels

type Painter = Callable[[Array, Array], Array]


class Scheme(NamedTuple):
    """Two enamels, each from dark to light."""

    main: tuple[str, ...]
    accent: tuple[str, ...]


SCHEMES = {
    "Emerald": Scheme(("021420", "02403c", "037a4c", "38c060"), ("05082c", "0a1a68", "123eac", "2884e4")),
    "Ruby": Scheme(("180312", "520418", "a00a20", "e83c28"), ("060410", "140c2c", "2c1860", "6038a8")),
}
_WIRE = ("6a3c0a", "c88c24", "f4cc60")


def skin(scheme: Scheme) -> Bytes:
    painters = {pieces.CASE: _case, pieces.SHIELD: _shield, pieces.BROW: _brow, pieces.LIMB: _limb}
    return _atlas(512, {swatch: partial(painter, scheme) for swatch, painter in painters.items()})


def gold() -> Bytes:
    return _atlas(
        128,
        {
            pieces.POLISHED: lambda u, v: gradient(2 * to_line(u), "f6d060", "ecbc4c"),
            pieces.RIBBED: lambda u, v: gradient(ramp(to_line(6 * v), 0, 0.2), "5a300c", "d8a038", "f4cc5c"),
            pieces.BELLY: lambda u, v: gradient(11 * v % 1, "e8b850", "9a6424", "6a4018", "20140c"),
            pieces.BRONZE: lambda u, v: gradient(ramp(to_line(4 * u), 0, 0.25), "b88430", "50300f"),
        },
    )


def wing() -> Bytes:
    """V runs from the root to the tip, and U back from the leading edge."""
    u, v = coordinates(128, 256)
    fullness = np.sqrt(np.maximum(1 - (2.05 * v**1.25 - 1) ** 2, 0))
    front, back = 0.24 - 0.2 * fullness, 0.27 + 0.69 * fullness
    across = (u - front) / (back - front)
    inside = np.minimum(np.minimum(u - front, back - u), 2 * (0.99 - v))
    # Side veins leave the main one and curve back to the trailing edge, as in a leaf.
    to_main_vein = np.abs(across - 0.2) * (back - front)
    to_vein = np.minimum(to_main_vein, to_line(7 * v - 3 * np.abs(across - 0.2) ** 0.7) / 7)
    veins = np.maximum(ramp(to_vein, 0.012, 0.003), ramp(inside, 0.035, 0.02))
    film = gradient(0.75 * v + 0.3 * across + 0.08 * mottle(u, v, 9), "10d0a0", "10b8f0", "3078ff", "a060f0")
    alpha = mix(0.38 + 0.3 * ramp(to_vein, 0.07, 0), 1, veins) * ramp(inside, 0, 0.012)
    return to_pixels(mix(film, colour("e0a838"), veins), alpha)


def _atlas(side: int, painters: Mapping[pieces.Swatch, Painter]) -> Bytes:
    canvas = np.zeros((side, side, 3))
    for swatch, paint in painters.items():
        left, top, width, height = (round(share * side) for share in swatch[1:])
        canvas[top : top + height, left : left + width] = paint(*coordinates(width, height))
    return to_pixels(canvas)


def _enamel(shades: tuple[str, ...], lightness: Array, to_wire: Array) -> Array:
    """Cells that darken toward the gold wires between them. `to_wire` is in half widths of a wire."""
    cells = gradient(lightness * (0.55 + 0.45 * ramp(to_wire, 0.5, 5)), *shades)
    return mix(cells, gradient(1 - 0.7 * to_wire**2, *_WIRE), ramp(to_wire, 1.3, 0.8))


def _inlay(canvas: Array, shades: tuple[str, ...], lightness: Array, inside: Array) -> Array:
    """Lay a wire-edged cell, which casts a shadow, where `inside` is positive."""
    shadowed = canvas * (1 - 0.5 * ramp(inside, -0.04, 0))
    return mix(shadowed, _enamel(shades, lightness, np.abs(inside) / 0.008), ramp(inside, -0.011, -0.007))


def _case(scheme: Scheme, u: Array, v: Array) -> Array:
    """Long flutes from the tail, at V = 0, overlapped by rows of feathers toward the shoulder."""
    flutes = 6
    lightness = 1 - 0.35 * u + 0.05 * mottle(u, 2 * v, 14)
    to_flute = to_line(flutes * u) / flutes * ramp(v, -0.2, 0.4)
    canvas = _enamel(scheme.main, lightness * (0.7 + 0.3 * ramp(v, 0.62, 0.3)), to_flute / 0.008)
    for row, (tip, shades) in enumerate([(0.54, scheme.accent), (0.65, scheme.main), (0.76, scheme.accent)]):
        inside = (0.5 - np.hypot(to_line(flutes * u + row / 2), np.maximum(tip + 0.05 - v, 0) * 10)) / flutes
        canvas = _inlay(canvas, shades, lightness * (1.15 - 3.5 * np.minimum(v - tip, 0.12)), inside)
    return canvas


def _shield(scheme: Scheme, u: Array, v: Array) -> Array:
    """Two rings of petals that spread back from the neck, inside a beaded border."""
    distance, bearing = np.hypot(u, 0.8 * (1 - v)), np.arctan2(u, 0.8 * (1 - v))
    canvas = gradient(0.45 + 0.06 * mottle(u, v, 14), *scheme.main)
    petal_angle = np.pi / 10
    for row, (reach, shades) in enumerate([(0.74, scheme.main), (0.42, scheme.accent)]):
        to_midrib = to_line(bearing / petal_angle + (1 - row) / 2) * petal_angle * distance
        inside = petal_angle / 2 * distance - np.hypot(to_midrib, 0.75 * np.maximum(distance - reach, 0))
        canvas = _inlay(canvas, shades, 0.15 + 0.72 * distance / reach, inside)
    canvas = _inlay(canvas, scheme.accent, 0.85 - 0.3 * u, 0.8 * (0.2 - v))
    return _inlay(canvas, scheme.main, np.ones_like(u), 0.016 - np.hypot(to_line(11 * u) / 11, 0.8 * (v - 0.115)))


def _brow(scheme: Scheme, u: Array, v: Array) -> Array:
    to_wire = np.abs(u - 0.52) / 0.02
    return _enamel(scheme.main, (0.55 + 0.45 * v) * ramp(u, 0.95, 0.2), to_wire)


def _limb(scheme: Scheme, u: Array, v: Array) -> Array:
    """A scalloped sleeve over the upper part, between gold cuffs."""
    to_cuff = np.maximum(np.minimum(v - 0.08, 0.88 - v), 0.012) / 0.02
    to_hem = (v - 0.5 + 0.2 * to_line(4 * u)) / 0.014
    to_wire = np.minimum(to_cuff, np.abs(to_hem))
    return _enamel(scheme.accent, np.where(to_hem < 0, 0.6 + 0.8 * v, 0.1 + 0.8 * v), to_wire)
