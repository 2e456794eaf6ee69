"""Where a particle starts and which way it goes, in its emitter's space."""

from typing import Any, NamedTuple

import numpy as np

from oldbones.animate.effects.records import SPLINE, Keys
from oldbones.animate.effects.steps import chance, clamp, either_way, key_before, ramp, unit, xyz
from oldbones.jit import inline
from oldbones.model import Shape, Style
from oldbones.simd import Vector, load

_SPHERE, _SPLINE, _RISES = int(Shape.SPHERE), int(Shape.SPLINE), int(Style.RISES)
_LATITUDE, _LONGITUDE, _FIRST_PLACE, _SECOND_PLACE = range(4)  # salts
_NO_SOURCE = 0.001


class Spread(NamedTuple):
    """As in `Emission`."""

    latitude: float
    longitude: float
    width: float
    length: float
    source_height: float


@inline
def launch(emitter: Any, keys: Keys, spread: Spread, luck: np.uint64) -> tuple[Vector, Vector]:
    """A position, and a direction of unit length."""
    if emitter.shape == _SPHERE:
        position, direction = _on_sphere(spread, luck)
        direction = xyz(0, 1, 0) if emitter.style & _RISES else direction
    elif emitter.shape == _SPLINE and emitter.runs[SPLINE, 1] > 1:
        position, direction = _on_spline(keys, emitter.runs[SPLINE], spread, luck)
    else:
        position, direction = _on_plane(spread, luck)
    if abs(spread.source_height) > _NO_SOURCE:
        direction = unit(position - xyz(0, spread.source_height, 0))
    return position, direction


@inline
def _heading(level: float, up: float, spread: Spread, luck: np.uint64) -> Vector:
    longitude = spread.longitude * either_way(luck, _LONGITUDE)
    return xyz(level * np.cos(longitude), up, -level * np.sin(longitude))


@inline
def _on_plane(spread: Spread, luck: np.uint64) -> tuple[Vector, Vector]:
    x, z = spread.width * either_way(luck, _FIRST_PLACE), spread.length * either_way(luck, _SECOND_PLACE)
    tilt = spread.latitude * either_way(luck, _LATITUDE)
    return xyz(x, 0, z) * 0.5, _heading(np.sin(tilt), np.cos(tilt), spread, luck)


@inline
def _on_sphere(spread: Spread, luck: np.uint64) -> tuple[Vector, Vector]:
    latitude = spread.latitude * either_way(luck, _LATITUDE)
    outward = _heading(np.cos(latitude), np.sin(latitude), spread, luck)
    return outward * (spread.width + (spread.length - spread.width) * chance(luck, _FIRST_PLACE)), outward


@inline
def _on_spline(keys: Keys, run: Any, spread: Spread, luck: np.uint64) -> tuple[Vector, Vector]:
    """It goes up, leaning about the path."""
    start, end = clamp(spread.width, 0.0, 1.0), clamp(spread.length, 0.0, 1.0)
    along = start + (end - start) * chance(luck, _FIRST_PLACE)
    position = ramp(keys, run, along)
    if not spread.latitude:
        return position, xyz(0, 1, 0)
    key = key_before(keys.times, run[0], run[1] - 1, along)
    path = unit(load(keys.values, 4 * key + 4, 4) - load(keys.values, 4 * key, 4))
    lean = spread.latitude * either_way(luck, _LATITUDE)
    cosine = np.cos(lean)
    direction = xyz(0, cosine, 0) + xyz(-path[2], 0, path[0]) * np.sin(lean) + path * (path[1] * (1 - cosine))
    return position + direction * (spread.longitude * chance(luck, _LONGITUDE)), direction
