"""Rotations as (x, y, z, w) quaternions, over any leading axes."""

from functools import reduce

import numpy as np
from numpy.typing import ArrayLike

from oldbones.animate.transforms import rotation_matrices, unit
from oldbones.arrays import Array


def turn(axis: Array, degrees: ArrayLike) -> Array:
    """`degrees` is a number or a column."""
    half = np.radians(np.atleast_1d(degrees)) / 2
    return np.concatenate([axis * np.sin(half), np.cos(half)], axis=-1)


def arc(start: Array, end: Array) -> Array:
    """The least rotation from one direction to another."""
    start, end = unit(start), unit(end)
    return unit(np.concatenate([np.cross(start, end), 1 + np.vecdot(start, end)[..., None]], axis=-1))


def inverse(rotation: Array) -> Array:
    return np.concatenate([-rotation[..., :3], rotation[..., 3:]], axis=-1)


def then(*rotations: Array) -> Array:
    """One after another."""
    return reduce(_followed_by, rotations)


def rotate(rotation: Array, vector: Array) -> Array:
    rotated: Array = np.matvec(rotation_matrices(rotation), vector)
    return rotated


def _followed_by(first: Array, second: Array) -> Array:
    (first_axis, first_w), (second_axis, second_w) = np.split(first, [3], -1), np.split(second, [3], -1)
    axis = second_w * first_axis + first_w * second_axis + np.cross(second_axis, first_axis)
    return np.concatenate([axis, first_w * second_w - np.vecdot(first_axis, second_axis)[..., None]], axis=-1)
