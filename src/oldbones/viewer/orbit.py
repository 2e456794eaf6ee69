"""The camera that the user steers."""

from dataclasses import dataclass, replace
from math import atan2, degrees, hypot, radians, tan

import numpy as np

from oldbones.arrays import Floats
from oldbones.model import Animation
from oldbones.rendering.camera import Camera, orbit
from oldbones.rendering.cpu.renderer import CpuRenderer
from oldbones.rendering.framing import FIELD_OF_VIEW, Shot, bounds_of, flattering_angles, frame_shots
from oldbones.rendering.scene import Scene

_FOCAL = 1 / tan(radians(FIELD_OF_VIEW) / 2)
_MOMENTS_FRAMED = 8
_ROOM = 0.85  # the zoom, which leaves space to turn the model in
_MOST_ZOOM = 1000.0
_NEAR = 0.01  # of the distance to the target


@dataclass(frozen=True)
class Orbit:
    """Lengths on the screen are in halves of the picture's shorter side."""

    target: tuple[float, float, float] = (0.0, 0.0, 0.0)
    framed_distance: float = 1.0
    yaw: float = 0.0
    pitch: float = 0.0
    zoom: float = 1.0
    focal: float = _FOCAL
    tilt: float = 0.0  # degrees about X that the model is turned by first, to stand up one that has Z upward

    @staticmethod
    def framing(scene: Scene, clip: Animation, time: float, prober: CpuRenderer, tilt: float = 0.0) -> Orbit:
        """One that holds the whole clip, and the moment at `time` for certain."""
        times = {time, *np.linspace(0, clip.duration, _MOMENTS_FRAMED, endpoint=False).tolist()}
        moments = [scene.moment(clip, seconds) for seconds in sorted(times)]
        bounds = max((bounds_of(scene, moment) for moment in moments), key=lambda box: float((box[1] - box[0]).sum()))
        yaw, pitch = flattering_angles(np.sort(bounds @ orbit(0, tilt)[:3, :3].T, axis=0), scene.is_creature)
        rotation = Orbit(yaw=yaw, pitch=pitch, tilt=tilt).rotation()
        camera = frame_shots(scene, [Shot(moment, rotation) for moment in moments], 1.0, _ROOM, prober)
        # The point in the middle of that picture, as deep as the middle of the model.
        x, y, z = camera.model_to_view[:3, 3].tolist()
        middle = float(rotation[2, :3] @ bounds.mean(axis=0))
        depth = max(-z - middle, camera.near)
        across, up = (-shift * depth / camera.focal for shift in camera.shift)
        target = (across - x, up - y, middle) @ rotation[:3, :3]
        return Orbit(tuple(target.tolist()), depth * _FOCAL / camera.focal, yaw, pitch, tilt=tilt)

    @property
    def distance(self) -> float:
        return self.framed_distance / self.zoom

    def rotation(self) -> Floats:
        return orbit(self.yaw, self.pitch) @ orbit(0, self.tilt)

    def camera(self, aspect: float) -> Camera:
        model_to_view = self.rotation()
        model_to_view[:3, 3] = -model_to_view[:3, :3] @ self.target - (0, 0, self.distance)
        return Camera(model_to_view, self.focal * min(aspect, 1), near=self.distance * _NEAR)

    def moved_to(self, camera: Camera, aspect: float) -> Orbit:
        """One that starts where another camera is, and turns about a point no farther than the present target."""
        back = camera.model_to_view[2, :3].astype(np.float64)
        eye = -camera.model_to_view[:3, 3] @ camera.model_to_view[:3, :3]
        distance = min(max(float((eye - self.target) @ back), camera.near), camera.near / _NEAR)
        x, y, z = back.tolist()
        yaw, pitch = degrees(atan2(x, z)), degrees(atan2(y, hypot(x, z)))
        return Orbit(tuple((eye - back * distance).tolist()), distance, yaw, pitch, focal=camera.focal / min(aspect, 1))

    def turned(self, yaw: float, pitch: float) -> Orbit:
        return replace(self, yaw=(self.yaw + yaw) % 360, pitch=min(max(self.pitch + pitch, -90.0), 90.0))

    def panned(self, right: float, up: float) -> Orbit:
        """The model follows the pointer."""
        move = np.array([right, up]) @ self.rotation()[:2, :3] * self.distance / self.focal
        return replace(self, target=tuple((self.target - move).tolist()))

    def zoomed(self, factor: float) -> Orbit:
        return replace(self, zoom=min(max(self.zoom * factor, 1 / _MOST_ZOOM), _MOST_ZOOM))
