"""The bones' channels: their own keys where glTF can play them, and baked ones where a bone ignores its parent."""

from functools import partial
from operator import call
from typing import NamedTuple

import numpy as np

from oldbones.animate.hierarchy import place_bones
from oldbones.animate.sampling import Times
from oldbones.arrays import Array, Bools
from oldbones.export.gltf.animations import Animations
from oldbones.export.gltf.bones import Rig, with_ancestors
from oldbones.export.gltf.curves import Bank, Curves
from oldbones.export.gltf.matrices import Trs, finite, misfit, split
from oldbones.export.gltf.reel import Reel
from oldbones.model import Animation, Channel, Ignore, Model, Skeleton
from oldbones.notices import Kind
from oldbones.threads import in_parallel

_PATHS = {Channel.TRANSLATION: "translation", Channel.ROTATION: "rotation", Channel.SCALE: "scale"}
_MATRICES_AT_ONCE = 1 << 14
_VISIBLE_SHEAR = 0.02
_TRACKS_FOR_THREADS = 2000


class _Motion(NamedTuple):
    bones: list[int]
    channel: Channel
    curves: Curves


def keyed_bones(reel: Reel, skeleton: Skeleton) -> Bools:
    """(clips, bones): which have keys."""
    keyed = np.zeros((len(reel.clips), len(skeleton)), bool)
    for bank in filter(None, map(reel.bank, _PATHS)):
        keyed |= bank.counts > 0
    return keyed


def add_bone_motion(
    animations: Animations, model: Model, reel: Reel, rig: Rig, keyed: Bools, threads: int | None
) -> None:
    banks = {channel: bank for channel in _PATHS if (bank := reel.bank(channel))}
    if not banks:
        return
    moved = {}
    for (channel, bank), rest in zip(banks.items(), rig.rest, strict=True):
        bank.hold(~keyed, rest)
        moved[channel] = bank.departs_from(rest)
        if (bank.periods > 0).any():
            warn_of_global_loops(model)
    baked = _independent_bones(model.skeleton, moved)
    jobs = [partial(_bake, model, reel, bone) for bone in baked.nonzero()[0].tolist()]
    jobs += [partial(_copy, bank, channel, (moved[channel] & ~baked).nonzero()[0]) for channel, bank in banks.items()]
    for motions in in_parallel(call, jobs, threads if keyed.size > _TRACKS_FOR_THREADS else 1):
        for bones, channel, curves in motions:
            animations.move([rig.nodes[bone] for bone in bones], _PATHS[channel], curves)


def warn_of_global_loops(model: Model) -> None:
    model.warnings.add(Kind.APPROXIMATED, "glTF has no global sequences: they start again with each animation")


def _independent_bones(skeleton: Skeleton, moved: dict[Channel, Bools]) -> Bools:
    """The bones that ignore some motion that an ancestor really has."""
    if not skeleton.ignores.any():
        return np.zeros(len(skeleton), bool)
    turns = moved[Channel.ROTATION] * (Ignore.ROTATION | Ignore.TRANSLATION).value
    grows = moved[Channel.SCALE] * (Ignore.SCALE | Ignore.ROTATION | Ignore.TRANSLATION).value
    motion = np.append(turns | grows | moved[Channel.TRANSLATION] * Ignore.TRANSLATION.value, 0)
    for bones in skeleton.generations:
        motion[bones] |= motion[skeleton.parents[bones]]
    independent: Bools = (motion[skeleton.parents] & skeleton.ignores) != 0
    return independent


def _copy(bank: Bank, channel: Channel, bones: Array) -> list[_Motion]:
    return [_Motion(bones.tolist(), channel, bank.curves(bones))] if len(bones) else []


def _bake(model: Model, reel: Reel, bone: int) -> list[_Motion]:
    chain = with_ancestors(model.skeleton, np.arange(len(model.skeleton)) == bone).nonzero()[0]
    tracks = {channel: reel.tracks(channel, chain) for channel in _PATHS}
    limb, clip = _limb(model.skeleton, chain), Animation("reel", 0.0, tracks.get)
    knots = reel.knots(tracks.values(), dense=True)
    pieces = np.array_split(knots, len(knots) * len(chain) // _MATRICES_AT_ONCE + 1)
    local = np.concatenate([_last_in_parent(place_bones(limb, clip, Times.exactly(times))) for times in pieces])
    parts = split(local)
    if misfit(local, parts).max() > _VISIBLE_SHEAR:
        model.warnings.add(
            Kind.APPROXIMATED, "glTF nodes cannot shear: a bone keeps some of the stretch that it ignores"
        )
    return [
        _Motion([bone], channel, reel.curves(knots, own)) for channel, own in zip(_PATHS, _steady(parts), strict=True)
    ]


def _limb(skeleton: Skeleton, chain: Array) -> Skeleton:
    """A skeleton of just one bone and its ancestors."""
    return Skeleton(
        names=("",) * len(chain),
        parents=np.arange(-1, len(chain) - 1, dtype=np.int32),
        bone_to_parent=skeleton.bone_to_parent[chain],
        billboards=skeleton.billboards[chain],
        ignores=skeleton.ignores[chain],
        joint_bones=np.zeros(1, np.int32),
        mesh_to_bone=skeleton.mesh_to_bone[:1],
    )


def _last_in_parent(placed: Array) -> Array:
    """Under a parent that has shrunk to nothing, no matrix would help, so any serves."""
    parents, own = (finite(placed[:, index]).astype(np.float64) for index in (-2, -1))
    parents[~(np.abs(np.linalg.det(parents)) > 1e-24)] = np.eye(4)
    return finite(np.linalg.solve(parents, own))


def _steady(parts: Trs) -> Trs:
    """Without rounding noise in the scale, or the flips of sign that some players would spin through."""
    flips = np.vecdot(parts.rotations[1:], parts.rotations[:-1]) < 0
    parts.rotations[1:][flips.cumsum() % 2 == 1] *= -1
    parts.scales[np.abs(parts.scales - 1) < 1e-4] = 1
    return parts
