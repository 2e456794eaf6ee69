"""Quaternions and matrices, over any leading axes."""

import numpy as np

from oldbones.arrays import Array

FARTHEST = 1e15  # the square of a larger float32 comes near overflowing
_TINY = 1e-30


def unit(vectors: Array) -> Array:
    """Each vector at length 1. A zero vector stays zero."""
    scaled: Array = vectors / np.sqrt(_dots(vectors, vectors) + _TINY)[..., None]
    return scaled


def normalize_quaternions(quaternions: Array) -> Array:
    """A zero quaternion, as halfway between opposite keys, becomes no rotation."""
    squares = _dots(quaternions, quaternions)
    normalized: Array = quaternions / np.sqrt(squares + _TINY)[..., None]
    normalized[..., 3] += squares < _TINY
    return normalized


def slerp(start: Array, end: Array, amount: Array | float) -> Array:
    """Along the shorter arc between unit quaternions."""
    cosine = _dots(start, end)[..., None]
    angle = np.maximum(np.arccos(np.minimum(np.abs(cosine), 1)), 1e-6)
    blended = start * np.sin((1 - amount) * angle) + end * np.copysign(np.sin(amount * angle), cosine)
    return normalize_quaternions(blended)


def rotation_matrices(quaternions: Array) -> Array:
    """(..., 3, 3) from unit quaternions. In memory each entry is one plane, as NumPy is slow along a short axis."""
    parts = quaternions.reshape(-1, 4).T.copy()
    twice = parts[:, None] * (2 * parts[:3])
    xx, xy, xz, _, yy, yz, _, _, zz, wx, wy, wz = twice.reshape(12, -1)
    rows = [1 - yy - zz, xy - wz, xz + wy], [xy + wz, 1 - xx - zz, yz - wx], [xz - wy, yz + wx, 1 - xx - yy]
    return np.array(rows).transpose(2, 0, 1).reshape(*quaternions.shape[:-1], 3, 3)


def compose(translations: Array, rotations: Array, scales: Array) -> Array:
    """(..., 4, 4): scale, then rotate, then translate."""
    planes = np.zeros((4, 4, translations.size // 3), translations.dtype)
    matrices = planes.transpose(2, 0, 1).reshape(*translations.shape[:-1], 4, 4)
    np.multiply(rotation_matrices(rotations), scales[..., None, :], out=matrices[..., :3, :3])
    matrices[..., :3, 3] = translations
    planes[3, 3] = 1
    return matrices.copy()


def transform_points(matrices: Array, points: Array) -> Array:
    moved: Array = np.matvec(matrices[..., :3, :3], points) + matrices[..., :3, 3]
    return moved


def _dots(left: Array, right: Array) -> Array:
    """Twice as fast as `vecdot` along a short axis."""
    dots: Array = np.einsum("...i,...i", left, right)
    return dots
