"""Lists of polygons, and their triangles. A corner is one place in such a list."""

import numpy as np

from oldbones.arrays import Doubles, Floats, Ints
from oldbones.formats.x.kernels.vectors import Vector, dot, face_normal, facing, plus, row, unit
from oldbones.jit import inline, kernel

_FLAT = 0.999  # a cosine
MOST_CLIPPED_CORNERS = 256  # clipping ears takes cubic time at worst, so a larger polygon is a fan


@kernel
def read_faces(numbers: Doubles, vertex_count: int, sizes: Ints, corners: Ints) -> tuple[int, int, int]:
    """Fills `sizes`, or stops at a number that is unfit or absent. Gives the faces, numbers and triangles passed."""
    at = filled = triangles = 0
    for face in range(len(sizes)):
        if _read_triangle(numbers[at:], vertex_count, corners[filled:]):
            sizes[face], at, filled, triangles = 3, at + 4, filled + 3, triangles + 1
            continue
        if at == len(numbers) or not _is_index(numbers[at], len(numbers) - at):
            return face, at, triangles
        size = int(numbers[at])
        for corner in range(size):
            index = numbers[np.uintp(at + 1 + corner)]
            if not _is_index(index, vertex_count):
                return face, at + 1 + corner, triangles
            corners[np.uintp(filled + corner)] = index
        sizes[face] = size
        at, filled, triangles = at + 1 + size, filled + size, triangles + max(size - 2, 0)
    return len(sizes), at, triangles


@inline
def _read_triangle(numbers: Doubles, vertex_count: int, corners: Ints) -> bool:
    """The usual face. With a constant size, the processor can start on the next before this one is done."""
    if len(numbers) < 4 or numbers[0] != 3:
        return False
    a, b, c = numbers[1], numbers[2], numbers[3]
    if not (_is_index(a, vertex_count) and _is_index(b, vertex_count) and _is_index(c, vertex_count)):
        return False
    corners[0], corners[1], corners[2] = a, b, c
    return True


@inline
def _is_index(number: float, count: int) -> bool:
    return 0 <= number < count and number == int(number)


@kernel
def triangulate(positions: Floats, sizes: Ints, corners: Ints, ring: Ints, triangles: Ints) -> None:
    """Fills `triangles` with corners, face by face, wound against the file's order. `ring` is room to work in."""
    first = filled = 0
    for size in sizes:
        fits = 3 < size <= MOST_CLIPPED_CORNERS
        if fits and _fan_folds(positions, corners[first : first + size]):
            _clip_ears(positions, corners, first, ring[:size], triangles[filled:])
        else:
            for step in range(size - 2):
                _put(triangles, filled + step, first, first + step + 1, first + step + 2)
        first, filled = first + size, filled + max(size - 2, 0)


@inline
def _put(triangles: Ints, index: int, a: int, b: int, c: int) -> None:
    at = np.uintp(index)
    triangles[at, 0], triangles[at, 1], triangles[at, 2] = a, c, b


@kernel
def look_up(corners: Ints, picks: Ints, found: Ints) -> None:
    """As `np.take`, which would first widen every index."""
    for at in range(len(picks)):
        found[at] = corners[np.uintp(picks[at])]


@inline
def _fan_facing(positions: Floats, polygon: Ints, step: int) -> Vector:
    return facing(row(positions, polygon[0]), row(positions, polygon[step + 1]), row(positions, polygon[step + 2]))


@inline
def _polygon_facing(positions: Floats, polygon: Ints) -> Vector:
    total = (0.0, 0.0, 0.0)
    for step in range(len(polygon) - 2):
        total = plus(total, _fan_facing(positions, polygon, step))
    return total


@inline
def _fan_folds(positions: Floats, polygon: Ints) -> bool:
    """Whether a fan would turn over, and so spill out of a concave polygon."""
    normal, least = _polygon_facing(positions, polygon), 0.0
    for step in range(len(polygon) - 2):
        least = min(least, dot(_fan_facing(positions, polygon, step), normal))
    return least < 0


@inline
def _clip_ears(positions: Floats, corners: Ints, first: int, ring: Ints, triangles: Ints) -> None:
    size = len(ring)
    normal = _polygon_facing(positions, corners[first : first + size])
    for place in range(size):
        ring[place] = first + place
    tip = 0
    for left in range(size, 2, -1):
        tip %= left
        for _ in range(left):  # a polygon that crosses itself may have no ear: then any corner serves
            if _is_ear(positions, corners, ring[:left], tip, normal):
                break
            tip = (tip + 1) % left
        _put(triangles, size - left, ring[(tip - 1) % left], ring[tip], ring[(tip + 1) % left])
        for place in range(tip, left - 1):
            ring[place] = ring[place + 1]


@inline
def _is_ear(positions: Floats, corners: Ints, ring: Ints, tip: int, normal: Vector) -> bool:
    a = row(positions, corners[ring[(tip - 1) % len(ring)]])
    b = row(positions, corners[ring[tip]])
    c = row(positions, corners[ring[(tip + 1) % len(ring)]])
    if dot(facing(a, b, c), normal) < 0:
        return False
    for corner in ring:
        p = row(positions, corners[corner])
        inside = min(dot(facing(a, b, p), normal), dot(facing(b, c, p), normal), dot(facing(c, a, p), normal)) >= 0
        if inside and p not in (a, b, c):
            return False
    return True


@kernel
def count_facings(positions: Floats, triangles: Ints) -> int:
    """How many ways the triangles face, up to 2. It is 1 for a flat sheet, and 0 if they have no area."""
    total = (0.0, 0.0, 0.0)
    for triangle in triangles:
        own = face_normal(positions, triangle)
        if dot(own, own) > 0 and dot(total, total) > 0 and dot(own, unit(total)) < _FLAT:
            return 2
        total = plus(total, own)
    return int(dot(total, total) > 0)


@kernel
def group_triangles(choices: Doubles, sizes: Ints, triangles: Ints, ends: Ints, grouped: Ints) -> int:
    """Sort triangles by their face's material, keeping their order. The last choice holds for the faces after it.

    `ends` is a zero for each material and one more, for choices that do not exist; it gets where each group ends.
    Returns the first face with such a choice, or -1.
    """
    stray, spare = -1, len(ends) - 1
    for face in range(len(sizes)):
        material = _choice(choices, face, spare)
        ends[material] += max(sizes[face] - 2, 0)
        if material == spare and stray < 0:
            stray = face
    start = 0
    for material in range(len(ends)):
        start, ends[material] = start + ends[material], start
    triangle = 0
    for face in range(len(sizes)):
        material = _choice(choices, face, spare)
        for _ in range(sizes[face] - 2):
            for corner in range(3):
                grouped[np.uintp(ends[material]), corner] = triangles[np.uintp(triangle), corner]
            ends[material] += 1
            triangle += 1
    return stray


@inline
def _choice(choices: Doubles, face: int, count: int) -> int:
    choice = choices[np.uintp(min(face, len(choices) - 1))]
    return int(choice) if 0 <= choice < count else count
