"""The clip and the moment in which a model shows best."""

import numpy as np

from oldbones.animate.showing import best_time
from oldbones.arrays import Bytes
from oldbones.model import Animation, Blend, Channel, Model
from oldbones.rendering.camera import orbit
from oldbones.rendering.cpu.renderer import CpuRenderer
from oldbones.rendering.framing import Shot, glimpse, hold_all
from oldbones.rendering.scene import Scene

_STEADY_CLIP = "Hold"  # a spell's Stand is often only its birth
_MOMENTS_TRIED = 12
_SECONDS_TRIED = 8.0
_NEARLY_AS_GOOD = 0.85  # the earliest such moment is taken, so that a steady model is shown at its start
_SECOND_CHOICE = 0.3  # of its score: another clip is taken only if little shows in the first
_SHORTEST_IDLE = 3.0  # seconds
_TIMING = Channel.EMISSION_RATE, Channel.EMISSION_SWITCH, Channel.RIBBON_SWITCH
_ANGLES = 35.0, 25.0


def best_moment(
    model: Model, scene: Scene, prober: CpuRenderer, clip: Animation | None = None
) -> tuple[Animation, float]:
    """Creatures and solid things are seen as they start. A spell is drawn small at many moments, to find its best."""
    clips = [clip] if clip else _candidates(model, scene)
    start = best_time(scene.surfaces, clips[0])
    if scene.is_creature or not _is_spell(scene, clips[0]):
        return clips[0], start
    tried = [(each, time) for each in clips for time in _times(each)]
    shots = [Shot(scene.moment(*moment), orbit(*_ANGLES)) for moment in tried]
    camera = hold_all(scene, shots)
    scores = np.array([_detail(glimpse(scene, shot, camera, 1.0, prober)) for shot in shots])
    scores[[each is not clips[0] for each, _ in tried]] *= _SECOND_CHOICE
    return tried[int((scores >= _NEARLY_AS_GOOD * scores.max()).argmax())]


def _candidates(model: Model, scene: Scene) -> list[Animation]:
    steady = [clip for clip in model.animations if clip.name == _STEADY_CLIP and not clip.missing_file]
    return [model.idle] if scene.is_creature else list(dict.fromkeys([*steady, model.idle]))


def _is_spell(scene: Scene, clip: Animation) -> bool:
    """It has nothing solid, or its emitters come and go, or it is over too soon to be an item."""
    if scene.effects and clip.duration < _SHORTEST_IDLE:
        return True
    timing = filter(None, map(clip.tracks, _TIMING)) if scene.effects else ()
    if any((tracks.key_counts > 1).any() for tracks in timing):
        return True
    return all(surface.material.blend > Blend.ALPHA_KEY for surface in scene.surfaces)


def _times(clip: Animation) -> list[float]:
    """Closer together near the start, where an impact has its flash."""
    if not clip.duration:
        return [0.0]
    shares = np.arange(_MOMENTS_TRIED) / _MOMENTS_TRIED
    times: list[float] = (shares**1.5 * min(clip.duration, _SECONDS_TRIED)).round(3).tolist()
    return times


def _detail(picture: Bytes) -> float:
    """How much there is to see: the edges in it, as a flash that fills it with white has few."""
    seen = picture.astype(np.float32)
    seen[..., :3] *= seen[..., 3:] / 255
    return float(np.abs(np.diff(seen, axis=0)).sum() + np.abs(np.diff(seen, axis=1)).sum())
