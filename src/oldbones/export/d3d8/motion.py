"""The skeleton and its clips, mirrored into Direct3D's left-handed space. Keys are kept, not baked."""

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from oldbones.arrays import Array
from oldbones.export.d3d8 import records
from oldbones.model import Animation, Attachment, Channel, Skeleton, Tracks

MIRROR = np.array([1, 1, -1], np.float32)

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

    def add(self, clip: Animation) -> records.Clip:
        banks = [
            self._bank(number, tracks, _MIRRORS.get(channel, 1))
            for number, channel in enumerate(Channel)
            if (tracks := clip.tracks(channel))
        ]
        return records.Clip(clip.name, float(clip.duration), bool(clip.loops), float(clip.blend_time), banks)

    def _bank(self, channel: int, tracks: Tracks, mirror: Array | int) -> records.Bank:
        return records.Bank(
            channel,
            track_count=len(tracks),
            width=tracks.defaults.shape[1],
            starts=self._store(tracks.starts, "<i4"),
            interpolations=self._store(tracks.interpolations, "<i4"),
            periods=self._store(tracks.periods),
            defaults=self._store(tracks.defaults * mirror),
            times=self._store(tracks.times),
            values=self._store(tracks.values * mirror),
            tangents=None if tracks.tangents is None else self._store(tracks.tangents * mirror),
        )

    @np.errstate(over="ignore")
    def _store(self, array: Array, kind: DTypeLike = "<f4") -> int:
        data = array.astype(kind).tobytes()
        if data not in self._offsets:
            self._offsets[data] = self._size
            self._size += len(data)
        return self._offsets[data]


def _matrices(matrices: Array) -> list[records.Numbers]:
    return [tuple(numbers) for numbers in (matrices * _MATRIX_MIRROR).mT.reshape(-1, 16).tolist()]
