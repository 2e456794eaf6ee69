"""A repacking as a table of steps over DWORDs, so that one compiled kernel serves every layout.

A step makes up to four DWORDs, and may store more than it makes: the next overwrites the excess. The table covers a
group of vertices, so that a run of DWORDs that keep their size goes on from the end of one vertex into the next.
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import batched, groupby
from typing import NamedTuple

import numpy as np

from oldbones.arrays import Array
from oldbones.d3d.buffers.layout import Move, Stream
from oldbones.d3d.buffers.routes import Recode
from oldbones.d3d.elements import Type

COPY, RECODE, UNPACK, INTEGERS, HALVES = range(5)

STEP = np.dtype(
    [
        ("action", "i8"),
        ("source", "i8"),  # a DWORD of the old group
        ("target", "i8"),  # of the new
        ("flips", "u4", 4),  # for RECODE, the bits to invert
        ("swaps", "u4", 4),  # and the bytes to exchange
        # The rest say how to cut four fields from the source: x and y from its first DWORD, z and w from its last.
        ("is_long", "i8"),  # it has two
        ("up", "i4", 4),  # the shift that takes each field to the top of its DWORD
        ("down", "i4"),  # the one that brings it back, extending its sign
        ("mask", "i4", 4),  # and what is then kept of it
        ("divisor", "f4"),
    ],
    align=True,
)
_FLIPS_AND_SWAPS = {Recode.COPY: (0, 0), Recode.FLIP: (0x80008000, 0), Recode.SWAP: (0, 0x00FF00FF)}


class _Step(NamedTuple):
    """A record of STEP."""

    action: int
    source: int
    target: int
    flips: tuple[int, ...] | int = 0
    swaps: tuple[int, ...] | int = 0
    is_long: bool = False
    up: tuple[int, ...] | int = 0
    down: int = 0
    mask: tuple[int, ...] | int = 0
    divisor: int = 1


def group_size(new_stride: int) -> int:
    """Vertices in a group: a multiple of four, so that it is whole vectors, and more where they are small."""
    return 4 * max(32 // new_stride, 1)


def word_steps(stream: Stream) -> Array | None:
    """None for the rare layouts that are left to NumPy: unaligned, merged, or cut down for fixed function."""
    old_stride, *merged = stream.sources.values()
    if merged or old_stride % 4 or not all(map(_has_steps, stream.moves)):
        return None
    return _table(stream.moves, old_stride, stream.stride)


@lru_cache(64)
def _table(moves: tuple[Move, ...], old_stride: int, new_stride: int) -> Array:
    group = [
        move._replace(start=vertex * old_stride + move.start, offset=vertex * new_stride + move.offset)
        for vertex in range(group_size(new_stride))
        for move in moves
    ]
    return np.array(sorted(_steps(group), key=lambda step: step.target), STEP)


def _has_steps(move: Move) -> bool:
    if move.start % 4 or move.size % 4:
        return False
    if move.route.recode is Recode.FLOATS:
        gains_w = move.type.components < 4 == move.route.type.components
        return not gains_w and move.type.format.storage != "<f4"
    return move.route.recode in (*_FLIPS_AND_SWAPS, Recode.UNPACK)


def _steps(moves: list[Move]) -> Iterator[_Step]:
    yield from (_widening(move) for move in moves if move.route.recode not in _FLIPS_AND_SWAPS)
    words = [
        (move.start // 4 + word, move.offset // 4 + word, *_FLIPS_AND_SWAPS[move.route.recode])
        for move in moves
        if move.route.recode in _FLIPS_AND_SWAPS
        for word in range(move.size // 4)
    ]
    for _, neighbours in groupby(enumerate(words), lambda pair: (pair[1][0] - pair[0], pair[1][1] - pair[0])):
        for run in batched((word for _, word in neighbours), 4, strict=False):
            sources, targets, flips, swaps = zip(*run, strict=True)
            action, unused = RECODE if any(flips + swaps) else COPY, (0,) * (4 - len(run))
            yield _Step(action, sources[0], targets[0], flips + unused, swaps + unused)


def _widening(move: Move) -> _Step:
    kind, storage = move.type, np.dtype(move.type.format.storage)
    bits = 10 if kind.format.ten_bit else 8 * storage.itemsize
    order = (2, 1, 0, 3) if kind is Type.D3DCOLOR else (0, 1, 2, 3)
    kept = -1 if storage.kind == "i" else (1 << bits) - 1
    return _Step(
        UNPACK if move.route.recode is Recode.UNPACK else HALVES if storage.kind == "f" else INTEGERS,
        source=move.start // 4,
        target=move.offset // 4,
        is_long=move.size > 4,
        up=tuple(-bits * (place + 1) % 32 for place in order),
        down=32 - bits,
        mask=tuple(kept if part < kind.components else 0 for part in range(4)),
        divisor=kind.format.divisor,
    )
