"""A perspective camera. View space is right-handed, and the camera looks down -Z."""

from dataclasses import dataclass
from math import cos, radians, sin

import numpy as np

from oldbones.arrays import Floats


@dataclass(frozen=True, eq=False)
class Camera:
    """A point lands at `focal * xy / -z + shift`, in half heights of the picture from its centre, with y up.

    There is no far plane.
    """

    model_to_view: Floats  # (4, 4), with no scale
    focal: float  # 1 / tan(half the vertical field of view)
    near: float
    shift: tuple[float, float] = (0.0, 0.0)


def orbit(yaw: float, pitch: float) -> Floats:
    """(4, 4): the rotation for a camera `yaw` degrees round toward the model's left, and `pitch` degrees above it."""
    yaw, pitch = radians(yaw), radians(pitch)
    right = (cos(yaw), 0, -sin(yaw), 0)
    up = (-sin(pitch) * sin(yaw), cos(pitch), -sin(pitch) * cos(yaw), 0)
    back = (cos(pitch) * sin(yaw), sin(pitch), cos(pitch) * cos(yaw), 0)
    return np.array([right, up, back, (0, 0, 0, 1)], np.float32)
