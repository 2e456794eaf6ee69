"""The camera that the user steers."""

from dataclasses import dataclass, replace
from math import radians, tan

import numpy as np

from oldbones.model import Animation
from oldbones.rendering.camera import Camera, orbit
from oldbones.rendering.cpu.renderer import CpuRenderer
from oldbones.rendering.framing import FIELD_OF_VIEW, Shot, bounds_of, flattering_angles, frame_shots
from oldbones.rendering.scene import Scene

_FOCAL = 1 / tan(radians(FIELD_OF_VIEW) / 2)
_MOMENTS_FRAMED = 8
_ROOM = 0.85  # the zoom, which leaves space to turn the model in
_MOST_ZOOM = 1000.0


@dataclass(frozen=True)
class Orbit:
    """Lengths on the screen are in halves of the picture's shorter side."""

    target: tuple[float, float, float] = (0.0, 0.0, 0.0)
    framed_distance: float = 1.0
    yaw: float = 0.0
    pitch: float = 0.0
    zoom: float = 1.0

    @staticmethod
    def framing(scene: Scene, clip: Animation, prober: CpuRenderer) -> Orbit:
        """One that holds the whole clip."""
        moments = [scene.moment(clip, clip.duration * index / _MOMENTS_FRAMED) for index in range(_MOMENTS_FRAMED)]
        bounds = max((bounds_of(scene, moment) for moment in moments), key=lambda box: float((box[1] - box[0]).sum()))
        yaw, pitch = flattering_angles(bounds)
        rotation = orbit(yaw, pitch)
        camera = frame_shots(scene, [Shot(moment, rotation) for moment in moments], 1.0, _ROOM, prober)
        # The point in the middle of that picture, as deep as the middle of the model.
        x, y, z = camera.model_to_view[:3, 3].tolist()
        middle = float(rotation[2, :3] @ bounds.mean(axis=0))
        depth = max(-z - middle, camera.near)
        across, up = (-shift * depth / camera.focal for shift in camera.shift)
        target = (across - x, up - y, middle) @ rotation[:3, :3]
        return Orbit(tuple(target.tolist()), depth * _FOCAL / camera.focal, yaw, pitch)

    @property
    def distance(self) -> float:
        return self.framed_distance / self.zoom

    def camera(self, aspect: float) -> Camera:
        model_to_view = orbit(self.yaw, self.pitch)
        model_to_view[:3, 3] = -model_to_view[:3, :3] @ self.target - (0, 0, self.distance)
        return Camera(model_to_view, _FOCAL * min(aspect, 1), near=self.distance / 100)

    def turned(self, yaw: float, pitch: float) -> Orbit:
        return replace(self, yaw=(self.yaw + yaw) % 360, pitch=min(max(self.pitch + pitch, -90.0), 90.0))

    def panned(self, right: float, up: float) -> Orbit:
        """The model follows the pointer."""
        move = np.array([right, up]) @ orbit(self.yaw, self.pitch)[:2, :3] * self.distance / _FOCAL
        return replace(self, target=tuple((self.target - move).tolist()))

    def zoomed(self, factor: float) -> Orbit:
        return replace(self, zoom=min(max(self.zoom * factor, 1 / _MOST_ZOOM), _MOST_ZOOM))
