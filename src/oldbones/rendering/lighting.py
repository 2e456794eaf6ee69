"""The client's lighting: ambient, diffuse lights worked out at each vertex, no highlights, and linear fog."""

from dataclasses import dataclass
from typing import NamedTuple

from oldbones.rendering.camera import orbit

type Rgb = tuple[float, float, float]


class Light(NamedTuple):
    """Gives `color * max(N.L, 0) / (k0 + k1 d + k2 d^2)`, with the three k in `falloff`."""

    color: Rgb
    place: tuple[float, float, float, float]  # in view space: (x, y, z, 1) for a point, (x, y, z, 0) toward a sun
    falloff: tuple[float, float, float] = (1.0, 0.0, 0.0)


class Fog(NamedTuple):
    color: Rgb
    start: float  # depth in view space
    end: float

    @property
    def rate(self) -> float:
        """How much it thickens in a unit of depth."""
        return 1 / max(self.end - self.start, 1e-6)


@dataclass(frozen=True)
class Lighting:
    ambient: Rgb
    lights: tuple[Light, ...] = ()
    fog: Fog | None = None

    @staticmethod
    def studio(ambient: float = 0.55, sun: float = 0.6, yaw: float = -35.0, pitch: float = 40.0) -> Lighting:
        """White light with one sun, which is so many degrees to the right of the camera and above it."""
        x, y, z = orbit(yaw, pitch)[2, :3].tolist()
        return Lighting((ambient, ambient, ambient), (Light((sun, sun, sun), (x, y, z, 0.0)),))
