"""Gathering one sequence's keys from many tracks at once."""

from functools import cached_property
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
        self._last_file: tuple[Sequence, Binary] | None = None

    def keys(self, field: str, block: Block, tracks: Array, value: Layout, sequence: int) -> Keys:
        """The keys of `tracks`, which are records of `block`, during the sequence with this index.

        A track has no keys where they would come from a missing .anim.
        """
        owner = self.sequences[self.sequences[sequence].owner] if self.sequences else None
        number = owner.number if owner else 0
        is_global = tracks["loop"] != NONE
        if self.m2.version < SEPARATE_FILES:
            runs = _ranged_runs(field, block.binary, tracks, value, number, is_global)
            stores = [(block.binary, None)]
        else:
            inner = np.where(is_global | (tracks["times"]["count"] <= number), 0, number)
            runs = _nested_runs(field, block.binary, tracks, inner)
            stores = self._stores(block, runs, inner, is_global)
        limits.KEYS.check(runs.counts.sum(), f"{block.binary.origin}: {field}")
        starts = np.zeros(len(tracks) + 1, np.int64)
        runs.counts.cumsum(out=starts[1:])
        stamps = _gather_runs(f"{field} times", stores, U32, runs.time_offsets, runs.counts, starts).astype(np.int64)
        values = _gather_runs(f"{field} values", stores, value, runs.value_offsets, runs.counts, starts)
        if owner and owner.start:
            stamps -= np.where(is_global, 0, owner.start).repeat(runs.counts)
        times = self._in_order(field, stamps, runs.counts) / 1000
        periods = self._periods(field, block, tracks, is_global)
        # Exporters put constants on a loop of no length. It is only irregular if there is something to play.
        stalled = periods <= 0 if owner and not owner.duration else periods == 0
        if stalled.any() and (runs.counts[stalled] > 1).any():
            self.m2.warn(Kind.REPAIRED, "sequences", "a loop has no length, so its tracks hold still")
        return Keys(starts, times, values, periods)

    def _stores(self, block: Block, runs: _Runs, inner: Array, is_global: Bools) -> list[tuple[Binary, Bools | None]]:
        """The bytes that hold the keys, each with the tracks that it serves. Empties the runs that have none."""
        if not self._has_files:
            return [(block.binary, None)]
        stores: list[tuple[Binary, Bools | None]] = []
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

    @cached_property
    def _has_files(self) -> bool:
        return any(sequence.file_name for sequence in self.sequences)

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
        if is_global.any():
            lengths = (block if block.count("loops") else self.rig.sequences).table("loops")
            loops = tracks["loop"][is_global]
            if loops.max() >= len(lengths):
                self.m2.warn(Kind.REPAIRED, field, "a global sequence is past the table's end, so its track is held")
            periods[is_global] = np.append(lengths, 0).take(loops, mode="clip") / 1000
        return periods

    def _in_order(self, field: str, stamps: Array, counts: Array) -> Array:
        # Lifting each track above the one before lets one pass check and mend them all.
        lifts = (np.arange(len(counts)) << 34).repeat(counts)
        lifted = stamps + lifts
        if (lifted[1:] >= lifted[:-1]).all():
            return stamps
        self.m2.warn(Kind.REPAIRED, field, "some keys are earlier than the key before them, and were delayed")
        mended: Array = np.maximum.accumulate(lifted) - lifts
        return mended


def _nested_runs(field: str, binary: Binary, tracks: Array, inner: Array) -> _Runs:
    """From version 264, a track has an array of keys for each sequence."""
    times, values = tracks["times"], tracks["values"]
    present = np.minimum(times["count"], values["count"]) > inner
    steps = inner * ARRAY.itemsize
    pairs = _gather(field, binary, ARRAY, np.stack([times["offset"] + steps, values["offset"] + steps]) * present)
    time_offsets, value_offsets = pairs["offset"].astype(np.int64)
    return _Runs(pairs["count"].min(axis=0).astype(np.int64) * present, time_offsets, value_offsets)


def _ranged_runs(field: str, binary: Binary, tracks: Array, value: Layout, sequence: int, is_global: Bools) -> _Runs:
    """Before version 264, a track has one array of keys, and each sequence has an inclusive range of them."""
    ranges, times, values = tracks["ranges"], tracks["times"], tracks["values"]
    totals = np.minimum(times["count"], values["count"]).astype(np.int64)
    ranged = ~is_global & (ranges["count"] > 0) & (totals > 0)
    chosen = np.where(ranges["count"] > sequence, sequence, 0)
    spans = _gather(field, binary, RANGE, (ranges["offset"] + chosen * RANGE.itemsize) * ranged)
    firsts = np.minimum(spans["first"], totals - 1) * ranged
    lasts = np.where(ranged, np.clip(spans["last"], firsts, totals - 1), totals - 1)
    return _Runs(lasts - firsts + 1, times["offset"] + firsts * 4, values["offset"] + firsts * value.itemsize)


def _gather_runs(
    field: str, stores: list[tuple[Binary, Bools | None]], layout: Layout, offsets: Array, counts: Array, starts: Array
) -> Array:
    size, total = layout.itemsize, int(starts[-1])
    positions = (offsets - starts[:-1] * size).repeat(counts) + np.arange(0, total * size, size)
    if len(stores) == 1:
        return _gather(field, stores[0][0], layout, positions)
    gathered = np.empty(total, layout)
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
