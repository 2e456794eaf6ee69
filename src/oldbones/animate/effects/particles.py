"""The kernel that finds the particles alive at a time, and their state."""

from typing import Any, NamedTuple

import numpy as np

from oldbones.animate.effects import records
from oldbones.animate.effects.launching import Spread, launch
from oldbones.animate.effects.records import Births, History, Keys
from oldbones.animate.effects.steps import (
    State,
    chance,
    clamp,
    either_way,
    is_usable,
    key_before,
    length,
    ramp,
    recall,
    recall_frame,
    scramble,
    state_at,
    turned,
    xyz,
)
from oldbones.arrays import Array
from oldbones.jit import inline, kernel
from oldbones.model import Style
from oldbones.simd import Vector, dot, load, maximum, minimum, store, vector_of

_ATTACHED, _GROUNDED, _DIES_AT_CENTER = int(Style.ATTACHED), int(Style.GROUNDED), int(Style.DIES_AT_CENTER)
_UNEVEN_SIZES, _RANDOM_CELL, _EITHER_WAY = int(Style.UNEVEN_SIZES), int(Style.RANDOM_CELL), int(Style.SPINS_EITHER_WAY)
_LIFE, _SPEED, _WIDTH, _HEIGHT, _ANGLE, _SPIN, _SENSE, _CELL, _TWINKLE = range(8, 17)  # salts, after those of `launch`
_ORIGIN = 12
_MOST_CELLS = 65535.0


class _Scene(NamedTuple):
    keys: Keys
    history: History
    now: float
    travel: float  # the model's speed along +Z


@kernel
def simulate(
    emitters: Array,
    keys: Keys,
    births: Births,
    history: History,
    now: float,
    travel: float,
    seed: int,
    particles: Array,
    ends: Array,
) -> None:
    """Fills `particles` by emitter, oldest first, and notes in `ends` where each emitter's stop."""
    scene, count = _Scene(keys, history, now, travel), 0
    for index in range(len(emitters)):
        cycle = births.cycles[index]
        if cycle.births:
            own_seed = scramble(np.uint64(seed), index)
            oldest, newest = _born_by(births, cycle, now - cycle.longest_life), _born_by(births, cycle, now)
            for number in range(oldest, min(newest, oldest + len(particles) - count)):
                luck = scramble(own_seed, number % (cycle.births * cycle.variants))
                count += _live(
                    emitters[index], index, scene, _birth_time(births, cycle, number), luck, particles[count]
                )
        ends[index] = count


@inline
def _between(inputs: Array, outputs: Array, cycle: Any, value: float) -> float:
    knot = key_before(inputs, cycle.first_knot, cycle.knots - 1, value)
    gap = inputs[knot + 1] - inputs[knot]
    share = (value - inputs[knot]) / gap if gap > 0 else 1.0
    return float(outputs[knot] + (outputs[knot + 1] - outputs[knot]) * share)


@inline
def _span(births: Births, cycle: Any) -> tuple[float, float]:
    start = births.times[cycle.first_knot]
    return start, births.times[cycle.first_knot + cycle.knots - 1] - start


@inline
def _born_by(births: Births, cycle: Any, time: float) -> int:
    """Particle n is born as the count passes n + 1/2."""
    start, seconds = _span(births, cycle)
    laps = np.floor((time - start) / seconds)
    count = laps * cycle.births + _between(births.times, births.counts, cycle, time - laps * seconds)
    return int(clamp(np.floor(count + 0.5), -1e18, 1e18))


@inline
def _birth_time(births: Births, cycle: Any, number: int) -> float:
    laps, place = divmod(number, cycle.births)
    return float(laps * _span(births, cycle)[1] + _between(births.counts, births.times, cycle, place + 0.5))


@inline
def _live(emitter: Any, index: int, scene: _Scene, birth: float, luck: np.uint64, particle: Any) -> bool:
    """Whether the particle shows. If so, its record has been filled."""
    age, born = max(scene.now - birth, 0.0), state_at(scene.history, index, birth)
    lifespan = recall(scene.history, born, records.SETTINGS + 4)[0]
    lifespan += emitter.lifespan_variation * either_way(luck, _LIFE)
    if not age < lifespan or not _dress(emitter, scene.keys, age, age / lifespan, luck, particle):
        return False
    position, velocity = _start(emitter, scene, born, luck)
    gravity = recall(scene.history, born, records.GRAVITY)
    if emitter.style & _ATTACHED:
        position, velocity = _fly(emitter, position, velocity, gravity, 1.0, age)
        center = xyz(0, 0, 0)
    else:
        center = recall(scene.history, state_at(scene.history, index, scene.now), _ORIGIN)
        position, velocity = _release(emitter, scene, born, position, velocity)
        position, velocity = _fly(emitter, position, velocity, gravity, emitter.scale, age)
        position += _carried(emitter, scene, center - recall(scene.history, born, _ORIGIN), age)
    if emitter.style & _DIES_AT_CENTER and dot(position - center, velocity) > 0:
        return False
    store(particle.position, 0, position)
    store(particle.velocity, 0, velocity)
    return is_usable(position) and is_usable(velocity)


@inline
def _start(emitter: Any, scene: _Scene, born: State, luck: np.uint64) -> tuple[Vector, Vector]:
    first, second = recall(scene.history, born, records.SETTINGS), recall(scene.history, born, records.SETTINGS + 4)
    position, direction = launch(emitter, scene.keys, Spread(first[2], first[3], second[1], second[2], second[3]), luck)
    return position, direction * (first[0] * (1 + first[1] * either_way(luck, _SPEED)))


@inline
def _release(emitter: Any, scene: _Scene, born: State, position: Vector, velocity: Vector) -> tuple[Vector, Vector]:
    """From the emitter's space at the particle's birth into the model's."""
    history = scene.history
    frame = recall_frame(history, born)
    position, velocity = frame.origin + turned(frame, position), turned(frame, velocity)
    if emitter.style & _GROUNDED:
        size = ramp(scene.keys, emitter.runs[records.SIZES], 0.0)
        position = xyz(position[0], max(size[0], size[1]) * emitter.scale, position[2])
    if emitter.inherited_velocity:
        step = recall(history, State(born.first, 1.0), _ORIGIN) - recall(history, State(born.first, 0.0), _ORIGIN)
        velocity += (step / history.step + xyz(0, 0, scene.travel)) * emitter.inherited_velocity
    return position, velocity


@inline
def _fly(
    emitter: Any, position: Vector, velocity: Vector, gravity: Vector, scale: float, age: float
) -> tuple[Vector, Vector]:
    """Solves v' = gravity + wind - drag v. The wind's end is the start of an opposite wind."""
    kept, glide, fall = _responses(emitter.drag, age)
    position, velocity = (
        position + velocity * glide + gravity * (scale * fall),
        velocity * kept + gravity * (scale * glide),
    )
    if emitter.wind_time > 0:
        wind = xyz(emitter.wind[0], emitter.wind[1], emitter.wind[2]) * scale
        _, calm_glide, calm_fall = _responses(emitter.drag, max(age - emitter.wind_time, 0.0))
        position, velocity = position + wind * (fall - calm_fall), velocity + wind * (glide - calm_glide)
    return position, velocity


@inline
def _responses(drag: float, time: float) -> tuple[float, float, float]:
    """exp(-drag t), then its integral from 0, then the integral of that."""
    if abs(drag * time) < 1e-5:
        return 1.0, time, time * time / 2
    kept = np.exp(-drag * time)
    glide = (1 - kept) / drag
    return kept, glide, (time - glide) / drag


@inline
def _carried(emitter: Any, scene: _Scene, moved: Vector, age: float) -> Vector:
    """The model leaves a particle behind as it travels, and the emitter may drag it some of the way after."""
    travelled = xyz(0, 0, scene.travel * age)
    if not (emitter.follow[0] or emitter.follow[1]):
        return travelled * -1
    moved += travelled
    speed = length(moved) / (max(age, 1e-6) * emitter.scale)
    return moved * clamp(emitter.follow[0] + emitter.follow[1] * speed, 0.0, 1.0) - travelled


@inline
def _dress(emitter: Any, keys: Keys, age: float, life: float, luck: np.uint64, particle: Any) -> bool:
    """Everything but its motion. `life` runs from 0 to 1."""
    twinkle = chance(luck, _TWINKLE + int(clamp(emitter.twinkle_rate * age, 0.0, 1e9)))
    if twinkle > emitter.twinkle_share:
        return False
    rgb, alpha = ramp(keys, emitter.runs[records.COLORS], life), ramp(keys, emitter.runs[records.ALPHAS], life)[0]
    store(particle.color, 0, minimum(maximum(vector_of(np.float32, (rgb[0], rgb[1], rgb[2], alpha)), 0), 1))

    smallest, largest = emitter.twinkle_scale[0], emitter.twinkle_scale[1]
    size = ramp(keys, emitter.runs[records.SIZES], life) * (smallest + (largest - smallest) * twinkle)
    wider = taller = max(1 + emitter.size_variation[0] * either_way(luck, _WIDTH), 1e-4)
    if emitter.style & _UNEVEN_SIZES:
        taller = max(1 + emitter.size_variation[1] * either_way(luck, _HEIGHT), 1e-4)
    particle.size[0], particle.size[1], particle.age = size[0] * wider, size[1] * taller, age

    spin = emitter.spin + emitter.spin_variation * either_way(luck, _SPIN)
    angle = emitter.angle + emitter.angle_variation * either_way(luck, _ANGLE) + spin * age
    particle.angle = -angle if emitter.style & _EITHER_WAY and chance(luck, _SENSE) < 0.5 else angle

    head, tail = ramp(keys, emitter.runs[records.HEAD_CELLS], life), ramp(keys, emitter.runs[records.TAIL_CELLS], life)
    cell = chance(luck, _CELL) * emitter.rows * emitter.columns if emitter.style & _RANDOM_CELL else head[0]
    particle.head_cell, particle.tail_cell = clamp(cell, 0.0, _MOST_CELLS), clamp(tail[0], 0.0, _MOST_CELLS)
    return is_usable(load(particle.color, 0, 4))
