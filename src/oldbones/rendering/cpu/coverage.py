"""Rasterising: which samples of a tile a triangle covers, by fixed-point edge functions and the top-left rule."""

import numpy as np

from oldbones.jit import inline
from oldbones.rendering.cpu.records import QUAD_SAMPLES, QUADS_ACROSS, SUBPIXEL_BITS, SUBPIXELS, TILE, Record, Tile
from oldbones.simd import Vector, any_lane, convert, load, maximum, store, where

# Direct3D's standard pattern of 4 samples lies on a grid of eighths of a pixel.
_EIGHTH_BITS = SUBPIXEL_BITS - 3
_QUAD_EIGHTHS = 16
_SAMPLE_X = np.array([x + 8 * (pixel % 2) for x in (3, 7, 1, 5) for pixel in range(4)], np.int32)
_SAMPLE_Y = np.array([y + 8 * (pixel // 2) for y in (1, 3, 5, 7) for pixel in range(4)], np.int32)

_FAR_FROM_EDGE = (1 << 30) - 1  # more than an edge function changes within a tile, and safe to add that to
_FARTHEST = 1e-30


@inline
def rasterize(
    tile: Tile, queued: int, triangle: Record, index: int, x: int, y: int, draw: Record, state: Record
) -> int:
    """Queue the quads where the triangle may show, in the tile whose corner is (x, y). Gives the queue's new length."""
    first_column, last_column = _quad_range(triangle.left - x, triangle.right - x)
    first_row, last_row = _quad_range(triangle.top - y, triangle.bottom - y)
    x, y = x + 2 * first_column, y + 2 * first_row
    row_a, right_a, down_a = _edge(triangle, 0, 1, x, y)
    row_b, right_b, down_b = _edge(triangle, 1, 2, x, y)
    row_c, right_c, down_c = _edge(triangle, 2, 0, x, y)
    row_depth, right_depth, down_depth = _depth(triangle, x, y)
    solid, tests_depth = draw.solid, state.depth_test

    for row in range(first_row, last_row + 1):
        a, b, c, depth = row_a, row_b, row_c, row_depth
        for quad in range(row * QUADS_ACROSS + first_column, row * QUADS_ACROSS + last_column + 1):
            nearest = load(tile.depths, QUAD_SAMPLES * quad, QUAD_SAMPLES)
            covered = where((a | b | c) >= 0, maximum(depth, _FARTHEST), -1.0)
            if solid:
                store(tile.depths, QUAD_SAMPLES * quad, maximum(nearest, covered))
            # Every quad is written, and only those that show are counted: a branch here would be a coin toss.
            store(tile.queued_depths, QUAD_SAMPLES * queued, covered)
            tile.queued_quads[np.uintp(queued)] = quad
            tile.queued_triangles[np.uintp(queued)] = index
            queued += any_lane(covered >= nearest if tests_depth else covered >= 0)
            a, b, c, depth = a + right_a, b + right_b, c + right_c, depth + right_depth
        row_a, row_b, row_c, row_depth = row_a + down_a, row_b + down_b, row_c + down_c, row_depth + down_depth
    return queued


@inline
def _quad_range(first_pixel: int, last_pixel: int) -> tuple[int, int]:
    return max(first_pixel, 0) >> 1, min(last_pixel, TILE - 1) >> 1


@inline
def _edge(triangle: Record, start: int, end: int, x: int, y: int) -> tuple[Vector, int, int]:
    """An edge function at the samples of the quad at (x, y), and its steps to the next quad right and down."""
    run, rise = triangle.x[end] - triangle.x[start], triangle.y[end] - triangle.y[start]
    exact = run * (y * SUBPIXELS - triangle.y[start]) - rise * (x * SUBPIXELS - triangle.x[start])
    owns_its_line = (rise < 0) | ((rise == 0) & (run > 0))
    # Samples are whole eighths apart, so dropping the finer bits changes no sign.
    at_corner = min(max((exact - 1 + owns_its_line) >> _EIGHTH_BITS, -_FAR_FROM_EDGE), _FAR_FROM_EDGE)
    at_samples = load(_SAMPLE_Y, 0, QUAD_SAMPLES) * run - load(_SAMPLE_X, 0, QUAD_SAMPLES) * rise + at_corner
    return at_samples, -rise * _QUAD_EIGHTHS, run * _QUAD_EIGHTHS


@inline
def _depth(triangle: Record, x: int, y: int) -> tuple[Vector, float, float]:
    per_x, per_y = triangle.per_x[0], triangle.per_y[0]
    right, down = offset_from_origin(triangle, x, y)
    rights = convert(load(_SAMPLE_X, 0, QUAD_SAMPLES), np.float32) / 8 + right
    downs = convert(load(_SAMPLE_Y, 0, QUAD_SAMPLES), np.float32) / 8 + down
    return rights * per_x + downs * per_y + triangle.at_origin[0], per_x + per_x, per_y + per_y


@inline
def offset_from_origin(triangle: Record, x: int, y: int) -> tuple[np.float32, np.float32]:
    """How far the corner of pixel (x, y) is from the triangle's first corner."""
    scale = np.float32(1 / SUBPIXELS)
    return np.float32(x * SUBPIXELS - triangle.x[0]) * scale, np.float32(y * SUBPIXELS - triangle.y[0]) * scale
