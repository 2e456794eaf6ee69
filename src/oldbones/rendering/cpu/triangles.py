"""Triangle setup: clip, snap to subpixels, cull, and find the planes that interpolate."""

import numpy as np

from oldbones.arrays import Array, Floats, Ints
from oldbones.jit import inline, kernel
from oldbones.rendering.cpu.clipping import clip_triangle, is_inside
from oldbones.rendering.cpu.lanes import high_half, low_half
from oldbones.rendering.cpu.records import GUARD_BAND, SUBPIXEL_BITS, SUBPIXELS, TILE, Record
from oldbones.simd import Vector, convert, floor, join, load, maximum, minimum, store, vector_of

_SAMPLE_MARGIN = SUBPIXELS // 8  # no sample is nearer than this to a pixel's edge


@kernel
def set_up_triangles(
    clip: Floats,
    corners: Ints,
    draws: Array,
    states: Array,
    size: tuple[int, int],
    near: float,
    polygon: Floats,
    out: Array,
) -> tuple[int, int, int]:
    """Gives how many triangles show, and the tiles and pixels that they cost. `out` holds them if it is longer."""
    count, touches, pixels = 0, 0, 0
    for draw in range(len(draws)):
        two_sided = states[draws[draw].state].two_sided
        for source in range(draws[draw].first_triangle, draws[draw].end_triangle):
            sides = (
                3 if _load_corners(clip, load(corners, 3 * source, 3), near, polygon) else clip_triangle(polygon, near)
            )
            for last in range(2, sides):
                triangle = out[min(count, len(out) - 1)]
                fan = load(polygon, 0, 8), load(polygon, 8 * last - 8, 8), load(polygon, 8 * last, 8)
                if _set_up(triangle, fan, size, two_sided):
                    triangle.draw, triangle.source = draw, source
                    count += 1
                    touches += _tiles_touched(triangle)
                    pixels += _most_pixels(triangle)
    return count, touches, pixels


@inline
def _load_corners(clip: Floats, vertices: Vector, near: float, polygon: Floats) -> bool:
    """True if the triangle needs no clipping."""
    inside = True
    for corner in range(3):
        place = load(clip, 4 * vertices[corner], 4)
        store(polygon, 8 * corner, join(place, vector_of(np.float32, (1, corner == 1, corner == 2, 0))))
        inside &= is_inside(place, near)
    return inside


@inline
def _set_up(triangle: Record, corners: tuple[Vector, Vector, Vector], size: tuple[int, int], two_sided: bool) -> bool:
    """False if the triangle faces away or reaches no sample."""
    first, first_values = _project(corners[0], size)
    second, second_values = _project(corners[1], size)
    third, third_values = _project(corners[2], size)
    along, across = convert(second - first, np.int64), convert(third - first, np.int64)
    area = along[0] * across[1] - along[1] * across[0]  # negative for a front face, as y points down
    if area == 0 or (area > 0 and not two_sided):
        return False

    least = maximum((minimum(minimum(first, second), third) + _SAMPLE_MARGIN - 1) >> SUBPIXEL_BITS, 0)
    most = (maximum(maximum(first, second), third) - _SAMPLE_MARGIN) >> SUBPIXEL_BITS
    triangle.left, triangle.right = least[0], min(most[0], size[0] - 1)
    triangle.top, triangle.bottom = least[1], min(most[1], size[1] - 1)
    if triangle.left > triangle.right or triangle.top > triangle.bottom:
        return False

    rise_along, rise_across = second_values - first_values, third_values - first_values
    store(triangle.at_origin, 0, first_values)
    store(triangle.per_x, 0, (rise_along * across[1] - rise_across * along[1]) * (SUBPIXELS / area))
    store(triangle.per_y, 0, (rise_across * along[0] - rise_along * across[0]) * (SUBPIXELS / area))
    if area < 0:
        second, third = third, second
    store(triangle.x, 0, vector_of(np.int32, (first[0], second[0], third[0])))
    store(triangle.y, 0, vector_of(np.int32, (first[1], second[1], third[1])))
    return True


@inline
def _project(corner: Vector, size: tuple[int, int]) -> tuple[Vector, Vector]:
    """A corner's place in subpixels, and its values over w."""
    inverse_w = np.float32(1) / corner[2]
    pixels = minimum(maximum(low_half(corner) * inverse_w, -GUARD_BAND), GUARD_BAND)
    center = vector_of(np.int32, (size[0], size[1], 0, 0)) * (SUBPIXELS // 2)
    return convert(floor(pixels * SUBPIXELS + 0.5), np.int32) + center, high_half(corner) * inverse_w


@inline
def _tiles_touched(triangle: Record) -> int:
    columns = triangle.right // TILE - triangle.left // TILE + 1
    return int(columns * (triangle.bottom // TILE - triangle.top // TILE + 1))


@inline
def _most_pixels(triangle: Record) -> int:
    """Its area, or that of its box within the picture if that is less."""
    x, y = triangle.x, triangle.y
    twice_area = (x[1] - x[0]) * (y[2] - y[0]) - (y[1] - y[0]) * (x[2] - x[0])
    box = (triangle.right - triangle.left + 1) * (triangle.bottom - triangle.top + 1)
    return int(min(twice_area // (2 * SUBPIXELS * SUBPIXELS), box))


@kernel
def bin_triangles(triangles: Array, tiles_across: int, starts: Array, bins: Array) -> None:
    """A counting sort by tile, which keeps the drawing order. `starts` comes in as zeros, two more than the tiles."""
    for filling in range(2):
        for index in range(len(triangles)):
            triangle = triangles[index]
            for row in range(triangle.top // TILE, triangle.bottom // TILE + 1):
                for column in range(triangle.left // TILE, triangle.right // TILE + 1):
                    # Counts go two places on, so that after the filling each cursor is the next tile's start.
                    cursor = np.uintp(row * tiles_across + column + 2 - filling)
                    if filling:
                        bins[starts[cursor]] = index
                    starts[cursor] += 1
        if not filling:
            for tile in range(1, len(starts)):
                starts[tile] += starts[tile - 1]
