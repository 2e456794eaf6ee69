"""Direct3D's matrices in the model's conventions, and split into translation, rotation and scale."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from oldbones.arrays import Array, Doubles, Floats
from oldbones.formats.x.kernels.rotations import gather_matrices, split_matrices

IDENTITY = -1  # as the place of a matrix that is not in the file


def matrices_at(numbers: Doubles, places: Sequence[int] | Array) -> Floats:
    """(N, 4, 4), right-handed, affine and for column vectors, from their places among a file's numbers."""
    matrices = np.empty((len(places), 4, 4), np.float32)
    gather_matrices(numbers, np.asarray(places, np.int64), matrices)
    return matrices


class Parts(NamedTuple):
    translations: Floats  # (N, 3)
    rotations: Floats  # (N, 4)
    scales: Floats  # (N, 3); x is negative for a mirror
    shears: Floats  # (N,): what these three cannot hold, as the largest cosine between two axes

    @property
    def mirrors(self) -> list[bool]:
        flags: list[bool] = (self.scales[:, 0] < 0).tolist()
        return flags


def decompose(matrices: Floats) -> Parts:
    count = len(matrices)
    rotations, scales, shears = (np.empty(shape, np.float32) for shape in ((count, 4), (count, 3), count))
    split_matrices(matrices, rotations, scales, shears)
    return Parts(matrices[:, :3, 3], rotations, scales, shears)
