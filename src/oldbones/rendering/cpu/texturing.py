"""Trilinear texture sampling for the four pixels of a quad. `uv` is their four u, then their four v."""

import numpy as np

from oldbones.arrays import Array
from oldbones.jit import inline
from oldbones.rendering.cpu.lanes import high_half, low_half, saturate
from oldbones.rendering.cpu.records import WAVE, Frame, Record, Tile
from oldbones.simd import Vector, convert, floor, join, load, maximum, minimum, reinterpret, shuffler, store, vector_of

_FRACTION_BITS = 8  # of a texel and of a mip level, as in graphics hardware
_WHOLE = 1 << _FRACTION_BITS
TEXEL_ONE = 255 * _WHOLE
_FLOAT_ONE = 0x3F800000

_four_of_each = shuffler([0] * 4 + [1] * 4)
_first_uv = shuffler((0, 4, 0, 4))
_neighbor_uv = shuffler((1, 5, 2, 6))
_swap_pairs = shuffler((1, 0, 3, 2))
_swap_halves = shuffler((2, 3, 0, 1))
_two_twice = shuffler((0, 1, 0, 1))
_lefts = shuffler((0, 2, 4, 6))
_rights = shuffler((1, 3, 5, 7))


@inline
def sample_wave(frame: Frame, tile: Tile, count: int, stage: Record, number: int) -> None:
    """Give each quad of the wave its RGBA from this stage, from 0 to `TEXEL_ONE`."""
    first_level, levels = stage.first_level, frame.levels
    most_detail = (stage.last_level - first_level) << _FRACTION_BITS
    largest, repeats = _two_twice(_size(levels[first_level])), load(stage.repeats, 0, 8)
    for slot in range(count):
        uv = load(tile.wave_uvs, 8 * (number * WAVE + slot), 8)
        tile.wave_details[np.uintp(slot)] = min(_level_of_detail(largest, uv), most_detail)
        store(tile.wave_uvs, 8 * (number * WAVE + slot), saturate(uv - floor(uv) * repeats))
    if not stage.smooth:
        _snap_magnified(tile, count, number, _four_of_each(largest))

    for slot in range(count):
        uv, detail = load(tile.wave_uvs, 8 * (number * WAVE + slot), 8), tile.wave_details[np.uintp(slot)]
        level, toward_smaller = first_level + (detail >> _FRACTION_BITS), detail & (_WHOLE - 1)
        color = _bilinear(frame.texels, levels[np.uintp(level)], uv)
        if toward_smaller:
            smaller = _bilinear(frame.texels, levels[np.uintp(level + 1)], uv)
            color = _mix(_round(color), _round(smaller), toward_smaller)
        store(tile.wave_inputs, 16 * ((1 + number) * WAVE + slot), convert(color, np.float32))


@inline
def _snap_magnified(tile: Tile, count: int, number: int, size: Vector) -> None:
    """At a texel's centre, the filter gives that texel alone."""
    for slot in range(count):
        if tile.wave_details[np.uintp(slot)] == 0:
            texel = minimum(floor(load(tile.wave_uvs, 8 * (number * WAVE + slot), 8) * size), size - 1)
            store(tile.wave_uvs, 8 * (number * WAVE + slot), (texel + 0.5) / size)


@inline
def _level_of_detail(size: Vector, uv: Vector) -> int:
    """log2 of the texels that a pixel spans, in fixed point, and at least 0."""
    steps = (_neighbor_uv(uv) - _first_uv(uv)) * size
    squares = steps * steps
    lengths = squares + _swap_pairs(squares)
    longest = maximum(maximum(lengths, _swap_halves(lengths)), 1)
    # A float's bits are nearly its logarithm; the one more shift takes the square root.
    return int((reinterpret(longest, np.int32)[0] - _FLOAT_ONE) >> (23 - _FRACTION_BITS + 1))


@inline
def _bilinear(texels: Array, level: Record, uv: Vector) -> Vector:
    """16-bit channels."""
    # Half a texel back to the centres, one on for the border, and half a step to round.
    place = convert(uv * (_four_of_each(_size(level)) * _WHOLE) + (_WHOLE / 2 + 0.5), np.uint32)
    whole, fractions = place >> _FRACTION_BITS, place & (_WHOLE - 1)
    upper_left = low_half(whole) + high_half(whole) * level.pitch + level.offset
    upper, lower = _pairs(texels, upper_left, 0), _pairs(texels, upper_left, level.pitch)

    rightward, downward = _channels(low_half(fractions) * 0x01010101), _channels(high_half(fractions) * 0x01010101)
    above = _mix(_channels(_lefts(upper)), _channels(_rights(upper)), rightward)
    below = _mix(_channels(_lefts(lower)), _channels(_rights(lower)), rightward)
    return _mix(_round(above), _round(below), downward)


@inline
def _pairs(texels: Array, lefts: Vector, offset: int) -> Vector:
    first = join(load(texels, np.intp(lefts[0]) + offset, 2), load(texels, np.intp(lefts[1]) + offset, 2))
    return join(first, join(load(texels, np.intp(lefts[2]) + offset, 2), load(texels, np.intp(lefts[3]) + offset, 2)))


@inline
def _size(level: Record) -> Vector:
    return vector_of(np.float32, (level.width, level.height))


@inline
def _channels(packed: Vector) -> Vector:
    return convert(reinterpret(packed, np.uint8), np.uint16)


@inline
def _mix(start: Vector, end: Vector, amount: Vector) -> Vector:
    """From 8 bits to 16. The difference may wrap round, but the sum wraps back."""
    return (start << _FRACTION_BITS) + (end - start) * amount


@inline
def _round(wide: Vector) -> Vector:
    return (wide + _WHOLE // 2) >> _FRACTION_BITS
