"""What a model holds besides triangles: particle emitters, ribbons, lights and cameras.

Whatever changes over a clip is in the clip's channels. Each has the same number of tracks for every item of its kind.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from enum import IntEnum, IntFlag, auto

import numpy as np

from oldbones.arrays import Floats
from oldbones.model.guarantees import freeze, require
from oldbones.model.material import Material

type Pair = tuple[float, float]
type Triple = tuple[float, float, float]


class Emission(IntEnum):
    """An emitter's tracks in Channel.EMISSION. A particle keeps the values that they had at its birth."""

    SPEED = 0
    SPEED_VARIATION = 1  # as a share of the speed
    LATITUDE = 2  # the widest angle: from the Y axis for a plane or a spline, from the equator for a sphere
    LONGITUDE = 3  # the widest angle round Y, from X. On a spline, how far from the path a particle may start
    LIFESPAN = 4
    WIDTH = 5  # a plane's along X; a sphere's inner radius; where a spline starts, from 0 to 1
    LENGTH = 6  # a plane's along Z; a sphere's outer radius; where a spline ends
    SOURCE_HEIGHT = 7  # if not 0, particles fly straight away from this point on the Y axis


class Shape(IntEnum):
    PLANE = 1
    SPHERE = 2
    SPLINE = 3


class Style(IntFlag):
    HEAD = auto()  # a quad round the particle, facing the camera
    TAIL = auto()  # a quad that stretches back along its velocity
    ATTACHED = auto()  # it lives in the bone's space, gravity and wind included; otherwise it stays in the world
    SIZED_BY_BONE = auto()
    FLAT = auto()  # the head lies in the XZ plane
    ALONG_VELOCITY = auto()  # the head turns to where it is going
    SORTED = auto()  # drawn far to near; otherwise oldest first
    BURST = auto()  # the rate is a number of particles, all born as the emitter comes on
    RISES = auto()  # a sphere's particles go up, not out
    DIES_AT_CENTER = auto()  # ...of a sphere that draws its particles in
    GROUNDED = auto()  # it starts on the plane y = 0
    TAIL_GROWS = auto()  # the tail is never longer than the particle's age
    SPINS_EITHER_WAY = auto()
    RANDOM_CELL = auto()
    UNEVEN_SIZES = auto()  # width and height vary apart


@dataclass(frozen=True, eq=False)
class Ramp:
    """A value over a particle's life, linear between its K >= 1 keys."""

    times: Floats  # (K,): from 0 at birth to 1 at death, never falling
    values: Floats  # (K, C)

    def __post_init__(self) -> None:
        freeze(self, "times", np.float32, None)
        freeze(self, "values", np.float32, len(self.times), None)
        require(len(self.times) and (self.times[1:] >= self.times[:-1]).all(), "ramp", "needs keys, in order")

    @staticmethod
    def constant(*value: float) -> Ramp:
        return Ramp(np.zeros(1, np.float32), np.array([value], np.float32))


@dataclass(frozen=True, eq=False, kw_only=True)
class Fixture:
    """Something that is fixed to a bone."""

    name: str
    bone: int = -1  # -1 for the model itself
    offset: Triple = (0.0, 0.0, 0.0)  # in the bone's space
    scale: float = 1.0  # multiplies every other length that it has, those in tracks too


@dataclass(frozen=True, eq=False, kw_only=True)
class Source(Fixture):
    """An emitter or a ribbon."""

    materials: tuple[Material, ...]  # one pass each; none if it is not drawn
    priority: int = 0  # as a batch's
    rows: int = 1  # of the cells that its texture is cut into, which count from the top left
    columns: int = 1

    def __post_init__(self) -> None:
        require(self.rows >= 1 and self.columns >= 1, self.name, "its texture has no cells")


@dataclass(frozen=True, eq=False, kw_only=True)
class Emitter(Source):
    """A variation is the most that a particle may differ either way. Angles are in radians."""

    shape: Shape = Shape.PLANE
    style: Style = Style.HEAD
    colors: Ramp  # RGB
    alphas: Ramp
    sizes: Ramp  # half the width and half the height
    head_cells: Ramp  # rounded down
    tail_cells: Ramp
    color_slot: int = 0  # 11, 12 or 13 takes its colours from a creature's or an item's display
    lifespan_variation: float = 0.0
    size_variation: Pair = (0.0, 0.0)  # as shares of the size
    tail_length: float = 0.0  # in seconds of travel
    twinkle_rate: float = 0.0  # so many times a second, a particle draws a new number from 0 to 1
    twinkle_share: float = 1.0  # it is hidden while the number is above this
    twinkle_scale: Pair = (1.0, 1.0)  # and its size is multiplied by this, from 0 to 1
    angle: float = 0.0
    angle_variation: float = 0.0
    spin: float = 0.0  # anticlockwise, each second
    spin_variation: float = 0.0
    drag: float = 0.0  # v' = gravity + wind - drag v
    wind: Triple = (0.0, 0.0, 0.0)
    wind_time: float = 0.0  # the age until which the wind acts
    inherited_velocity: float = 0.0  # the share of the emitter's own that a particle starts with
    follow: Pair = (0.0, 0.0)  # it is carried along by (a + b * the emitter's speed) of the emitter's motion
    spline: tuple[Triple, ...] = ()  # cubic Bezier segments that share their ends


@dataclass(frozen=True, eq=False, kw_only=True)
class Ribbon(Source):
    """A trail of edges along the bone's X axis. U runs from the newest edge to the oldest, and V from -X to +X."""

    rate: float  # edges a second
    lifespan: float
    lift: float = 0.0  # an edge rises by this times the square of its age

    def __post_init__(self) -> None:
        super().__post_init__()
        require(0 < self.rate < np.inf and 0 < self.lifespan < np.inf, self.name, "needs a rate and a lifespan")


@dataclass(frozen=True, eq=False, kw_only=True)
class Lamp(Fixture):
    """A light. A directional one shines down its bone's Y axis, and only those give ambient light."""

    directional: bool
    falloff: Triple = (1.0, 0.0, 0.0)  # a point light is divided by k0 + k1 d + k2 d^2


@dataclass(frozen=True, kw_only=True)
class Viewpoint:
    """A camera. Its vertical field of view is the track's divided by sqrt(1 + aspect^2)."""

    name: str  # "portrait", "character" or "scene"
    eye: Triple  # in the model's space; the tracks are added to these two
    target: Triple
    near: float
    far: float
    scale: float = 1.0  # multiplies every length, those in tracks too


@dataclass(frozen=True, eq=False)
class Effects:
    emitters: tuple[Emitter, ...] = ()
    ribbons: tuple[Ribbon, ...] = ()
    lights: tuple[Lamp, ...] = ()
    cameras: tuple[Viewpoint, ...] = ()

    @property
    def sources(self) -> tuple[Source, ...]:
        return *self.emitters, *self.ribbons

    def textures(self) -> Iterator[int]:
        """The indices of those that are drawn."""
        stages = (stage for source in self.sources for material in source.materials for stage in material.stages)
        return (stage.texture for stage in stages if stage.texture is not None)

    def with_materials(self, change: Callable[[Material], Material]) -> Effects:
        def changed[Item: Source](source: Item) -> Item:
            return replace(source, materials=tuple(map(change, source.materials)))

        return replace(self, emitters=tuple(map(changed, self.emitters)), ribbons=tuple(map(changed, self.ribbons)))

    def check(self, bones: int, textures: int) -> None:
        for fixture in (*self.sources, *self.lights):
            require(-1 <= fixture.bone < bones, fixture.name, "has no bone")
        require(all(0 <= index < textures for index in self.textures()), "effects", "a texture does not exist")
