"""AnimationKey objects, and the banks of tracks that they become."""

from collections import defaultdict
from functools import cached_property

import numpy as np

from oldbones import limits
from oldbones.arrays import Array, Floats
from oldbones.formats.x.document import NUMBERS_PER_OBJECT, Document, Node
from oldbones.formats.x.fields import Fields, Misfit
from oldbones.formats.x.frames import Frames
from oldbones.formats.x.kernels import keys as kernels
from oldbones.formats.x.kernels.keys import KIND, MATRIX, SIZE, WIDTHS
from oldbones.formats.x.matrices import Parts, decompose, matrices_at
from oldbones.model import Channel, Interpolation, Tracks
from oldbones.notices import Kind

_KINDS = {Channel.ROTATION: kernels.ROTATION, Channel.SCALE: kernels.SCALE, Channel.TRANSLATION: kernels.POSITION}
_VISIBLE_SHEAR = 0.02
_NUMBERS_PER_KEY = 4  # fewer than any key has, so a file that uses each key once repeats nothing


class KeyLists:
    """Every AnimationKey of a file, measured and checked."""

    def __init__(self, document: Document, nodes: list[Node]) -> None:
        self.document = document
        self.measures, verdicts = np.zeros((len(nodes), 4), np.int64), np.empty(len(nodes), np.int64)
        kernels.measure_lists(document.numbers, document.table.take(nodes, axis=1), self.measures, verdicts)
        for index in verdicts.nonzero()[0].tolist():
            fields = Fields(document, nodes[index])  # which refuses stray words
            if verdicts[index] == kernels.MALFORMED:
                raise _explain(fields)
            document.warn(Kind.REPAIRED, fields.node, f"holds {self.measures[index, SIZE]:,} keys, against its count")
        self.by_animation = defaultdict[Node, list[int]](list)  # rows of `measures`
        for index, node in enumerate(nodes):
            self.by_animation[document.parents[node]].append(index)


def _explain(fields: Fields) -> Misfit:
    stored, count = fields.count("the type of key"), fields.count("the number of keys")
    if stored > kernels.LAST_TYPE:
        return Misfit(fields, f"{stored} is not a type of key", fields.at - 2)
    needed, width = WIDTHS[min(stored, MATRIX)], None
    for key in range(fields.left):
        what = f"key {key:,} of {count:,}"
        if abs(fields.take(1, what).item()) >= 1 << 32:
            return Misfit(fields, f"{what} has a tick that does not fit in 32 bits", fields.at - 1)
        found = fields.count(f"the number of values in {what}")
        width = width or max(found, needed)
        if found != width:
            return Misfit(fields, f"{what} has {found:,} values, not {width}", fields.at - 1)
        fields.take(width, what)
    return Misfit(fields, "is malformed")


class Keys:
    """The keys of one clip, by bone. Their ticks are read at once, and their values on first use."""

    def __init__(self, lists: KeyLists, frames: Frames, name: str, targets: list[tuple[int, Node]]) -> None:
        """`targets` pairs each bone with an Animation that moves it. There is at least one."""
        self._document, self._frames, self._name = lists.document, frames, name
        chosen = [(bone, lists.by_animation[animation]) for bone, animation in sorted(targets)]
        lists.document.repeat(NUMBERS_PER_OBJECT * sum(len(rows) for _, rows in chosen))
        bones = [bone for bone, rows in chosen for _ in rows]
        measures = lists.measures.take([row for _, rows in chosen for row in rows], axis=0)
        count = int(measures[:, SIZE].sum())
        limits.KEYS.check(count, lists.document.origin)
        lists.document.repeat(_NUMBERS_PER_KEY * count)
        self.ticks, self._places = np.empty(count), np.empty(count, np.int64)
        kernels.list_keys(lists.document.numbers, measures, self.ticks, self._places)
        self._bones = np.array(bones, np.int32).repeat(measures[:, SIZE])
        self._kinds = measures[:, KIND].repeat(measures[:, SIZE])

    def tracks(self, channel: Channel, ticks_per_second: float) -> Tracks | None:
        if channel not in _KINDS:
            return None
        keys, values = self._keys_and_values(channel)
        bones, ticks = self._bones.take(keys), self.ticks.take(keys)
        bone_count = len(self._frames.names)
        starts = np.empty(bone_count + 1, np.int32)
        if not kernels.find_tracks(bones, ticks, starts):
            order = np.lexsort((ticks, bones))
            ticks, values = ticks[order], values[order]
        interpolation = Interpolation.SLERP if channel is Channel.ROTATION else Interpolation.LINEAR
        return Tracks(
            starts=starts,
            times=ticks / ticks_per_second,
            values=values,
            interpolations=np.full(bone_count, int(interpolation), np.uint8),
            periods=np.full(bone_count, -1.0),
            defaults=_part(self._frames.rest, channel),
        )

    def _keys_and_values(self, channel: Channel) -> tuple[Array, Floats]:
        """The channel's own keys, and its share of the matrix keys."""
        kind = _KINDS[channel]
        keys = (self._kinds == kind).nonzero()[0]
        values = np.empty((len(keys), WIDTHS[kind]), np.float32)
        kernels.gather_values(self._document.numbers, self._places.take(keys), kind, values)
        if not len(self._matrix_keys):
            return keys, values
        if not len(keys):
            return self._matrix_keys, _part(self._matrices, channel)
        keys = np.concatenate([keys, self._matrix_keys])
        order = keys.argsort(kind="stable")
        return keys[order], np.concatenate([values, _part(self._matrices, channel)])[order]

    @cached_property
    def _matrix_keys(self) -> Array:
        keys: Array = (self._kinds == MATRIX).nonzero()[0]
        return keys

    @cached_property
    def _matrices(self) -> Parts:
        parts = decompose(matrices_at(self._document.numbers, self._places.take(self._matrix_keys)))
        if parts.shears.max() > _VISIBLE_SHEAR:
            message = f"{self._document.origin}: animation {self._name}: the shear in its matrix keys is left out"
            self._document.warnings.add(Kind.APPROXIMATED, message)
        return parts


def _part(parts: Parts, channel: Channel) -> Floats:
    if channel is Channel.ROTATION:
        return parts.rotations
    return parts.scales if channel is Channel.SCALE else parts.translations
