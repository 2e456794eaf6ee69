"""Models made from other models, with their keys still decoded on first use."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from oldbones.arrays import Array, Bools, Floats
from oldbones.model.animation import BONE_CHANNELS, Animation, Channel, Tracks
from oldbones.model.effects import Effects, Emitter, Fixture, Ramp
from oldbones.model.material import Material
from oldbones.model.model import Model


def map_clips(model: Model, decode: Callable[[Animation, Channel], Tracks | None]) -> Model:
    """Each clip, and the rest shape, gets the tracks that `decode` makes from the one that it replaces."""
    rest, *clips = (replace(clip, decode=partial(decode, clip)) for clip in (model.rest, *model.animations))
    return replace(model, rest=rest, animations=tuple(clips))


@np.errstate(over="ignore")  # the model refuses what is not finite
def scaled(model: Model, factor: float) -> Model:
    """Larger about its origin. Every length changes, so no bone carries a scale that it did not have."""
    if factor == 1:
        return model
    skeleton = model.skeleton
    lengths = np.ones((4, 4), np.float32)
    lengths[:3, 3] = factor
    resized = replace(
        model,
        mesh=replace(model.mesh, positions=model.mesh.positions * factor),
        skeleton=replace(
            skeleton, bone_to_parent=skeleton.bone_to_parent * lengths, mesh_to_bone=skeleton.mesh_to_bone * lengths
        ),
        parts=tuple(
            replace(part, sort_center=_times(part.sort_center, factor), sort_radius=part.sort_radius * factor)
            for part in model.parts
        ),
        animations=tuple(replace(clip, speed=clip.speed * factor) for clip in model.animations),
        attachments=tuple(replace(point, offset=_times(point.offset, factor)) for point in model.attachments),
        decode_effects=partial(_scaled_effects, model, factor),
    )
    return map_clips(resized, partial(_scaled_tracks, factor))


def _times(point: tuple[float, float, float], factor: float) -> tuple[float, float, float]:
    return point[0] * factor, point[1] * factor, point[2] * factor


@np.errstate(over="ignore")
def _scaled_tracks(factor: float, clip: Animation, channel: Channel) -> Tracks | None:
    tracks = clip.tracks(channel)
    if tracks is None or channel is not Channel.TRANSLATION:
        return tracks
    tangents = None if tracks.tangents is None else tracks.tangents * factor
    return replace(tracks, values=tracks.values * factor, defaults=tracks.defaults * factor, tangents=tangents)


def _scaled_effects(model: Model, factor: float) -> Effects:
    def resized[Item: Fixture](items: tuple[Item, ...]) -> tuple[Item, ...]:
        return tuple(replace(item, offset=_times(item.offset, factor), scale=item.scale * factor) for item in items)

    own = model.effects
    cameras = tuple(replace(camera, scale=camera.scale * factor) for camera in own.cameras)
    return Effects(resized(own.emitters), resized(own.ribbons), resized(own.lights), cameras)


def faded(model: Model, opacity: float) -> Model:
    def fade(material: Material) -> Material:
        return replace(material, diffuse=(*material.diffuse[:3], material.diffuse[3] * opacity))

    batches = tuple(replace(batch, material=batch.material and fade(batch.material)) for batch in model.batches)
    return replace(model, batches=batches, decode_effects=lambda: model.effects.with_materials(fade))


def recolored(model: Model, colors: Mapping[int, Floats]) -> Model:
    """The emitters of each colour slot get its (3, 3) colours, for birth, the middle and death."""

    def painted(emitter: Emitter) -> Emitter:
        if emitter.color_slot not in colors:
            return emitter
        middle = emitter.colors.times[1] if len(emitter.colors.times) > 2 else 0.5
        return replace(emitter, colors=Ramp(np.array([0, middle, 1], np.float32), colors[emitter.color_slot]))

    return replace(
        model, decode_effects=lambda: replace(model.effects, emitters=tuple(map(painted, model.effects.emitters)))
    )


def held(model: Model, roots: Sequence[int], pose: Animation) -> Model:
    """In every clip, the `roots` and all the bones below them stay as they are at the start of `pose`."""
    chosen = np.zeros(len(model.skeleton), bool)
    chosen[list(roots)] = True
    for bones in model.skeleton.generations[1:]:
        chosen[bones] |= chosen[model.skeleton.parents[bones]]
    return map_clips(model, partial(_held_tracks, chosen, pose))


def _held_tracks(chosen: Bools, pose: Animation, clip: Animation, channel: Channel) -> Tracks | None:
    own = clip.tracks(channel)
    if own is None or channel not in BONE_CHANNELS or (posed := pose.tracks(channel)) is None:
        return own
    both = join_tracks([own, posed])
    rows = np.arange(len(own)) + len(own) * chosen
    return _first_keys(both, rows, np.where(chosen, np.minimum(posed.key_counts, 1), own.key_counts))


def _first_keys(tracks: Tracks, rows: Array, counts: Array) -> Tracks:
    """The tracks in `rows`, each with so many of its keys."""
    starts = np.concatenate([[0], counts.cumsum()])
    keys = np.arange(starts[-1]) + (tracks.starts[rows] - starts[:-1]).repeat(counts)
    return Tracks(
        starts,
        tracks.times[keys],
        tracks.values[keys],
        tracks.interpolations[rows],
        tracks.periods[rows],
        tracks.defaults[rows],
        None if tracks.tangents is None else tracks.tangents[keys],
    )


def join_tracks(banks: Sequence[Tracks]) -> Tracks:
    if len(banks) == 1:
        return banks[0]
    splined = any(bank.tangents is not None for bank in banks)
    return Tracks(
        starts=np.concatenate([[0], *(bank.key_counts for bank in banks)]).cumsum(),
        times=np.concatenate([bank.times for bank in banks]),
        values=np.concatenate([bank.values for bank in banks]),
        interpolations=np.concatenate([bank.interpolations for bank in banks]),
        periods=np.concatenate([bank.periods for bank in banks]),
        defaults=np.concatenate([bank.defaults for bank in banks]),
        tangents=np.concatenate([_tangents(bank) for bank in banks]) if splined else None,
    )


def _tangents(tracks: Tracks) -> Floats:
    return np.zeros_like(tracks.values)[:, None].repeat(2, axis=1) if tracks.tangents is None else tracks.tangents


def looping(tracks: Tracks, period: float) -> Tracks:
    """The tracks that moved with their clip repeat by themselves instead, whatever is playing."""
    return replace(tracks, periods=np.where((tracks.periods < 0) & (tracks.key_counts > 1), period, tracks.periods))


def still_tracks(channel: Channel, bone_to_parent: Floats) -> Tracks:
    """A bone channel with no keys, for bones that keep their rest matrices."""
    count = len(bone_to_parent)
    neutral = np.array([0, 0, 0, 1] if channel is Channel.ROTATION else [1, 1, 1], np.float32)
    defaults = bone_to_parent[:, :3, 3] if channel is Channel.TRANSLATION else np.tile(neutral, (count, 1))
    starts, interpolations = np.zeros(count + 1, np.int32), np.zeros(count, np.uint8)
    return Tracks(starts, np.zeros(0), defaults[:0], interpolations, np.full(count, -1.0), defaults)
