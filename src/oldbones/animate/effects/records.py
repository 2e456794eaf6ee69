"""The arrays that the kernels share."""

from typing import NamedTuple

import numpy as np

from oldbones.arrays import Array, Doubles, Floats
from oldbones.model import Emission

# A source's state at one time is a row of floats. It starts with its frame: the X, Y and Z axes, then the origin.
FRAME = 16
GRAVITY = FRAME  # an emitter's row goes on with these two
SETTINGS = GRAVITY + 4
RIBBON_COLOR = FRAME  # a ribbon's with RGBA, then these
ABOVE, BELOW, CELL, SWITCH = range(FRAME + 4, FRAME + 8)
ROW = SETTINGS + len(Emission)

COLORS, ALPHAS, SIZES, HEAD_CELLS, TAIL_CELLS, SPLINE = range(6)  # an emitter's runs of keys

EMITTER = np.dtype(
    [
        ("shape", "i4"),
        ("style", "i4"),
        ("rows", "i4"),
        ("columns", "i4"),
        ("runs", "i4", (6, 2)),  # first key and count
        ("scale", "f4"),
        ("lifespan_variation", "f4"),
        ("size_variation", "f4", 2),
        ("tail_length", "f4"),
        ("twinkle_rate", "f4"),
        ("twinkle_share", "f4"),
        ("twinkle_scale", "f4", 2),
        ("angle", "f4"),
        ("angle_variation", "f4"),
        ("spin", "f4"),
        ("spin_variation", "f4"),
        ("drag", "f4"),
        ("wind", "f4", 3),
        ("wind_time", "f4"),
        ("inherited_velocity", "f4"),
        ("follow", "f4", 2),
    ],
    align=True,
)

RIBBON = np.dtype(
    [("rate", "f8"), ("lifespan", "f8"), ("lift", "f4"), ("scale", "f4"), ("rows", "i4"), ("columns", "i4")], align=True
)

# An emitter's births repeat, in cycles that run from its first knot to its last.
CYCLE = np.dtype([("first_knot", "i8"), ("knots", "i8"), ("births", "i8"), ("longest_life", "f8"), ("variants", "i8")])

PARTICLE = np.dtype(
    [
        ("position", "f4", 4),  # in the model's space, or an attached emitter's own
        ("velocity", "f4", 4),
        ("color", "f4", 4),
        ("size", "f4", 2),
        ("angle", "f4"),
        ("age", "f4"),
        ("head_cell", "i4"),
        ("tail_cell", "i4"),
    ],
    align=True,
)


class Keys(NamedTuple):
    """Every emitter's ramps and spline, end to end."""

    times: Floats  # (K,)
    values: Floats  # (K, 4)


class Births(NamedTuple):
    cycles: Array  # (E,) CYCLE
    times: Doubles  # of the knots
    counts: Doubles  # births since the cycle began, linear between the knots


class History(NamedTuple):
    """Every source's state at even steps of time."""

    start: float
    step: float
    rows: Floats  # (sources, times >= 2, ROW)


class Quads(NamedTuple):
    """Four corners each: top left, bottom left, top right, bottom right."""

    positions: Floats  # (4 Q, 3)
    uvs: Floats  # (4 Q, 2, 2)
    colors: Floats  # (4 Q, 4)

    @staticmethod
    def allocate(count: int) -> Quads:
        return Quads(*(np.empty((4 * count, *shape), np.float32) for shape in ((3,), (2, 2), (4,))))
