"""Small vector steps that the kernels share."""

from oldbones.jit import inline
from oldbones.simd import Vector, maximum, minimum, shuffler

four_times = shuffler([0, 1, 2, 3] * 4)  # one colour for every pixel, or each pixel's value for every sample
each_four_times = shuffler(lane // 4 for lane in range(16))  # each pixel's value for every channel
alphas = shuffler(lane | 3 for lane in range(16))
low_half = shuffler(range(4))
high_half = shuffler(range(4, 8))


@inline
def saturate(values: Vector) -> Vector:
    """Also turns NaN into 0."""
    return minimum(maximum(values, 0), 1)
