"""SkinWeights, turned from a list of vertices for each bone into a list of bones for each vertex."""

from typing import NamedTuple

import numpy as np

from oldbones import limits
from oldbones.arrays import Floats, Ints
from oldbones.formats.x.document import Document, Node, some_of
from oldbones.formats.x.fields import Fields, Misfit
from oldbones.formats.x.frames import Frames
from oldbones.formats.x.kernels.tree import Template
from oldbones.formats.x.kernels.vertices import count_influences, gather_influences
from oldbones.notices import Kind

_ROUNDING = 0.02  # in a sum of weights that were written with few digits


class Binding(NamedTuple):
    bone: int
    offset: int  # the place of its matrix among the file's numbers


class Skin(NamedTuple):
    weights: Floats  # (positions, k)
    joints: Ints  # (positions, k), into `bindings`
    bindings: list[Binding | None]  # None stands for the mesh's own frame


def read_skin(document: Document, mesh: Node, position_count: int, frames: Frames) -> Skin | None:
    lists, lost = list[int](), list[str]()
    bindings: list[Binding | None] = []
    for node in document.members(mesh, Template.SKIN_WEIGHTS):
        fields = Fields(document, node)
        if not (count := fields.count("the number of weights")):
            continue
        if not (names := document.strings(node)):
            raise Misfit(fields, "names no frame")
        lists += fields.skip(2 * count, "its vertices and weights"), count
        offset, bones = fields.matrix(), frames.bones_named(names[0])
        bindings.append(Binding(bones[0], offset) if bones else None)
        if not bones:
            lost.append(names[0])
    if not lists:
        return None
    if lost:
        document.warn(Kind.REPAIRED, mesh, f"there is no frame for {some_of(lost)}; the mesh's own frame stands in")

    table, counts = np.array(lists, np.int32).reshape(-1, 2), np.zeros(position_count, np.int32)
    if strays := count_influences(document.numbers, table, counts):
        document.warn(Kind.SKIPPED, mesh, f"{strays:,} skin weights are for vertices that do not exist")
    shape = position_count, max(int(counts.max()), 1)
    limits.INFLUENCES.check(shape[1], document.origin)
    weights, joints = np.zeros(shape, np.float32), np.zeros(shape, np.int32)
    if gather_influences(document.numbers, table, weights, joints) > _ROUNDING:
        document.warn(Kind.REPAIRED, mesh, "the weights on some vertices do not sum to 1, and are scaled to")
    return Skin(weights, joints, bindings if counts.all() else [*bindings, None])
