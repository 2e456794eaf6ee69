"""The joints. A name that ends in .L has a mirror image that ends in .R."""

from typing import NamedTuple

import numpy as np

from oldbones.arrays import Array
from oldbones.sample.scarab.shapes import MIRROR


class Joint(NamedTuple):
    parent: str | None
    pivot: Array
    billboard: bool = False


class Leg(NamedTuple):
    hip: Array
    knee: Array
    ankle: Array
    toe: Array


LEGS = {
    "fore": Leg(*np.array([(0.30, 0.16, 0.47), (0.58, 0.66, 0.54), (0.90, 0.76, 0.11), (1.18, 0.84, 0.0)])),
    "mid": Leg(*np.array([(0.00, 0.22, 0.41), (0.02, 0.82, 0.50), (0.02, 1.02, 0.10), (0.02, 1.29, 0.0)])),
    "hind": Leg(*np.array([(-0.34, 0.22, 0.40), (-0.60, 0.84, 0.50), (-0.96, 0.96, 0.10), (-1.22, 1.12, 0.0)])),
}
SUN = np.array([1.02, 0, 1.66])
EYE = np.array([0.87, 0.195, 0.77])
FEELER = np.array([(0.95, 0.18, 0.65), (1.08, 0.38, 0.50), (1.22, 0.50, 0.56)])
WING_ROOT = np.array([-0.08, 0.16, 0.90])


def other_side(name: str) -> str:
    return name.replace(".L", ".R")


def _joints() -> dict[str, Joint]:
    joints = {
        "body": Joint(None, np.array([0, 0, 0.62])),
        "abdomen": Joint("body", np.array([-0.25, 0, 0.62])),
        "thorax": Joint("body", np.array([0.05, 0, 0.68])),
        "head": Joint("thorax", np.array([0.58, 0, 0.70])),
        "gear": Joint("head", SUN),
        "halo": Joint("head", SUN, billboard=True),
        "glint.L": Joint("head", EYE, billboard=True),
        "feeler.L": Joint("head", FEELER[0]),
        "fan.L": Joint("feeler.L", FEELER[1]),
        "case.L": Joint("body", np.array([-0.02, 0.16, 1.02])),
        "wing.L": Joint("body", WING_ROOT),
        "wing tip.L": Joint("wing.L", WING_ROOT - (0.35, 0, 0)),
    }
    for name, leg in LEGS.items():
        joints[f"{name} thigh.L"] = Joint("body", leg.hip)
        joints[f"{name} shin.L"] = Joint(f"{name} thigh.L", leg.knee)
        joints[f"{name} foot.L"] = Joint(f"{name} shin.L", leg.ankle)
    return joints | {
        other_side(name): Joint(parent and other_side(parent), pivot * MIRROR, billboard)
        for name, (parent, pivot, billboard) in joints.items()
        if name.endswith(".L")
    }


JOINTS = _joints()  # parents first
