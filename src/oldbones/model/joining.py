"""Making one model out of two: a weapon in a hand, a helm on a head."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain

import numpy as np

from oldbones.arrays import Array, Floats
from oldbones.model.animation import BONE_CHANNELS, Animation, Channel, Tracks
from oldbones.model.effects import Effects, Fixture
from oldbones.model.material import Material
from oldbones.model.mesh import Batch, Mesh, Part
from oldbones.model.model import Model
from oldbones.model.reshaping import join_tracks, looping, map_clips, still_tracks
from oldbones.model.skeleton import Attachment, Skeleton
from oldbones.notices import Notice, Notices


def attach(host: Model, guest: Model, point: Attachment, label: str) -> Model:
    """`host` with `guest` hung from `point`, playing its idle clip whatever the host plays.

    The host's indices all stay. After its bones come one at the point, named `label`, and then the guest's.
    """
    shift = (host.skeleton.rest_origins[point.bone] + point.offset).astype(np.float32)
    skeleton = _join_skeletons(host.skeleton, guest.skeleton, point, shift, label)
    firsts = {channel: _track_count(host, channel) for channel in (Channel.TINT, Channel.OPACITY, Channel.UV_SCALE)}
    first_bone = len(host.skeleton) + 1
    joined = replace(
        host,
        mesh=_join_meshes(host.mesh, guest.mesh, len(host.skeleton.joint_bones), shift),
        skeleton=skeleton,
        parts=(*host.parts, *(_moved_part(part, host, shift, label) for part in guest.parts)),
        batches=(*host.batches, *(_moved_batch(batch, host, firsts) for batch in guest.batches)),
        textures=host.textures + guest.textures,
        decode_effects=partial(_join_effects, host, guest, firsts, label),
        files=tuple(dict.fromkeys(host.files + guest.files)),
        warnings=_BothNotices(host.warnings, guest.warnings),
    )
    return map_clips(joined, partial(_joined_tracks, host.rest, guest, skeleton, first_bone))


class _BothNotices(Notices):
    """Each model's lazy decoding goes on adding to its own."""

    def __init__(self, *members: Notices) -> None:
        super().__init__()
        self._members = members

    def __iter__(self) -> Iterator[Notice]:
        return iter(dict.fromkeys(chain(*self._members, super().__iter__())))

    def __len__(self) -> int:
        return sum(1 for _ in self)


def _join_skeletons(host: Skeleton, guest: Skeleton, point: Attachment, shift: Floats, label: str) -> Skeleton:
    first = len(host) + 1  # so the guest's -1, for its own placement, becomes the bone at the point
    return Skeleton(
        names=(*host.names, label, *(name and f"{label}_{name}" for name in guest.names)),
        parents=np.concatenate([host.parents, [point.bone], guest.parents + first]),
        bone_to_parent=np.concatenate([host.bone_to_parent, _translation(point.offset), guest.bone_to_parent]),
        billboards=np.concatenate([host.billboards, [0], guest.billboards]),
        # A guest's bone that ignored its parent would take the host's placement for the guest's, and leave the hand.
        ignores=np.pad(host.ignores, (0, len(guest) + 1)),
        joint_bones=np.concatenate([host.joint_bones, guest.joint_bones + first]),
        mesh_to_bone=np.concatenate([host.mesh_to_bone, guest.mesh_to_bone @ _translation(-shift)]),
    )


def _translation(offset: Floats | Sequence[float]) -> Floats:
    matrix = np.eye(4, dtype=np.float32)[None]
    matrix[0, :3, 3] = offset
    return matrix


def _join_meshes(host: Mesh, guest: Mesh, first_joint: int, shift: Floats) -> Mesh:
    """The guest's vertices move to the point, so that the shape is right with no skinning too."""
    colored = host.colors is not None or guest.colors is not None
    return Mesh(
        positions=np.concatenate([host.positions, guest.positions + shift]),
        normals=np.concatenate([host.normals, guest.normals]),
        uvs=np.concatenate([host.uvs, guest.uvs]),
        weights=_stacked(host.weights, guest.weights),
        joints=_stacked(host.joints, guest.joints + first_joint),
        triangles=np.concatenate([host.triangles, guest.triangles + len(host.positions)]),
        colors=np.concatenate([_colors(host), _colors(guest)]) if colored else None,
    )


def _stacked(upper: Array, lower: Array) -> Array:
    both = np.zeros((len(upper) + len(lower), max(upper.shape[1], lower.shape[1])), upper.dtype)
    both[: len(upper), : upper.shape[1]] = upper
    both[len(upper) :, : lower.shape[1]] = lower
    return both


def _colors(mesh: Mesh) -> Floats:
    return np.ones((len(mesh.positions), 4), np.float32) if mesh.colors is None else mesh.colors


def _moved_part(part: Part, host: Model, shift: Floats, label: str) -> Part:
    return replace(
        part,
        name=f"{label}_{part.name}",
        first_triangle=part.first_triangle + len(host.mesh.triangles),
        sort_center=tuple((shift + part.sort_center).tolist()),
        sort_joint=part.sort_joint + len(host.skeleton.joint_bones),
    )


def _moved_batch(batch: Batch, host: Model, firsts: dict[Channel, int]) -> Batch:
    material = batch.material and _moved_material(batch.material, len(host.textures), firsts)
    return replace(batch, part=batch.part + len(host.parts), material=material)


def _join_effects(host: Model, guest: Model, firsts: dict[Channel, int], label: str) -> Effects:
    """The guest's cameras are left out."""

    def moved[Item: Fixture](item: Item) -> Item:
        return replace(item, name=f"{label}_{item.name}", bone=item.bone + len(host.skeleton) + 1)

    own = host.effects
    added = guest.effects.with_materials(lambda material: _moved_material(material, len(host.textures), firsts))
    return replace(
        own,
        emitters=(*own.emitters, *map(moved, added.emitters)),
        ribbons=(*own.ribbons, *map(moved, added.ribbons)),
        lights=(*own.lights, *map(moved, added.lights)),
    )


def _moved_material(material: Material, first_texture: int, firsts: dict[Channel, int]) -> Material:
    first_transform = firsts[Channel.UV_SCALE]
    return replace(
        material,
        stages=tuple(
            replace(
                stage, texture=_after(stage.texture, first_texture), transform=_after(stage.transform, first_transform)
            )
            for stage in material.stages
        ),
        tint=_after(material.tint, firsts[Channel.TINT]),
        opacities=tuple(track + firsts[Channel.OPACITY] for track in material.opacities),
    )


def _after(index: int | None, first: int) -> int | None:
    return None if index is None else index + first


def _track_count(model: Model, channel: Channel) -> int:
    return len(model.rest.tracks(channel) or ())


def _joined_tracks(
    rest: Animation, guest: Model, skeleton: Skeleton, first_bone: int, clip: Animation, channel: Channel
) -> Tracks | None:
    guest_clip = guest.rest if clip is rest else guest.idle
    own, added = clip.tracks(channel), guest_clip.tracks(channel)
    if own is None and added is None:
        return None
    added = added and looping(added, guest_clip.duration)
    if channel not in BONE_CHANNELS:
        return join_tracks([tracks for tracks in (own, added) if tracks])
    hosts, point, guests = np.split(skeleton.bone_to_parent, [first_bone - 1, first_bone])
    still = partial(still_tracks, channel)
    return join_tracks([own or still(hosts), still(point), added or still(guests)])
