"""What the kernels share. A point or a direction is four lanes, the last of them 0."""

from typing import Any, NamedTuple

import numpy as np

from oldbones.animate.effects.records import ROW, History, Keys, Quads
from oldbones.arrays import Array
from oldbones.jit import inline
from oldbones.simd import Vector, dot, load, store, vector_of

_LARGEST = 1e30  # squared: beyond it, a renderer's own sums would overflow


class Frame(NamedTuple):
    x: Vector
    y: Vector
    z: Vector
    origin: Vector


class State(NamedTuple):
    """Where a source's state at some time is: between two rows of the history."""

    first: int
    share: float


@inline
def xyz(x: float, y: float, z: float) -> Vector:
    return vector_of(np.float32, (x, y, z, 0))


@inline
def length(vector: Vector) -> float:
    return float(np.sqrt(dot(vector, vector)))


@inline
def unit(vector: Vector) -> Vector:
    return vector / (length(vector) + 1e-20)


@inline
def is_usable(vector: Vector) -> bool:
    return bool(dot(vector, vector) < _LARGEST)


@inline
def clamp(value: float, low: float, high: float) -> float:
    """Not a number gives `low`, so that the result is safe as an index."""
    return min(value, high) if value > low else low


@inline
def frame_in(array: Array, first: int) -> Frame:
    return Frame(
        load(array, first, 4), load(array, first + 4, 4), load(array, first + 8, 4), load(array, first + 12, 4)
    )


@inline
def turned(frame: Frame, vector: Vector) -> Vector:
    return frame.x * vector[0] + frame.y * vector[1] + frame.z * vector[2]


@inline
def state_at(history: History, source: int, time: float) -> State:
    steps = history.rows.shape[1]
    place = clamp((time - history.start) / history.step, 0.0, steps - 1.0)
    step = min(int(place), steps - 2)
    return State((source * steps + step) * ROW, place - step)


@inline
def recall(history: History, state: State, offset: int) -> Vector:
    """Four numbers of the row."""
    earlier = load(history.rows, state.first + offset, 4)
    return earlier + (load(history.rows, state.first + ROW + offset, 4) - earlier) * state.share


@inline
def recall_frame(history: History, state: State) -> Frame:
    return Frame(
        recall(history, state, 0), recall(history, state, 4), recall(history, state, 8), recall(history, state, 12)
    )


@inline
def key_before(sorted_values: Array, first: int, count: int, value: float) -> int:
    """The last of a run's keys that is no later than `value`, or else its first."""
    while count > 1:
        half = count >> 1
        first += half if sorted_values[first + half] <= value else 0
        count -= half
    return first


@inline
def ramp(keys: Keys, run: Array, time: float) -> Vector:
    key = key_before(keys.times, run[0], run[1], time)
    value = load(keys.values, 4 * key, 4)
    if key == run[0] + run[1] - 1 or not time > keys.times[key]:
        return value
    share = (time - keys.times[key]) / (keys.times[key + 1] - keys.times[key])
    return value + (load(keys.values, 4 * key + 4, 4) - value) * share


@inline
def scramble(bits: np.uint64, salt: int) -> np.uint64:
    """SplitMix64's output function, on the `salt`th step from `bits`."""
    bits += np.uint64(salt + 1) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@inline
def chance(bits: np.uint64, salt: int) -> Any:
    """A float32 from 0 up to 1."""
    return np.float32(scramble(bits, salt) >> np.uint64(40)) * np.float32(2.0**-24)


@inline
def either_way(bits: np.uint64, salt: int) -> Any:
    """From -1 up to 1."""
    return np.float32(2) * chance(bits, salt) - np.float32(1)


@inline
def cell_box(cell: int, rows: int, columns: int) -> Vector:
    """Left, top, width and height. Past the last cell, the count starts again."""
    cell %= rows * columns
    return vector_of(np.float32, (cell % columns / columns, cell // columns / rows, 1 / columns, 1 / rows))


@inline
def put_corner(quads: Quads, corner: int, position: Vector, u: float, v: float, color: Vector) -> None:
    store(quads.positions, 3 * corner, vector_of(np.float32, (position[0], position[1], position[2])))
    store(quads.uvs, 4 * corner, vector_of(np.float32, (u, v, 0, 0)))
    store(quads.colors, 4 * corner, color)
