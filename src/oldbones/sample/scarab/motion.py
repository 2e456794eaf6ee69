"""The four loops. Each is a function of its phase, from 0 to 1, sampled at even steps."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from oldbones.animate.transforms import unit
from oldbones.arrays import Array
from oldbones.sample.builder import RUN, STAND, WALK
from oldbones.sample.scarab.brushes import ramp
from oldbones.sample.scarab.shapes import FORWARD, LEFT, MIRROR, UP
from oldbones.sample.scarab.skeleton import JOINTS, LEGS, Leg
from oldbones.sample.scarab.turns import arc, inverse, rotate, then, turn

_SIDES = {".L": np.ones(3), ".R": MIRROR}
_WING_SCALE = 2.6
_FLY = 135


@dataclass
class Keys:
    """For each joint that moves, a value at each step."""

    rotations: dict[str, Array] = field(default_factory=dict)
    translations: dict[str, Array] = field(default_factory=dict)
    scales: dict[str, Array] = field(default_factory=dict)

    def turn_pair(self, name: str, left: Array, right: Array | None = None) -> None:
        """Both rotations are given as for the left side."""
        self.rotations[f"{name}.L"] = left
        self.rotations[f"{name}.R"] = (left if right is None else right) * (-1, 1, -1, 1)


class Loop(NamedTuple):
    id: int  # the game's number for the animation
    milliseconds: int
    steps: int
    move: Callable[[Array], Keys]
    speed: float = 0.0  # over the ground, in units a second

    def keys(self) -> Keys:
        return self.move(np.linspace(0, 1, self.steps + 1)[:, None])


class _Gait(NamedTuple):
    strides: int  # in a second
    stride: float  # how far back a foot slides while it is down
    lift: float
    grounded: float  # the share of the time for which it is down
    lean: float

    @property
    def speed(self) -> float:
        return self.strides * self.stride / self.grounded


_WALKING = _Gait(strides=1, stride=0.36, lift=0.15, grounded=0.6, lean=4)
_RUNNING = _Gait(strides=2, stride=0.46, lift=0.22, grounded=0.45, lean=-2)


def _wave(phase: Array, cycles: int = 1, lag: float = 0) -> Array:
    wave: Array = np.sin(2 * np.pi * (cycles * phase - lag))
    return wave


def _swell(phase: Array, middle: float, reach: float) -> Array:
    """Rises from 0 to 1 and falls again, once."""
    return ramp(np.abs(phase - middle), reach, 0)


def _attitude(nose_up: ArrayLike = 0, leftward: ArrayLike = 0, roll: ArrayLike = 0) -> Array:
    return then(turn(FORWARD, roll), turn(-LEFT, nose_up), turn(UP, leftward))


def _open_cases(keys: Keys, amount: Array) -> None:
    keys.turn_pair("case", then(turn(FORWARD, 38 * amount), turn(LEFT, 50 * amount), turn(-UP, 48 * amount)))


def _wave_feelers(keys: Keys, phase: Array, cycles: int, swept_back: float = 0) -> None:
    for name, lag in [("feeler", 0), ("fan", 0.18)]:
        left, right = (
            then(turn(FORWARD, 9 * _wave(phase, cycles + 1, lag + late)), turn(UP, swept_back + 11 * sway))
            for late, sway in [(0, _wave(phase, cycles, lag)), (0.4, _wave(phase, cycles, lag + 0.3))]
        )
        keys.turn_pair(name, left, right)


def _each_leg() -> Iterator[tuple[str, str, Leg, float]]:
    """Name, side, joints, and the half cycle in which it steps: a beetle walks on two alternating tripods."""
    for side_number, (side, flip) in enumerate(_SIDES.items()):
        for number, (name, leg) in enumerate(LEGS.items()):
            yield name, side, Leg(*(joint * flip for joint in leg)), (number + side_number) % 2 / 2


def _reach(keys: Keys, name: str, side: str, leg: Leg, step: Array, droop: Array) -> None:
    """Bend a leg so that its ankle is `step` from where it rests on the ground, wherever the body has gone."""
    to_body, pivot = inverse(keys.rotations["body"]), JOINTS["body"].pivot
    ankle = pivot + rotate(to_body, leg.ankle + step - keys.translations["body"] - pivot)
    knee = _knee(leg, ankle)
    thigh = arc(leg.knee - leg.hip, knee - leg.hip)
    shin = arc(leg.ankle - leg.knee, rotate(inverse(thigh), ankle - knee))
    toes_down = turn(unit(np.cross(UP, leg.toe - leg.ankle)), droop)
    keys.rotations[f"{name} thigh{side}"] = thigh
    keys.rotations[f"{name} shin{side}"] = shin
    keys.rotations[f"{name} foot{side}"] = then(toes_down, to_body, inverse(then(shin, thigh)))


def _knee(leg: Leg, ankle: Array) -> Array:
    """By the law of cosines, on the side where the knee rests."""
    upper, lower = np.linalg.norm(leg.knee - leg.hip), np.linalg.norm(leg.ankle - leg.knee)
    span = np.linalg.norm(ankle - leg.hip, axis=-1, keepdims=True)
    cosine = np.clip((upper**2 + span**2 - lower**2) / (2 * upper * span), -1, 1)
    heading = (ankle - leg.hip) / span
    outward = unit(np.cross(np.cross(leg.ankle - leg.hip, leg.knee - leg.hip), leg.ankle - leg.hip))
    bend = rotate(arc(leg.ankle - leg.hip, heading), outward)
    knee: Array = leg.hip + upper * (cosine * heading + np.sqrt(1 - cosine**2) * bend)
    return knee


def _stand(phase: Array) -> Keys:
    """It breathes, looks about, airs its wing cases, and paws the ground."""
    keys = Keys()
    breath = _wave(phase, 2)
    keys.translations["body"] = (0.03 + 0.014 * breath) * UP + 0.02 * _wave(phase, 1, 0.1) * LEFT
    keys.rotations["body"] = _attitude(7 + _wave(phase, 2, 0.1), 0, 1.5 * _wave(phase))
    keys.rotations["abdomen"] = _attitude(2 * breath)
    keys.rotations["thorax"] = _attitude(-2, 3 * _wave(phase))
    keys.rotations["head"] = _attitude(-3 + 3 * _wave(phase, 2, 0.2), 10 * _wave(phase), -4 * _wave(phase, 1, 0.05))
    _open_cases(keys, 0.03 + 0.01 * breath + _swell(phase, 0.6, 0.17) * (0.2 + 0.02 * _wave(phase, 16)))
    _wave_feelers(keys, phase, 3)
    for name, side, leg, _ in _each_leg():
        lift = _swell(phase, 0.27, 0.12) * (name + side == "fore.L")
        _reach(keys, name, side, leg, lift * (0.24 * UP + 0.06 * FORWARD), 35 * lift)
    return keys


def _march(gait: _Gait, phase: Array) -> Keys:
    strides, stride, lift, grounded, lean = gait
    keys = Keys()
    sway = _wave(phase, strides)
    keys.translations["body"] = (0.02 + 0.1 * lift * _wave(phase, 2 * strides)) * UP + 0.015 * sway * LEFT
    keys.rotations["body"] = _attitude(lean, 2 * _wave(phase, strides, 0.25), 2.5 * sway)
    keys.rotations["abdomen"] = _attitude(2 * _wave(phase, 2 * strides, 0.2), 3 * sway)
    keys.rotations["thorax"] = _attitude(0, -2 * _wave(phase, strides, 0.3))
    keys.rotations["head"] = _attitude(lean - 5 + 2.5 * _wave(phase, 2 * strides, 0.2), -2 * sway, -2 * sway)
    _open_cases(keys, 0.04 * strides**2 + 0.015 * strides * _wave(phase, 2 * strides, 0.25))
    _wave_feelers(keys, phase, strides, swept_back=12 * (strides - 1))
    for name, side, leg, half in _each_leg():
        cycle = (strides * phase + half) % 1
        swing = np.maximum(cycle - grounded, 0) / (1 - grounded)
        ahead = 0.5 - np.minimum(cycle / grounded, 1) + ramp(swing, 0, 1)
        height = np.sin(np.pi * swing)
        _reach(keys, name, side, leg, stride * ahead * FORWARD + lift * height * UP, 25 * height)
    return keys


def _fly(phase: Array) -> Keys:
    keys = Keys()
    beats = 4
    keys.translations["body"] = (0.55 + 0.06 * _wave(phase) - 0.012 * _wave(phase, beats)) * UP
    keys.rotations["body"] = _attitude(24 + 2 * _wave(phase, 1, 0.25), 0, 2 * _wave(phase, 1, 0.4))
    keys.rotations["abdomen"] = _attitude(6 + 3 * _wave(phase, 1, 0.4))
    keys.rotations["thorax"] = _attitude(-6 + _wave(phase, 1, 0.4))
    keys.rotations["head"] = _attitude(-12 + 2 * _wave(phase, 1, 0.5))
    _open_cases(keys, 1 + 0.025 * _wave(phase, beats, 0.15))
    _wave_feelers(keys, phase, 1, swept_back=10)
    pitch, flap = 30 + 14 * _wave(phase, beats, 0.25), 4 + 22 * _wave(phase, beats, -0.1)
    keys.turn_pair("wing", then(turn(FORWARD, pitch), turn(-UP, 76), turn(FORWARD, flap)))
    keys.turn_pair("wing tip", turn(LEFT, 14 * _wave(phase, beats, 0.15)))
    keys.scales = {f"wing{side}": np.full(3, _WING_SCALE) for side in _SIDES}
    for number, (name, leg) in enumerate(LEGS.items()):
        curl = unit(np.cross(UP, leg.ankle - leg.hip))
        for lag, (part, curled, trailed) in enumerate([("thigh", 20, -4), ("shin", 22, 22), ("foot", 30, 10)]):
            dangle = 6 * _wave(phase, 1, 0.12 * (number + lag) + 0.2)
            keys.turn_pair(f"{name} {part}", then(turn(curl, curled), turn(LEFT, trailed + dangle)))
    return keys


# Each lasts a whole number of seconds, so that the gear and the glow, which repeat every second, loop with it.
LOOPS = (
    Loop(STAND, 4000, 80, _stand),
    Loop(WALK, 1000, 40, partial(_march, _WALKING), _WALKING.speed),
    Loop(RUN, 1000, 40, partial(_march, _RUNNING), _RUNNING.speed),
    Loop(_FLY, 1000, 40, _fly),
)
