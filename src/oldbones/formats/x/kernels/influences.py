"""The bones that weigh on each vertex."""

import numpy as np

from oldbones.arrays import Array, Doubles, Floats, Ints
from oldbones.jit import inline, kernel

# A row of `lists` is a SkinWeights node, where its n vertices start, and n. Its n weights follow the vertices.
_START, _SIZE = 1, 2


@kernel
def count_influences(numbers: Doubles, lists: Array, counts: Ints) -> int:
    """Count the bones on each vertex. Returns how many weights are for vertices that do not exist."""
    strays = 0
    for joint in range(len(lists)):
        start, size = lists[joint, _START], lists[joint, _SIZE]
        for at in range(start, start + size):
            if not 0 <= numbers[at] < len(counts):
                strays += 1
            elif np.float32(numbers[at + size]) > 0:
                counts[int(numbers[at])] += 1
    return strays


@kernel
def gather_influences(numbers: Doubles, lists: Array, weights: Floats, joints: Ints) -> float:
    """Fill zeroed rows, heaviest first, scaled to sum to 1. A vertex with no weight gets the joint after the last.

    Returns the farthest that a sum was from 1.
    """
    for joint in range(len(lists)):
        start, size = lists[joint, _START], lists[joint, _SIZE]
        for at in range(start, start + size):
            weight = np.float32(numbers[at + size])
            if 0 <= numbers[at] < len(weights) and weight > 0:
                _insert(weights[int(numbers[at])], joints[int(numbers[at])], float(weight), joint)
    worst = 0.0
    for vertex in range(len(weights)):
        total = 0.0
        for slot in range(weights.shape[1]):
            total += weights[vertex, slot]
        if total == 0:
            weights[vertex, 0], joints[vertex, 0], total = 1, len(lists), 1.0
        for slot in range(weights.shape[1]):
            weights[vertex, slot] /= total
        worst = max(worst, abs(total - 1))
    return worst


@inline
def _insert(weights: Floats, joints: Ints, weight: float, joint: int) -> None:
    slot = len(weights) - 1
    while slot and weights[slot - 1] < weight:
        weights[slot], joints[slot] = weights[slot - 1], joints[slot - 1]
        slot -= 1
    weights[slot], joints[slot] = weight, joint


@kernel
def copy_influences(
    weights: Floats, joints: Ints, rows: Ints, palette: Ints, to_weights: Floats, to_joints: Ints
) -> None:
    """The chosen rows, with each joint replaced by its entry in `palette`. The targets may be wider."""
    for vertex in range(len(rows)):
        source = np.uintp(rows[vertex])
        for slot in range(weights.shape[1]):
            to_weights[vertex, slot] = weights[source, slot]
            to_joints[vertex, slot] = palette[np.uintp(joints[source, slot])]
