"""Standing up a model that was exported with another axis up, as 3ds Max's often are."""

from dataclasses import replace
from functools import partial

import numpy as np

from oldbones.arrays import Floats
from oldbones.errors import UsageError
from oldbones.model import Animation, Channel, Model, Tracks
from oldbones.model.animation import BONE_CHANNELS
from oldbones.model.reshaping import map_clips

# The turn that takes each of the file's axes to +Y. The file's z is the model's -Z.
_TURNS = {
    "x": [(0, -1, 0), (1, 0, 0), (0, 0, 1)],
    "-x": [(0, 1, 0), (-1, 0, 0), (0, 0, 1)],
    "-y": [(-1, 0, 0), (0, -1, 0), (0, 0, 1)],
    "z": [(1, 0, 0), (0, 0, -1), (0, 1, 0)],
    "-z": [(1, 0, 0), (0, 0, 1), (0, -1, 0)],
}


def upright(model: Model, up: str) -> Model:
    """Every space is turned alike, so the skeleton needs no extra bone."""
    axis = up.casefold().removeprefix("+")
    if axis == "y":
        return model
    if axis not in _TURNS:
        raise UsageError(f"up must be x, y, z, -x, -y or -z, not {up!r}")
    whole = np.eye(4, dtype=np.float32)
    whole[:3, :3] = _TURNS[axis]
    turn, mesh, skeleton = whole[:3, :3], model.mesh, model.skeleton
    turned = replace(
        model,
        mesh=replace(mesh, positions=mesh.positions @ turn.T, normals=mesh.normals @ turn.T),
        skeleton=replace(
            skeleton,
            bone_to_parent=whole @ skeleton.bone_to_parent @ whole.T,
            mesh_to_bone=whole @ skeleton.mesh_to_bone @ whole.T,
        ),
        parts=tuple(replace(part, sort_center=tuple((turn @ part.sort_center).tolist())) for part in model.parts),
    )
    return map_clips(turned, partial(_turned_tracks, whole))


def _turned_tracks(whole: Floats, clip: Animation, channel: Channel) -> Tracks | None:
    tracks = clip.tracks(channel)
    if tracks is None or channel not in BONE_CHANNELS:
        return tracks
    width = tracks.defaults.shape[1]  # a quaternion's axis turns, and its fourth number stays
    turn = np.abs(whole[:3, :3]) if channel is Channel.SCALE else whole[:width, :width]
    return replace(tracks, values=tracks.values @ turn.T, defaults=tracks.defaults @ turn.T)
