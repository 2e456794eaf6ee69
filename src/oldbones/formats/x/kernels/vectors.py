"""Three numbers as a tuple, which a kernel keeps in registers."""

import math

import numpy as np

from oldbones.arrays import Floats, Ints
from oldbones.jit import inline

type Vector = tuple[float, float, float]


@inline
def row(vectors: Floats, index: int) -> Vector:
    at = np.uintp(index)
    return np.float64(vectors[at, 0]), np.float64(vectors[at, 1]), np.float64(vectors[at, 2])


@inline
def store(vectors: Floats, index: int, vector: Vector) -> None:
    vectors[index, 0], vectors[index, 1], vectors[index, 2] = vector


@inline
def plus(a: Vector, b: Vector) -> Vector:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2]


@inline
def minus(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@inline
def scaled(a: Vector, factor: float) -> Vector:
    return a[0] * factor, a[1] * factor, a[2] * factor


@inline
def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inline
def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@inline
def unit(a: Vector) -> Vector:
    """A zero vector stays zero."""
    square = dot(a, a)
    return scaled(a, 1 / math.sqrt(square)) if square > 0 else a


@inline
def facing(a: Vector, b: Vector, c: Vector) -> Vector:
    """A counter-clockwise triangle's normal, as long as twice its area."""
    return cross(minus(b, a), minus(c, a))


@inline
def face_normal(positions: Floats, triangle: Ints) -> Vector:
    """Of unit length, or zero if the triangle has no area."""
    return unit(facing(row(positions, triangle[0]), row(positions, triangle[1]), row(positions, triangle[2])))
