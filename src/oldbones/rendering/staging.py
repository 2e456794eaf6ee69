"""Seeing a model through its own cameras, by its own lights."""

from math import tan
from typing import NamedTuple

import numpy as np

from oldbones.animate.sampling import Times
from oldbones.animate.staging import place_camera
from oldbones.animate.transforms import FARTHEST, transform_points, unit
from oldbones.arrays import Array, Doubles, Floats
from oldbones.errors import OldbonesError
from oldbones.model import Animation, Lamp, Model
from oldbones.rendering.camera import Camera
from oldbones.rendering.lighting import Light, Lighting, Rgb

ORBIT = "orbit"
_MOST_POINT_LIGHTS = 4  # as in the client, the nearest
_LUMINANCE = (0.212671, 0.71516, 0.072169)
_NEAREST = 1e-3


class Lamps(NamedTuple):
    """A model's lights at one time."""

    lights: tuple[Lamp, ...]
    light_to_model: Floats  # (L, 4, 4)
    colors: Doubles  # (L, 2, 3): ambient, then diffuse


def choose_camera(model: Model, choice: str | int | None = None) -> int | None:
    """An index into the model's cameras, or None for one that orbits it. By default, only a scene gets its own."""
    if choice == ORBIT:
        return None
    names = [camera.name for camera in model.effects.cameras]
    if choice is None:
        return names.index("scene") if "scene" in names and "portrait" not in names else None
    wanted = str(choice).strip().casefold()
    if wanted in names:
        return names.index(wanted)
    if wanted in map(str, range(len(names))):
        return int(wanted)
    if wanted == ORBIT:
        return None
    known = ", ".join([*(f"{name} ({index})" for index, name in enumerate(names)), ORBIT])
    raise OldbonesError(f"{model.origin}: has no camera {choice!r}: it has {known}")


def own_camera(model: Model, index: int, clip: Animation, time: float, aspect: float, zoom: float = 1.0) -> Camera:
    (placement,), (field_of_view,) = place_camera(model.effects, index, clip, Times.playing(clip, time), aspect)
    model_to_view = np.eye(4, dtype=np.float32)
    model_to_view[:3, :3] = placement[:3, :3].T
    model_to_view[:3, 3] = (-placement[:3, 3] @ placement[:3, :3]).clip(-FARTHEST, FARTHEST)
    viewpoint = model.effects.cameras[index]
    near = min(max(viewpoint.near * viewpoint.scale, _NEAREST), FARTHEST)
    return Camera(model_to_view, zoom / tan(field_of_view / 2), near)


@np.errstate(over="ignore", invalid="ignore")
def own_lighting(lamps: Lamps, camera: Camera, studio: Lighting, is_scene: bool) -> Lighting:
    """Directional lights, or any lights of a scene, take the studio's place. Otherwise point lights add to it."""
    placed = np.nan_to_num(camera.model_to_view @ lamps.light_to_model).astype(np.float64).clip(-FARTHEST, FARTHEST)
    colors = lamps.colors.clip(-FARTHEST, FARTHEST)
    is_sun = np.array([light.directional for light in lamps.lights])
    shining = np.flatnonzero(~is_sun & colors[:, 1].any(axis=1))
    is_lit = colors[is_sun].any() or (is_scene and len(shining))
    base = _one_sun(colors[is_sun], unit(placed[is_sun, :3, 1])) if is_lit else studio
    distances = np.linalg.norm(placed[shining, :3, 3] - transform_points(camera.model_to_view, np.zeros(3)), axis=1)
    points = (
        _point_light(lamps.lights[index], _rgb(colors[index, 1]), placed[index, :3, 3])
        for index in shining[distances.argsort(kind="stable")[:_MOST_POINT_LIGHTS]]
    )
    return Lighting(base.ambient, (*base.lights, *points), studio.fog)


def _one_sun(colors: Doubles, toward: Doubles) -> Lighting:
    """The client has one sun, where the light is brightest. What comes from other ways partly becomes ambient."""
    ambient, diffuse = colors[:, 0].sum(axis=0), colors[:, 1]
    direction = unit((diffuse @ _LUMINANCE) @ toward)
    along, total = (toward @ direction) @ diffuse, diffuse.sum(axis=0)
    x, y, z = direction.tolist()
    sun = Light(_rgb(np.maximum(1.25 * along - 0.25 * total, 0)), (x, y, z, 0.0))
    return Lighting(_rgb(ambient + 0.25 * (total - along)), (sun,))


def _point_light(lamp: Lamp, color: Rgb, position: Array) -> Light:
    (x, y, z), (constant, linear, square) = position.tolist(), lamp.falloff
    return Light(color, (x, y, z, 1.0), (constant, linear / lamp.scale, square / lamp.scale**2))


def _rgb(color: Array) -> Rgb:
    red, green, blue = color.tolist()
    return red, green, blue
