"""Direct3D's matrices in the model's conventions, and split into translation, rotation and scale."""

from typing import NamedTuple

import numpy as np

from oldbones.arrays import Array, Doubles, Floats
from oldbones.formats.x.kernels.rotations import split_matrices

IDENTITY = np.eye(4).ravel()
_FLIP_Z = np.outer([1, 1, -1, 1], [1, 1, -1, 1]).astype(np.float32)


def to_model(stored: Doubles) -> Floats:
    """(N, 4, 4), right-handed, affine and for column vectors, from (N, 16) as a file has them."""
    matrices = stored.reshape(-1, 4, 4).mT.astype(np.float32, order="C") * _FLIP_Z
    matrices[:, 3] = IDENTITY[12:]
    return matrices


def mirrors(matrices: Array) -> list[bool]:
    flags: list[bool] = (np.linalg.det(matrices[:, :3, :3].astype(np.float64)) < 0).tolist()
    return flags


class Parts(NamedTuple):
    translations: Floats  # (N, 3)
    rotations: Floats  # (N, 4)
    scales: Floats  # (N, 3); x is negative for a mirror
    shears: Floats  # (N,): what these three cannot hold, as the largest cosine between two axes


def decompose(matrices: Floats) -> Parts:
    count = len(matrices)
    rotations, scales, shears = (np.empty(shape, np.float32) for shape in ((count, 4), (count, 3), count))
    split_matrices(matrices, rotations, scales, shears)
    return Parts(matrices[:, :3, 3], rotations, scales, shears)
