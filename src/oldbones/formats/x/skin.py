"""SkinWeights, turned from a list of vertices for each bone into a list of bones for each vertex."""

from itertools import compress
from typing import NamedTuple

import numpy as np

from oldbones import limits
from oldbones.arrays import Array, Floats, Ints
from oldbones.formats.x.document import Document, Node, some_of
from oldbones.formats.x.frames import Frames
from oldbones.formats.x.kernels.influences import count_influences, gather_influences
from oldbones.formats.x.kernels.tree import Template
from oldbones.formats.x.matrices import IDENTITY
from oldbones.notices import Kind

_COUNT_AND_MATRIX = 17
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
    if not (nodes := document.members(mesh, Template.SKIN_WEIGHTS)):
        return None
    nodes, lists = _weight_lists(document, nodes)
    if not nodes:
        return None
    names = [document.strings(node)[0] for node in nodes]
    bones = [found[0] if found else None for found in map(frames.bones_named, names)]
    offsets = (lists[:, 0] + 2 * lists[:, 1]).tolist()
    if None in bones:
        lost = [name for name, bone in zip(names, bones, strict=True) if bone is None]
        document.warn(Kind.REPAIRED, mesh, f"there is no frame for {some_of(lost)}; the mesh's own frame stands in")

    counts = np.zeros(position_count, np.int32)
    if strays := count_influences(document.numbers, lists, counts):
        document.warn(Kind.SKIPPED, mesh, f"{strays:,} skin weights are for vertices that do not exist")
    shape = position_count, max(int(counts.max()), 1)
    limits.INFLUENCES.check(shape[1], document.origin)
    weights, joints = np.zeros(shape, np.float32), np.zeros(shape, np.int32)
    if gather_influences(document.numbers, lists, weights, joints) > _ROUNDING:
        document.warn(Kind.REPAIRED, mesh, "the weights on some vertices do not sum to 1, so they are scaled")
    if not counts.all():
        bones.append(None)
        offsets.append(IDENTITY)
    return Skin(weights, joints, bones, offsets, np.arange(position_count, dtype=np.int32))


def _weight_lists(document: Document, nodes: list[Node]) -> tuple[list[Node], Array]:
    """Those that have weights, and for each where its vertices start and how many they are."""
    firsts, sizes = document.sizes(nodes)
    stated = document.numbers.take(firsts, mode="clip") * (sizes > 0)
    is_used = stated != 0
    counts = (sizes - _COUNT_AND_MATRIX) // 2
    is_unfit = is_used & ((stated != counts) | (sizes % 2 == 0) | (counts < 0))
    if is_unfit[index := is_unfit.argmax()]:
        wanted = f"{stated[index]:.10g} vertices, their weights and a matrix"
        raise document.error(nodes[index], f"has {sizes[index] - 1:,} numbers for {wanted}")
    return list(compress(nodes, is_used.tolist())), np.array([firsts + 1, counts]).T.compress(is_used, axis=0)
