"""Positions and normals, and the vertices that they make."""

import math

import numpy as np

from oldbones.arrays import Doubles, Floats, Ints
from oldbones.formats.x.kernels.vectors import Vector, dot, face_normal, minus, plus, row, scaled, store, unit
from oldbones.jit import inline, kernel

_LEAST_AGREEMENT = 0.1  # the cosine between a shared normal and a face, below which the face keeps its own
_ROUNDING = 4e-6  # in the square of a unit vector that was written with six decimals
SOURCE, NORMAL, _NEXT_COPY = range(3)  # the rows of the table of welded vertices
_COPIES_SEARCHED = 16  # so that the hub of a large fan does not take quadratic time


@kernel
def flip_z(numbers: Doubles, flipped: Floats) -> None:
    """Vectors, end to end."""
    for vector in range(len(numbers) // 3):
        x, y, z = 3 * vector, 3 * vector + 1, 3 * vector + 2
        flipped[x], flipped[y], flipped[z] = numbers[x], numbers[y], -numbers[z]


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
        face = scaled(face_normal(positions, triangles[triangle]), outward)
        for corner in range(3):
            vertex = triangles[triangle, corner]
            store(sums, vertex, plus(row(sums, vertex), scaled(face, _angle(positions, triangles[triangle], corner))))
    for triangle in range(len(triangles)):
        face = scaled(face_normal(positions, triangles[triangle]), outward)
        for corner in range(3):
            given = row(normals, 3 * triangle + corner)
            if dot(given, given) == 0:
                store(normals, 3 * triangle + corner, _shared_or_own(row(sums, triangles[triangle, corner]), face))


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
    normal. `vertex_of` is a zero for each position. Fills in `table`, and returns the number of vertices.
    """
    count = _number_positions(corners, vertex_of, table)
    for corner in range(len(corners)):
        position, normal = corners[corner], normal_ids[corner]
        first = vertex = vertex_of[np.uintp(position)]
        if table[NORMAL, np.uintp(first)] < 0:
            table[NORMAL, np.uintp(first)] = normal
        elif table[NORMAL, np.uintp(first)] != normal:
            vertex = _find_copy(first, row(normals, normal), normals, table)
            if vertex < 0:
                _put_vertex(table, count, position, normal, table[_NEXT_COPY, first])
                table[_NEXT_COPY, first] = vertex = count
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
            _put_vertex(table, count, position, -1, -1)
            count += 1
    return count


@inline
def _put_vertex(table: Ints, vertex: int, position: int, normal: int, next_copy: int) -> None:
    table[SOURCE, vertex], table[NORMAL, vertex], table[_NEXT_COPY, vertex] = position, normal, next_copy


@inline
def _find_copy(vertex: int, normal: Vector, normals: Floats, table: Ints) -> int:
    """By value, since many exporters write a normal for every corner."""
    for _ in range(_COPIES_SEARCHED):
        if vertex < 0 or row(normals, table[NORMAL, vertex]) == normal:
            return vertex
        vertex = table[_NEXT_COPY, vertex]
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
