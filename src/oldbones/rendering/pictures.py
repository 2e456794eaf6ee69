"""Stills and films of a model, framed and lit with no help from the caller."""

from collections.abc import Iterable, Iterator
from functools import cache, partial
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
from oldbones.rendering.draw_list import Renderer
from oldbones.rendering.framing import Shot, aimed, bounds_of, frame_shots
from oldbones.rendering.looping import closed, natural_seconds
from oldbones.rendering.scene import Moment, Scene
from oldbones.rendering.staging import own_camera
from oldbones.rendering.view import Size, View

type AnimationChoice = str | int | Animation | None

_TURN_SECONDS = 4.0
_FRAMING_SHOTS = 48
_LONGEST_RUN = 60.0  # seconds. Many scenes and items idle for eleven minutes
_EXCERPT = 8.0
_SHORTEST_LOOP = 0.001


class Film(NamedTuple):
    frames: Iterator[Bytes]  # each is drawn when it is asked for
    frame_count: int
    seconds_per_frame: float


def render(
    model: Model,
    animation: AnimationChoice = None,
    time: float | None = None,
    size: Size = View.size,
    device: str = View.device,
    **view: Any,
) -> Bytes:
    """A still, as (H, W, 4) RGBA bytes. The keywords are the fields of `oldbones.rendering.view.View`.

    animation: a name or an index. By default Stand (or a spell's Hold), else the first; `model.rest` is the rest shape.
    time: seconds into it. By default its start, or the moment when a spell or a model that fades in shows best.
    size: pixels along a side, or (width, height).
    """
    settings = View(size=size, device=device, **view)
    scene, own = _studio(model, settings.effects).scene, settings.own_camera(model)
    clip, seconds = _moment_shown(model, settings, own, animation, time)
    moment = scene.moment(clip, seconds, speed=settings.speed, seed=settings.seed)
    if own is None:
        shot = Shot(moment, orbit(*settings.angles(bounds_of(scene, moment), scene.is_creature)))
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
    """The frames of a loop, through one steady camera or the model's own. The keywords are those of `render`.

    turntable: go once round the model while the clip plays a whole number of times.
    time: where the clip starts; on a turntable, the moment to hold it at.
    seconds: how long the loop is. By default one run of the clip, or about four seconds a turn.
    """
    settings = View(**view)
    scene, own = _studio(model, settings.effects).scene, settings.own_camera(model, turntable)
    clip, shown = _moment_shown(model, settings, own, animation, time)
    plays, start = not (turntable and time is not None), time or 0.0
    length = _loop_length(model, scene, clip, plays, turntable) if seconds is None else seconds
    if not (0 < fps <= 1000 and 0 < length < np.inf):
        raise UsageError("a film needs a length above 0 seconds, and between 0 and 1,000 frames a second")
    count = max(round(length * fps), 1)
    limits.FRAMES.check(count, f"{model.origin}: {clip.name}")
    limits.MOVIE_PIXELS.check(count * settings.pixels[0] * settings.pixels[1], f"{model.origin}: {clip.name}")
    loop = Loop(start, max(length, _SHORTEST_LOOP)) if plays else None
    clip = closed(clip, loop.seconds) if loop else clip
    moment = partial(scene.moment, clip, loop=loop, speed=settings.speed, seed=settings.seed)
    # The frame after the last would equal the first, so the loop has no seam.
    times = [start + plays * frame / count * length for frame in range(count)]
    if own is not None:
        views = ((moment(at), own_camera(model, own, clip, at, settings.aspect, settings.zoom)) for at in times)
        return Film(_shoot(model, settings, views), count, length / count)

    bounds = bounds_of(scene, moment(shown))
    center, (yaw, pitch) = bounds.mean(axis=0), settings.angles(bounds, scene.is_creature)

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
    if not isinstance(model, Model):
        raise TypeError(f"model must be what `oldbones.load` returns, not a {type(model).__name__}")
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
    renderer = _gpu() if view.device == "gpu" else cpu
    frames = (scene.draw_list(moment, camera, view.light or scene.lighting(moment, camera)) for moment, camera in views)
    return (renderer.draw(frame, *view.pixels, view.rgba, view.threads) for frame in frames)


def _loop_length(model: Model, scene: Scene, clip: Animation, plays: bool, turntable: bool) -> float:
    if not (plays and (run := natural_seconds(scene, clip))):
        return _TURN_SECONDS if turntable else 1.0
    if run > _LONGEST_RUN:
        what = f"{clip.name} lasts {clip.duration:.0f} seconds, so the loop has its first {_EXCERPT:.0f}"
        model.warnings.add(Kind.SKIPPED, f"{what}; --seconds sets another length")
        return _EXCERPT
    return run * (max(round(_TURN_SECONDS / run), 1) if turntable else 1)


def _about(center: Floats, rotation: Floats) -> Floats:
    rotation[:3, 3] = -rotation[:3, :3] @ center
    return rotation
