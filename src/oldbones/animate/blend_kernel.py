"""The one vertex-blending kernel: blend the matrices, then transform once."""

from typing import NamedTuple

import numpy as np

from oldbones.arrays import Array, Floats
from oldbones.jit import inline, kernel
from oldbones.simd import Vector, any_lane, dot, full, join, load, shuffler, sqrt, store, vector_of

# A matrix is one vector of 12 lanes: its three axes, each followed by one number of the translation.
MATRIX_LANES = 12
_axis_x, _axis_y, _axis_z = (shuffler(range(start, start + 4)) for start in (0, 4, 8))
_translation = shuffler((3, 7, 11, 3))  # the last lane is unused; this choice takes the fewest instructions on Arm
_from_columns = shuffler((0, 1, 2, 9, 3, 4, 5, 10, 6, 7, 8, 11))
_xyz, _yzx, _zxy = shuffler((0, 1, 2)), shuffler((1, 2, 0)), shuffler((2, 0, 1))

_GROUP = 8  # normals a step: enough square roots at once to hide how long each takes
_GROUP_LANES = 3 * _GROUP
_xs, _ys, _zs = (shuffler(range(start, _GROUP_LANES, 3)) for start in range(3))
_each_three_times = shuffler(lane // 3 for lane in range(_GROUP_LANES))

# Vertices that are checked, blended and normalised together. Work split between blocks gives the very same bits.
BLOCK = 512
_NEGLIGIBLE = 1e-5
_FLAT = np.float32(1e-24)


class _Job(NamedTuple):
    positions: Floats
    normals: Floats
    weights: Floats
    indices: Array
    packed: Floats
    moved: Floats
    turned: Floats


@kernel
def blend_vertices(
    positions: Floats,
    normals: Floats,
    weights: Floats,
    indices: Array,
    palette: Floats,
    packed: Floats,
    moved: Floats,
    turned: Floats,
) -> bool:
    """Write `moved`, and `turned` unless `normals` is empty. False if a weighted index is outside the palette.

    `packed`, (2, B, MATRIX_LANES), is scratch.
    """
    job = _Job(positions, normals, weights, indices, packed, moved, turned)
    rigid = _pack_palette(palette, packed)
    stored, slots, with_normals = weights.shape[1], indices.shape[1], len(normals) > 0
    for start in range(0, len(positions), BLOCK):
        end = min(start + BLOCK, len(positions))
        in_range = _all_below(indices, start * slots, end * slots, len(palette))
        if not in_range and _weights_a_stray_index(job, start, end):
            return False
        # The usual shapes are spelled out, so that LLVM unrolls their loops. A block's last vertex may not spill.
        usual_end = end - 1 if in_range and rigid and with_normals and slots == 4 else start
        if stored == 4:
            _blend_run(job, start, usual_end, 4, 4, True, True, True)
        else:
            _blend_run(job, start, usual_end, 4, 3, True, True, True)
        _blend_run(job, usual_end, end, slots, stored, rigid or not with_normals, with_normals, False)
        if with_normals:
            _normalize(turned, start, end)
    return True


@inline
def _blend_run(
    job: _Job, start: int, end: int, slots: int, stored: int, rigid: bool, with_normals: bool, usual: bool
) -> None:
    """In a `usual` run, no index is stray, and each vertex may spill a fourth lane onto the next."""
    joints = job.packed.shape[1]
    for vertex in range(start, end):
        matrix = normal_matrix = full(np.float32, MATRIX_LANES, -0.0)
        remainder = np.float32(1)
        shares = load(job.weights, vertex * stored, 4) if usual else full(np.float32, 4, 0)
        for slot in range(slots):
            weight = remainder
            if slot < stored:
                weight = shares[slot] if usual else load(job.weights, vertex * stored + slot, 1)[0]
            remainder -= weight
            joint = np.intp(load(job.indices, vertex * slots + slot, 1)[0])
            if usual or 0 <= joint < joints:
                matrix += load(job.packed, MATRIX_LANES * joint, MATRIX_LANES) * weight
                if not rigid:
                    normal_matrix += load(job.packed, MATRIX_LANES * (joints + joint), MATRIX_LANES) * weight

        position = _turn(matrix, _load_xyz(job.positions, vertex, usual), _translation(matrix))
        _store_xyz(job.moved, vertex, position, usual)
        if with_normals:
            turning = matrix if rigid else normal_matrix
            normal = _turn(turning, _load_xyz(job.normals, vertex, usual), full(np.float32, 4, -0.0))
            _store_xyz(job.turned, vertex, normal, usual)


@inline
def _turn(matrix: Vector, xyz: Vector, offset: Vector) -> Vector:
    return offset + _axis_x(matrix) * xyz[0] + _axis_y(matrix) * xyz[1] + _axis_z(matrix) * xyz[2]


@inline
def _load_xyz(triples: Floats, vertex: int, may_spill: bool) -> Vector:
    return _xyz(load(triples, 3 * vertex, 4)) if may_spill else load(triples, 3 * vertex, 3)


@inline
def _store_xyz(triples: Floats, vertex: int, value: Vector, may_spill: bool) -> None:
    if may_spill:
        store(triples, 3 * vertex, value)
    else:
        store(triples, 3 * vertex, _xyz(value))


@inline
def _normalize(normals: Floats, start: int, end: int) -> None:
    grouped = start + (end - start) // _GROUP * _GROUP
    for first in range(start, grouped, _GROUP):
        group = load(normals, 3 * first, _GROUP_LANES)
        x, y, z = _xs(group), _ys(group), _zs(group)
        store(normals, 3 * first, group * _each_three_times(1 / sqrt(_FLAT + x * x + y * y + z * z)))
    for vertex in range(grouped, end):
        one = load(normals, 3 * vertex, 3)
        store(normals, 3 * vertex, one / np.sqrt(dot(one, one) + _FLAT))


@inline
def _all_below(indices: Array, start: int, end: int, count: int) -> bool:
    least = most = load(indices, start, 1)[0]
    for place in range(start, end):
        index = load(indices, place, 1)[0]
        least, most = min(least, index), max(most, index)
    return bool(least >= 0 and most < count)


@inline
def _weights_a_stray_index(job: _Job, start: int, end: int) -> bool:
    """A stray index with no weight is fine: files pad unused slots with 255."""
    for vertex in range(start, end):
        remainder = np.float32(1)
        for slot in range(job.indices.shape[1]):
            weight = job.weights[vertex, slot] if slot < job.weights.shape[1] else remainder
            remainder -= weight
            if abs(weight) > _NEGLIGIBLE and not 0 <= job.indices[vertex, slot] < job.packed.shape[1]:
                return True
    return False


@inline
def _pack_palette(palette: Floats, packed: Floats) -> bool:
    """Fill `packed` with the matrices for positions, then those for normals. True if they turn alike."""
    rigid = True
    for joint in range(len(palette)):
        x, y, z = _column(palette, joint, 0), _column(palette, joint, 1), _column(palette, joint, 2)
        translation = _column(palette, joint, 3)
        for_points = _from_columns(join(join(x, y), join(z, translation)))
        normal_x, normal_y, normal_z = _inverse_transpose(x, y, z)
        for_normals = _from_columns(join(join(normal_x, normal_y), join(normal_z, translation)))
        store(packed, MATRIX_LANES * joint, for_points)
        store(packed, MATRIX_LANES * (len(palette) + joint), for_normals)
        rigid &= not any_lane((for_points - for_normals) * (for_points - for_normals) > _NEGLIGIBLE**2)
    return rigid


@inline
def _inverse_transpose(x: Vector, y: Vector, z: Vector) -> tuple[Vector, Vector, Vector]:
    """A matrix that flattens has no inverse, but its cofactors still give the normal of what is left."""
    determinant = dot(x, _cross(y, z))
    scale = np.float32(1 / determinant if abs(determinant) > _FLAT else 1)
    return _cross(y, z) * scale, _cross(z, x) * scale, _cross(x, y) * scale


@inline
def _column(palette: Floats, joint: int, column: int) -> Vector:
    return vector_of(np.float32, (palette[joint, 0, column], palette[joint, 1, column], palette[joint, 2, column]))


@inline
def _cross(left: Vector, right: Vector) -> Vector:
    return _yzx(left) * _zxy(right) - _zxy(left) * _yzx(right)
