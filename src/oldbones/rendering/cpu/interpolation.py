"""The first step of shading: gather a wave of queued quads that show, with their vertex colours and coordinates."""

import numpy as np

from oldbones.jit import inline
from oldbones.rendering.cpu.coverage import offset_from_origin
from oldbones.rendering.cpu.lanes import each_four_times, four_times, saturate
from oldbones.rendering.cpu.records import QUAD_SAMPLES, QUADS_ACROSS, TILE_QUADS, WAVE, Frame, Record, Tile
from oldbones.simd import Vector, any_lane, load, maximum, minimum, store, vector_of

# The centres of each quad's pixels: four x, then four y.
_CENTERS = np.array(
    [
        [2 * (quad % QUADS_ACROSS) + x for x in (0.5, 1.5, 0.5, 1.5)]
        + [2 * (quad // QUADS_ACROSS) + y for y in (0.5, 0.5, 1.5, 1.5)]
        for quad in range(TILE_QUADS)
    ],
    np.float32,
)
_EDGE_MARGIN = 1 / 512

type Ramp = tuple[Vector, Vector, Vector]  # a value at the first corner, and its steps to the other two


@inline
def gather_wave(frame: Frame, tile: Tile, entry: int, queued: int, x: int, y: int, draw_index: int) -> tuple[int, int]:
    """Take quads of one draw from `entry` on. Gives the next entry, and how many were taken."""
    draw = frame.draws[draw_index]
    state = frame.states[draw.state]
    count = 0
    while entry < queued and count < WAVE:
        index = tile.queued_triangles[np.uintp(entry)]
        triangle = frame.triangles[index]
        if triangle.draw != draw_index:
            break
        first = count
        while entry < queued and count < WAVE and tile.queued_triangles[np.uintp(entry)] == index:
            tile.wave_entries[np.uintp(count)] = entry
            count += _still_shows(tile, entry) if draw.solid else True
            entry += 1
        if count > first:
            _interpolate(frame, tile, first, count, triangle, offset_from_origin(triangle, x, y), draw, state)
    return entry, count


@inline
def _still_shows(tile: Tile, entry: int) -> bool:
    """A nearer triangle may have come later."""
    nearest = load(tile.depths, QUAD_SAMPLES * tile.queued_quads[np.uintp(entry)], QUAD_SAMPLES)
    return bool(any_lane(load(tile.queued_depths, QUAD_SAMPLES * entry, QUAD_SAMPLES) >= nearest))


@inline
def _interpolate(
    frame: Frame,
    tile: Tile,
    first: int,
    end: int,
    triangle: Record,
    origin: tuple[np.float32, np.float32],
    draw: Record,
    state: Record,
) -> None:
    corners = load(frame.corners, 3 * triangle.source, 3)
    planes = load(triangle.at_origin, 0, 4), load(triangle.per_x, 0, 4), load(triangle.per_y, 0, 4)
    color, to_second, to_third = _color_ramp(frame, corners, draw, state)
    for slot in range(first, end):
        w, second, third = _weights(planes, origin, tile.queued_quads[tile.wave_entries[np.uintp(slot)]])
        store(tile.wave_weights, 12 * slot, second)
        store(tile.wave_weights, 12 * slot + 4, third)
        store(tile.wave_weights, 12 * slot + 8, w)
        partial = four_times(color) + four_times(to_second) * each_four_times(second)
        store(tile.wave_inputs, 16 * slot, saturate(partial + four_times(to_third) * each_four_times(third)))

    for stage in range(state.stage_count):
        u, v = _uv_ramps(frame, corners, draw, stage, state.stages[np.uintp(stage)].coordinates)
        for slot in range(first, end):
            second, third = load(tile.wave_weights, 12 * slot, 4), load(tile.wave_weights, 12 * slot + 4, 4)
            store(tile.wave_uvs, 8 * (stage * WAVE + slot), u[0] + second * u[1] + third * u[2])
            store(tile.wave_uvs, 8 * (stage * WAVE + slot) + 4, v[0] + second * v[1] + third * v[2])
        if not state.stages[np.uintp(stage)].smooth:
            _keep_inside(tile, 8 * (stage * WAVE + first), end - first, u)
            _keep_inside(tile, 8 * (stage * WAVE + first) + 4, end - first, v)


@inline
def _keep_inside(tile: Tile, start: int, quads: int, ramp: Vector) -> None:
    """Clamp one coordinate, u or v, to its range over the triangle.

    An edge pixel's centre may lie outside the triangle, where pixel art has another face's texels.
    """
    first, second, third = ramp[0], ramp[0] + ramp[1], ramp[0] + ramp[2]
    least, most = min(first, second, third), max(first, second, third)
    margin = (most - least) * _EDGE_MARGIN
    for quad in range(quads):
        at = start + 8 * quad  # each has four u, then four v
        store(tile.wave_uvs, at, minimum(maximum(load(tile.wave_uvs, at, 4), least + margin), most - margin))


@inline
def _weights(planes: Ramp, origin: tuple[np.float32, np.float32], quad: int) -> tuple[Vector, Vector, Vector]:
    """The depth, and the perspective-correct weights of the second and third corners, at a quad's pixels."""
    start, per_x, per_y = planes
    right, down = load(_CENTERS, 8 * quad, 4) + origin[0], load(_CENTERS, 8 * quad + 4, 4) + origin[1]
    w = 1 / (start[0] + right * per_x[0] + down * per_y[0])
    return w, (start[1] + right * per_x[1] + down * per_y[1]) * w, (start[2] + right * per_x[2] + down * per_y[2]) * w


@inline
def _color_ramp(frame: Frame, corners: Vector, draw: Record, state: Record) -> Ramp:
    first = _corner_color(frame, corners[0], draw, state)
    second, third = _corner_color(frame, corners[1], draw, state), _corner_color(frame, corners[2], draw, state)
    return first, second - first, third - first


@inline
def _corner_color(frame: Frame, vertex: int, draw: Record, state: Record) -> Vector:
    shade = load(frame.colors, 8 * vertex + 4 * state.lit, 4)
    return saturate(shade * load(draw.color, 0, 4) + load(state.emissive, 0, 4))


@inline
def _uv_ramps(frame: Frame, corners: Vector, draw: Record, stage: int, source: int) -> tuple[Vector, Vector]:
    """For u and for v, through the stage's transform: the value at the first corner, and its two steps."""
    first = load(frame.coordinates, 6 * corners[0] + 2 * source, 2)
    to_second = load(frame.coordinates, 6 * corners[1] + 2 * source, 2) - first
    to_third = load(frame.coordinates, 6 * corners[2] + 2 * source, 2) - first
    u = vector_of(np.float32, (first[0], to_second[0], to_third[0], 0))
    v = vector_of(np.float32, (first[1], to_second[1], to_third[1], 0))
    one, matrix = vector_of(np.float32, (1, 0, 0, 0)), load(draw.uv_matrices, 6 * stage, 6)
    return u * matrix[0] + v * matrix[1] + one * matrix[2], u * matrix[3] + v * matrix[4] + one * matrix[5]
