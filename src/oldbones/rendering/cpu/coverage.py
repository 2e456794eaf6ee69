"""Rasterising: which samples of a tile a triangle covers, by fixed-point edge functions and the top-left rule."""

from typing import NamedTuple

import numpy as np

from oldbones.jit import inline
from oldbones.rendering.cpu.records import (
    NO_DEPTH,
    QUAD_SAMPLES,
    QUADS_ACROSS,
    SUBPIXEL_BITS,
    SUBPIXELS,
    TILE,
    Record,
    Tile,
)
from oldbones.simd import Vector, any_lane, convert, full, load, maximum, minimum, reinterpret, store

# Direct3D's standard pattern of 4 samples lies on a grid of eighths of a pixel.
_EIGHTH_BITS = SUBPIXEL_BITS - 3
_QUAD_EIGHTHS = 16
SAMPLE_X = np.array([x + 8 * (pixel % 2) for x in (3, 7, 1, 5) for pixel in range(4)], np.int32)
SAMPLE_Y = np.array([y + 8 * (pixel // 2) for y in (1, 3, 5, 7) for pixel in range(4)], np.int32)

_ROWS = np.arange(QUADS_ACROSS, dtype=np.int32)
_FAR_FROM_EDGE = (1 << 30) - 1  # more than an edge function changes within a tile, and safe to add that to
_SIGN = -(1 << 31)
_FEW_QUADS = 20  # for no more than this, trying every quad of the box is quicker than finding each row's span


class _Edge(NamedTuple):
    """An edge function, which is negative outside: its value at the first quad's corner, and its steps an eighth."""

    at_corner: int
    per_x: int
    per_y: int


@inline
def rasterize(
    tile: Tile, queued: int, triangle: Record, index: int, x: int, y: int, draw: Record, state: Record
) -> int:
    """Queue the quads where the triangle may show, in the tile whose corner is (x, y). Gives the queue's new length."""
    first_column, columns = _quad_range(triangle.left - x, triangle.right - x)
    first_row, rows = _quad_range(triangle.top - y, triangle.bottom - y)
    x, y = x + 2 * first_column, y + 2 * first_row
    edges = _edge(triangle, 0, 1, x, y), _edge(triangle, 1, 2, x, y), _edge(triangle, 2, 0, x, y)
    _find_spans(tile, edges, columns, rows)
    in_quad = _across_quad(edges[0]), _across_quad(edges[1]), _across_quad(edges[2])
    first_depths, depth_right, depth_down = _depth_plane(triangle, x, y)
    solid, tests_depth = draw.solid, state.depth_test

    for row in range(rows):
        for column in range(tile.spans[np.uintp(row)], tile.spans[np.uintp(QUADS_ACROSS + row)]):
            outside = in_quad[0] + _at_quad(edges[0], column, row)
            outside |= in_quad[1] + _at_quad(edges[1], column, row)
            outside |= in_quad[2] + _at_quad(edges[2], column, row)
            depths = first_depths + (np.float32(column) * depth_right + np.float32(row) * depth_down)
            covered = (reinterpret(depths, np.int32) & ~_SIGN) | (outside & _SIGN)

            quad = (first_row + row) * QUADS_ACROSS + first_column + column
            nearest = load(tile.depths, QUAD_SAMPLES * (quad if tests_depth else NO_DEPTH), QUAD_SAMPLES)
            if solid:
                store(tile.depths, QUAD_SAMPLES * quad, maximum(nearest, covered))
            # Every quad is written, and only those that show are counted: a branch here would be a coin toss.
            store(tile.queued_depths, QUAD_SAMPLES * queued, covered)
            tile.queued_quads[np.uintp(queued)] = quad
            tile.queued_triangles[np.uintp(queued)] = index
            queued += any_lane(covered >= nearest)
    return queued


@inline
def _quad_range(first_pixel: int, last_pixel: int) -> tuple[int, int]:
    first = max(first_pixel, 0) >> 1
    return first, (min(last_pixel, TILE - 1) >> 1) - first + 1


@inline
def _edge(triangle: Record, start: int, end: int, x: int, y: int) -> _Edge:
    run, rise = triangle.x[end] - triangle.x[start], triangle.y[end] - triangle.y[start]
    exact = run * (y * SUBPIXELS - triangle.y[start]) - rise * (x * SUBPIXELS - triangle.x[start])
    owns_its_line = (rise < 0) | ((rise == 0) & (run > 0))
    # Samples are whole eighths apart, so dropping the finer bits changes no sign.
    return _Edge(min(max((exact - 1 + owns_its_line) >> _EIGHTH_BITS, -_FAR_FROM_EDGE), _FAR_FROM_EDGE), -rise, run)


@inline
def _across_quad(edge: _Edge) -> Vector:
    return load(SAMPLE_X, 0, QUAD_SAMPLES) * edge.per_x + load(SAMPLE_Y, 0, QUAD_SAMPLES) * edge.per_y


@inline
def _at_quad(edge: _Edge, column: int, row: int) -> int:
    return edge.at_corner + _QUAD_EIGHTHS * (column * edge.per_x + row * edge.per_y)


@inline
def _find_spans(tile: Tile, edges: tuple[_Edge, _Edge, _Edge], columns: int, rows: int) -> None:
    """For all rows at once: the first column that no edge rules out, and the one after the last."""
    if columns * rows <= _FEW_QUADS:
        store(tile.spans, 0, full(np.int32, QUADS_ACROSS, 0))
        store(tile.spans, QUADS_ACROSS, full(np.int32, QUADS_ACROSS, columns))
        return
    starts, ends = full(np.float32, QUADS_ACROSS, 0), full(np.float32, QUADS_ACROSS, columns)
    for edge in edges:
        best_corner = edge.at_corner + _QUAD_EIGHTHS * (max(edge.per_x, 0) + max(edge.per_y, 0))
        in_first_column = load(_ROWS, 0, QUADS_ACROSS) * (_QUAD_EIGHTHS * edge.per_y) + best_corner
        crossings = convert(in_first_column, np.float32) * (-1 / (_QUAD_EIGHTHS * edge.per_x + 1e-6))
        if edge.per_x >= 0:
            starts = maximum(starts, crossings + 0.99)
        else:
            ends = minimum(ends, crossings + 1.01)
    store(tile.spans, 0, convert(minimum(starts, QUADS_ACROSS), np.int32))
    store(tile.spans, QUADS_ACROSS, convert(maximum(ends, 0), np.int32))


@inline
def _depth_plane(triangle: Record, x: int, y: int) -> tuple[Vector, float, float]:
    """The depths in the quad at (x, y), and their steps to the next quad right and down."""
    per_x, per_y = triangle.per_x[0], triangle.per_y[0]
    right, down = offset_from_origin(triangle, x, y)
    rights = convert(load(SAMPLE_X, 0, QUAD_SAMPLES), np.float32) / 8 + right
    downs = convert(load(SAMPLE_Y, 0, QUAD_SAMPLES), np.float32) / 8 + down
    return rights * per_x + downs * per_y + triangle.at_origin[0], per_x + per_x, per_y + per_y


@inline
def offset_from_origin(triangle: Record, x: int, y: int) -> tuple[np.float32, np.float32]:
    """How far the corner of pixel (x, y) is from the triangle's first corner."""
    scale = np.float32(1 / SUBPIXELS)
    return np.float32(x * SUBPIXELS - triangle.x[0]) * scale, np.float32(y * SUBPIXELS - triangle.y[0]) * scale
