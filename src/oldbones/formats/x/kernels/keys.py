"""Lists of keys. Each key is a tick, a count of values, and the values."""

import math

from oldbones.arrays import Array, Doubles, Floats, Ints
from oldbones.formats.x.kernels.tree import END, FIRST, STRAY
from oldbones.jit import inline, kernel

ROTATION, SCALE, POSITION, MATRIX = range(4)
WIDTHS = (4, 3, 3, 16)
LAST_TYPE = 4  # a matrix is documented as 3, and written as 4

# What is known of a list.
KIND, START, SIZE, STRIDE = range(4)
SOUND, MISCOUNTED, MALFORMED = range(3)

_WRAP = 2.0**32


@kernel
def measure_lists(numbers: Doubles, nodes: Array, lists: Array, verdicts: Array) -> None:
    """Fill a zeroed row of `lists`, and a verdict, for each AnimationKey in `nodes`, a part of the tree's table."""
    for index in range(len(lists)):
        first, end = nodes[FIRST, index], nodes[END, index]
        verdicts[index] = MALFORMED if nodes[STRAY, index] >= 0 else _measure(numbers[first:end], lists[index])
        lists[index, START] = first + 2


@inline
def _measure(own: Doubles, measures: Array) -> int:
    if len(own) < 2 or not 0 <= own[0] <= LAST_TYPE:
        return MALFORMED
    kind, size = min(int(own[0]), MATRIX), 0
    if len(own) > 2:
        if len(own) < 4 or not WIDTHS[kind] <= own[3] <= len(own):
            return MALFORMED
        stride = int(own[3]) + 2
        size, spare = divmod(len(own) - 2, stride)
        if spare:
            return MALFORMED
        for at in range(2, len(own), stride):
            if own[at + 1] != stride - 2 or abs(own[at]) >= _WRAP:
                return MALFORMED
        measures[KIND], measures[SIZE], measures[STRIDE] = MATRIX if own[3] == WIDTHS[MATRIX] else kind, size, stride
    return SOUND if size == own[1] else MISCOUNTED


@kernel
def list_keys(numbers: Doubles, lists: Array, ticks: Doubles, places: Array) -> None:
    """Each key's tick, and the place of its values among the numbers."""
    key = 0
    for index in range(len(lists)):
        for step in range(lists[index, SIZE]):
            at = lists[index, START] + step * lists[index, STRIDE]
            ticks[key] = numbers[at] - _WRAP * (numbers[at] >= _WRAP / 2)  # 3ds Max's times before 0, stored unsigned
            places[key] = at + 2
            key += 1


@kernel
def find_tracks(bones: Ints, ticks: Doubles, starts: Ints) -> bool:
    """Fill in where each bone's keys start, given keys that go by bone. Returns whether they go by tick too."""
    key, in_order = 0, True
    for bone in range(len(starts)):
        starts[bone] = key
        while key < len(bones) and bones[key] == bone:
            in_order &= key == starts[bone] or ticks[key - 1] <= ticks[key]
            key += 1
    return in_order


@kernel
def gather_values(numbers: Doubles, places: Array, kind: int, values: Floats) -> None:
    """In the model's axes. A rotation is stored as w, x, y, z and conjugated: undoing that and negating the z axis
    leaves only z to negate.
    """
    for key, at in enumerate(places):
        if kind == ROTATION:
            w, x, y, z = numbers[at], numbers[at + 1], numbers[at + 2], numbers[at + 3]
            length = math.sqrt(w * w + x * x + y * y + z * z)
            if length == 0:
                w = length = 1.0
            values[key, 0], values[key, 1] = x / length, y / length
            values[key, 2], values[key, 3] = -z / length, w / length
        else:
            values[key, 0], values[key, 1] = numbers[at], numbers[at + 1]
            values[key, 2] = -numbers[at + 2] if kind == POSITION else numbers[at + 2]
