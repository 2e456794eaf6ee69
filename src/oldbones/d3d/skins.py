"""The arrays of a skinned mesh as a caller gives them, checked once for planning and for splitting."""

import numpy as np
from numpy.typing import ArrayLike

from oldbones.arrays import Floats, Ints
from oldbones.errors import UsageError

_ROUNDING = 1e-6  # an implied weight below this is 0
_SLACK = 0.02  # weights that were once bytes miss a sum of 1 by a few 255ths


def checked_skin(triangles: ArrayLike, weights: ArrayLike, indices: ArrayLike) -> tuple[Ints, Floats, Ints]:
    """(T, 3) triangles, and (V, k) weights and indices. A last weight that was implied is filled in."""
    corners, shares, bones = np.asarray(triangles), np.asarray(weights, np.float32), np.asarray(indices)
    if bones.ndim != 2 or bones.dtype.kind not in "iu" or not bones.shape[1]:
        raise UsageError(f"indices must be (V, k) integers, not {bones.shape} of {bones.dtype}")
    count, slots = bones.shape
    if shares.shape not in ((count, slots), (count, slots - 1)):
        raise UsageError(f"weights must be ({count}, {slots}) or ({count}, {slots - 1}), not {shares.shape}")
    if not (np.isfinite(shares).all() and (shares >= 0).all()):
        raise UsageError("weights must be finite and not negative")
    if shares.shape[1] < slots:
        implied = 1 - shares.sum(axis=1, keepdims=True)
        shares = np.hstack([shares, np.where(implied < _ROUNDING, 0, implied)])
    totals = shares.sum(axis=1)
    for vertex in np.flatnonzero(np.abs(totals - 1) > _SLACK)[:1]:
        raise UsageError(f"weights must sum to 1, but those of vertex {vertex} sum to {totals[vertex]:.4g}")
    if ((shares > 0) & ((bones < 0) | (bones > np.iinfo(np.int32).max))).any():
        raise UsageError("indices must not be negative, nor past 31 bits")
    if corners.ndim != 2 or corners.shape[1] != 3 or corners.dtype.kind not in "iu":
        raise UsageError(f"triangles must be (T, 3) integers, not {corners.shape} of {corners.dtype}")
    if corners.size and not 0 <= corners.min() <= corners.max() < count:
        raise UsageError(f"triangles: they run from {corners.min()} to {corners.max()}, among {count} vertices")
    return corners.astype(np.int32), shares, bones.astype(np.int32)
