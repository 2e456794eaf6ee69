"""A repacking as a table of steps over DWORDs, so that one compiled kernel serves every layout."""

from collections.abc import Iterator

import numpy as np

from oldbones.arrays import Array
from oldbones.d3d.buffers.layout import Move, Stream
from oldbones.d3d.buffers.routes import Recode
from oldbones.d3d.elements import Type

COPY, FLIP, SWAP, UNPACK, FLOATS, HALVES = range(6)

STEP = np.dtype(
    [
        ("action", "i8"),
        ("source", "i8"),  # a DWORD of the old vertex
        ("target", "i8"),  # of the new
        ("count", "i8"),  # DWORDs written, at most 4
        # The rest say how to cut four fields from the source: x and y from its first DWORD, z and w from its `last`.
        ("last", "i8"),
        ("up", "i4", 4),  # the shift that takes each field to the top of its DWORD
        ("down", "i4"),  # and the one that brings it back, extending its sign
        ("mask", "i4", 4),  # what is then kept of it
        ("divisor", "f4"),
    ],
    align=True,
)
_ACTIONS = {Recode.COPY: COPY, Recode.FLIP: FLIP, Recode.SWAP: SWAP, Recode.UNPACK: UNPACK, Recode.FLOATS: FLOATS}


def word_steps(stream: Stream) -> Array | None:
    """None for the rare layouts that are left to NumPy: unaligned, merged, or cut down for fixed function."""
    if len(stream.sources) > 1 or min(stream.sources.values()) % 4 or not all(map(_has_steps, stream.moves)):
        return None
    return np.array([step for move in _joined(stream.moves) for step in _steps(move)], STEP)


def _has_steps(move: Move) -> bool:
    if move.route.recode is Recode.FLOATS:
        gains_w = move.type.components < 4 == move.route.type.components
        if gains_w or move.type.format.storage == "<f4":
            return False
    return move.route.recode in _ACTIONS and move.start % 4 == move.size % 4 == 0


def _joined(moves: tuple[Move, ...]) -> list[Move]:
    """Neighbouring copies as one."""
    joined = [moves[0]]
    for move in moves[1:]:
        last = joined[-1]
        if last.route.recode is move.route.recode is Recode.COPY and last.start + last.size == move.start:
            joined[-1] = Move(last.stream, last.start, last.size + move.size, last.offset)
        else:
            joined.append(move)
    return joined


def _steps(move: Move) -> Iterator[tuple[object, ...]]:
    action, source, target, count = _ACTIONS[move.route.recode], move.start // 4, move.offset // 4, move.new_size // 4
    if action in (UNPACK, FLOATS):
        action = HALVES if move.type.format.storage == "<f2" else action
        yield action, source, target, count, source + move.size // 4 - 1, *_fields(move.type)
        return
    for start in range(0, count, 4):
        start = max(count - 4, 0) if count - start == 3 else start  # one wide copy that overlaps beats two narrow ones
        yield action, source + start, target + start, min(count - start, 4), 0, 0, 0, 0, 0


def _fields(kind: Type) -> tuple[list[int], int, list[int], int]:
    storage = np.dtype(kind.format.storage)
    bits = 10 if kind.format.ten_bit else 8 * storage.itemsize
    order = (2, 1, 0, 3) if kind is Type.D3DCOLOR else (0, 1, 2, 3)
    up = [(-bits * (place + 1)) % 32 for place in order]
    mask = [(-1 if storage.kind == "i" else (1 << bits) - 1) * (part < kind.components) for part in range(4)]
    return up, 32 - bits, mask, kind.format.divisor
