"""Normals, the vertices that they split, and the bones that weigh on them."""

import math

import numpy as np

from oldbones.arrays import Array, Doubles, Floats, Ints
from oldbones.formats.x.kernels.vectors import Vector, dot, facing, minus, plus, row, scaled, store, unit
from oldbones.jit import inline, kernel

_LEAST_AGREEMENT = 0.1  # the cosine between a shared normal and a face, below which the face keeps its own
_ROUNDING = 4e-6  # in the square of a unit vector that was written with six decimals
_COPIES_SEARCHED = 16  # so that the hub of a large fan does not take quadratic time


@kernel
def normalize(vectors: Floats) -> bool:
    """In place. Returns whether all of them had a length."""
    complete = True
    for index in range(len(vectors)):
        vector = row(vectors, index)
        square = dot(vector, vector)
        if abs(square - 1) > _ROUNDING:
            store(vectors, index, unit(vector))
            complete &= square > 0
    return complete


@kernel
def supply_normals(positions: Floats, triangles: Ints, outward: float, sums: Floats, normals: Floats) -> None:
    """Replace each zero in `normals`, (3T, 3), by the mean of the faces at that position, weighted by angle."""
    for triangle in range(len(triangles)):
        face = scaled(_face_normal(positions, triangles, triangle), outward)
        for corner in range(3):
            vertex = triangles[triangle, corner]
            store(sums, vertex, plus(row(sums, vertex), scaled(face, _angle(positions, triangles[triangle], corner))))
    for triangle in range(len(triangles)):
        face = scaled(_face_normal(positions, triangles, triangle), outward)
        for corner in range(3):
            given = row(normals, 3 * triangle + corner)
            if dot(given, given) == 0:
                store(normals, 3 * triangle + corner, _shared_or_own(row(sums, triangles[triangle, corner]), face))


@inline
def _face_normal(positions: Floats, triangles: Ints, index: int) -> Vector:
    a, b, c = triangles[index, 0], triangles[index, 1], triangles[index, 2]
    return unit(facing(row(positions, a), row(positions, b), row(positions, c)))


@inline
def _angle(positions: Floats, triangle: Ints, corner: int) -> float:
    tip = row(positions, triangle[corner])
    after, before = row(positions, triangle[(corner + 1) % 3]), row(positions, triangle[(corner + 2) % 3])
    return math.acos(max(-1.0, min(1.0, dot(unit(minus(after, tip)), unit(minus(before, tip))))))


@inline
def _shared_or_own(total: Vector, face: Vector) -> Vector:
    """The two sides of a sheet often share positions, and then their normals cancel."""
    shared, has_sum = unit(total), dot(total, total) > 1e-10
    if dot(face, face) == 0:
        return shared if has_sum else (0.0, 1.0, 0.0)
    return shared if has_sum and dot(shared, face) > _LEAST_AGREEMENT else face


@kernel
def weld(corners: Ints, normal_ids: Ints, normals: Floats, vertex_of: Ints, table: Ints) -> int:
    """Turn `corners` from positions into vertices: one for each position in use, in order, then one for each further
    normal. `vertex_of` is a zero for each position. The rows of `table` get each vertex's position, its normal, and
    its next copy. Returns the number of vertices.
    """
    count = _number_positions(corners, vertex_of, table)
    for corner in range(len(corners)):
        position, normal = corners[corner], normal_ids[corner]
        first = vertex = vertex_of[np.uintp(position)]
        if table[1, np.uintp(first)] < 0:
            table[1, np.uintp(first)] = normal
        elif table[1, np.uintp(first)] != normal:
            vertex = _find_copy(first, row(normals, normal), normals, table)
            if vertex < 0:
                table[0, count], table[1, count], table[2, count] = position, normal, table[2, first]
                table[2, first] = vertex = count
                count += 1
        corners[corner] = vertex
    return count


@kernel
def uses_every(corners: Ints, marks: Ints) -> bool:
    """Whether every position is in use. `marks` is a zero for each."""
    _mark(corners, marks)
    used = 0
    for mark in marks:
        used += mark
    return used == len(marks)


@inline
def _mark(corners: Ints, marks: Ints) -> None:
    for position in corners:
        marks[np.uintp(position)] = 1


@inline
def _number_positions(corners: Ints, vertex_of: Ints, table: Ints) -> int:
    _mark(corners, vertex_of)
    count = 0
    for position in range(len(vertex_of)):
        if vertex_of[position]:
            vertex_of[position] = count
            table[0, count], table[1, count], table[2, count] = position, -1, -1
            count += 1
    return count


@inline
def _find_copy(vertex: int, normal: Vector, normals: Floats, table: Ints) -> int:
    """By value, since many exporters write a normal for every corner."""
    for _ in range(_COPIES_SEARCHED):
        if vertex < 0 or row(normals, table[1, vertex]) == normal:
            return vertex
        vertex = table[2, vertex]
    return -1


@kernel
def bounding_sphere(positions: Floats, corners: Ints) -> tuple[Vector, float]:
    """The sphere around the box of the positions in use."""
    low = high = row(positions, corners[0])
    for index in corners:
        x, y, z = row(positions, index)
        low = min(low[0], x), min(low[1], y), min(low[2], z)
        high = max(high[0], x), max(high[1], y), max(high[2], z)
    half = scaled(minus(high, low), 0.5)
    return plus(low, half), math.sqrt(dot(half, half))


@kernel
def count_influences(numbers: Doubles, lists: Array, counts: Ints) -> int:
    """Count the bones on each vertex. A row of `lists` is where a bone's n vertices start, and n; n weights follow.

    Returns how many weights are for vertices that do not exist.
    """
    strays = 0
    for joint in range(len(lists)):
        start, size = lists[joint, 0], lists[joint, 1]
        for at in range(start, start + size):
            if not 0 <= numbers[at] < len(counts):
                strays += 1
            elif np.float32(numbers[at + size]) > 0:
                counts[int(numbers[at])] += 1
    return strays


@kernel
def gather_influences(numbers: Doubles, lists: Array, weights: Floats, joints: Ints) -> float:
    """Fill zeroed rows, heaviest first, scaled to sum to 1. A vertex with no weight gets the joint after the last.

    Returns the farthest that a sum was from 1.
    """
    for joint in range(len(lists)):
        start, size = lists[joint, 0], lists[joint, 1]
        for at in range(start, start + size):
            weight = np.float32(numbers[at + size])
            if 0 <= numbers[at] < len(weights) and weight > 0:
                _insert(weights[int(numbers[at])], joints[int(numbers[at])], float(weight), joint)
    worst = 0.0
    for vertex in range(len(weights)):
        total = 0.0
        for slot in range(weights.shape[1]):
            total += weights[vertex, slot]
        if total == 0:
            weights[vertex, 0], joints[vertex, 0], total = 1, len(lists), 1.0
        for slot in range(weights.shape[1]):
            weights[vertex, slot] /= total
        worst = max(worst, abs(total - 1))
    return worst


@inline
def _insert(weights: Floats, joints: Ints, weight: float, joint: int) -> None:
    slot = len(weights) - 1
    while slot and weights[slot - 1] < weight:
        weights[slot], joints[slot] = weights[slot - 1], joints[slot - 1]
        slot -= 1
    weights[slot], joints[slot] = weight, joint
