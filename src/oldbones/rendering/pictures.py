"""Stills and films of a model, framed and lit with no help from the caller."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from math import isfinite
from operator import index
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from oldbones import limits
from oldbones.animate.appearance import INVISIBLE, Appearance
from oldbones.animate.sampling import Times
from oldbones.arrays import Bytes, Floats
from oldbones.errors import UsageError
from oldbones.model import Animation, Model
from oldbones.notices import Kind
from oldbones.rendering.camera import orbit
from oldbones.rendering.cpu.renderer import CpuRenderer
from oldbones.rendering.draw_list import TRANSPARENT, Renderer, Rgba
from oldbones.rendering.framing import Shot, aimed, bounds_of, flattering_angles, frame_shots
from oldbones.rendering.lighting import Lighting
from oldbones.rendering.scene import Scene

type AnimationChoice = str | int | Animation | None

_TURN_SECONDS = 4.0
_FRAMING_SHOTS = 48
_MOMENTS_TRIED = 17


@dataclass(frozen=True)
class View:
    """How a model is pictured. `render` and `film` take these fields as keywords."""

    size: int | tuple[int, int] = 512  # pixels: a side, or (width, height)
    yaw: float | None = None  # degrees round from the model's front, toward its left; by default to suit its shape
    pitch: float | None = None  # degrees above it
    zoom: float = 1.0  # 1 fills the picture
    background: str | Rgba | None = None  # a CSS colour, or RGBA from 0 to 1; None is transparent
    light: Lighting | None = None  # by default, `Lighting.studio()`
    device: str = "cpu"
    threads: int | None = None

    def __post_init__(self) -> None:
        if min(self.pixels) < 1:
            raise UsageError(f"size must be at least one pixel each way, not {self.size}")
        limits.PICTURE_SIDE.check(max(self.pixels), "size")
        if not (isfinite(self.yaw or 0) and isfinite(self.pitch or 0) and 1e-6 <= self.zoom <= 1e6):
            raise UsageError("yaw and pitch must be finite, and zoom must lie between 0.000001 and 1,000,000")
        if self.device not in ("cpu", "gpu"):
            raise UsageError(f"device must be 'cpu' or 'gpu', not {self.device!r}")

    @property
    def pixels(self) -> tuple[int, int]:
        width, height = self.size if isinstance(self.size, tuple | list) else (self.size, self.size)
        return index(width), index(height)

    def angles(self, bounds: Floats) -> tuple[float, float]:
        yaw, pitch = flattering_angles(bounds)
        return yaw if self.yaw is None else self.yaw, pitch if self.pitch is None else self.pitch


class Film(NamedTuple):
    frames: Iterator[Bytes]  # each is drawn when it is asked for
    frame_count: int
    seconds_per_frame: float


def render(model: Model, animation: AnimationChoice = None, time: float | None = None, **view: Any) -> Bytes:
    """A still, as (H, W, 4) RGBA bytes. The keywords are the fields of `View`.

    animation: a name or an index. By default Stand, or else the first; `model.rest` is the rest shape.
    time: seconds into it. By default its start, or the moment when most shows if the model fades in.
    """
    clip = model.idle if animation is None else model.animation(animation)
    settings, scene = View(**view), _studio(model).scene
    moment = scene.moment(clip, _best_time(scene, clip) if time is None else time)
    shots = [Shot(moment, orbit(*settings.angles(bounds_of(scene, moment))))]
    return next(_shoot(model, settings, shots, iter(shots)))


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
    """The frames of a loop, through one steady camera. The keywords are the fields of `View`.

    turntable: go once round the model while the clip plays a whole number of times.
    time: where the clip starts; on a turntable, the moment to hold it at.
    seconds: how long the loop is. By default one run of the clip, or about four seconds a turn.
    """
    clip = model.idle if animation is None else model.animation(animation)
    settings, scene = View(**view), _studio(model).scene
    plays = not (turntable and time is not None)
    length = _loop_length(clip.duration if plays else 0.0, turntable) if seconds is None else seconds
    if not (0 < fps <= 1000 and 0 < length < np.inf):
        raise UsageError("a film needs a length above 0 seconds, and between 0 and 1,000 frames a second")
    count = max(round(length * fps), 1)
    limits.FRAMES.check(count, f"{model.origin}: {clip.name}")
    limits.MOVIE_PIXELS.check(count * settings.pixels[0] * settings.pixels[1], f"{model.origin}: {clip.name}")
    bounds = bounds_of(scene, scene.moment(clip, _best_time(scene, clip) if time is None else time))
    center, (yaw, pitch) = bounds.mean(axis=0), settings.angles(bounds)

    def shot(frame: int) -> Shot:
        # The frame after the last would equal the first, so the loop has no seam.
        progress = frame / count
        moment = scene.moment(clip, (time or 0.0) + plays * progress * length)
        return Shot(moment, _about(center, orbit(yaw - turntable * 360 * progress, pitch)))

    framed = [shot(frame) for frame in range(0, count, -(-count // _FRAMING_SHOTS))]
    return Film(_shoot(model, settings, framed, map(shot, range(count))), count, length / count)


class _Studio(NamedTuple):
    scene: Scene
    renderer: CpuRenderer


_studios: WeakKeyDictionary[Model, _Studio] = WeakKeyDictionary()


def _studio(model: Model) -> _Studio:
    """Kept for as long as the model lives, so that its textures are prepared once."""
    return _studios.get(model) or _studios.setdefault(model, _Studio(Scene(model), CpuRenderer()))


@cache
def _gpu() -> Renderer:
    """One for all models, since it holds the render targets."""
    from oldbones.rendering.gpu.renderer import GpuRenderer

    return GpuRenderer()


def _shoot(model: Model, view: View, framed: list[Shot], shots: Iterator[Shot]) -> Iterator[Bytes]:
    scene, cpu = _studio(model)
    renderer = _gpu() if view.device == "gpu" else cpu
    if not any(shot.moment.draws for shot in framed):
        model.warnings.add(Kind.SKIPPED, "the picture is empty: no triangles show at this time")
    width, height = view.pixels
    camera = frame_shots(scene, framed, width / height, view.zoom, cpu)
    lighting, background = view.light or Lighting.studio(), _background(view.background)
    frames = (scene.draw_list(shot.moment, aimed(camera, shot), lighting) for shot in shots)
    return (renderer.draw(frame, width, height, background, view.threads) for frame in frames)


def _best_time(scene: Scene, clip: Animation) -> float:
    """The start, unless the model is mostly faded out then, as spells are."""
    times = np.linspace(0, clip.duration, _MOMENTS_TRIED)[:-1]
    appearance = Appearance.at(clip, Times.exactly(times))
    showing = np.zeros(len(times))
    for surface in scene.surfaces:
        showing += appearance.color(surface.material)[:, 3].clip(0, 1) * surface.part.triangle_count
    return 0.0 if showing[0] + INVISIBLE >= showing.max() / 2 else float(times[showing.argmax()])


def _loop_length(clip_seconds: float, turntable: bool) -> float:
    if not clip_seconds:
        return _TURN_SECONDS if turntable else 1.0
    return clip_seconds * (max(round(_TURN_SECONDS / clip_seconds), 1) if turntable else 1)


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
