"""Gathering one sequence's keys from many tracks at once."""

from typing import NamedTuple

import numpy as np

from oldbones import limits
from oldbones.arrays import Array, Bools, Doubles
from oldbones.binary import Binary
from oldbones.formats.m2.blocks import Block, read_chunks
from oldbones.formats.m2.companions import open_binary
from oldbones.formats.m2.file import M2File, Rig
from oldbones.formats.m2.layouts import ARRAY, NONE, RANGE, SEPARATE_FILES, U32, Layout
from oldbones.formats.m2.sequences import Sequence, read_sequences
from oldbones.notices import Kind

_ANIMATION_CHUNKS = (b"AFM2", b"AFSA", b"AFSB")
_PAIR = np.dtype((U32, 2))

type Stores = list[tuple[Binary, Bools | None]]  # the bytes that hold keys, each with the tracks that it serves


class Keys(NamedTuple):
    """The keys of N tracks, end to end, with their values as they are stored."""

    starts: Array  # (N + 1,)
    times: Doubles  # seconds from the start of the sequence, or of the track's own loop; never falling in a track
    values: Array
    periods: Doubles  # (N,): seconds for a track on a global sequence, else -1


class _Runs(NamedTuple):
    """Where each track's keys are."""

    counts: Array
    time_offsets: Array
    value_offsets: Array


class Timeline:
    """The sequences of one rig, and the keys that any tracks have for them."""

    def __init__(self, m2: M2File, rig: Rig) -> None:
        self.m2 = m2
        self.rig = rig
        self.sequences = read_sequences(m2, rig)
        self._starts = np.array([sequence.start for sequence in self.sequences], np.int64)
        self._last_file: tuple[Sequence, Binary] | None = None
        self._key_counts: dict[tuple[str, int], int] = {}
        self._total_keys = 0

    def keys(self, field: str, block: Block, tracks: Array, value: Layout, sequences: list[int]) -> Keys:
        """The keys of `tracks`, which are records of `block`, during the sequences with these indices.

        `tracks` is repeated for each sequence. There may be several only if all are `plain`.
        A track has no keys where they would come from a missing .anim.
        """
        owner = self.owner(sequences[0])
        is_global = tracks["loop"] != NONE
        owners = np.repeat([self.sequences[n].owner for n in sequences] if owner else 0, len(tracks) // len(sequences))
        runs, stores = self._locate(field, block, tracks, value, owners, is_global)
        starts = np.zeros(len(tracks) + 1, np.int64)
        runs.counts.cumsum(out=starts[1:])
        periods = self._periods(field, block, tracks, is_global)
        if not starts[-1]:
            return Keys(starts, np.empty(0), np.empty(0, value), periods)
        self._reserve(field, sequences[0], int(starts[-1]))
        places = np.arange(starts[-1]) - starts[:-1].repeat(runs.counts)  # of each key in its own track
        stamps = _gather_runs(f"{field} times", stores, U32, runs.time_offsets, runs.counts, places).astype(np.int64)
        values = _gather_runs(f"{field} values", stores, value, runs.value_offsets, runs.counts, places)
        if owner and self.m2.version < SEPARATE_FILES:
            stamps -= np.where(is_global, 0, self._starts[owners]).repeat(runs.counts)
        if np.count_nonzero(places[1:][stamps[1:] < stamps[:-1]]):
            self.m2.warn(Kind.REPAIRED, field, "some keys are earlier than the key before them, and were delayed")
            stamps = _never_falling(stamps, runs.counts)
        # Exporters put constants on a loop of no length. It is only irregular if there is something to play.
        if np.count_nonzero(runs.counts[periods <= 0 if owner and not owner.duration else periods == 0] > 1):
            self.m2.warn(Kind.REPAIRED, "sequences", "a loop has no length, so its tracks hold still")
        return Keys(starts, stamps / 1000, values, periods)

    def owner(self, sequence: int) -> Sequence | None:
        """The sequence whose keys this one plays. None if the model has no sequences."""
        return self.sequences[self.sequences[sequence].owner] if self.sequences else None

    def _reserve(self, field: str, sequence: int, count: int) -> None:
        """Any number of tracks and sequences can point at the same bytes, so the file's size bounds nothing."""
        limits.KEYS.check(count, f"{self.m2.origin}: {field}")
        total = self._total_keys + count - self._key_counts.get((field, sequence), 0)
        limits.ALL_KEYS.check(total, f"{self.m2.origin}: {field}")
        self._total_keys, self._key_counts[field, sequence] = total, count

    def plain(self, sequence: Sequence) -> bool:
        """Whether its keys are in the model's file, and it has some length."""
        owner, first = self.sequences[sequence.owner], self.sequences[self.sequences[0].owner]
        return owner.duration > 0 and not (owner.file_name or first.file_name)

    def _locate(
        self, field: str, block: Block, tracks: Array, value: Layout, owners: Array, is_global: Bools
    ) -> tuple[_Runs, Stores]:
        if self.m2.version < SEPARATE_FILES:
            return _ranged_runs(field, block.binary, tracks, value, owners, is_global), [(block.binary, None)]
        inner = _inner_arrays(tracks, owners, is_global)
        runs = _nested_runs(field, block.binary, tracks, inner)
        if any(owner and owner.file_name for owner in (self.owner(0), self.owner(owners.max(initial=0)))):
            return runs, self._stores(block, runs, inner, is_global)
        return runs, [(block.binary, None)]

    def _stores(self, block: Block, runs: _Runs, inner: Array, is_global: Bools) -> Stores:
        """Empties the runs whose file is missing."""
        stores: Stores = []
        in_block = np.ones(len(inner), bool)
        for index in {0, int(inner.max(initial=0))}:
            sequence = self.sequences[self.sequences[index].owner]
            served = (inner == index) & ~is_global & (runs.counts > 0)
            if sequence.file_name and served.any():
                in_block &= ~served
                if sequence.file:
                    stores.append((self._animation_data(sequence, block), served))
                else:
                    runs.counts[served] = 0
        return [*stores, (block.binary, in_block if stores else None)]

    def _animation_data(self, sequence: Sequence, block: Block) -> Binary:
        """A clip's channels are decoded one after another, so only the last file is kept."""
        last = self._last_file
        if last is None or last[0] is not sequence:
            assert sequence.file
            last = self._last_file = sequence, open_binary(sequence.file)
        binary = last[1]
        if binary.data[:4].tobytes() not in _ANIMATION_CHUNKS:
            return binary
        chunks = read_chunks(binary)
        tag = b"AFM2" if block is self.m2.body else b"AFSB" if block is self.rig.bones else b"AFSA"
        if tag not in chunks and b"AFM2" not in chunks:
            raise binary.error(f"chunk {tag.decode()}", "is absent")
        return chunks[tag if tag in chunks else b"AFM2"]

    def _periods(self, field: str, block: Block, tracks: Array, is_global: Bools) -> Doubles:
        periods = np.full(len(tracks), -1.0)
        if np.count_nonzero(is_global):
            lengths = (block if block.count("loops") else self.rig.sequences).table("loops")
            loops = tracks["loop"][is_global]
            if loops.max() >= len(lengths):
                self.m2.warn(Kind.REPAIRED, field, "a global sequence is past the table's end, so its track is held")
            periods[is_global] = np.concatenate([lengths, [0]]).take(loops, mode="clip") / 1000
        return periods


def _never_falling(stamps: Array, counts: Array) -> Array:
    """Lifting each track above the one before lets one pass mend them all."""
    lifts = (np.arange(len(counts)) << 34).repeat(counts)
    return np.asarray(np.maximum.accumulate(stamps + lifts) - lifts)


def _inner_arrays(tracks: Array, owners: Array, is_global: Bools) -> Array:
    return np.asarray((~is_global & (tracks["times"]["count"] > owners)) * owners)


def _nested_runs(field: str, binary: Binary, tracks: Array, inner: Array) -> _Runs:
    """From version 264, a track has an array of keys for each sequence."""
    times, values = tracks["times"], tracks["values"]
    present = np.minimum(times["count"], values["count"]) > inner
    positions = (np.array([times["offset"], values["offset"]]) + inner * ARRAY.itemsize) * present
    pairs = _gather(field, binary, _PAIR, positions).astype(np.int64)
    return _Runs(np.minimum(pairs[0, :, 0], pairs[1, :, 0]) * present, pairs[0, :, 1], pairs[1, :, 1])


def _ranged_runs(field: str, binary: Binary, tracks: Array, value: Layout, owners: Array, is_global: Bools) -> _Runs:
    """Before version 264, a track has one array of keys, and each sequence has an inclusive range of them."""
    ranges, times, values = tracks["ranges"], tracks["times"], tracks["values"]
    totals = np.minimum(times["count"], values["count"]).astype(np.int64)
    ranged = ~is_global & (ranges["count"] > 0) & (totals > 0)
    chosen = np.where(ranges["count"] > owners, owners, 0)
    spans = _gather(field, binary, RANGE, (ranges["offset"] + chosen * RANGE.itemsize) * ranged)
    firsts = np.minimum(spans["first"], totals - 1) * ranged
    lasts = np.where(ranged, np.clip(spans["last"], firsts, totals - 1), totals - 1)
    return _Runs(lasts - firsts + 1, times["offset"] + firsts * 4, values["offset"] + firsts * value.itemsize)


def _gather_runs(field: str, stores: Stores, layout: Layout, offsets: Array, counts: Array, places: Array) -> Array:
    positions = offsets.repeat(counts) + places * layout.itemsize
    if len(stores) == 1:
        return _gather(field, stores[0][0], layout, positions)
    gathered = np.empty(len(positions), layout)
    for binary, served in stores:
        assert served is not None
        rows = served.repeat(counts)
        gathered[rows] = _gather(field, binary, layout, positions[rows])
    return gathered


def _gather(field: str, binary: Binary, layout: Layout, positions: Array) -> Array:
    """The record at each byte position, aligned or not."""
    if not positions.size:
        return np.empty(positions.shape, layout)
    size = layout.itemsize
    binary.span(field, positions.max(), size)
    at_every_byte: Array = np.ndarray(len(binary) - size + 1, f"V{size}", binary.data, strides=(1,))
    return np.ndarray(positions.shape, layout, at_every_byte[positions])
