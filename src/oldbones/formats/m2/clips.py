"""Sequences as the model's animations, whose channels decode on first use."""

import math
from collections import Counter
from functools import cached_property, partial

import numpy as np

from oldbones.arrays import Array, Floats
from oldbones.errors import OldbonesError
from oldbones.formats.m2 import values
from oldbones.formats.m2.animation_names import animation_name
from oldbones.formats.m2.blocks import Block
from oldbones.formats.m2.effect_tracks import EFFECT_CHANNELS, effect_tracks
from oldbones.formats.m2.effects import EffectReader
from oldbones.formats.m2.file import M2File
from oldbones.formats.m2.layouts import NONE, PACKED_ROTATIONS, SEPARATE_FILES
from oldbones.formats.m2.sequences import Sequence
from oldbones.formats.m2.tracks import Timeline
from oldbones.formats.m2.values import decode_tracks
from oldbones.model import Animation, Channel, Tracks
from oldbones.model.guarantees import BrokenGuarantee
from oldbones.model.series import InSeries
from oldbones.notices import Kind

_MOVED_BY_TRACKS = 0x280  # a bone with neither flag ignores its tracks
_MISSILE_SPEED = 8.0  # slower than most, so that the head is not lost in the picture
_BONE_FIELDS = {
    Channel.TRANSLATION: (0, "bone translation", values.POSITION),
    Channel.ROTATION: (1, "bone rotation", values.PACKED_ROTATION),
    Channel.SCALE: (2, "bone scale", values.SCALE),
}
_UV_FIELDS = {
    Channel.UV_TRANSLATION: ("translation", values.UV_OFFSET),
    Channel.UV_ROTATION: ("rotation", values.UV_ROTATION),
    Channel.UV_SCALE: ("scale", values.UV_SCALE),
}


class Clips:
    """`bone_offsets` is each bone's pivot, seen from its parent's."""

    def __init__(self, m2: M2File, bone_offsets: Floats, effects: EffectReader) -> None:
        self._m2 = m2
        self._effects = effects
        self._bone_offsets = bone_offsets
        timelines = [Timeline(m2, rig) for rig in m2.rigs]
        # The model's own tracks follow the first sequence table. A parent skeleton's sequences move only bones.
        self.timeline = next((timeline for timeline in timelines if timeline.sequences), timelines[0])
        self._played = _own_and_inherited(timelines)
        self._colors, self._weights, self._transforms = map(m2.body.table, ("colors", "weights", "transforms"))
        self._bone_records: dict[Timeline, tuple[Block, Array | None]] = {}

    def animations(self) -> tuple[Animation, ...]:
        names = _unique_names([sequence for _, sequence in self._played])
        return tuple(self._animation(name, *played) for name, played in zip(names, self._played, strict=True))

    def rest(self) -> Animation:
        return Animation("rest", 0.0, partial(self._decode, self.timeline, []))

    def _animation(self, name: str, timeline: Timeline, sequence: Sequence) -> Animation:
        owner = timeline.sequences[sequence.owner]
        speed = sequence.speed if math.isfinite(sequence.speed) else 0.0
        details = {
            "id": sequence.id,
            "variation": sequence.variation,
            "flags": sequence.flags,
            "speed": speed,
            "frequency": sequence.frequency,
            "alias_of": None if owner is sequence else owner.number,
            "file": owner.file_name,
        }
        is_plain = timeline is self.timeline and timeline.plain(sequence)
        return Animation(
            name,
            sequence.duration,
            InSeries(self._decode_plain, sequence.number)
            if is_plain
            else partial(self._decode, timeline, [sequence.number]),
            sequence.loops,
            sequence.blend_time / 1000,
            None if owner.file else owner.file_name,
            details,
            speed or _missile_speed(self._m2.companions.stem, sequence.id),
        )

    def _decode_plain(self, sequences: list[int], channel: Channel) -> Tracks | None:
        return self._decode(self.timeline, sequences, channel)

    def _decode(self, timeline: Timeline, sequences: list[int], channel: Channel) -> Tracks | None:
        """No sequence at all stands for the rest shape."""
        try:
            if not sequences:
                return None if channel in _BONE_FIELDS else self._material_tracks([0], channel)
            has_keys = self._check_file(timeline, timeline.sequences[timeline.sequences[sequences[0]].owner])
            if channel in _BONE_FIELDS:
                return self._bone_tracks(timeline, sequences, channel)
            return self._material_tracks(sequences if has_keys and timeline is self.timeline else [0], channel)
        except BrokenGuarantee as error:
            raise OldbonesError(f"{self._m2.origin}: {channel.name.lower()} tracks: {error}") from error

    def _check_file(self, timeline: Timeline, owner: Sequence) -> bool:
        """Whether the keys are at hand. If not, says so."""
        if owner.file or not owner.file_name:
            return True
        file_id = timeline.rig.animation_ids.get((owner.id, owner.variation), 0)
        places = self._m2.companions.sought(owner.file_ending, file_id)
        outcome = f"so {animation_name(owner.id)} holds the rest pose"
        self._m2.warnings.add(Kind.MISSING, f"animation {owner.file_name} was not found {places}, {outcome}")
        return False

    def _bone_tracks(self, timeline: Timeline, sequences: list[int], channel: Channel) -> Tracks | None:
        if timeline not in self._bone_records:
            self._bone_records[timeline] = self._read_bone_records(timeline)
        block, records = self._bone_records[timeline]
        if records is None:
            return None
        row, field, kind = _BONE_FIELDS[channel]
        if kind is values.PACKED_ROTATION and self._m2.version < PACKED_ROTATIONS:
            kind = values.FLOAT_ROTATION
        offsets = self._bone_offsets if channel is Channel.TRANSLATION else None
        return decode_tracks(timeline, field, block, records[row], kind, sequences, offsets=offsets)

    def _read_bone_records(self, timeline: Timeline) -> tuple[Block, Array | None]:
        """(3, B) tracks, blank for the bones that ignore theirs. None if no bone ever moves, as in most items."""
        block = timeline.rig.bones if timeline.rig.bones.count("bones") else self._m2.holder("bones")
        bones = block.table("bones")[: len(self._bone_offsets)]  # a parent skeleton may have more bones, or fewer
        moved = np.flatnonzero(bones["flags"] & _MOVED_BY_TRACKS)
        if not len(moved):
            return block, None
        layout = self._m2.layouts.track
        whole = f"V{layout.itemsize}"  # NumPy copies records field by field, which is many times slower
        records = np.zeros((3, len(self._bone_offsets)), whole)
        for row, field in enumerate(("translation", "rotation", "scale")):
            records[row, moved] = bones[field].view(whole)[moved]
        tracks = records.view(layout)
        tracks["loop"][tracks["times"]["count"] == 0] = NONE
        return block, tracks

    def _material_tracks(self, sequences: list[int], channel: Channel) -> Tracks | None:
        if channel in EFFECT_CHANNELS:
            return effect_tracks(self._effects, self.timeline, sequences, channel)
        if channel is Channel.TINT:
            field, tracks, kind = "colors", self._colors["tint"], values.COLOR
        elif channel is Channel.OPACITY:
            field, tracks, kind = "opacities", self._opacities, values.FRACTION
        else:
            part, kind = _UV_FIELDS[channel]
            field, tracks = f"texture {part}", self._transforms[part]
        if not len(tracks):
            return None
        defaults = self._tint_defaults(tracks, sequences[0]) if channel is Channel.TINT else None
        return decode_tracks(self.timeline, field, self._m2.body, tracks, kind, sequences, defaults=defaults)

    @cached_property
    def _opacities(self) -> Array:
        return np.frombuffer(self._colors["alpha"].tobytes() + self._weights.tobytes(), self._m2.layouts.track)

    def _tint_defaults(self, tracks: Array, sequence: int) -> Floats | None:
        """The client draws black where a colour has keys for other sequences but none for this one."""
        owner = self.timeline.owner(sequence)
        if self._m2.version < SEPARATE_FILES or (owner and owner.file_name and not owner.file):
            return None
        return np.asarray(tracks["times"]["count"] == 0, np.float32)[:, None].repeat(3, axis=1)


def _missile_speed(model: str, animation: int) -> float:
    """The spell that throws a missile sets its speed. At rest it would have no trail, which is most of its look."""
    name = animation_name(animation)
    flies = name == "InFlight" or (name in ("Stand", "Hold") and "missile" in model.casefold())
    return _MISSILE_SPEED if flies else 0.0


def _own_and_inherited(timelines: list[Timeline]) -> list[tuple[Timeline, Sequence]]:
    played: list[tuple[Timeline, Sequence]] = []
    for timeline in timelines:
        overridden = {sequence.id for _, sequence in played}
        played += [(timeline, sequence) for sequence in timeline.sequences if sequence.id not in overridden]
    return played


def _unique_names(sequences: list[Sequence]) -> list[str]:
    """Stand, Stand_1, Stand_2, ... in order of variation, so that the plain name is always the main one."""
    names = [""] * len(sequences)
    seen: Counter[int] = Counter()
    for place, sequence in sorted(enumerate(sequences), key=lambda entry: entry[1].variation):
        name, earlier = animation_name(sequence.id), seen[sequence.id]
        names[place] = f"{name}_{earlier}" if earlier else name
        seen[sequence.id] += 1
    return names
