"""Stills and films of a model, framed and lit with no help from the caller."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from math import isfinite
from numbers import Integral
from operator import index
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from oldbones import limits
from oldbones.animate.effects.births import Loop
from oldbones.arrays import Bytes, Floats
from oldbones.errors import UsageError
from oldbones.model import Animation, Model
from oldbones.notices import Kind
from oldbones.rendering.camera import Camera, orbit
from oldbones.rendering.choosing import best_moment
from oldbones.rendering.cpu.renderer import CpuRenderer
from oldbones.rendering.draw_list import TRANSPARENT, Renderer, Rgba
from oldbones.rendering.framing import Shot, aimed, bounds_of, flattering_angles, frame_shots
from oldbones.rendering.lighting import Lighting
from oldbones.rendering.scene import Moment, Scene
from oldbones.rendering.staging import choose_camera, own_camera

type AnimationChoice = str | int | Animation | None

_TURN_SECONDS = 4.0
_FRAMING_SHOTS = 48
_LONGEST_RUN = 60.0  # seconds. Many scenes and items idle for eleven minutes
_EXCERPT = 8.0
_SHORTEST_LOOP = 0.001


@dataclass(frozen=True)
class View:
    """How a model is pictured. `render` and `film` take these fields as keywords."""

    size: int | tuple[int, int] = 512  # pixels: a side, or (width, height)
    yaw: float | None = None  # degrees round from the model's front, toward its left; by default to suit its shape
    pitch: float | None = None  # degrees above it
    zoom: float = 1.0  # 1 fills the picture
    background: str | Rgba | None = None  # a CSS colour, or RGBA from 0 to 1; None is transparent
    light: Lighting | None = None  # by default the model's own lights, or `Lighting.studio()`
    camera: str | int | None = None  # "orbit", or one of the model's own; by default a scene's own, else "orbit"
    effects: bool = True  # particles and ribbons
    seed: int = 0  # another gives other particles
    speed: float | None = None  # how fast it travels forward, leaving its effects behind; by default the clip's own
    device: str = "cpu"
    threads: int | None = None

    def __post_init__(self) -> None:
        if min(self.pixels) < 1:
            raise UsageError(f"size must be at least one pixel each way, not {self.size}")
        limits.PICTURE_SIDE.check(max(self.pixels), "size")
        if not (isfinite(self.yaw or 0) and isfinite(self.pitch or 0) and 1e-6 <= self.zoom <= 1e6):
            raise UsageError("yaw and pitch must be finite, and zoom must lie between 0.000001 and 1,000,000")
        if not abs(self.speed or 0) <= 1e6 or not isinstance(self.seed, Integral):
            raise UsageError("speed must lie within 1,000,000 of 0, and seed must be a whole number")
        if self.device not in ("cpu", "gpu"):
            raise UsageError(f"device must be 'cpu' or 'gpu', not {self.device!r}")

    @property
    def pixels(self) -> tuple[int, int]:
        width, height = self.size if isinstance(self.size, tuple | list) else (self.size, self.size)
        return index(width), index(height)

    @property
    def aspect(self) -> float:
        return self.pixels[0] / self.pixels[1]

    def own_camera(self, model: Model, turntable: bool = False) -> int | None:
        """Which of the model's cameras is used, if any. Asking for an angle is asking to orbit."""
        orbits = turntable or self.yaw is not None or self.pitch is not None
        chosen = None if orbits and self.camera is None else choose_camera(model, self.camera)
        if orbits and chosen is not None:
            raise UsageError("a model's own camera cannot be given a yaw, a pitch or a turntable")
        return chosen

    def angles(self, bounds: Floats) -> tuple[float, float]:
        yaw, pitch = flattering_angles(bounds)
        return yaw if self.yaw is None else self.yaw, pitch if self.pitch is None else self.pitch


class Film(NamedTuple):
    frames: Iterator[Bytes]  # each is drawn when it is asked for
    frame_count: int
    seconds_per_frame: float


def render(model: Model, animation: AnimationChoice = None, time: float | None = None, **view: Any) -> Bytes:
    """A still, as (H, W, 4) RGBA bytes. The keywords are the fields of `View`.

    animation: a name or an index. By default Stand (or a spell's Hold), else the first; `model.rest` is the rest shape.
    time: seconds into it. By default its start, or the moment when a spell or a model that fades in shows best.
    """
    settings = View(**view)
    scene, own = _studio(model, settings.effects).scene, settings.own_camera(model)
    clip, seconds = _moment_shown(model, settings, own, animation, time)
    moment = scene.moment(clip, seconds, speed=settings.speed, seed=settings.seed)
    if own is None:
        shot = Shot(moment, orbit(*settings.angles(bounds_of(scene, moment))))
        camera = aimed(_steady_camera(model, settings, [shot]), shot)
    else:
        camera = own_camera(model, own, clip, seconds, settings.aspect, settings.zoom)
    return next(_shoot(model, settings, [(moment, camera)]))


def film(
    model: Model,
    animation: AnimationChoice = None,
    time: float | None = None,
    *,
    turntable: bool = False,
    seconds: float | None = None,
    fps: float = 25.0,
    **view: Any,
) -> Film:
    """The frames of a loop, through one steady camera or the model's own. The keywords are the fields of `View`.

    turntable: go once round the model while the clip plays a whole number of times.
    time: where the clip starts; on a turntable, the moment to hold it at.
    seconds: how long the loop is. By default one run of the clip, or about four seconds a turn.
    """
    settings = View(**view)
    scene, own = _studio(model, settings.effects).scene, settings.own_camera(model, turntable)
    clip, shown = _moment_shown(model, settings, own, animation, time)
    plays, start = not (turntable and time is not None), time or 0.0
    length = _loop_length(model, clip, plays, turntable) if seconds is None else seconds
    if not (0 < fps <= 1000 and 0 < length < np.inf):
        raise UsageError("a film needs a length above 0 seconds, and between 0 and 1,000 frames a second")
    count = max(round(length * fps), 1)
    limits.FRAMES.check(count, f"{model.origin}: {clip.name}")
    limits.MOVIE_PIXELS.check(count * settings.pixels[0] * settings.pixels[1], f"{model.origin}: {clip.name}")
    loop = Loop(start, max(length, _SHORTEST_LOOP)) if plays else None
    moment = partial(scene.moment, clip, loop=loop, speed=settings.speed, seed=settings.seed)
    # The frame after the last would equal the first, so the loop has no seam.
    times = [start + plays * frame / count * length for frame in range(count)]
    if own is not None:
        views = ((moment(at), own_camera(model, own, clip, at, settings.aspect, settings.zoom)) for at in times)
        return Film(_shoot(model, settings, views), count, length / count)

    bounds = bounds_of(scene, moment(shown))
    center, (yaw, pitch) = bounds.mean(axis=0), settings.angles(bounds)

    def shot(frame: int) -> Shot:
        return Shot(moment(times[frame]), _about(center, orbit(yaw - turntable * 360 * frame / count, pitch)))

    camera = _steady_camera(model, settings, [shot(frame) for frame in range(0, count, -(-count // _FRAMING_SHOTS))])
    views = ((each.moment, aimed(camera, each)) for each in map(shot, range(count)))
    return Film(_shoot(model, settings, views), count, length / count)


def showing_best(model: Model, clip: Animation | None = None, effects: bool = True) -> tuple[Animation, float]:
    """The clip, unless one is given, and the time that a still has by default."""
    studio = _studio(model, effects)
    if clip not in studio.best:
        studio.best[clip] = best_moment(model, studio.scene, studio.renderer, clip)
    return studio.best[clip]


class _Studio(NamedTuple):
    scene: Scene
    renderer: CpuRenderer
    best: dict[Animation | None, tuple[Animation, float]]


_studios: WeakKeyDictionary[Model, dict[bool, _Studio]] = WeakKeyDictionary()


def _studio(model: Model, effects: bool) -> _Studio:
    """Kept for as long as the model lives, so that its textures are prepared once."""
    made = _studios.setdefault(model, {})
    return made.get(effects) or made.setdefault(effects, _Studio(Scene(model, effects), CpuRenderer(), {}))


@cache
def _gpu() -> Renderer:
    """One for all models, since it holds the render targets."""
    from oldbones.rendering.gpu.renderer import GpuRenderer

    return GpuRenderer()


def _moment_shown(
    model: Model, view: View, own: int | None, animation: AnimationChoice, time: float | None
) -> tuple[Animation, float]:
    clip = None if animation is None else model.animation(animation)
    if time is not None:
        return clip or model.idle, time
    return showing_best(model, clip, view.effects) if own is None else (clip or model.idle, 0.0)


def _steady_camera(model: Model, view: View, shots: list[Shot]) -> Camera:
    scene, cpu, _ = _studio(model, view.effects)
    if not any(shot.moment.draws or scene.stage(shot.moment, shot.rotation)[1] for shot in shots):
        model.warnings.add(Kind.SKIPPED, "the picture is empty: no triangles show at this time")
    return frame_shots(scene, shots, view.aspect, view.zoom, cpu)


def _shoot(model: Model, view: View, views: Iterable[tuple[Moment, Camera]]) -> Iterator[Bytes]:
    scene, cpu, _ = _studio(model, view.effects)
    renderer, background = _gpu() if view.device == "gpu" else cpu, _background(view.background)
    frames = (scene.draw_list(moment, camera, view.light or scene.lighting(moment, camera)) for moment, camera in views)
    return (renderer.draw(frame, *view.pixels, background, view.threads) for frame in frames)


def _loop_length(model: Model, clip: Animation, plays: bool, turntable: bool) -> float:
    if not (plays and clip.duration):
        return _TURN_SECONDS if turntable else 1.0
    if clip.duration > _LONGEST_RUN:
        what = f"{clip.name} lasts {clip.duration:.0f} seconds, so the loop has its first {_EXCERPT:.0f}"
        model.warnings.add(Kind.SKIPPED, f"{what}; --seconds sets another length")
        return _EXCERPT
    return clip.duration * (max(round(_TURN_SECONDS / clip.duration), 1) if turntable else 1)


def _about(center: Floats, rotation: Floats) -> Floats:
    rotation[:3, 3] = -rotation[:3, :3] @ center
    return rotation


def _background(color: str | Rgba | None) -> Rgba:
    if color is None or color in ("transparent", "none"):
        return TRANSPARENT
    if isinstance(color, str):
        from PIL import ImageColor

        try:
            channels = [channel / 255 for channel in ImageColor.getrgb(color)]
        except ValueError:
            raise UsageError(f"background must be a CSS colour, such as white or #203040, not {color!r}") from None
    else:
        channels = list(color)
    if len(channels) not in (3, 4) or not all(0 <= channel <= 1 for channel in channels):
        raise UsageError(f"background must be 3 or 4 numbers from 0 to 1, not {color}")
    red, green, blue, alpha, *_ = *channels, 1.0
    return red, green, blue, alpha
