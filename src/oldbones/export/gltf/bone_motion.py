"""The bones' channels: their own keys where glTF can play them, and baked ones where a bone ignores its parent."""

from functools import partial
from operator import call
from typing import NamedTuple

import numpy as np

from oldbones import limits
from oldbones.animate.hierarchy import place_bones
from oldbones.animate.sampling import Times
from oldbones.arrays import Array, Bools
from oldbones.export.floats import finite
from oldbones.export.gltf.animations import Animations
from oldbones.export.gltf.bones import Rig, with_ancestors
from oldbones.export.gltf.curves import Bank, Curves
from oldbones.export.gltf.matrices import Trs, inverses, misfit, split
from oldbones.export.gltf.reel import Reel
from oldbones.model import Animation, Channel, Ignore, Model, Skeleton
from oldbones.notices import Kind
from oldbones.threads import in_parallel

_PATHS = {Channel.TRANSLATION: "translation", Channel.ROTATION: "rotation", Channel.SCALE: "scale"}
_MATRICES_AT_ONCE = 1 << 14
_FEWEST_FRAMES_AT_ONCE = 32  # since each go takes a step for every generation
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
    jobs = [partial(_bake, model, reel, baked, threads)] if baked.any() else []
    jobs += [partial(_copy, bank, channel, moved[channel] & ~baked) for channel, bank in banks.items()]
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


def _copy(bank: Bank, channel: Channel, chosen: Bools) -> list[_Motion]:
    """The few bones on global loops go apart, so that unrolling those does not pass over every key."""
    loops = (bank.periods >= 0).any(axis=0)
    groups = [group.nonzero()[0] for group in (chosen & ~loops, chosen & loops) if group.any()]
    return [_Motion(bones.tolist(), channel, bank.curves(bones)) for bones in groups]


def _bake(model: Model, reel: Reel, baked: Bools, threads: int | None) -> list[_Motion]:
    """Samples the pose evaluator on just these bones and their ancestors."""
    is_needed = with_ancestors(model.skeleton, baked)
    limbs, bones = _only(model.skeleton, is_needed), baked[is_needed].nonzero()[0]
    # Where its ancestors are makes no difference to a bone that follows them there.
    places_matter = baked[is_needed] | bool((model.skeleton.ignores[baked] & Ignore.TRANSLATION).any())
    tracks = {
        channel: reel.tracks(channel, is_needed.nonzero()[0], channel is not Channel.TRANSLATION or places_matter)
        for channel in _PATHS
    }
    clip, knots = Animation("reel", 0.0, tracks.get), reel.knots(tracks.values(), dense=True)
    limits.KEYS.check(len(knots) * len(limbs), f"{model.origin}: bones that ignore their parents")

    def in_parents(times: Array) -> Array:
        placed = place_bones(limbs, clip, Times.exactly(times))
        return finite(inverses(placed[:, limbs.parents[bones]]) @ finite(placed[:, bones]))

    pieces = np.array_split(knots, len(knots) // max(_MATRICES_AT_ONCE // len(limbs), _FEWEST_FRAMES_AT_ONCE) + 1)
    local = np.concatenate(in_parallel(in_parents, pieces, threads))
    motions = []
    for bone, matrices in zip(baked.nonzero()[0].tolist(), local.swapaxes(0, 1), strict=True):
        parts = split(matrices)
        if misfit(matrices, parts).max() > _VISIBLE_SHEAR:
            model.warnings.add(Kind.APPROXIMATED, "glTF nodes cannot shear: a bone keeps some stretch that it ignores")
        channels = zip(_PATHS, _steady(parts), strict=True)
        motions += [_Motion([bone], channel, reel.curves(knots, values)) for channel, values in channels]
    return motions


def _only(skeleton: Skeleton, kept: Bools) -> Skeleton:
    renumbered = np.append(kept.cumsum() - 1, -1)
    return Skeleton(
        names=("",) * int(kept.sum()),
        parents=renumbered[skeleton.parents[kept]],
        bone_to_parent=skeleton.bone_to_parent[kept],
        billboards=skeleton.billboards[kept],
        ignores=skeleton.ignores[kept],
        joint_bones=np.zeros(1, np.int32),
        mesh_to_bone=skeleton.mesh_to_bone[:1],
    )


def _steady(parts: Trs) -> Trs:
    """Without rounding noise in the scale, or the flips of sign that some players would spin through."""
    flips = np.vecdot(parts.rotations[1:], parts.rotations[:-1]) < 0
    parts.rotations[1:][flips.cumsum() % 2 == 1] *= -1
    parts.scales[np.abs(parts.scales - 1) < 1e-4] = 1
    return parts
