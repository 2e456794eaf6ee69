"""Runs a table of steps over a large vertex buffer."""

from typing import Any

import numpy as np

from oldbones.arrays import Array, Bytes
from oldbones.d3d.buffers.word_steps import COPY, INTEGERS, RECODE, UNPACK, group_size
from oldbones.jit import inline, kernel
from oldbones.simd import Vector, convert, load, reinterpret, shuffler, store, vector_of, where
from oldbones.threads import in_parallel

type Step = Any  # a record of word_steps.STEP
type Walk = tuple[Array, int, int]  # a buffer, a DWORD of the block's first group, and the DWORDs in a group

_BLOCK = 8  # groups that a step passes over at a time: few enough for its loop to be unrolled
_SHARE_BYTES = 1 << 22  # what a thread takes at a time

_each_twice, _four_times = shuffler([0, 0, 1, 1]), shuffler([0, 0, 0, 0])
_swap_halves = shuffler([1, 0, 3, 2, 5, 4, 7, 6])


def run_steps(steps: Array, old: Bytes, new: Bytes) -> int:
    """Gives the number of vertices done. The last few are left, as a step reads a little past its own DWORDs."""
    size = group_size(new.shape[1])
    before, after = np.require(_grouped(old, size), requirements="A"), _grouped(new, size)
    before.flags.writeable = False  # so that bytes and arrays share one compiled kernel
    blocks = max(len(after) - 1, 0) // _BLOCK
    share = max(_SHARE_BYTES // (_BLOCK * size * new.shape[1]), 1)

    def run_share(first: int) -> None:
        scratch = np.empty((_BLOCK, after.shape[1] + 4), np.uint32)  # with room for the last step's excess
        _run(steps, before, scratch, after, first, min(first + share, blocks))

    in_parallel(run_share, range(0, blocks, share))
    return blocks * _BLOCK * size


def _grouped(vertices: Bytes, size: int) -> Array:
    """The whole groups, as rows of DWORDs."""
    groups = len(vertices) // size
    return vertices[: groups * size].reshape(groups, size * vertices.shape[1]).view(np.uint32)


@kernel
def _run(steps: Array, before: Array, scratch: Array, after: Array, first: int, end: int) -> None:
    """A block is built in the first cache and written out in order, which is quicker than scattered stores."""
    for start in range(first * _BLOCK, end * _BLOCK, _BLOCK):
        for index in range(len(steps)):
            step = steps[index]
            _run_step(step, _walk(before, start, step.source), _walk(scratch, 0, step.target))
        for group in range(_BLOCK):
            for offset in range(0, after.shape[1], 4):
                _put(_walk(after, start, offset), group, _get(_walk(scratch, 0, offset), group))


@inline
def _run_step(step: Step, old: Walk, new: Walk) -> None:
    if step.action == COPY:
        for group in range(_BLOCK):
            _put(new, group, _get(old, group))
    elif step.action == RECODE:
        _recode(step, old, new)
    elif step.action == UNPACK:
        _unpack(step, old, new)
    elif step.action == INTEGERS:
        _widen_integers(step, old, new)
    else:
        _widen_halves(step, old, new)


@inline
def _recode(step: Step, old: Walk, new: Walk) -> None:
    flips, swaps = load(step.flips, 0, 4), load(step.swaps, 0, 4)
    for group in range(_BLOCK):
        words = _get(old, group)
        turned = reinterpret(_swap_halves(reinterpret(words, np.uint16)), np.uint32)
        _put(new, group, (words & (swaps ^ 0xFFFFFFFF) | turned & swaps) ^ flips)


@inline
def _unpack(step: Step, old: Walk, new: Walk) -> None:
    """The fields are spread over the shorts of one 64-bit number. A sign bit times 126 fills the six bits above it."""
    signs = 0x0200_0200_0200 if step.mask[0] < 0 else 0
    for group in range(_BLOCK):
        word = np.int64(_get(old, group)[0])
        fields = word & 0x3FF | (word & 0x3FF << 10) << 6 | (word & 0x3FF << 20) << 12 | 1 << 48
        _put(new, group, reinterpret(vector_of(np.int64, (fields + (fields & signs) * 126,)), np.uint32))


@inline
def _widen_integers(step: Step, old: Walk, new: Walk) -> None:
    cut, divisor = _cutting(step), step.divisor
    for group in range(_BLOCK):
        values = convert(_fields(cut, _get(old, group)), np.float32) / divisor
        _put(new, group, reinterpret(values, np.uint32))


@inline
def _widen_halves(step: Step, old: Walk, new: Walk) -> None:
    """A half's bits, moved up, are a float whose exponent is 112 too low. Infinities and NaNs keep theirs full."""
    cut = _cutting(step)
    for group in range(_BLOCK):
        halves = reinterpret(_fields(cut, _get(old, group)), np.uint32)
        magnitude = (halves & 0x7FFF) << 13
        finite = reinterpret(reinterpret(magnitude, np.float32) * 2.0**112, np.uint32)
        values = where((halves & 0x7FFF) < 0x7C00, finite, magnitude | 0x7F800000) | (halves & 0x8000) << 16
        _put(new, group, values)


@inline
def _cutting(step: Step) -> tuple[int, Vector, int, Vector]:
    """Read once, as the compiler cannot know that stores leave the step alone."""
    return step.is_long, load(step.up, 0, 4), step.down, load(step.mask, 0, 4)


@inline
def _fields(cut: tuple[int, Vector, int, Vector], words: Vector) -> Vector:
    is_long, up, down, mask = cut
    spread = _each_twice(words) if is_long else _four_times(words)
    return (reinterpret(spread, np.int32) << up >> down) & mask


@inline
def _walk(words: Array, group: int, offset: int) -> Walk:
    return words, group * words.shape[1] + offset, words.shape[1]


@inline
def _get(old: Walk, group: int) -> Vector:
    words, start, stride = old
    return load(words, start + group * stride, 4)


@inline
def _put(new: Walk, group: int, values: Vector) -> None:
    words, start, stride = new
    store(words, start + group * stride, values)
