"""Runs a table of word steps over a large vertex buffer."""

import numpy as np

from oldbones.arrays import Array, Bytes
from oldbones.d3d.buffers.word_steps import Action
from oldbones.jit import inline, kernel
from oldbones.threads import in_parallel

_XOR, _FILL, _SWAP, _FLOAT, _TWO_SHORTS = (
    int(action) for action in (Action.XOR, Action.FILL, Action.SWAP, Action.FLOAT, Action.TWO_SHORTS)
)
_BLOCK = 64  # vertices: every step passes over them while they are in the first cache
_SHARE = 1 << 17  # vertices that a thread takes at a time


def run_steps(steps: Array, old: Bytes, new: Bytes) -> None:
    words = np.require(old.view(np.uint32), requirements="A").view()
    words.flags.writeable = False  # so that bytes and arrays share one compiled kernel

    def run_share(start: int) -> None:
        share = slice(start, start + _SHARE)
        _run(steps, words[share], new[share].view(np.uint32))

    in_parallel(run_share, range(0, len(old), _SHARE))


@kernel
def _run(steps: Array, old: Array, new: Array) -> None:
    for start in range(0, len(old), _BLOCK):
        for target in range(len(steps)):
            step = steps[target]
            _column(step, old[start : start + _BLOCK, step[1]], new[start : start + _BLOCK, target])


@inline
def _column(step: Array, old: Array, new: Array) -> None:
    action, operand, low_bit, bits, signed = step[0], step[2], step[3], step[4], step[5]
    mask, sign = (1 << bits) - 1, (signed << bits) >> 1
    if action == _XOR:
        for vertex in range(len(old)):
            new[vertex] = old[vertex] ^ operand
    elif action == _FILL:
        for vertex in range(len(old)):
            new[vertex] = operand
    elif action == _SWAP:
        for vertex in range(len(old)):
            word = old[vertex]
            new[vertex] = (word & 0xFF00FF00) | (word >> 16 & 0xFF) | (word & 0xFF) << 16
    elif action == _FLOAT:
        for vertex in range(len(old)):
            value = np.float32(_field(old[vertex], low_bit, mask, sign)) / np.float32(operand)
            new[vertex] = np.float32(value).view(np.uint32)
    elif action == _TWO_SHORTS:
        for vertex in range(len(old)):
            low, high = _field(old[vertex], low_bit, mask, sign), _field(old[vertex], low_bit + bits, mask, sign)
            new[vertex] = (low & 0xFFFF) | high << 16
    else:
        for vertex in range(len(old)):
            new[vertex] = (_field(old[vertex], low_bit, mask, sign) & 0xFFFF) | 1 << 16


@inline
def _field(word: int, low_bit: int, mask: int, sign: int) -> int:
    """`sign` is the field's top bit where it is signed, and otherwise 0."""
    return ((word >> low_bit & mask) ^ sign) - sign
