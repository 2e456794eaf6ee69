"""Drawing a frame tile by tile. Each thread takes the next tile that nobody has."""

import numpy as np

from oldbones.arrays import Array
from oldbones.jit import inline, kernel
from oldbones.rendering.cpu.coverage import rasterize
from oldbones.rendering.cpu.merging import resolve, straighten
from oldbones.rendering.cpu.records import NO_DEPTH, QUAD_SAMPLES, QUEUE_QUADS, TILE, TILE_QUADS, Frame, Tile
from oldbones.rendering.cpu.shading import shade_queue
from oldbones.simd import full, store, take_ticket


@kernel
def draw_tiles(frame: Frame, tile: Tile, background: int, picture: Array, next_tile: Array) -> None:
    """`background` is premultiplied RGBA, packed. `next_tile` is shared between the threads."""
    across = picture.shape[1] // TILE
    count = across * (picture.shape[0] // TILE)
    empty = straighten(full(np.uint32, 4, background))[0]
    store(tile.depths, QUAD_SAMPLES * NO_DEPTH, full(np.int32, QUAD_SAMPLES, 0))
    for _ in range(count):
        index = take_ticket(next_tile)
        if index >= count:
            return
        x, y = TILE * (index % across), TILE * (index // across)
        start, end = frame.bin_starts[index], frame.bin_starts[index + 1]
        if start == end:
            for row in range(y, y + TILE):
                store(picture, row * picture.shape[1] + x, full(np.uint32, TILE, empty))
            continue
        _clear(tile, background)
        while start < end:
            start, queued = _fill_queue(frame, tile, start, end, x, y)
            shade_queue(frame, tile, queued, x, y)
        resolve(tile, picture, x, y)


@inline
def _clear(tile: Tile, background: int) -> None:
    for quad in range(TILE_QUADS):
        store(tile.depths, QUAD_SAMPLES * quad, full(np.int32, QUAD_SAMPLES, 0))
        store(tile.colors, QUAD_SAMPLES * quad, full(np.uint32, QUAD_SAMPLES, background))


@inline
def _fill_queue(frame: Frame, tile: Tile, start: int, end: int, x: int, y: int) -> tuple[int, int]:
    """Rasterise triangles of one phase while there is room. Solid ones hide each other before any is shaded."""
    queued = 0
    phase = frame.draws[frame.triangles[frame.bins[start]].draw].phase
    while start < end and queued <= QUEUE_QUADS - TILE_QUADS:
        index = frame.bins[np.uintp(start)]
        triangle = frame.triangles[index]
        draw = frame.draws[triangle.draw]
        if draw.phase != phase:
            break
        queued = rasterize(tile, queued, triangle, index, x, y, draw, frame.states[draw.state])
        start += 1
    return start, queued
