"""Matrices as translation, rotation and scale, which is all that a glTF node may be."""

from typing import NamedTuple

import numpy as np

from oldbones.animate.transforms import rotation_matrices, unit
from oldbones.arrays import Array, Floats
from oldbones.export.floats import finite

_NEXT, _LAST = np.array([[1, 2, 0], [2, 0, 1]])


class Trs(NamedTuple):
    translations: Floats  # (N, 3)
    rotations: Floats  # (N, 4)
    scales: Floats  # (N, 3); x is negative for a mirror


def split(matrices: Array) -> Trs:
    """From (N, 4, 4). Shear is lost."""
    axes = finite(matrices[:, :3, :3].mT).astype(np.float64)
    scales = np.sqrt(np.einsum("nij,nij->ni", axes, axes))
    scales[np.einsum("ni,ni->n", axes[:, 0], _cross(axes[:, 1], axes[:, 2])) < 0, 0] *= -1
    is_flat = scales == 0
    axes /= (scales + is_flat)[..., None]
    if is_flat.any():
        axes += _cofactors(axes)[0] * is_flat[..., None]
    return Trs(finite(matrices[:, :3, 3]), finite(_quaternions(axes.mT)), finite(scales))


def misfit(matrices: Array, parts: Trs) -> Array:
    """(N,): what `parts` leaves out of each matrix, against its longest axis."""
    scales = parts.scales.astype(np.float64)
    lost = rotation_matrices(parts.rotations) * scales[:, None] - matrices[:, :3, :3]
    share: Array = np.abs(lost).max(axis=(1, 2)) / (np.abs(scales).max(axis=1) + 1e-30)
    return share


def inverses(matrices: Array) -> Array:
    """Of (..., 4, 4) affine matrices, by cofactors. One that flattens space has none, and is only moved back."""
    wide = finite(matrices).astype(np.float64)
    cofactors, volumes = _cofactors(wide[..., :3, :3].mT)
    is_flat = np.abs(volumes) < 1e-24
    wide[..., :3, :3] = cofactors / (volumes + is_flat)[..., None, None]
    wide[is_flat, :3, :3] = np.eye(3)
    wide[..., :3, 3] = -np.einsum("...ij,...j->...i", wide[..., :3, :3], wide[..., :3, 3])
    return wide


def _cofactors(axes: Array) -> tuple[Array, Array]:
    """For each axis, the cross product of the other two; and the signed volume of all three."""
    crossed = _cross(axes.take(_NEXT, -2), axes.take(_LAST, -2))
    return crossed, np.einsum("...i,...i->...", axes[..., 0, :], crossed[..., 0, :])


def _cross(left: Array, right: Array) -> Array:
    """`np.cross` takes five times as long on a skeleton's worth."""
    crossed: Array = left[..., _NEXT] * right[..., _LAST] - left[..., _LAST] * right[..., _NEXT]
    return crossed


def _quaternions(rotations: Array) -> Array:
    """Shepperd's method: each row of this table is the quaternion times one of its parts, so take the largest."""
    trace = np.trace(rotations, axis1=1, axis2=2)
    table = np.empty((len(rotations), 4, 4))
    table[:, :3, :3] = rotations + rotations.mT + np.eye(3) * (1 - trace)[:, None, None]
    table[:, 3, :3] = table[:, :3, 3] = rotations[:, _LAST, _NEXT] - rotations[:, _NEXT, _LAST]
    table[:, 3, 3] = 1 + trace
    return unit(table[np.arange(len(table)), table.diagonal(axis1=1, axis2=2).argmax(axis=1)])
