"""Sutherland-Hodgman clipping against the near plane and the guard band.

A corner is 8 floats: clip x, y, w and 0, then 1, b1, b2 and 0. A polygon has room for two rings of corners.
"""

import numpy as np

from oldbones.arrays import Floats
from oldbones.jit import inline
from oldbones.rendering.cpu.records import GUARD_BAND
from oldbones.simd import Vector, load, store, vector_of

RING = 24  # rounding may make a polygon concave, so each of five planes may add half as many corners again
POLYGON_FLOATS = 2 * RING * 8


@inline
def is_inside(corner: Vector, near: float) -> bool:
    band = np.float32(GUARD_BAND) * corner[2]
    return bool((abs(corner[0]) <= band) & (abs(corner[1]) <= band) & (corner[2] >= near))


@inline
def clip_triangle(polygon: Floats, near: float) -> int:
    """Clip the polygon's first three corners in place, and give how many it then has."""
    for corner in range(3):
        place = load(polygon, 8 * corner, 4)
        if not abs(place[0]) + abs(place[1]) + abs(place[2]) < np.inf:
            return 0
    count = 3
    for plane in range(5):
        count = _clip_to_plane(polygon, count, plane, near)
    return count


@inline
def _clip_to_plane(polygon: Floats, count: int, plane: int, near: float) -> int:
    kept = 0
    for index in range(count):
        here, there = load(polygon, 8 * index, 8), load(polygon, 8 * ((index + 1) % count), 8)
        here_inside, there_inside = _clearance(here, plane, near) >= 0, _clearance(there, plane, near) >= 0
        if here_inside:
            store(polygon, 8 * (RING + kept), here)
            kept += 1
        if here_inside != there_inside:
            # Always from the inside, so that two triangles cut their shared edge at the very same point.
            inner, outer = (here, there) if here_inside else (there, here)
            inner_clearance = _clearance(inner, plane, near)
            amount = inner_clearance / (inner_clearance - _clearance(outer, plane, near))
            store(polygon, 8 * (RING + kept), inner + (outer - inner) * amount)
            kept += 1
    for index in range(kept):
        store(polygon, 8 * index, load(polygon, 8 * (RING + index), 8))
    return kept


@inline
def _clearance(corner: Vector, plane: int, near: float) -> float:
    x, y, w = corner[0], corner[1], corner[2]
    if plane == 0:
        return float(w - near)
    return float(GUARD_BAND * w + vector_of(np.float32, (x, -x, y, -y))[plane - 1])
