"""A model's own cameras and lights, over a clip."""

from typing import NamedTuple

import numpy as np

from oldbones.animate.sampling import Times, sample
from oldbones.animate.transforms import unit
from oldbones.arrays import Array, Doubles
from oldbones.model import Animation, Channel, Effects, Viewpoint

_SCREEN_ASPECT = 4 / 3  # what login scenes were built for
_FIELDS_OF_VIEW = 0.01, 3.1


class Lens(NamedTuple):
    """A camera at T times. It looks down its own -Z, with +Y up."""

    camera_to_model: Doubles  # (T, 4, 4), with no scale
    field_of_view: Doubles  # (T,): vertical, in radians


def place_camera(effects: Effects, index: int, clip: Animation, times: Times, aspect: float | None = None) -> Lens:
    """`aspect` is the picture's width over its height: by default, the one that the game has for this camera."""
    camera, own = effects.cameras[index], slice(2 * index, 2 * index + 2)
    path = _finite(sample(clip.needed(Channel.CAMERA_PATH), times)[:, own])
    eye, target = ((path + np.array([camera.eye, camera.target])) * camera.scale).swapaxes(0, 1)
    roll, diagonal = _finite(sample(clip.needed(Channel.CAMERA_LENS), times)[:, own, 0]).T

    back = unit(eye - target)
    back[:, 2] += ~back.any(axis=1)
    level = np.cross((0, 1, 0), back)
    level[:, 0] += ~level.any(axis=1)  # it looks straight up or down
    level = unit(level)
    right = level * np.cos(roll)[:, None] - np.cross(back, level) * np.sin(roll)[:, None]
    matrices = np.tile(np.eye(4), (len(eye), 1, 1))
    matrices[:, :3] = np.stack([right, np.cross(back, right), back, eye], axis=2)

    # A narrower picture is cropped, since a scene's set ends just outside the screen.
    aspect = max(aspect or 0.0, usual_aspect(camera))
    return Lens(matrices, diagonal.clip(*_FIELDS_OF_VIEW) / np.hypot(1, aspect))


def usual_aspect(camera: Viewpoint) -> float:
    return _SCREEN_ASPECT if camera.name == "scene" else 1.0


def light_colors(effects: Effects, clip: Animation, times: Times) -> Doubles:
    """(T, L, 2, 3): each light's ambient and diffuse colours, which are black while it is off."""
    colors, levels, switches = (
        _finite(sample(clip.needed(channel), times))
        for channel in (Channel.LIGHT_COLOR, Channel.LIGHT_LEVEL, Channel.LIGHT_SWITCH)
    )
    lit: Doubles = (colors * levels).reshape(len(colors), len(effects.lights), 2, 3) * (switches > 0)[..., None]
    return lit


def _finite(values: Array) -> Doubles:
    return np.where(np.isfinite(values), values.astype(np.float64), 0.0)
