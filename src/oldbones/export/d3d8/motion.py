"""The skeleton and its clips, mirrored into Direct3D's left-handed space. Keys are kept, not baked."""

from collections.abc import Iterator, Sequence
from itertools import repeat

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from oldbones.arrays import Array
from oldbones.export.d3d8 import records
from oldbones.export.selection import MATERIAL_CHANNELS
from oldbones.model import Animation, Attachment, Channel, Skeleton, Tracks
from oldbones.model.animation import BONE_CHANNELS
from oldbones.model.series import decode_runs

MIRROR = np.array([1, 1, -1], np.float32)

_CHANNELS = BONE_CHANNELS + MATERIAL_CHANNELS  # as oldbones_d3d8.h numbers them
_MIRRORS = {Channel.TRANSLATION: MIRROR, Channel.ROTATION: np.array([-1, -1, 1, 1], np.float32)}
_MATRIX_MIRROR = np.outer([1, 1, -1, 1], [1, 1, -1, 1])


def point(xyz: ArrayLike) -> records.Numbers:
    return tuple((np.asarray(xyz) * MIRROR).tolist())


@np.errstate(over="ignore", invalid="ignore")
def bones(skeleton: Skeleton) -> list[records.Bone]:
    numbers = (array.tolist() for array in (skeleton.parents, skeleton.billboards, skeleton.ignores))
    origins = map(point, skeleton.rest_origins)
    return list(map(records.Bone, skeleton.names, *numbers, origins, _matrices(skeleton.bone_to_parent), strict=True))


def joints(skeleton: Skeleton) -> list[records.Joint]:
    return list(map(records.Joint, skeleton.joint_bones.tolist(), _matrices(skeleton.mesh_to_bone), strict=True))


def attachment(own: Attachment) -> records.Attachment:
    return records.Attachment(own.name, own.id, own.bone, point(own.offset))


class Keys:
    """The file of keys. An array that several clips have in common is stored once."""

    def __init__(self) -> None:
        self._offsets: dict[bytes, int] = {}
        self._size = 0

    def __bytes__(self) -> bytes:
        return b"".join(self._offsets)

    @np.errstate(over="ignore")
    def add(self, clips: Sequence[Animation]) -> list[records.Clip]:
        by_channel = [
            [bank for count, tracks in decode_runs(clips, channel) for bank in self._banks(channel, tracks, count)]
            for channel in _CHANNELS
        ]
        by_clip = ([bank for bank in banks if bank] for banks in zip(*by_channel, strict=True))
        return [
            records.Clip(clip.name, float(clip.duration), bool(clip.loops), float(clip.blend_time), banks)
            for clip, banks in zip(clips, by_clip, strict=True)
        ]

    def _banks(self, channel: Channel, tracks: Tracks | None, clips: int) -> Iterator[records.Bank | None]:
        """One for each of the clips whose tracks these are."""
        if not tracks:
            yield from repeat(None, clips)
            return
        mirror, count = _MIRRORS.get(channel, 1), len(tracks) // clips
        defaults, values = tracks.defaults * mirror, tracks.values * mirror
        for first in range(0, len(tracks), count):
            own, starts = slice(first, first + count), tracks.starts[first : first + count + 1]
            keys = slice(starts[0], starts[-1])
            yield records.Bank(
                _CHANNELS.index(channel),
                track_count=count,
                width=defaults.shape[1],
                starts=self._store(starts - starts[0], "<i4"),
                interpolations=self._store(tracks.interpolations[own], "<i4"),
                periods=self._store(tracks.periods[own]),
                defaults=self._store(defaults[own]),
                times=self._store(tracks.times[keys]),
                values=self._store(values[keys]),
                tangents=None if tracks.tangents is None else self._store(tracks.tangents[keys] * mirror),
            )

    def _store(self, array: Array, kind: DTypeLike = "<f4") -> int:
        data = array.astype(kind).tobytes()
        if data not in self._offsets:
            self._offsets[data] = self._size
            self._size += len(data)
        return self._offsets[data]


def _matrices(matrices: Array) -> list[records.Numbers]:
    return [tuple(numbers) for numbers in (matrices * _MATRIX_MIRROR).mT.reshape(-1, 16).tolist()]
