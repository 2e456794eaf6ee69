"""SkinWeights, turned from a list of vertices for each bone into a list of bones for each vertex."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from oldbones import limits
from oldbones.arrays import Floats, Ints
from oldbones.formats.x.document import Document, Node, some_of
from oldbones.formats.x.frames import Frames
from oldbones.formats.x.kernels.influences import count_influences, gather_influences
from oldbones.formats.x.kernels.tree import Template
from oldbones.formats.x.matrices import IDENTITY
from oldbones.notices import Kind

_MATRIX_SIZE = 16
_ROUNDING = 0.02  # in a sum of weights that were written with few digits


class Skin(NamedTuple):
    weights: Floats  # (positions, k)
    joints: Ints  # (positions, k)
    bones: list[int | None]  # for each joint; None stands for the mesh's own frame
    offsets: list[int]  # for each joint, the place of its matrix among the file's numbers
    rows: Ints  # for each vertex, its position

    def heaviest_joint(self, vertex: int) -> int:
        return int(self.joints[self.rows[vertex], 0])


def read_skin(document: Document, mesh: Node, position_count: int, frames: Frames) -> Skin | None:
    if not (listed := list(_weight_lists(document, mesh))):
        return None
    lists = np.array(listed, np.int64)
    names = [document.strings(node)[0] for node, _, _ in listed]
    bones = [found[0] if found else None for found in map(frames.bones_named, names)]
    offsets = [first + 2 * count for _, first, count in listed]
    if None in bones:
        lost = [name for name, bone in zip(names, bones, strict=True) if bone is None]
        document.warn(Kind.REPAIRED, mesh, f"there is no frame for {some_of(lost)}; the mesh's own frame stands in")

    counts = np.zeros(position_count, np.int32)
    if strays := count_influences(document.numbers, lists, counts):
        document.warn(Kind.SKIPPED, mesh, f"{strays:,} skin weights are for vertices that do not exist")
    shape = position_count, max(int(counts.max()), 1)
    limits.INFLUENCES.check(shape[1], document.origin)
    limits.WEIGHTS.check(position_count * shape[1], document.origin)
    weights, joints = np.zeros(shape, np.float32), np.zeros(shape, np.int32)
    if gather_influences(document.numbers, lists, weights, joints) > _ROUNDING:
        document.warn(Kind.REPAIRED, mesh, "the weights on some vertices do not sum to 1, so they are scaled")
    if not counts.all():
        bones.append(None)
        offsets.append(IDENTITY)
    return Skin(weights, joints, bones, offsets, np.arange(position_count, dtype=np.int32))


def _weight_lists(document: Document, mesh: Node) -> Iterator[tuple[Node, int, int]]:
    """Each that has weights, where its vertices start, and how many they are."""
    for node in document.members(mesh, Template.SKIN_WEIGHTS):
        document.require_numbers(node)
        first, size = document.firsts[node] + 1, document.ends[node] - document.firsts[node] - 1
        if size < 0 or not (count := document.numbers.item(first - 1)):
            continue
        if size != 2 * count + _MATRIX_SIZE or count < 0 or not count.is_integer():
            raise document.error(node, f"has {size:,} numbers for {count:.10g} vertices, their weights and a matrix")
        yield node, first, int(count)
