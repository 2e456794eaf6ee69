"""AnimationKey lists, and the banks of tracks that they become."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from oldbones.arrays import Array, Doubles
from oldbones.formats.x.document import Document, Node
from oldbones.formats.x.fields import Fields, Misfit, right_handed
from oldbones.formats.x.frames import Frames
from oldbones.formats.x.matrices import Parts, decompose, to_model
from oldbones.model import Channel, Interpolation, Tracks
from oldbones.notices import Kind

_ROTATION, _SCALE, _POSITION, _MATRIX = range(4)
_WIDTHS = {_ROTATION: 4, _SCALE: 3, _POSITION: 3, _MATRIX: 16}
_KINDS = {Channel.ROTATION: _ROTATION, Channel.SCALE: _SCALE, Channel.TRANSLATION: _POSITION}
_VISIBLE_SHEAR = 0.02


class KeyList(NamedTuple):
    kind: int
    start: int  # among the file's numbers. Each key is a tick, a count of values, and the values
    size: int
    stride: int


def read_key_list(document: Document, node: Node) -> KeyList:
    fields = Fields(document, node)
    stored_kind, size = fields.count("the type of key"), fields.count("the number of keys")
    if stored_kind > 4:
        raise Misfit(fields, f"{stored_kind} is not a type of key", node.first)
    kind, start = min(stored_kind, _MATRIX), fields.at  # a matrix is documented as 3, and written as 4
    if not fields.left:
        return KeyList(kind, start, 0, 0)
    fields.take(1, "a key")
    width = fields.count("the number of values")
    if width < _WIDTHS[kind]:
        raise Misfit(fields, f"a key of type {stored_kind} needs {_WIDTHS[kind]} values, not {width}", start)
    present, spare = divmod(node.end - start, width + 2)
    if spare:
        raise Misfit(fields, f"needs {size * (width + 2):,} numbers for {size:,} keys, but has {node.end - start:,}")
    if present != size:
        document.warn(Kind.REPAIRED, node, f"counts {size:,} keys, but holds {present:,}")
    return KeyList(_MATRIX if width == _WIDTHS[_MATRIX] else kind, start, present, width + 2)


class Keys:
    """The keys of one clip. Their ticks are read at once, and their values on first use."""

    def __init__(self, document: Document, frames: Frames, name: str, lists: Sequence[tuple[int, KeyList]]) -> None:
        """`lists` pairs each with its bone."""
        self._document, self._frames, self._name = document, frames, name
        bones, kinds, starts, sizes, strides = np.array([(bone, *keys) for bone, keys in lists], np.intp).T
        firsts = sizes.cumsum() - sizes
        self._places = (starts - firsts * strides).repeat(sizes) + np.arange(sizes.sum()) * strides.repeat(sizes)
        self._bones, self._kinds = bones.repeat(sizes), kinds.repeat(sizes)
        self.ticks = document.numbers.take(self._places)
        self.ticks[self.ticks >= 1 << 31] -= 1 << 32  # 3ds Max's times before 0, stored unsigned

    def tracks(self, channel: Channel, ticks_per_second: float) -> Tracks | None:
        if channel not in _KINDS:
            return None
        keys, values = self._own_keys(_KINDS[channel])
        if len(self._matrix_keys):
            keys = np.concatenate([keys, self._matrix_keys])
            values = np.concatenate([values, _part(self._matrices, channel)])
        bones, ticks = self._bones.take(keys), self.ticks.take(keys)
        order = (bones + ticks * 1j).argsort(kind="stable")  # by bone, then by tick; quick when nearly in order
        bone_count = len(self._frames.names)
        interpolation = Interpolation.SLERP if channel is Channel.ROTATION else Interpolation.LINEAR
        return Tracks(
            starts=bones.take(order).searchsorted(np.arange(bone_count + 1)).astype(np.int32),
            times=ticks.take(order) / ticks_per_second,
            values=values.take(order, axis=0),
            interpolations=np.full(bone_count, interpolation, np.uint8),
            periods=np.full(bone_count, -1.0),
            defaults=_part(self._frames.rest, channel),
        )

    def _own_keys(self, kind: int) -> tuple[Array, Array]:
        keys = (self._kinds == kind).nonzero()[0]
        stored = self._values(keys, kind)
        if kind == _ROTATION:
            return keys, _rotations(stored)
        return keys, right_handed(stored) if kind == _POSITION else stored.astype(np.float32)

    def _values(self, keys: Array, kind: int) -> Doubles:
        numbers, width = self._document.numbers, _WIDTHS[kind]
        if not len(keys):
            return np.empty((0, width))
        windows = np.ndarray((len(numbers) - width + 1, width), numbers.dtype, numbers, strides=numbers.strides * 2)
        return windows[self._places.take(keys) + 2]

    @cached_property
    def _matrix_keys(self) -> Array:
        return (self._kinds == _MATRIX).nonzero()[0]

    @cached_property
    def _matrices(self) -> Parts:
        parts = decompose(to_model(self._values(self._matrix_keys, _MATRIX)))
        if parts.shears.max() > _VISIBLE_SHEAR:
            message = f"{self._document.origin}: animation {self._name}: the shear in its matrix keys is left out"
            self._document.warnings.add(Kind.APPROXIMATED, message)
        return parts


def _part(parts: Parts, channel: Channel) -> Array:
    if channel is Channel.ROTATION:
        return parts.rotations
    return parts.scales if channel is Channel.SCALE else parts.translations


def _rotations(stored: Doubles) -> Array:
    """Stored as w, x, y, z and conjugated. Undoing that, then negating the z axis, leaves only z to negate."""
    lengths = np.sqrt(np.vecdot(stored, stored))
    is_zero = lengths == 0
    rotations: Array = (stored[:, [1, 2, 3, 0]] / (lengths + is_zero)[:, None]).astype(np.float32)
    rotations[:, 2] *= -1
    rotations[:, 3] += is_zero
    return rotations
