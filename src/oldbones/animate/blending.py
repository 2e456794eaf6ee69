"""Indexed matrix-palette blending of positions and normals."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from oldbones.animate.blend_kernel import BLOCK, MATRIX_LANES, blend_vertices
from oldbones.arrays import Array, Floats
from oldbones.errors import UsageError
from oldbones.threads import in_parallel, thread_count

_VERTICES_A_THREAD = 12_000  # less than this does not repay waking a thread


class Posed(NamedTuple):
    positions: Floats  # (V, 3)
    normals: Floats | None  # (V, 3), of unit length; None if none were given


def blend(
    positions: ArrayLike,
    weights: ArrayLike,
    indices: ArrayLike,
    palette: ArrayLike,
    normals: ArrayLike | None = None,
    *,
    threads: int | None = None,
) -> Posed:
    """Move each vertex by a weighted sum of matrices.

    positions, normals: (V, 3).
    indices: (V, k), into the palette.
    weights: (V, k), or (V, k - 1) with the last implied, as in Direct3D.
    palette: (B, 4, 4), for column vectors. Normals go through each matrix's inverse transpose.
    """
    points, shares, matrices = _floats(positions), _floats(weights), _floats(palette)
    directions = points[:0] if normals is None else _floats(normals)
    joints = _frozen(np.ascontiguousarray(indices))
    _check_shapes(points, points if normals is None else directions, shares, joints, matrices)

    moved, turned = np.empty(points.shape, np.float32), np.empty(directions.shape, np.float32)
    scratch = 2, len(matrices), MATRIX_LANES

    def blend_run(run: slice) -> bool:
        given = points[run], directions[run], shares[run], joints[run]
        return blend_vertices(*given, matrices, np.empty(scratch, np.float32), moved[run], turned[run])

    if len(points) < 2 * _VERTICES_A_THREAD:
        in_range = blend_vertices(
            points, directions, shares, joints, matrices, np.empty(scratch, np.float32), moved, turned
        )
    else:
        in_range = all(in_parallel(blend_run, _even_runs(len(points), thread_count(threads)), threads))
    if not in_range:
        raise UsageError(f"indices: they run from {joints.min()} to {joints.max()}, in a palette of {len(matrices)}")
    return Posed(moved, None if normals is None else turned)


def _even_runs(count: int, threads: int) -> list[slice]:
    length = BLOCK * -(-count // (BLOCK * min(threads, count // _VERTICES_A_THREAD)))
    return [slice(start, start + length) for start in range(0, count, length)]


def _floats(values: ArrayLike) -> Floats:
    return _frozen(np.ascontiguousarray(values, np.float32))


def _frozen(array: Array) -> Array:
    """Numba compiles apart for writable and read-only arrays, so it is only ever shown the latter."""
    view = array.view()
    view.setflags(write=False)
    return view


def _check_shapes(points: Array, normals: Array, weights: Array, indices: Array, palette: Array) -> None:
    if points.ndim != 2 or points.shape[1] != 3 or normals.shape != points.shape:
        raise UsageError(f"positions and normals must both be (V, 3), not {points.shape} and {normals.shape}")
    if palette.shape[1:] != (4, 4):
        raise UsageError(f"palette must be (B, 4, 4), not {palette.shape}")
    count = len(points)
    is_whole = indices.dtype.kind in "iu" and indices.dtype.isnative
    if not is_whole or indices.ndim != 2 or len(indices) != count or not indices.shape[1]:
        raise UsageError(f"indices must be ({count}, k) integers, not {indices.shape} of {indices.dtype}")
    slots = indices.shape[1]
    if weights.shape not in ((count, slots), (count, slots - 1)):
        raise UsageError(f"weights must be ({count}, {slots}) or ({count}, {slots - 1}), not {weights.shape}")
