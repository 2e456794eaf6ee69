"""The kernel that lays ribbons' edges where their bones have been."""

from typing import Any, NamedTuple

import numpy as np

from oldbones.animate.effects import records
from oldbones.animate.effects.records import History, Quads
from oldbones.animate.effects.steps import cell_box, clamp, is_usable, put_corner, recall, recall_frame, state_at, xyz
from oldbones.arrays import Array
from oldbones.jit import inline, kernel
from oldbones.simd import Vector, maximum, minimum


class _Edge(NamedTuple):
    below: Vector
    above: Vector
    color: Vector
    life: float  # from 0 to 1
    is_laid: bool


@kernel
def trail_ribbons(ribbons: Array, history: History, now: float, travel: float, quads: Quads, quad_ends: Array) -> None:
    """Ribbons are the last sources in `history` and `quad_ends`, and their quads follow those of the others."""
    first = len(quad_ends) - len(ribbons)
    count = quad_ends[first - 1] if first else 0
    for index in range(len(ribbons)):
        ribbon, source = ribbons[index], first + index
        number = recall(history, state_at(history, source, now), records.ABOVE)[records.CELL - records.ABOVE]
        cell = cell_box(int(clamp(number + 0.5, 0.0, 65535.0)), ribbon.rows, ribbon.columns)
        # Edges are laid at whole multiples of the interval, and there is one more at each end.
        newest_age = now % (1 / ribbon.rate)
        newer = _edge(ribbon, history, source, now, 0.0, travel)
        for step in range(int(ribbon.lifespan * ribbon.rate) + 2):
            age = min(newest_age + step / ribbon.rate, ribbon.lifespan)
            older = _edge(ribbon, history, source, now, age, travel)
            if newer.is_laid and older.is_laid and older.life > newer.life:
                _put_edge(quads, 4 * count, newer, cell)
                _put_edge(quads, 4 * count + 2, older, cell)
                count += 1
            newer = older
        quad_ends[source] = count


@inline
def _edge(ribbon: Any, history: History, source: int, now: float, age: float, travel: float) -> _Edge:
    state = state_at(history, source, now - age)
    frame, settings = recall_frame(history, state), recall(history, state, records.ABOVE)
    center = frame.origin + xyz(0, ribbon.lift * ribbon.scale * age * age, -travel * age)
    above, below = center + frame.x * settings[0], center - frame.x * settings[records.BELOW - records.ABOVE]
    color = recall(history, state, records.RIBBON_COLOR)
    is_on = settings[records.SWITCH - records.ABOVE] >= np.float32(0.5)
    is_laid = is_on and is_usable(above) and is_usable(below) and is_usable(color)
    return _Edge(below, above, minimum(maximum(color, 0), 1), age / ribbon.lifespan, is_laid)


@inline
def _put_edge(quads: Quads, corner: int, edge: _Edge, cell: Vector) -> None:
    u = cell[0] + cell[2] * edge.life
    put_corner(quads, corner, edge.below, u, cell[1], edge.color)
    put_corner(quads, corner + 1, edge.above, u, cell[1] + cell[3], edge.color)
