"""Absurd but finite input can overflow on its way to a file, and no format that we write can spell the result."""

import numpy as np

from oldbones.arrays import Array, Floats

LARGEST = float(np.finfo(np.float32).max)


def finite(values: Array) -> Floats:
    """As C-ordered float32."""
    clipped: Floats = np.fmax(np.fmin(values, LARGEST), -LARGEST).astype(np.float32, order="C", copy=False)
    return clipped
