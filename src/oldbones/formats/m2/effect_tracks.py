"""The channels of emitters, ribbons, lights and cameras."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from oldbones.arrays import Array, Floats
from oldbones.errors import OldbonesError
from oldbones.formats.m2 import values
from oldbones.formats.m2.axes import to_model_axes
from oldbones.formats.m2.effects import EffectReader
from oldbones.formats.m2.layouts import F32, I8, I16, NONE, SEPARATE_FILES, U8, U16, U32, record
from oldbones.formats.m2.tracks import Timeline
from oldbones.formats.m2.values import ValueKind, decode_tracks
from oldbones.model import Channel, Emission, Emitter, Interpolation, Style, Tracks
from oldbones.notices import Kind

_PACKED_GRAVITY = record(x=I8, y=I8, strength=I16)
_GRAVITY_UNIT = 0.04238648
_STRONGEST_PACKED = 8192  # as a float, anything weaker would be under 1e-19 or past -3e19
_USUAL_FIELD_OF_VIEW = 0.8
_NO_SOURCE = 255.0


@np.errstate(invalid="ignore")
def _gravities(words: Array) -> Floats:
    """A strength downward, or a packed vector. A flag tells which, but converters leave it wrong either way."""
    packed = words.view(_PACKED_GRAVITY)
    x, y, strength = packed["x"] / 128, packed["y"] / 128, packed["strength"].astype(float)
    direction = np.stack([x, y, np.copysign(np.sqrt(np.maximum(1 - x * x - y * y, 0)), strength)], axis=1)
    downward = np.nan_to_num(words.view(F32), posinf=0, neginf=0)[:, None] * (0, 0, -1)
    strength = np.abs(strength)[:, None]
    return to_model_axes(np.where(strength < _STRONGEST_PACKED, direction * strength * _GRAVITY_UNIT, downward))


def _whole_numbers(numbers: Array) -> Floats:
    return numbers[:, None].astype(np.float32)


_NUMBER = ValueKind(np.dtype((F32, (1,))), (0.0,))
_SWITCH = ValueKind(U8, (1.0,), _whole_numbers, Interpolation.STEP)


class _Bank(NamedTuple):
    table: str
    fields: tuple[str, ...]
    kind: ValueKind


EFFECT_CHANNELS = {
    Channel.EMISSION: _Bank("particles", tuple(member.name.lower() for member in Emission), _NUMBER),
    Channel.EMISSION_RATE: _Bank("particles", ("rate",), _NUMBER),
    Channel.EMISSION_SWITCH: _Bank("particles", ("enabled",), _SWITCH),
    Channel.GRAVITY: _Bank("particles", ("gravity",), ValueKind(U32, (0.0, 0.0, 0.0), _gravities)),
    Channel.RIBBON_COLOR: _Bank("ribbons", ("color",), values.COLOR),
    Channel.RIBBON_ALPHA: _Bank("ribbons", ("alpha",), values.FRACTION),
    Channel.RIBBON_HEIGHT: _Bank("ribbons", ("above", "below"), _NUMBER),
    Channel.RIBBON_CELL: _Bank("ribbons", ("cell",), ValueKind(U16, (0.0,), _whole_numbers, Interpolation.STEP)),
    Channel.RIBBON_SWITCH: _Bank("ribbons", ("enabled",), _SWITCH),
    Channel.LIGHT_COLOR: _Bank("lights", ("ambient_color", "diffuse_color"), replace(values.COLOR, default=(0, 0, 0))),
    Channel.LIGHT_LEVEL: _Bank("lights", ("ambient_level", "diffuse_level"), replace(_NUMBER, default=(1.0,))),
    Channel.LIGHT_SWITCH: _Bank("lights", ("enabled",), _SWITCH),
    Channel.CAMERA_PATH: _Bank("cameras", ("eye", "target"), values.POSITION),
    Channel.CAMERA_LENS: _Bank("cameras", ("roll", "zoom"), _NUMBER),
}


def effect_tracks(reader: EffectReader, timeline: Timeline, sequences: list[int], channel: Channel) -> Tracks | None:
    """Keys that cannot be read leave their tracks at the defaults, with a warning."""
    bank, m2 = EFFECT_CHANNELS[channel], timeline.m2
    if not m2.body.count(bank.table) or not len(records := reader.records(bank.table)):
        return None
    field = channel.name.lower().replace("_", " ")

    def decode(fields: tuple[str, ...]) -> Tracks:
        tracks = np.zeros((len(records), len(bank.fields)), m2.layouts.track)
        for column, name in enumerate(fields):
            if name in (records.dtype.names or ()):
                tracks[:, column] = records[name]
        tracks["loop"][tracks["times"]["count"] == 0] = NONE
        if bank.table == "cameras":
            defaults = np.tile(_camera_defaults(records, channel), (len(sequences), 1))
            return _splines(timeline, field, np.tile(tracks.ravel(), len(sequences)), bank.kind, sequences, defaults)
        decoded = decode_tracks(timeline, field, m2.body, tracks.ravel(), bank.kind, sequences)
        if channel is Channel.EMISSION:
            return _with_true_sources(decoded, reader.extras["source_height"], len(records))
        return _in_emitter_axes(decoded, reader.effects().emitters) if channel is Channel.GRAVITY else decoded

    try:
        return decode(bank.fields)
    except OldbonesError:
        m2.warn(Kind.SKIPPED, field, "the keys cannot be read, and are left out")
        return decode(())


def _with_true_sources(settings: Tracks, later_heights: Array, emitters: int) -> Tracks:
    """Later files keep the height of an emitter's source in a chunk, and leave a mark in its track."""
    owners, members = np.divmod(np.arange(len(settings)) % (emitters * len(Emission)), len(Emission))
    is_height = members == Emission.SOURCE_HEIGHT
    is_moved = is_height & (owners < len(later_heights))
    defaults = settings.defaults.copy()
    defaults[is_moved, 0] = later_heights[owners[is_moved]]
    tracks = np.arange(len(settings)).repeat(settings.key_counts)
    is_void = is_moved[tracks] | (is_height[tracks] & (settings.values[:, 0] == _NO_SOURCE))
    return replace(settings, values=np.where(is_void[:, None], defaults[tracks], settings.values), defaults=defaults)


def _in_emitter_axes(gravities: Tracks, emitters: tuple[Emitter, ...]) -> Tracks:
    """Particles that move with their emitter feel gravity in its axes: a quarter turn from the bone's."""
    is_attached = np.resize([Style.ATTACHED in emitter.style for emitter in emitters], len(gravities))
    turned = gravities.values[:, ::-1] * np.array([1, 1, -1], np.float32)
    values = np.where(is_attached.repeat(gravities.key_counts)[:, None], turned, gravities.values)
    return replace(gravities, values=values)


def _camera_defaults(cameras: Array, channel: Channel) -> Floats:
    if channel is Channel.CAMERA_PATH:
        return np.zeros((2 * len(cameras), 3), np.float32)
    angles = np.zeros((len(cameras), 2), np.float32)
    angles[:, 1] = cameras["field_of_view"] if "field_of_view" in (cameras.dtype.names or ()) else _USUAL_FIELD_OF_VIEW
    return angles.reshape(-1, 1)


def _splines(
    timeline: Timeline, field: str, tracks: Array, kind: ValueKind, sequences: list[int], defaults: Floats
) -> Tracks:
    """Each key of a camera holds a value and two tangents, however it is interpolated."""
    width = defaults.shape[1]
    keys = timeline.keys(field, timeline.m2.body, tracks, np.dtype((F32, 3 * width)), sequences)
    triples = kind.decode(keys.values.reshape(-1, width)).reshape(-1, 3, width)
    interpolations = np.minimum(tracks["interpolation"], Interpolation.HERMITE)
    # Tangents that nothing reads are sometimes left as noise.
    tangents = np.where(np.isfinite(triples[:, 1:]), triples[:, 1:], 0)
    # Before version 264, a sequence's keys may lie outside it.
    duration = (
        timeline.sequences[sequences[0]].duration
        if timeline.m2.version < SEPARATE_FILES and timeline.sequences
        else np.inf
    )
    times = np.where((keys.periods < 0).repeat(np.diff(keys.starts)), keys.times.clip(0, duration), keys.times)
    return Tracks(keys.starts, times, triples[:, 0], interpolations, keys.periods, defaults, tangents)
