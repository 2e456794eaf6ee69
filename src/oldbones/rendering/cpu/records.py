"""What the CPU renderer's kernels pass to one another."""

from typing import Any, NamedTuple

import numpy as np

from oldbones.arrays import Array, Floats, Ints
from oldbones.model.formula import MOST_STAGES

type Record = Any

TILE = 32  # pixels
QUADS_ACROSS = TILE // 2
TILE_QUADS = QUADS_ACROSS**2
QUAD_SAMPLES = 16  # sample by sample; within each, the pixels in reading order
NO_DEPTH = TILE_QUADS  # one more quad of depths, always at the farthest, for draws with no depth test
QUEUE_QUADS = 4 * TILE_QUADS
WAVE = 32  # quads shaded together

SUBPIXEL_BITS = 8
SUBPIXELS = 1 << SUBPIXEL_BITS
GUARD_BAND = 4128  # pixels from the centre; within it, edge functions fit 32 bits across a tile

MOST_TERMS = 16
MOST_FACTORS = 7

LIGHT = np.dtype([("color", "f4", 4), ("place", "f4", 4), ("falloff", "f4", 4)])

# A mip level in the atlas. It has a border one texel wide that holds the wrapped or clamped neighbours.
LEVEL = np.dtype([("offset", "i4"), ("pitch", "i4"), ("width", "f4"), ("height", "f4")])

STAGE = np.dtype(
    [("first_level", "u4"), ("last_level", "u4"), ("coordinates", "u2"), ("smooth", "u2"), ("repeats", "f4", 8)]
)

# One product of a combiner. Factors are `Input` numbers.
TERM = np.dtype([("weights", "f4", 4), ("factor_count", "u1"), ("factors", "u1", MOST_FACTORS)])

# What stays the same from frame to frame. With s the fragment, the picture becomes
# s * (source[0] + source[1] * s.a) + gain * picture * (keep[0] + keep[1] * s.a + keep[2] * s).
STATE = np.dtype(
    [
        ("emissive", "f4", 4),
        ("source", "f4", (2, 4)),
        ("keep", "f4", (3, 4)),
        ("gain", "u2", 4),
        ("lit", "u1"),
        ("two_sided", "?"),
        ("depth_test", "?"),
        ("depth_write", "?"),
        ("depth_only", "?"),
        ("replaces", "?"),
        ("adds", "?"),  # it keeps all of the picture
        ("stage_count", "u1"),
        ("term_count", "u1"),
        ("stages", STAGE, MOST_STAGES),
        ("terms", TERM, MOST_TERMS),
    ],
    align=True,
)

DRAW = np.dtype(
    [
        ("color", "f4", 4),
        ("uv_matrices", "f4", (MOST_STAGES, 2, 3)),
        ("fog_color", "f4", 4),
        ("fog_end", "f4"),
        ("fog_rate", "f4"),  # 1 / the fog's depth; 0 for no fog
        ("alpha_cutoff", "f4"),
        ("state", "u4"),
        ("first_triangle", "u4"),
        ("end_triangle", "u4"),
        ("phase", "u4"),  # the queue of quads is emptied between phases
        ("solid", "?"),  # its depth is final as soon as it is rasterised
        ("smooth_cutout", "?"),
    ],
    align=True,
)

# A triangle on the screen, clockwise. The planes give (1, b1, b2, 0) / w at an offset in pixels from its first
# corner, where b1 and b2 are the weights of the second and third corners of the unclipped `source` triangle.
TRIANGLE = np.dtype(
    [
        ("at_origin", "f4", 4),
        ("per_x", "f4", 4),
        ("per_y", "f4", 4),
        ("x", "i4", 3),  # subpixels
        ("y", "i4", 3),
        ("left", "i2"),  # the pixels that it may touch, inclusive
        ("top", "i2"),
        ("right", "i2"),
        ("bottom", "i2"),
        ("draw", "u4"),
        ("source", "u4"),
    ]
)


class Vertices(NamedTuple):
    clip: Floats  # (V, 4): pixels from the centre times w, with y down; then w and 0
    colors: Floats  # (V, 2, 4): the vertex's own colour, then that times its light
    coordinates: Floats  # (V, 3, 2), by `Coordinates`


class Frame(NamedTuple):
    """All that drawing a tile reads."""

    colors: Floats
    coordinates: Floats
    corners: Ints  # (T, 3): the vertices of each source triangle
    triangles: Array
    bin_starts: Array  # tile i has the triangles bins[bin_starts[i] : bin_starts[i + 1]], in drawing order
    bins: Array
    draws: Array
    states: Array
    levels: Array
    texels: Array


class Tile(NamedTuple):
    """One thread's working memory."""

    depths: Ints  # the bits of 1 / w for each sample, which sort as the floats do: greater is nearer
    colors: Array  # premultiplied RGBA bytes for each sample, as uint32
    spans: Ints  # for the current triangle: each row's first quad, then each row's end
    queued_depths: Ints  # negative for a sample that is not covered
    queued_quads: Array
    queued_triangles: Array
    wave_entries: Array  # where in the queue each quad of the wave is
    wave_weights: Floats  # (WAVE, 3, 4): the weights of the second and third corners, and w
    wave_uvs: Floats  # (stage, WAVE, 2, 4)
    wave_details: Ints  # the mip level, in fixed point
    wave_inputs: Floats  # (1 + stage, WAVE, 4, 4): vertex colours, which the combined colours replace; then samples

    @staticmethod
    def allocate() -> Tile:
        """One block, with every array on its own cache lines."""
        block = np.empty(sum(length for length, _ in _TILE_ARRAYS) + 16, np.int32)
        start = -block.__array_interface__["data"][0] % 64 // 4
        arrays: list[Array] = []
        for length, dtype in _TILE_ARRAYS:
            arrays.append(block[start : start + length].view(dtype))
            start += length
        return Tile(*arrays)


_TILE_ARRAYS = (
    ((TILE_QUADS + 1) * QUAD_SAMPLES, np.int32),
    (TILE_QUADS * QUAD_SAMPLES, np.uint32),
    (2 * QUADS_ACROSS, np.int32),
    (QUEUE_QUADS * QUAD_SAMPLES, np.int32),
    (QUEUE_QUADS, np.uint32),
    (QUEUE_QUADS, np.uint32),
    (WAVE, np.uint32),
    (WAVE * 12, np.float32),
    (MOST_STAGES * WAVE * 8, np.float32),
    (WAVE, np.int32),
    ((1 + MOST_STAGES) * WAVE * 16, np.float32),
)
