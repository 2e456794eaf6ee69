"""A repacking as a table with one step for each DWORD of the new vertex, so that one kernel serves every layout."""

from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from oldbones.arrays import Array
from oldbones.d3d.buffers.layout import Move, Stream
from oldbones.d3d.buffers.routes import Recode
from oldbones.d3d.elements import Type

_ONE = 0x3F800000  # as a float


class Action(IntEnum):
    XOR = 0  # with `operand`, which is 0 for a copy
    FILL = 1  # with `operand`
    SWAP = 2  # bytes 0 and 2
    FLOAT = 3  # a field divided by `operand`
    TWO_SHORTS = 4  # a field and the next
    SHORT_AND_ONE = 5


class Step(NamedTuple):
    action: Action
    source: int  # a DWORD of the old vertex
    operand: int = 0
    low_bit: int = 0
    bits: int = 0
    signed: bool = False


def word_steps(stream: Stream) -> Array | None:
    """(DWORDs, 6) int64. None unless the stream has one source, is aligned, and only copies or recodes integers."""
    aligned = all(move.start % 4 == move.size % 4 == 0 for move in stream.moves)
    if (
        len(stream.sources) > 1
        or min(stream.sources.values()) % 4
        or not aligned
        or not all(map(_has_steps, stream.moves))
    ):
        return None
    return np.array([step for move in stream.moves for step in _steps(move)], np.int64)


def _has_steps(move: Move) -> bool:
    if move.route.recode is Recode.FLOATS:
        return move.type.format.storage != "<f2"
    return move.route.recode not in (Recode.COLOR, Recode.INDICES)


def _steps(move: Move) -> Iterator[Step]:
    first, recode = move.start // 4, move.route.recode
    if recode is Recode.FLOATS:
        yield from (_component(move, part) for part in range(move.route.type.components))
    elif recode is Recode.UNPACK:
        yield _component(move, 0)._replace(action=Action.TWO_SHORTS)
        yield _component(move, 2)._replace(action=Action.SHORT_AND_ONE)
    elif recode is Recode.SWAP:
        yield Step(Action.SWAP, first)
    else:
        mask = 0x80008000 if recode is Recode.FLIP else 0
        yield from (Step(Action.XOR, first + word, mask) for word in range(move.size // 4))


def _component(move: Move, part: int) -> Step:
    layout, first = move.type.format, move.start // 4
    storage = np.dtype(layout.storage)
    if part >= layout.components:
        return Step(Action.FILL, first, _ONE if part == 3 else 0)
    if storage.kind == "f":
        return Step(Action.XOR, first + part)
    bits = 10 if layout.ten_bit else 8 * storage.itemsize
    word, low_bit = divmod(bits * ((2, 1, 0, 3)[part] if move.type is Type.D3DCOLOR else part), 32)
    return Step(Action.FLOAT, first + word, layout.divisor, low_bit, bits, storage.kind == "i")
