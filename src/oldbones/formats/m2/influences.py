"""Which bones move each vertex, and by how much."""

import numpy as np

from oldbones.arrays import Array, Floats, Ints
from oldbones.formats.m2.blocks import Block
from oldbones.formats.m2.file import M2File
from oldbones.formats.m2.profiles import vertex_lookup
from oldbones.notices import Kind

_BONES_IN_A_BYTE = 256


def read_influences(m2: M2File, profile: Block, vertices: Array, joint_count: int) -> tuple[Floats, Ints]:
    """Weights, heaviest first, and their joints, with only as many columns as some vertex needs."""
    # Everything here is (4, V): NumPy is fast along long rows, and slow along many short ones.
    weights = vertices["weights"].T.astype(np.int32, order="C")
    joints = vertices["bones"].T.astype(np.int32, order="C")
    if joint_count > _BONES_IN_A_BYTE:
        _take_from_palettes(m2, profile, joints)
    totals = weights.sum(axis=0, dtype=np.int32)
    if not totals.all():
        weightless = totals == 0
        m2.warn(Kind.REPAIRED, "vertices", f"{weightless.sum():,} have no weights, and follow their first bone")
        weights[0, weightless] = totals[weightless] = 1
    joints *= weights > 0
    if joints.max(initial=0) >= joint_count:
        strays = joints >= joint_count
        what = f"{strays.any(axis=0).sum():,} name a bone past the table's end, and follow the first bone instead"
        m2.warn(Kind.REPAIRED, "vertices", what)
        joints[strays] = 0
    if (weights[1:] > weights[:-1]).any():
        weights, joints = _heaviest_first(weights, joints)
    width = max(int(weights.any(axis=1).sum()), 1)
    return np.divide(weights[:width], totals, dtype=np.float32).T, joints[:width].T


def _heaviest_first(weights: Array, joints: Array) -> tuple[Array, Array]:
    packed = weights << 16 | joints
    for upper, lower in ((0, 1), (2, 3), (0, 2), (1, 3), (1, 2)):  # a sorting network
        packed[upper], packed[lower] = (
            np.maximum(packed[upper], packed[lower]),
            np.minimum(packed[upper], packed[lower]),
        )
    return packed >> 16, packed & 0xFFFF


def _take_from_palettes(m2: M2File, profile: Block, joints: Array) -> None:
    """A vertex's own bytes cannot name every bone of a large skeleton, but its section's palette can."""
    lookup, slots, combos = vertex_lookup(m2, profile), profile.table("vertex_bones"), m2.body.table("bone_combos")
    bases = np.full(min(len(lookup), len(slots)), -1)
    for first, count, base in profile.short_table("sections")[["first_vertex", "vertex_count", "bone_combo"]].tolist():
        bases[first : first + count] = base
    rows = np.flatnonzero((bases >= 0) & (lookup[: len(bases)] < joints.shape[1]))
    if len(combos):
        joints[:, lookup[rows]] = combos.take(bases[rows] + slots[rows].T, mode="clip")
