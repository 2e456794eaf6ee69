"""Writing sequences and tracks."""

from collections import defaultdict
from collections.abc import Callable
from itertools import accumulate
from typing import Any

import numpy as np

from oldbones.arrays import Array
from oldbones.formats.m2.layouts import ARRAY, F32, I16, NONE, RANGE, SEPARATE_FILES, U16, U32, SequenceFlag
from oldbones.sample.builder.blob import Blob, Pair, Row
from oldbones.sample.builder.blueprint import Animated, Blueprint, Keys, Track

type Encoding = Callable[[Array], Array]

_GAP = 3333  # between the sequences of a shared timeline
_FULL_FREQUENCY = 0x7FFF


def floats(values: Array) -> Array:
    return values.astype(F32)


def fractions(values: Array) -> Array:
    return np.asarray(np.rint(values * 32767), I16)


def packed_rotations(values: Array) -> Array:
    return np.asarray(np.rint((values + 1) * 65535 / 2), U16)


class KeyWriter:
    """Writes the tracks of one blob. The keys of external sequences gather in `external`, by sequence index."""

    def __init__(self, blueprint: Blueprint, version: int, blob: Blob) -> None:
        self.blob = blob
        self.external: dict[int, Blob] = defaultdict(Blob)
        self._sequences = blueprint.sequences
        self._shared_timeline = version < SEPARATE_FILES
        self._starts = list(accumulate((sequence.duration + _GAP for sequence in self._sequences), initial=_GAP))

    def is_external(self, index: int) -> bool:
        sequence = self._sequences[index]
        return sequence.external and sequence.alias_of is None and not self._shared_timeline

    def sequence_rows(self, bounds: object) -> list[Row]:
        return [self._sequence_row(index) | {"bounds": bounds} for index in range(len(self._sequences))]

    def track(self, animated: Animated, encode: Encoding = floats) -> tuple[Any, ...]:
        """The track's record."""
        count = max(len(self._sequences), 1)
        if isinstance(animated, Track):
            track = animated
        else:
            track = Track({} if animated is None else {index: {0: animated} for index in range(count)}, interpolation=0)
        runs = [track.keys.get(index, {}) for index in range(count if track.loop is None else 1)] if track.keys else []
        write = self._flat if self._shared_timeline else self._nested
        return track.interpolation, NONE if track.loop is None else track.loop, *write(runs, encode, track.loop is None)

    def _sequence_row(self, index: int) -> dict[str, Any]:
        sequence, sequences = self._sequences[index], self._sequences
        owner = index if sequence.alias_of is None else sequence.alias_of
        start = self._starts[min(owner, len(sequences))] if self._shared_timeline else 0
        variations = [other for other, sibling in enumerate(sequences) if sibling.id == sequence.id]
        flags = SequenceFlag.PLAY_ONCE * sequence.once | SequenceFlag.ALIAS * (sequence.alias_of is not None)
        return {
            "id": sequence.id,
            "variation": sequence.variation,
            "start": start,
            "end": start + sequence.duration,
            "speed": sequence.speed,
            "flags": flags | (0 if self.is_external(index) else SequenceFlag.KEYS_IN_MODEL),
            "frequency": _FULL_FREQUENCY // len(variations),
            "blend_in": sequence.blend_time,
            "next_variation": next((other for other in variations if other > index), -1),
            "next_alias": owner,
        }

    def _nested(self, runs: list[Keys], encode: Encoding, follows_clip: bool) -> tuple[Pair, ...]:
        times, values = [], []
        for index, keys in enumerate(runs):
            outside = follows_clip and index < len(self._sequences) and self.is_external(index)
            blob = self.external[index] if outside else self.blob
            times.append(blob.put(list(keys), U32))
            values.append(blob.put(encode(np.array(list(keys.values()), float))))
        return self.blob.put(times, ARRAY), self.blob.put(values, ARRAY)

    def _flat(self, runs: list[Keys], encode: Encoding, follows_clip: bool) -> tuple[Pair, ...]:
        """A range cannot be empty, so a sequence with no keys of its own holds the key before it."""
        times: list[int] = []
        ranges = []
        for start, keys in zip(self._starts, runs, strict=False):
            first = len(times)
            times += [time + start * follows_clip for time in keys]
            last = max(len(times) - 1, 0)
            ranges.append((min(first, last), last))
        values = encode(np.array([value for keys in runs for value in keys.values()], float))
        return self.blob.put(ranges if follows_clip else [], RANGE), self.blob.put(times, U32), self.blob.put(values)
