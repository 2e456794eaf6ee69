"""The one pose evaluator: from sampled tracks to each bone's place, and to the palette that vertices blend."""

from typing import NamedTuple

import numpy as np

from oldbones.animate.sampling import Times, sample
from oldbones.animate.transforms import compose, slerp, transform_points, unit
from oldbones.arrays import Array, Bools, Floats, Ints
from oldbones.model import Animation, Billboard, Ignore, Interpolation, Skeleton, Tracks
from oldbones.model.animation import BONE_CHANNELS

_IDENTITY = np.eye(4, dtype=np.float32)


class LocalPose(NamedTuple):
    """Each bone against its parent, at T times."""

    translations: Floats  # (T, B, 3)
    rotations: Floats  # (T, B, 4)
    scales: Floats  # (T, B, 3)
    keyed: Bools  # (B,): the others keep their rest matrix


class Fade(NamedTuple):
    """The clip that was playing before, as it fades out."""

    animation: Animation
    time: float
    remaining: float  # of the blend time, from 1 down to 0


def local_pose(animation: Animation, times: Times, fading: Fade | None = None) -> LocalPose | None:
    """None if the clip moves no bone."""
    translations, rotations, scales = map(animation.tracks, BONE_CHANNELS)
    if translations is None or rotations is None or scales is None:
        return None
    keyed = (translations.key_counts | rotations.key_counts | scales.key_counts) > 0
    pose = LocalPose(sample(translations, times), sample(rotations, times), sample(scales, times), keyed)
    return _cross_fade(pose, (translations, rotations, scales), fading) if fading else pose


def _cross_fade(pose: LocalPose, banks: tuple[Tracks, ...], fading: Fade) -> LocalPose:
    """As in the client, global loops and stepped tracks do not fade."""
    old = local_pose(fading.animation, Times.playing(fading.animation, fading.time))
    if old is None:
        return pose
    weight = 3 * fading.remaining**2 - 2 * fading.remaining**3
    fades = (
        (bank.periods < 0) & ((bank.interpolations != Interpolation.STEP) | (bank.key_counts == 0)) for bank in banks
    )
    moved, turned, scaled = (np.float32(weight) * mask[:, None] for mask in fades)
    return LocalPose(
        pose.translations + (old.translations - pose.translations) * moved,
        slerp(pose.rotations, old.rotations, turned),
        pose.scales + (old.scales - pose.scales) * scaled,
        pose.keyed | old.keyed,
    )


@np.errstate(over="ignore", invalid="ignore")  # absurd but finite keys may overflow
def bones_to_parents(skeleton: Skeleton, pose: LocalPose | None) -> Floats:
    """(T, B, 4, 4), where T is 1 for the rest pose."""
    if pose is None:
        return skeleton.bone_to_parent[None]
    posed = compose(pose.translations, pose.rotations, pose.scales)
    return np.where(pose.keyed[:, None, None], posed, skeleton.bone_to_parent)


@np.errstate(over="ignore", invalid="ignore")
def bones_to_model(skeleton: Skeleton, bone_to_parent: Floats, model_to_view: Array | None = None) -> Floats:
    """(T, B, 4, 4). Billboards face the camera of `model_to_view`; with none, they are ordinary bones."""
    # One more slot holds the identity, which a root's parent index of -1 reaches.
    placed = np.empty((len(bone_to_parent), len(skeleton) + 1, 4, 4), np.float32)
    placed[:, -1] = _IDENTITY
    any_ignore = skeleton.ignores.any()
    view_axes = unit(model_to_view[:3, :3]) if model_to_view is not None and skeleton.billboards.any() else None
    if not any_ignore and view_axes is None:
        placed[:, :-1] = bone_to_parent
        return _multiply_chains(placed, np.append(skeleton.parents, -1))[:, :-1]
    for bones in skeleton.generations:
        parents, local = placed.take(skeleton.parents[bones], axis=1), bone_to_parent.take(bones, axis=1)
        if any_ignore:
            _ignore_parents(skeleton, bones, parents)
        own = parents @ local
        if view_axes is not None:
            _face_camera(skeleton.billboards[bones], own, local, view_axes)
        placed[:, bones] = own
    return placed[:, :-1]


@np.errstate(over="ignore", invalid="ignore")
def palettes(skeleton: Skeleton, bone_to_model: Floats) -> Floats:
    """(T, P, 4, 4): mesh space to model space, for each joint."""
    fixed = np.broadcast_to(_IDENTITY, (len(bone_to_model), 1, 4, 4))
    joints: Floats = np.concatenate([bone_to_model, fixed], axis=1).take(skeleton.joint_bones, axis=1)
    return joints @ skeleton.mesh_to_bone


def place_bones(skeleton: Skeleton, animation: Animation, times: Times, model_to_view: Array | None = None) -> Floats:
    """(T, B, 4, 4) bone to model: the three steps above in one call."""
    placed = bones_to_model(skeleton, bones_to_parents(skeleton, local_pose(animation, times)), model_to_view)
    return np.broadcast_to(placed, (len(times.clip), *placed.shape[1:]))


def _multiply_chains(matrices: Floats, above: Ints) -> Floats:
    """Each round doubles the length of the chain that a bone has taken in, so a deep skeleton needs few."""
    while above.max() >= 0:
        matrices, above = matrices.take(above, axis=1) @ matrices, above.take(above)
    return matrices


def _ignore_parents(skeleton: Skeleton, bones: Ints, parents: Floats) -> None:
    """Edit, in place, the parent's matrix of each bone that does not inherit all of it."""
    for slot in skeleton.ignores[bones].nonzero()[0]:
        bone, parent = int(bones[slot]), parents[:, slot]
        if skeleton.parents[bone] < 0:
            continue
        ignored = Ignore(int(skeleton.ignores[bone]))
        offset = skeleton.bone_to_parent[bone, :3, 3]
        pivot = transform_points(parent, offset)
        lengths = np.ones(3) if Ignore.SCALE in ignored else _axis_lengths(parent)
        directions = _IDENTITY[:3, :3] if Ignore.ROTATION in ignored else unit(parent[:, :3, :3].mT).mT
        parent[:, :3, :3] = directions * lengths
        if Ignore.TRANSLATION in ignored:
            pivot = np.matvec(parent[:, :3, :3], skeleton.rest_origins[bone])
        parent[:, :3, 3] = pivot - np.matvec(parent[:, :3, :3], offset)


def _face_camera(kinds: Array, placed: Floats, local: Floats, view_axes: Array) -> None:
    """Turn billboards to the view plane, in place. Their axes keep their lengths, and their pivots stay put."""
    if not kinds.any():
        return
    for kind in map(Billboard, set(kinds.tolist()) - {Billboard.NONE}):
        chosen = kinds == kind
        if kind is Billboard.SPHERICAL:
            in_view = unit(local[:, chosen, :3, :3].mT).mT
        else:
            in_view = _spin_to_viewer(view_axes @ placed[:, chosen, :3, :3], kind)
        placed[:, chosen, :3, :3] = view_axes.T @ in_view * _axis_lengths(placed[:, chosen])


# The axis that is kept, the one that is laid in the view plane, and which way that one points.
_SPINS = {Billboard.KEEP_X: (0, 2, -1), Billboard.KEEP_Y: (1, 0, 1), Billboard.KEEP_Z: (2, 0, 1)}


def _spin_to_viewer(axes: Array, kind: Billboard) -> Array:
    kept, flat, sign = _SPINS[kind]
    third = 3 - kept - flat
    columns = np.empty_like(axes)
    columns[..., kept, :] = unit(axes[..., kept])
    across = columns[..., kept, [1, 0, 2]] * [sign, -sign, 0]
    across[..., 0] += ~across.any(axis=-1)  # the kept axis points at the viewer, so any direction serves
    columns[..., flat, :] = unit(across)
    columns[..., third, :] = np.cross(columns[..., (third + 1) % 3, :], columns[..., (third + 2) % 3, :])
    return columns.mT


def _axis_lengths(matrices: Array) -> Array:
    lengths: Array = np.linalg.norm(matrices[..., :3, :3], axis=-2, keepdims=True)
    return lengths
