"""Quaternions and matrices, over any leading axes."""

import numpy as np

from oldbones.arrays import Array

_TINY = 1e-30


def unit(vectors: Array) -> Array:
    """Each vector at length 1. A zero vector stays zero."""
    scaled: Array = vectors / np.sqrt(np.vecdot(vectors, vectors) + _TINY)[..., None]
    return scaled


def normalize_quaternions(quaternions: Array) -> Array:
    """A zero quaternion, as halfway between opposite keys, becomes no rotation."""
    normalized = unit(quaternions)
    normalized[..., 3] += ~quaternions.any(axis=-1)
    return normalized


def slerp(start: Array, end: Array, amount: Array | float) -> Array:
    """Along the shorter arc between unit quaternions."""
    cosine = np.vecdot(start, end)[..., None]
    angle = np.maximum(np.arccos(np.minimum(np.abs(cosine), 1)), 1e-6)
    blended = start * np.sin((1 - amount) * angle) + end * np.copysign(np.sin(amount * angle), cosine)
    return normalize_quaternions(blended)


def _rotation_terms() -> Array:
    """A rotation matrix is linear in the 16 products of a quaternion's parts; these are the coefficients."""
    terms = np.zeros((4, 4, 3, 3), np.float32)
    w = 3
    for axis in range(3):
        after, last = (axis + 1) % 3, (axis + 2) % 3
        terms[after, after, axis, axis] = terms[last, last, axis, axis] = -2
        terms[axis, after, axis, after] = terms[axis, after, after, axis] = 2
        terms[last, w, axis, after], terms[last, w, after, axis] = -2, 2
    return terms.reshape(16, 9)


_ROTATION_TERMS = _rotation_terms()
_IDENTITY = np.eye(3, dtype=np.float32)


def rotation_matrices(quaternions: Array) -> Array:
    """(..., 3, 3) from unit quaternions."""
    leading = quaternions.shape[:-1]
    products = (quaternions[..., :, None] * quaternions[..., None, :]).reshape(-1, 16)
    matrices: Array = (products @ _ROTATION_TERMS).reshape(*leading, 3, 3) + _IDENTITY
    return matrices


def compose(translations: Array, rotations: Array, scales: Array) -> Array:
    """(..., 4, 4): scale, then rotate, then translate."""
    matrices = np.zeros((*translations.shape[:-1], 4, 4), translations.dtype)
    matrices[..., :3, :3] = rotation_matrices(rotations) * scales[..., None, :]
    matrices[..., :3, 3] = translations
    matrices[..., 3, 3] = 1
    return matrices


def transform_points(matrices: Array, points: Array) -> Array:
    moved: Array = np.matvec(matrices[..., :3, :3], points) + matrices[..., :3, 3]
    return moved
