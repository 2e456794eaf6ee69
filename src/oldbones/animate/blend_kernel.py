"""The one vertex-blending kernel: blend the matrices, then transform once."""

import numpy as np

from oldbones.arrays import Array, Floats
from oldbones.jit import inline, kernel
from oldbones.simd import Vector, any_lane, full, load, shuffler, sqrt, store, vector_of

# A matrix is one vector of 16 lanes, column by column.
_column_x, _column_y, _column_z, _column_w = (shuffler(range(start, start + 4)) for start in range(0, 16, 4))
_xyz = shuffler((0, 1, 2))
_yzx = shuffler((1, 2, 0, 3))
_zxy = shuffler((2, 0, 1, 3))

_RIGID_TOLERANCE = 1e-5
_FLAT = 1e-24


@kernel
def pack_palette(palette: Floats, packed: Floats) -> bool:
    """Fill `packed`, (2, B, 16), with the matrices for positions and for normals. True if those are the same."""
    rigid = True
    for joint in range(len(palette)):
        x, y, z = _column(palette, joint, 0), _column(palette, joint, 1), _column(palette, joint, 2)
        _store_matrix(packed, joint, x, y, z, _column(palette, joint, 3))
        normal_x, normal_y, normal_z = _inverse_transpose(x, y, z)
        _store_matrix(packed, len(palette) + joint, normal_x, normal_y, normal_z, full(np.float32, 4, 0))
        rigid &= not (_differs(x, normal_x) or _differs(y, normal_y) or _differs(z, normal_z))
    return rigid


@kernel
def blend_vertices(
    positions: Floats,
    normals: Floats,
    weights: Floats,
    indices: Array,
    packed: Floats,
    rigid: bool,
    moved: Floats,
    turned: Floats,
) -> bool:
    """Write `moved`, and `turned` unless `normals` is empty. False if a weighted index is outside the palette."""
    # The usual shapes are spelled out, so that LLVM unrolls their loops.
    stored, slots = weights.shape[1], indices.shape[1]
    arrays = positions, normals, weights, indices, packed, moved, turned
    if slots == 4 and stored == 4 and rigid:
        return _blend_all(arrays, np.intp(4), np.intp(4), np.bool_(True))
    if slots == 4 and stored == 3 and rigid:
        return _blend_all(arrays, np.intp(4), np.intp(3), np.bool_(True))
    return _blend_all(arrays, slots, stored, rigid)


@inline
def _blend_all(arrays: tuple[Array, ...], slots: int, stored: int, rigid: bool | np.bool_) -> bool:
    positions, normals, weights, indices, packed, moved, turned = arrays
    joints = packed.shape[1]
    for vertex in range(len(positions)):
        matrix = normal_matrix = full(np.float32, 16, 0)
        remainder = np.float32(1)
        for slot in range(slots):
            weight = load(weights, vertex * stored + slot, 1)[0] if slot < stored else remainder
            remainder -= weight
            joint = np.intp(load(indices, vertex * slots + slot, 1)[0])
            if np.uintp(joint) >= np.uintp(joints):
                if abs(weight) > _RIGID_TOLERANCE:
                    return False
                continue  # files pad unused slots with 255
            matrix += load(packed, 16 * joint, 16) * weight
            if not rigid:
                normal_matrix += load(packed, 16 * (joints + joint), 16) * weight

        store(moved, 3 * vertex, _xyz(_turn(matrix, load(positions, 3 * vertex, 3)) + _column_w(matrix)))
        if len(normals):
            normal = _turn(matrix if rigid else normal_matrix, load(normals, 3 * vertex, 3))
            store(turned, 3 * vertex, _xyz(normal * (1 / sqrt(full(np.float32, 1, _dot(normal, normal)) + _FLAT))[0]))
    return True


@inline
def _turn(matrix: Vector, direction: Vector) -> Vector:
    return _column_x(matrix) * direction[0] + _column_y(matrix) * direction[1] + _column_z(matrix) * direction[2]


@inline
def _inverse_transpose(x: Vector, y: Vector, z: Vector) -> tuple[Vector, Vector, Vector]:
    """A matrix that flattens has no inverse, but its cofactors still give the normal of what is left."""
    determinant = _dot(x, _cross(y, z))
    scale = np.float32(1 / determinant if abs(determinant) > _FLAT else 1)
    return _cross(y, z) * scale, _cross(z, x) * scale, _cross(x, y) * scale


@inline
def _column(palette: Floats, joint: int, column: int) -> Vector:
    return vector_of(np.float32, (palette[joint, 0, column], palette[joint, 1, column], palette[joint, 2, column], 0))


@inline
def _store_matrix(packed: Floats, slot: int, x: Vector, y: Vector, z: Vector, w: Vector) -> None:
    store(packed, 16 * slot, x)
    store(packed, 16 * slot + 4, y)
    store(packed, 16 * slot + 8, z)
    store(packed, 16 * slot + 12, w)


@inline
def _differs(left: Vector, right: Vector) -> bool:
    return bool(any_lane((left - right) * (left - right) > _RIGID_TOLERANCE**2))


@inline
def _dot(left: Vector, right: Vector) -> Vector:
    product = left * right
    return product[0] + product[1] + product[2]


@inline
def _cross(left: Vector, right: Vector) -> Vector:
    return _yzx(left) * _zxy(right) - _zxy(left) * _yzx(right)
