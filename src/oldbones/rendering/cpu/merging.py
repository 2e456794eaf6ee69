"""Blending shaded quads into a tile's samples, and averaging those into pixels."""

import numpy as np

from oldbones.arrays import Array
from oldbones.jit import inline
from oldbones.rendering.cpu.lanes import alphas, four_times
from oldbones.rendering.cpu.records import QUAD_SAMPLES, QUADS_ACROSS, Record, Tile
from oldbones.simd import (
    Vector,
    any_lane,
    convert,
    load,
    maximum,
    minimum,
    reinterpret,
    shuffler,
    store,
    vector_of,
    where,
)

_OPAQUE = 0xFF000000

_for_each_sample = shuffler(list(range(16)) * 4)
_upper_pixels, _lower_pixels = shuffler((0, 1)), shuffler((2, 3))
_swap_channels = shuffler(lane ^ 1 for lane in range(16))
_swap_channel_pairs = shuffler(lane ^ 2 for lane in range(16))


@inline
def opaque_samples(color: Vector) -> Vector:
    return four_times(_pack(_to_255ths(color)) | _OPAQUE)


@inline
def add_samples(old: Vector, state: Record, color: Vector) -> Vector:
    """What `blend_samples` gives for a glow, without widening the bytes."""
    added = reinterpret(four_times(_pack(_added(state, color))), np.uint8)
    return reinterpret(minimum(reinterpret(old, np.uint8), added ^ 255) + added, np.uint32)


@inline
def blend_samples(old: Vector, state: Record, color: Vector) -> Vector:
    keep = _factors(state.keep, 0) + _factors(state.keep, 1) * alphas(color) + _factors(state.keep, 2) * color
    kept = _divide_by_255(_unpack(old) * _for_each_sample(_to_255ths(keep)))
    gain = _for_each_sample(four_times(load(state.gain, 0, 4)))
    return _pack(minimum(kept * gain + _for_each_sample(_added(state, color)), 255))


@inline
def _added(state: Record, color: Vector) -> Vector:
    return _to_255ths(color * (_factors(state.source, 0) + _factors(state.source, 1) * alphas(color)))


@inline
def _factors(rows: Array, row: int) -> Vector:
    return four_times(load(rows, 4 * row, 4))


@inline
def resolve(tile: Tile, picture: Array, x: int, y: int) -> None:
    """Write the tile into the picture, whose sides are whole tiles."""
    width = picture.shape[1]
    for row in range(QUADS_ACROSS):
        for column in range(QUADS_ACROSS):
            start = QUAD_SAMPLES * (row * QUADS_ACROSS + column)
            total = _unpack(load(tile.colors, start, 4)) + 2
            for sample in range(1, 4):
                total += _unpack(load(tile.colors, start + 4 * sample, 4))
            pixels = straighten(_pack(total >> 2))
            corner = (y + 2 * row) * width + x + 2 * column
            store(picture, corner, _upper_pixels(pixels))
            store(picture, corner + width, _lower_pixels(pixels))


@inline
def straighten(pixels: Vector) -> Vector:
    """Four premultiplied pixels with straight alpha, raised so far that they look the same over black."""
    if not any_lane((pixels < _OPAQUE) & (pixels > 0)):
        return pixels
    channels = reinterpret(pixels, np.uint8)
    brightest = maximum(channels, _swap_channels(channels))
    brightest = maximum(brightest, _swap_channel_pairs(brightest))
    shares = convert(channels, np.float32) / convert(maximum(brightest, 1), np.float32)
    is_alpha = four_times(vector_of(np.int32, (0, 0, 0, 1))) > 0
    return reinterpret(where(is_alpha, brightest, convert(_to_255ths(shares), np.uint8)), np.uint32)


@inline
def _to_255ths(fractions: Vector) -> Vector:
    """Near ties go up, so that an alpha and its complement never add up to less than 255."""
    return convert(convert(fractions * 255 + 0.501, np.int32), np.uint16)


@inline
def _divide_by_255(products: Vector) -> Vector:
    """Rounded exactly, for any product of two bytes."""
    return (products + ((products + 128) >> 8) + 128) >> 8


@inline
def _unpack(pixels: Vector) -> Vector:
    return convert(reinterpret(pixels, np.uint8), np.uint16)


@inline
def _pack(channels: Vector) -> Vector:
    return reinterpret(convert(channels, np.uint8), np.uint32)
