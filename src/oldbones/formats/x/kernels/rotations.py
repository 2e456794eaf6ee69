"""Matrices, and their rotation and scale. The quaternion is found by Shepperd's method."""

import math

import numpy as np

from oldbones.arrays import Array, Doubles, Floats
from oldbones.formats.x.kernels.tokens import LARGEST_FLOAT
from oldbones.formats.x.kernels.vectors import Vector, cross, dot, scaled, store, unit
from oldbones.jit import inline, kernel


@kernel
def gather_matrices(numbers: Doubles, places: Array, matrices: Floats) -> None:
    """Transposed, with the z axis negated, and made affine. A negative place gives the identity."""
    for index, place in enumerate(places):
        for row in range(4):
            for column in range(4):
                if place < 0 or row == 3:
                    matrices[index, row, column] = row == column
                else:
                    stored = numbers[np.uintp(place + 4 * column + row)]
                    matrices[index, row, column] = -stored if (row == 2) != (column == 2) else stored


@kernel
def split_matrices(matrices: Floats, rotations: Floats, scales: Floats, shears: Floats) -> None:
    for index in range(len(matrices)):
        x, y, z = _axis(matrices, index, 0), _axis(matrices, index, 1), _axis(matrices, index, 2)
        side = -1.0 if dot(cross(x, y), z) < 0 else 1.0
        store(scales, index, (side * _length(x), _length(y), _length(z)))
        x, y, z = scaled(unit(x), side), unit(y), unit(z)
        shears[index] = max(abs(dot(x, y)), abs(dot(y, z)), abs(dot(z, x)))
        quaternion = _quaternion(_or_normal_to(x, y, z), _or_normal_to(y, z, x), _or_normal_to(z, x, y))
        length = math.sqrt(dot(quaternion[:3], quaternion[:3]) + quaternion[3] ** 2)
        for part in range(4):
            rotations[index, part] = quaternion[part] / length


@inline
def _axis(matrices: Floats, index: int, column: int) -> Vector:
    matrix = matrices[index]
    return np.float64(matrix[0, column]), np.float64(matrix[1, column]), np.float64(matrix[2, column])


@inline
def _length(axis: Vector) -> float:
    return min(math.sqrt(dot(axis, axis)), LARGEST_FLOAT)


@inline
def _or_normal_to(axis: Vector, after: Vector, last: Vector) -> Vector:
    """An axis that was scaled to nothing still needs a direction."""
    return axis if dot(axis, axis) > 0 else cross(after, last)


@inline
def _quaternion(x: Vector, y: Vector, z: Vector) -> tuple[float, float, float, float]:
    """Not of unit length. It is built on its largest part, so that nothing cancels."""
    trace = x[0] + y[1] + z[2]
    if trace >= max(x[0], y[1], z[2]):
        return y[2] - z[1], z[0] - x[2], x[1] - y[0], 1 + trace
    if x[0] >= max(y[1], z[2]):
        return 1 + 2 * x[0] - trace, x[1] + y[0], z[0] + x[2], y[2] - z[1]
    if y[1] >= z[2]:
        return x[1] + y[0], 1 + 2 * y[1] - trace, y[2] + z[1], z[0] - x[2]
    return z[0] + x[2], y[2] + z[1], 1 + 2 * z[2] - trace, x[1] - y[0]
