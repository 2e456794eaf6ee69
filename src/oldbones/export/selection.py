"""What of a model goes into an export."""

from collections.abc import Sequence
from dataclasses import replace
from typing import SupportsIndex

import numpy as np

from oldbones import limits
from oldbones.arrays import Array
from oldbones.errors import OldbonesError
from oldbones.model import Animation, Channel, Model
from oldbones.model.animation import BONE_CHANNELS
from oldbones.model.image import GivenImage
from oldbones.notices import Kind

type Choice = str | int | Animation

UV_CHANNELS = Channel.UV_TRANSLATION, Channel.UV_ROTATION, Channel.UV_SCALE
MATERIAL_CHANNELS = Channel.TINT, Channel.OPACITY, *UV_CHANNELS

_NAMES_IN_A_WARNING = 3


def with_all_parts(model: Model) -> Model:
    return replace(model, parts=tuple(replace(part, visible=True) for part in model.parts))


def without_textures(model: Model) -> Model:
    """No image is sought or read."""
    return replace(model, textures=tuple(replace(texture, source=GivenImage(None)) for texture in model.textures))


def chosen_clips(model: Model, choices: Choice | Sequence[Choice] | None) -> list[Animation]:
    """By default, all whose keys are at hand."""
    if isinstance(choices, str | SupportsIndex | Animation):
        choices = [choices]
    clips = _playable_clips(model) if choices is None else list(dict.fromkeys(map(model.animation, choices)))
    for clip in clips:
        if clip.missing_file:
            raise OldbonesError(
                f"{model.origin}: animation {clip.name}: its keys are in {clip.missing_file}, not found"
            )
    if clips:  # each has a track for everything that moves in any
        material_tracks = sum(len(clips[0].tracks(channel) or ()) for channel in MATERIAL_CHANNELS)
        limits.TRACKS.check(len(clips) * (len(BONE_CHANNELS) * len(model.skeleton) + material_tracks), model.origin)
    return clips


def _playable_clips(model: Model) -> list[Animation]:
    if lost := [clip.name for clip in model.animations if clip.missing_file]:
        names = ", ".join(lost[:_NAMES_IN_A_WARNING]) + " and more" * (len(lost) > _NAMES_IN_A_WARNING)
        model.warnings.add(Kind.SKIPPED, f"{len(lost)} of the animations lack their files and are left out: {names}")
    return [clip for clip in model.animations if not clip.missing_file]


def compact(triangles: Array) -> tuple[Array, Array]:
    """The vertices that some triangles use, in order, and the triangles as indices into those."""
    lowest = triangles.min()
    corners = triangles - lowest
    reach = int(corners.max()) + 1
    if reach > 8 * corners.size:
        used, renumbered = np.unique(triangles, return_inverse=True)
        return used, renumbered
    is_used = np.zeros(reach, bool)
    is_used.put(corners, True)
    used = is_used.nonzero()[0]
    return used + lowest, corners if len(used) == reach else (is_used.cumsum() - 1).take(corners)
