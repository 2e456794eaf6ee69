"""The pixel stage. Quads go through it in waves, one short step at a time, so that the processor overlaps them."""

import numpy as np

from oldbones.jit import inline
from oldbones.rendering.cpu.coverage import SAMPLE_X, SAMPLE_Y
from oldbones.rendering.cpu.interpolation import gather_wave
from oldbones.rendering.cpu.lanes import alphas, each_four_times, four_times, saturate
from oldbones.rendering.cpu.merging import add_samples, blend_samples, opaque_samples
from oldbones.rendering.cpu.records import NO_DEPTH, QUAD_SAMPLES, WAVE, Frame, Record, Tile
from oldbones.rendering.cpu.texturing import sample_wave
from oldbones.simd import Vector, any_lane, full, load, shuffler, store, vector_of, where

_pixel_alphas = shuffler((3, 7, 11, 15))
_rights, _lefts = shuffler((1, 1, 3, 3)), shuffler((0, 0, 2, 2))
_lowers, _uppers = shuffler((2, 3, 2, 3)), shuffler((0, 1, 0, 1))
_OFF_CENTER_X, _OFF_CENTER_Y = ((eighths % 8 / 8 - 0.5).astype(np.float32) for eighths in (SAMPLE_X, SAMPLE_Y))


@inline
def shade_queue(frame: Frame, tile: Tile, queued: int, x: int, y: int) -> None:
    entry = 0
    while entry < queued:
        draw_index = frame.triangles[tile.queued_triangles[np.uintp(entry)]].draw
        draw = frame.draws[draw_index]
        state = frame.states[draw.state]
        entry, count = gather_wave(frame, tile, entry, queued, x, y, draw_index)
        for stage in range(state.stage_count):
            sample_wave(frame, tile, count, state.stages[np.uintp(stage)], stage)
        _combine(tile, count, state)
        if draw.fog_rate:
            _add_fog(tile, count, draw)
        if draw.alpha_cutoff:
            _test_alpha(tile, count, draw)
        _write(tile, count, draw, state)


@inline
def _combine(tile: Tile, count: int, state: Record) -> None:
    """The combiner is data, a sum of products, so that no material compiles anything."""
    for slot in range(count):
        total = full(np.float32, 16, 0)
        for index in range(state.term_count):
            term = state.terms[np.uintp(index)]
            product = four_times(load(term.weights, 0, 4))
            for place in range(term.factor_count):
                factor = term.factors[np.uintp(place)]
                value = load(tile.wave_inputs, 16 * ((factor >> 1) * WAVE + slot), 16)
                product *= alphas(value) if factor & 1 else value
            total += product
        store(tile.wave_inputs, 16 * slot, saturate(total))


@inline
def _add_fog(tile: Tile, count: int, draw: Record) -> None:
    rgb_only, fog = four_times(vector_of(np.float32, (1, 1, 1, 0))), four_times(load(draw.fog_color, 0, 4))
    for slot in range(count):
        color, w = load(tile.wave_inputs, 16 * slot, 16), load(tile.wave_weights, 12 * slot + 8, 4)
        thickness = each_four_times(1 - saturate((draw.fog_end - w) * draw.fog_rate))
        store(tile.wave_inputs, 16 * slot, color + (fog - color) * thickness * rgb_only)


@inline
def _test_alpha(tile: Tile, count: int, draw: Record) -> None:
    """Take the coverage from the samples that fail."""
    cutoff, smooth = draw.alpha_cutoff, draw.smooth_cutout
    for slot in range(count):
        start = QUAD_SAMPLES * tile.wave_entries[np.uintp(slot)]
        alpha = _pixel_alphas(load(tile.wave_inputs, 16 * slot, 16))
        depths = load(tile.queued_depths, start, QUAD_SAMPLES)
        if smooth:
            store(tile.queued_depths, start, where(_at_samples(alpha) >= cutoff, depths, -1))
        else:
            store(tile.queued_depths, start, depths | four_times(where(alpha >= cutoff, full(np.int32, 4, 0), -1)))


@inline
def _at_samples(values: Vector) -> Vector:
    """Each pixel's value carried to its samples along the slope across the quad."""
    per_x, per_y = four_times(_rights(values) - _lefts(values)), four_times(_lowers(values) - _uppers(values))
    return four_times(values) + per_x * load(_OFF_CENTER_X, 0, 16) + per_y * load(_OFF_CENTER_Y, 0, 16)


@inline
def _write(tile: Tile, count: int, draw: Record, state: Record) -> None:
    tests_depth, writes_depth = state.depth_test, state.depth_write and not draw.solid
    replaces, adds, depth_only = state.replaces, state.adds, state.depth_only
    for slot in range(count):
        entry = tile.wave_entries[np.uintp(slot)]
        quad = tile.queued_quads[entry]
        depths = load(tile.queued_depths, QUAD_SAMPLES * entry, QUAD_SAMPLES)
        nearest = load(tile.depths, QUAD_SAMPLES * (quad if tests_depth else NO_DEPTH), QUAD_SAMPLES)
        if not (replaces or any_lane(depths >= nearest)):  # much of a particle's card is clear
            continue
        if not depth_only:
            color, old = load(tile.wave_inputs, 16 * slot, 16), load(tile.colors, QUAD_SAMPLES * quad, QUAD_SAMPLES)
            if replaces:
                new = opaque_samples(color)
            elif adds:
                new = add_samples(old, state, color)
            else:
                new = blend_samples(old, state, color)
            store(tile.colors, QUAD_SAMPLES * quad, where(depths >= nearest, new, old))
        if writes_depth:
            old_depths = load(tile.depths, QUAD_SAMPLES * quad, QUAD_SAMPLES)
            store(tile.depths, QUAD_SAMPLES * quad, where(depths > nearest - 1, depths, old_depths))
