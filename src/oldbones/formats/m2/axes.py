"""From M2's axes (+X forward, +Z up) to the model's (+Z forward, +Y up)."""

import numpy as np

from oldbones.arrays import Array, Floats


def to_model_axes(vectors: Array) -> Floats:
    """Rows of (x, y, z) become (y, z, x). A fourth number, a quaternion's w, stays last."""
    turned = np.empty(vectors.shape, np.float32)
    for ours, theirs in enumerate((1, 2, 0, 3)[: vectors.shape[1]]):
        turned[:, ours] = vectors[:, theirs]  # by columns, as NumPy is slow over many short rows
    return turned
