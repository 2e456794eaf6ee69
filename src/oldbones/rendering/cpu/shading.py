"""The pixel stage: interpolate, sample, combine, test and blend the queued quads."""

import numpy as np

from oldbones.jit import inline
from oldbones.rendering.cpu.coverage import offset_from_origin
from oldbones.rendering.cpu.lanes import alphas, each_four_times, four_times, saturate
from oldbones.rendering.cpu.merging import merge
from oldbones.rendering.cpu.records import QUAD_SAMPLES, QUADS_ACROSS, Frame, Record, Tile
from oldbones.rendering.cpu.texturing import sample_texture
from oldbones.simd import Vector, any_lane, full, join, load, shuffler, store, vector_of, where

_alpha_for_each_sample = shuffler([3, 7, 11, 15] * 4)

type Weights = tuple[Vector, Vector]  # of the second and third corners, for each pixel
type Ramp = tuple[Vector, Vector, Vector]  # a value at the first corner, and its steps to the other two


@inline
def shade_queue(frame: Frame, tile: Tile, queued: int, x: int, y: int) -> None:
    entry = 0
    while entry < queued:
        index = tile.queued_triangles[np.uintp(entry)]
        triangle = frame.triangles[index]
        draw = frame.draws[triangle.draw]
        state = frame.states[draw.state]
        corners = load(frame.corners, 3 * triangle.source, 3)
        colors = _color_ramp(frame, corners, draw, state)
        _store_uv_ramps(frame, tile, corners, draw, state)
        origin = offset_from_origin(triangle, x, y)
        while entry < queued and tile.queued_triangles[np.uintp(entry)] == index:
            _shade_quad(frame, tile, entry, triangle, draw, state, origin, colors)
            entry += 1


@inline
def _shade_quad(
    frame: Frame,
    tile: Tile,
    entry: int,
    triangle: Record,
    draw: Record,
    state: Record,
    origin: tuple[np.float32, np.float32],
    colors: Ramp,
) -> None:
    quad = np.intp(tile.queued_quads[np.uintp(entry)])
    depths = load(tile.queued_depths, QUAD_SAMPLES * entry, QUAD_SAMPLES)
    nearest = load(tile.depths, QUAD_SAMPLES * quad, QUAD_SAMPLES)
    shown = depths >= (nearest if state.depth_test else full(np.float32, QUAD_SAMPLES, 0))
    if not any_lane(shown):
        return  # a nearer triangle came later

    w, weights = _interpolate(triangle, origin, quad)
    vertex_color = four_times(colors[0]) + four_times(colors[1]) * each_four_times(weights[0])
    store(tile.inputs, 0, saturate(vertex_color + four_times(colors[2]) * each_four_times(weights[1])))
    for stage in range(state.stage_count):
        uv = join(_uv_component(tile, 6 * stage, weights), _uv_component(tile, 6 * stage + 3, weights))
        store(tile.inputs, 16 * (1 + stage), sample_texture(frame, state.stages[np.uintp(stage)], uv))
    color = _combine(tile, state)

    if not draw.solid:
        shown &= _alpha_for_each_sample(color) >= draw.alpha_cutoff
        if state.depth_write:
            store(tile.depths, QUAD_SAMPLES * quad, where(shown, depths, nearest))
    if draw.fog_rate:
        color = _add_fog(color, draw, w)
    if not state.depth_only:
        merge(tile, quad, state, color, shown)


@inline
def _interpolate(triangle: Record, origin: tuple[np.float32, np.float32], quad: int) -> tuple[Vector, Weights]:
    """The depth and the perspective-correct weights at the centres of a quad's pixels."""
    right = vector_of(np.float32, (0.5, 1.5, 0.5, 1.5)) + origin[0] + 2 * (quad % QUADS_ACROSS)
    down = vector_of(np.float32, (0.5, 0.5, 1.5, 1.5)) + origin[1] + 2 * (quad // QUADS_ACROSS)
    start, per_x, per_y = load(triangle.at_origin, 0, 4), load(triangle.per_x, 0, 4), load(triangle.per_y, 0, 4)
    w = 1 / (start[0] + right * per_x[0] + down * per_y[0])
    return w, ((start[1] + right * per_x[1] + down * per_y[1]) * w, (start[2] + right * per_x[2] + down * per_y[2]) * w)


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
def _store_uv_ramps(frame: Frame, tile: Tile, corners: Vector, draw: Record, state: Record) -> None:
    for stage in range(state.stage_count):
        offset = 2 * state.stages[np.uintp(stage)].coordinates
        first = load(frame.coordinates, 6 * corners[0] + offset, 2)
        to_second = load(frame.coordinates, 6 * corners[1] + offset, 2) - first
        to_third = load(frame.coordinates, 6 * corners[2] + offset, 2) - first
        u = vector_of(np.float32, (first[0], to_second[0], to_third[0]))
        v = vector_of(np.float32, (first[1], to_second[1], to_third[1]))
        for start in (6 * stage, 6 * stage + 3):
            row = load(draw.uv_matrices, start, 3)
            store(tile.varyings, start, u * row[0] + v * row[1] + vector_of(np.float32, (row[2], 0, 0)))


@inline
def _uv_component(tile: Tile, start: int, weights: Weights) -> Vector:
    ramp = load(tile.varyings, start, 3)
    return ramp[0] + weights[0] * ramp[1] + weights[1] * ramp[2]


@inline
def _combine(tile: Tile, state: Record) -> Vector:
    """The combiner is data, a sum of products, so that no material compiles anything."""
    total = full(np.float32, 16, 0)
    for index in range(state.term_count):
        term = state.terms[np.uintp(index)]
        product = four_times(load(term.weights, 0, 4))
        for slot in range(term.factor_count):
            factor = term.factors[np.uintp(slot)]
            value = load(tile.inputs, 16 * (factor >> 1), 16)
            product *= alphas(value) if factor & 1 else value
        total += product
    return saturate(total)


@inline
def _add_fog(color: Vector, draw: Record, w: Vector) -> Vector:
    thickness = each_four_times(1 - saturate((draw.fog_end - w) * draw.fog_rate))
    rgb_only = four_times(vector_of(np.float32, (1, 1, 1, 0)))
    return color + (four_times(load(draw.fog_color, 0, 4)) - color) * thickness * rgb_only
