"""The sequence table: how long each animation is, and where its keys are."""

from typing import NamedTuple

from oldbones import limits
from oldbones.files.source import File
from oldbones.formats.m2.file import M2File, Rig
from oldbones.formats.m2.layouts import SEPARATE_FILES, SequenceFlag
from oldbones.notices import Kind

# Standing, walking, swimming, dancing and the like: the client loops these whatever their flags say.
_ALWAYS_LOOPING = frozenset({0, 4, 5, 13, 41, 42, 43, 44, 45, 69, 119, 120, 143, 223})
_ALIAS, _PLAY_ONCE = SequenceFlag.ALIAS.value, SequenceFlag.PLAY_ONCE.value


class Sequence(NamedTuple):
    number: int  # its place in the table
    id: int
    variation: int
    start: int  # milliseconds; 0 unless all sequences share one timeline
    end: int
    flags: int
    speed: float
    frequency: int
    blend_time: int
    owner: int  # the sequence whose keys it plays: itself, unless it is an alias
    file_name: str | None  # of its .anim, if it has one
    file: File | None  # the same, if it was found

    @property
    def duration(self) -> float:
        """In seconds."""
        return max(self.end - self.start, 0) / 1000

    @property
    def loops(self) -> bool:
        return self.id in _ALWAYS_LOOPING or not self.flags & _PLAY_ONCE

    @property
    def file_ending(self) -> str:
        return anim_ending(self.id, self.variation)


def anim_ending(animation_id: int, variation: int) -> str:
    return f"{animation_id:04}-{variation:02}.anim"


def read_sequences(m2: M2File, rig: Rig) -> list[Sequence]:
    table = rig.sequences.table("sequences")
    limits.ANIMATIONS.check(len(table), rig.sequences.binary.origin)
    ids, variations, ends, flags, speeds, frequencies, blend_times, aliases = (
        table[field].tolist()
        for field in ("id", "variation", "end", "flags", "speed", "frequency", "blend_in", "next_alias")
    )
    starts = table["start"].tolist() if m2.version < SEPARATE_FILES else [0] * len(table)
    owners = _owners(m2, flags, aliases)
    names: list[str | None] = [None] * len(table)
    files: list[File | None] = [None] * len(table)
    if m2.version >= SEPARATE_FILES:
        inside = SequenceFlag.KEYS_IN_MODEL if m2.version == SEPARATE_FILES else SequenceFlag.LATER_KEYS_IN_MODEL
        mask = inside.value
        for number, key in enumerate(zip(ids, variations, strict=True)):
            if owners[number] == number and not flags[number] & mask:
                ending = anim_ending(*key)
                names[number] = m2.companions.stem + ending
                files[number] = m2.companions.find(ending, rig.animation_ids.get(key, 0))
    columns = ids, variations, starts, ends, flags, speeds, frequencies, blend_times, owners, names, files
    return list(map(Sequence._make, zip(range(len(table)), *columns, strict=True)))


def _owners(m2: M2File, flags: list[int], aliases: list[int]) -> list[int]:
    """The links form a ring through the real sequence, so it is the flag that ends a walk."""
    owners = {number: number for number, bits in enumerate(flags) if not bits & _ALIAS}
    for first in range(len(flags)):
        walked: dict[int, None] = {}
        number = first
        while number not in owners and number not in walked and number < len(flags):
            walked[number] = None
            number = aliases[number]
        if number not in owners:
            m2.warn(Kind.REPAIRED, "sequences", "an alias leads to no real sequence, so it plays its own keys")
        for alias in walked:
            owners[alias] = owners.get(number, alias) if number not in walked else alias
    return [owners[number] for number in range(len(flags))]
