"""A model's particles and ribbons at any time, in any order."""

from collections.abc import Callable
from functools import lru_cache, partial
from math import ceil
from typing import NamedTuple

import numpy as np

from oldbones import limits
from oldbones.animate.effects.births import Loop, Schedule, schedule
from oldbones.animate.effects.history import Mounts, as_frames, record_history
from oldbones.animate.effects.particles import simulate
from oldbones.animate.effects.quads import face_camera
from oldbones.animate.effects.records import PARTICLE, History, Quads
from oldbones.animate.effects.ribbons import trail_ribbons
from oldbones.animate.effects.tables import emitter_table, ribbon_table
from oldbones.arrays import Array, Floats
from oldbones.model import Animation, Effects, Skeleton, Style
from oldbones.notices import Kind, Notices

MOST_FROM_ONE_SOURCE = 4096  # as many as the 3.3.5a client draws
_FINEST_STEP = 1 / 60
_MOST_STEPS = 240  # in the longest life, which lengthens the step
_LONGEST_MEMORY = 60.0  # seconds. Older particles start where the emitter was then
_FEWEST_AHEAD = 30  # steps that one history serves
_LATEST = 1e12
_IDENTITY = np.eye(4, dtype=np.float32)[None]


class Swarm(NamedTuple):
    """The state at one time, before any camera looks at it."""

    particles: Array  # PARTICLE
    ends: Array  # where each emitter's particles stop
    ribbons: Array  # RIBBON
    history: History
    time: float
    travel: float


class Sheets(NamedTuple):
    quads: Quads  # in the model's space
    ends: list[int]  # where each source's quads stop
    sources_to_model: Floats  # (sources + 1, 4, 4), the first being the model's own


class _Plan(NamedTuple):
    schedule: Schedule
    ribbons: Array
    step: float
    behind: int  # steps
    ahead: int


type _Planner = Callable[[Animation, Loop | None], _Plan]


class Simulation:
    """It may be used from several threads."""

    def __init__(self, effects: Effects, skeleton: Skeleton, warnings: Notices) -> None:
        self._mounts = Mounts(effects.sources)
        self._emitters, self._keys = emitter_table(effects.emitters, skeleton)
        self._sorted = np.flatnonzero(self._emitters["style"] & Style.SORTED.value).tolist()
        has_both = any(Style.HEAD | Style.TAIL in emitter.style for emitter in effects.emitters)
        self._quads_each = 2 if has_both else 1
        # Cached methods would make a cycle, and keep each model until a full collection.
        self._plan = lru_cache(16)(partial(_make_plan, effects, warnings))
        self._history = lru_cache(8)(partial(_make_history, skeleton, effects, self._mounts, self._plan))

    def at(
        self, clip: Animation, time: float, *, loop: Loop | None = None, travel: float = 0.0, seed: int = 0
    ) -> Swarm:
        """`travel` is the speed at which the model goes forward, leaving its particles behind."""
        plan, time = self._plan(clip, loop), min(max(float(time), -_LATEST), _LATEST)
        history = self._history(clip, loop, int(time / plan.step // plan.ahead))
        particles, ends = np.empty(plan.schedule.room, PARTICLE), np.zeros(len(self._emitters), np.int64)
        if len(particles):
            given = (
                self._emitters,
                self._keys,
                plan.schedule.births,
                history,
                time,
                float(travel),
                int(seed) % (1 << 63),
            )
            simulate(*given, particles, ends)
        return Swarm(particles[: ends[-1] if len(ends) else 0], ends, plan.ribbons, history, time, float(travel))

    def sheets(self, swarm: Swarm, bone_to_model: Floats, model_to_view: Floats) -> Sheets:
        """`bone_to_model` is (1, B, 4, 4), with its billboards turned to this camera."""
        placed = np.concatenate([_IDENTITY, self._mounts.placed(bone_to_model)[0]])
        ribbons = swarm.ribbons
        edges = int((ribbons["lifespan"] * ribbons["rate"]).sum()) + 3 * len(ribbons) if len(ribbons) else 0
        quads, ends = (
            Quads.allocate(self._quads_each * len(swarm.particles) + edges),
            np.zeros(len(placed) - 1, np.int64),
        )
        if len(swarm.particles):
            eye = np.zeros((4, 4), np.float32)
            eye[:3, :3] = model_to_view[:3, :3]
            particles = self._far_to_near(swarm, placed, eye[2]) if self._sorted else swarm.particles
            face_camera(self._emitters, as_frames(placed), eye, particles, swarm.ends, quads, ends)
        if len(ribbons):
            trail_ribbons(ribbons, swarm.history, swarm.time, swarm.travel, quads, ends)
        return Sheets(Quads(*(array[: 4 * ends[-1]] for array in quads)), ends.tolist(), placed)

    @np.errstate(over="ignore", invalid="ignore")
    def _far_to_near(self, swarm: Swarm, placed: Floats, backward: Floats) -> Array:
        order, positions = np.arange(len(swarm.particles)), swarm.particles["position"]
        for index in self._sorted:
            start, end = swarm.ends[index - 1] if index else 0, swarm.ends[index]
            space = placed[index + 1 if self._emitters["style"][index] & Style.ATTACHED.value else 0]
            order[start:end] = start + (positions[start:end] @ (backward @ space)).argsort(kind="stable")
        return swarm.particles.take(order)


def _make_plan(effects: Effects, warnings: Notices, clip: Animation, loop: Loop | None) -> _Plan:
    most = min(MOST_FROM_ONE_SOURCE, limits.PARTICLES.most // len(effects.sources))
    births = schedule(effects.emitters, clip, loop, most)
    if births.thinned:
        warnings.add(Kind.APPROXIMATED, f"particles: an emitter was slowed, to keep {most:,} alive at most")
    period = loop.seconds if loop else clip.duration * clip.loops
    ribbons = ribbon_table(effects.ribbons, period, most)
    longest = max(births.births.cycles["longest_life"].max(initial=0), ribbons["lifespan"].max(initial=0))
    memory = min(float(longest), _LONGEST_MEMORY)
    step = max(memory / _MOST_STEPS, _FINEST_STEP)
    if period >= step:  # so that each run of the loop is sampled alike
        step = period / ceil(period / step)
    behind = ceil(memory / step)
    return _Plan(births, ribbons, step, behind, max(behind // 2, _FEWEST_AHEAD))


def _make_history(
    skeleton: Skeleton,
    effects: Effects,
    mounts: Mounts,
    plan_of: _Planner,
    clip: Animation,
    loop: Loop | None,
    stretch: int,
) -> History:
    plan = plan_of(clip, loop)
    steps = range(stretch * plan.ahead - plan.behind, (stretch + 1) * plan.ahead + 1)
    return record_history(skeleton, effects, mounts, clip, loop, plan.step, steps)
