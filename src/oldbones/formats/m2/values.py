"""From stored keys to the model's tracks."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from oldbones.arrays import Array, Floats
from oldbones.formats.m2.axes import to_model_axes
from oldbones.formats.m2.blocks import Block
from oldbones.formats.m2.layouts import F32, I16, SEPARATE_FILES, U16, VECTOR, Layout
from oldbones.formats.m2.tracks import Timeline
from oldbones.formats.m2.windows import within
from oldbones.model import Interpolation, Tracks
from oldbones.notices import Kind

_IDENTITY = (0.0, 0.0, 0.0, 1.0)


@dataclass(frozen=True)
class ValueKind:
    """How one kind of track stores its values."""

    layout: Layout
    default: tuple[float, ...]  # the value of a track with no keys
    decode: Callable[[Array], Floats] = np.asarray
    smooth: Interpolation = Interpolation.LINEAR  # for every track that does not step: only cameras have splines


def _unpack_rotations(packed: Array) -> Floats:
    return _usable_rotations(to_model_axes(packed) * np.float32(2 / 65535) - np.float32(1))


def _usable_rotations(quaternions: Floats) -> Floats:
    """The client's matrix for a zero quaternion is the identity, but normalising one gives noise."""
    quaternions[np.einsum("ij,ij->i", quaternions, quaternions) < 1e-6] = _IDENTITY
    return quaternions


def _fractions(fixed: Array) -> Floats:
    return np.asarray(fixed[:, None] / 32767, np.float32)


_QUATERNION = np.dtype((F32, 4))
POSITION = ValueKind(VECTOR, (0.0, 0.0, 0.0), to_model_axes)
SCALE = ValueKind(VECTOR, (1.0, 1.0, 1.0), to_model_axes)
PACKED_ROTATION = ValueKind(np.dtype((U16, 4)), _IDENTITY, _unpack_rotations, Interpolation.NLERP)
# Unlike packed rotations, these sometimes change sign from one key to the next.
FLOAT_ROTATION = ValueKind(_QUATERNION, _IDENTITY, lambda q: _usable_rotations(to_model_axes(q)), Interpolation.SLERP)
COLOR = ValueKind(VECTOR, (1.0, 1.0, 1.0))
FRACTION = ValueKind(I16, (1.0,), _fractions)
UV_OFFSET = ValueKind(VECTOR, (0.0, 0.0, 0.0))
UV_ROTATION = ValueKind(_QUATERNION, _IDENTITY, _usable_rotations, Interpolation.NLERP)
UV_SCALE = ValueKind(VECTOR, (1.0, 1.0, 1.0))


def decode_tracks(
    timeline: Timeline,
    field: str,
    block: Block,
    tracks: Array,
    kind: ValueKind,
    sequences: list[int],
    *,
    defaults: Floats | None = None,
    offsets: Floats | None = None,
) -> Tracks:
    """A bank of tracks for each sequence in turn. `offsets`, (N, C), is added to each track's values and default."""
    if len(sequences) > 1:
        tracks = np.frombuffer(tracks.tobytes() * len(sequences), tracks.dtype)
        defaults, offsets = (
            None if rows is None else np.tile(rows, (len(sequences), 1)) for rows in (defaults, offsets)
        )
    keys = timeline.keys(field, block, tracks, kind.layout, sequences)
    if keys.values.dtype.kind == "f" and not np.isfinite(keys.values).all():
        timeline.m2.warn(Kind.REPAIRED, field, "some keys are not numbers, and were given the default value")
        keys.values[~np.isfinite(keys.values).all(axis=1)] = kind.default
    interpolations = (tracks["interpolation"] != 0) * np.uint8(kind.smooth)
    values = kind.decode(keys.values)
    if defaults is None:
        defaults = np.array([kind.default], np.float32).repeat(len(tracks), axis=0)
    if offsets is not None:
        counts = keys.starts[1:] - keys.starts[:-1]
        with np.errstate(over="ignore"):  # the model refuses what overflows
            values, defaults = values + offsets.repeat(counts, axis=0), defaults + offsets
    decoded = Tracks(keys.starts, keys.times, values, interpolations, keys.periods, defaults)
    if timeline.m2.version < SEPARATE_FILES and timeline.sequences:
        durations = [timeline.sequences[number].duration for number in sequences]
        return within(decoded, np.repeat(durations, len(tracks) // len(sequences)))
    return decoded
