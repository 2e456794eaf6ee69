"""Runs a table of steps over a large vertex buffer."""

from typing import Any

import numpy as np

from oldbones.arrays import Array, Bytes
from oldbones.d3d.buffers.word_steps import COPY, FLIP, FLOATS, SWAP, UNPACK
from oldbones.jit import inline, kernel
from oldbones.simd import Vector, convert, full, join, load, reinterpret, shuffler, store, vector_of, where
from oldbones.threads import in_parallel

type Step = Any  # a record of word_steps.STEP

_BLOCK = 64  # vertices: every step passes over them while they are in the first cache
_SHARE_BYTES = 1 << 22  # what a thread takes at a time
_SIGN_BITS, _BYTES_0_AND_2 = 0x80008000, 0x00FF00FF

_first_one, _first_two, _third = shuffler([0]), shuffler([0, 1]), shuffler([2])
_each_twice = shuffler([0, 0, 1, 1])
_swap_bytes = shuffler([2, 1, 0, 3])
_byte_pairs = shuffler([0, 1, 1, 2, 2, 3, 0, 0])  # each holds one 10-bit field


def run_steps(steps: Array, old: Bytes, new: Bytes) -> None:
    words = np.require(old.view(np.uint32), requirements="A").view()
    words.flags.writeable = False  # so that bytes and arrays share one compiled kernel
    share = max(_SHARE_BYTES // new.shape[1], 1)
    in_place = old.shape == new.shape and ((steps["source"] == steps["target"]) & (steps["action"] <= SWAP)).all()
    masks = _masks(steps, words.shape[1]) if in_place else None

    def run_share(start: int) -> None:
        before, after = words[start : start + share], new[start : start + share].view(np.uint32)
        if masks is None:
            _run_steps(steps, before, after)
        else:
            _run_masks(*masks, before.reshape(-1), after.reshape(-1))

    in_parallel(run_share, range(0, len(old), share))


def _masks(steps: Array, stride: int) -> tuple[Array, Array]:
    """The bits to flip and the bytes to swap, over a run of vertices long enough to be worth a loop."""
    flips, swaps = np.zeros((2, stride), np.uint32)
    for action, _, target, count, *_ in steps.tolist():
        flips[target : target + count] = _SIGN_BITS * (action == FLIP)
        swaps[target : target + count] = _BYTES_0_AND_2 * (action == SWAP)
    vertices = 16 * max(64 // stride, 1)
    return np.tile(flips, vertices), np.tile(swaps, vertices)


@kernel
def _run_masks(flips: Array, swaps: Array, old: Array, new: Array) -> None:
    """Where nothing moves, the buffer is one flat run of DWORDs, which LLVM vectorises."""
    for start in range(0, len(old), len(flips)):
        before, after = old[start : start + len(flips)], new[start : start + len(flips)]
        for index in range(len(before)):
            word = before[index]
            turned = np.uint32(word << np.uint32(16)) | word >> np.uint32(16)
            after[index] = word ^ flips[index] ^ ((word ^ turned) & swaps[index])


@kernel
def _run_steps(steps: Array, old: Array, new: Array) -> None:
    for start in range(0, len(old), _BLOCK):
        before, after = old[start : start + _BLOCK], new[start : start + _BLOCK]
        for index in range(len(steps)):
            step = steps[index]
            if step.action == COPY and step.count == 4:
                _copy_four(step, before, after)
            elif step.action <= FLIP:
                _copy_few(step, before, after)
            elif step.action == SWAP:
                _swap(step, before, after)
            elif step.action == UNPACK:
                _unpack(step, before, after)
            elif step.action == FLOATS:
                _widen_integers(step, before, after)
            else:
                _widen_halves(step, before, after)


@inline
def _copy_four(step: Step, old: Array, new: Array) -> None:
    source, target = step.source, step.target
    for vertex in range(len(old)):
        store(new, vertex * new.shape[1] + target, load(old, vertex * old.shape[1] + source, 4))


@inline
def _copy_few(step: Step, old: Array, new: Array) -> None:
    source, target, count = step.source, step.target, step.count
    flips = np.uint32(_SIGN_BITS if step.action == FLIP else 0)
    if count >= 2:
        for vertex in range(len(old)):
            store(new, vertex * new.shape[1] + target, load(old, vertex * old.shape[1] + source, 2) ^ flips)
    if count != 2:
        source, target = source + count - 1, target + count - 1
        for vertex in range(len(old)):
            store(new, vertex * new.shape[1] + target, load(old, vertex * old.shape[1] + source, 1) ^ flips)


@inline
def _swap(step: Step, old: Array, new: Array) -> None:
    source, target = step.source, step.target
    for vertex in range(len(old)):
        word = reinterpret(load(old, vertex * old.shape[1] + source, 1), np.uint8)
        store(new, vertex * new.shape[1] + target, reinterpret(_swap_bytes(word), np.uint32))


@inline
def _unpack(step: Step, old: Array, new: Array) -> None:
    source, target = step.source, step.target
    to_top, one = vector_of(np.int16, (64, 16, 4, 0)), vector_of(np.int16, (0, 0, 0, 1))
    mask = full(np.int16, 4, step.mask[0])
    for vertex in range(len(old)):
        word = reinterpret(load(old, vertex * old.shape[1] + source, 1), np.uint8)
        fields = (reinterpret(_byte_pairs(word), np.int16) * to_top) >> 6
        store(new, vertex * new.shape[1] + target, reinterpret(fields & mask | one, np.uint32))


@inline
def _widen_integers(step: Step, old: Array, new: Array) -> None:
    cut, target, count, divisor = _cutting(step), step.target, step.count, step.divisor
    for vertex in range(len(old)):
        values = convert(_fields(cut, old, vertex), np.float32) / divisor
        _store_some(new, vertex * new.shape[1] + target, reinterpret(values, np.uint32), count)


@inline
def _widen_halves(step: Step, old: Array, new: Array) -> None:
    """A half's bits, moved up, are a float whose exponent is 112 too low. Infinities and NaNs keep theirs full."""
    cut, target, count = _cutting(step), step.target, step.count
    for vertex in range(len(old)):
        halves = reinterpret(_fields(cut, old, vertex), np.uint32)
        magnitude = (halves & 0x7FFF) << 13
        finite = reinterpret(reinterpret(magnitude, np.float32) * 2.0**112, np.uint32)
        values = where((halves & 0x7FFF) < 0x7C00, finite, magnitude | 0x7F800000) | (halves & 0x8000) << 16
        _store_some(new, vertex * new.shape[1] + target, values, count)


@inline
def _cutting(step: Step) -> tuple[int, int, Vector, int, Vector]:
    """Read once, as the compiler cannot know that stores leave the step alone."""
    up, mask = step.up, step.mask
    ups, masks = (
        vector_of(np.int32, (up[0], up[1], up[2], up[3])),
        vector_of(np.int32, (mask[0], mask[1], mask[2], mask[3])),
    )
    return step.source, step.last, ups, step.down, masks


@inline
def _fields(cut: tuple[int, int, Vector, int, Vector], old: Array, vertex: int) -> Vector:
    first, last, up, down, mask = cut
    start = vertex * old.shape[1]
    words = reinterpret(_each_twice(join(load(old, start + first, 1), load(old, start + last, 1))), np.int32)
    return (words << up >> down) & mask


@inline
def _store_some(new: Array, index: int, values: Vector, count: int) -> None:
    if count == 4:
        store(new, index, values)
    elif count == 1:
        store(new, index, _first_one(values))
    else:
        store(new, index, _first_two(values))
        if count == 3:
            store(new, index + 2, _third(values))
