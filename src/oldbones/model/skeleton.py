"""Bones, and the palette of matrices that vertices refer to."""

from dataclasses import dataclass
from enum import IntEnum, IntFlag
from functools import cached_property

import numpy as np

from oldbones.arrays import Bytes, Floats, Ints
from oldbones.model.guarantees import freeze, require, require_indices


class Billboard(IntEnum):
    """How a bone turns to the view plane. KEEP_Y spins about the bone's own Y axis, and so on."""

    NONE = 0
    SPHERICAL = 1
    KEEP_X = 2
    KEEP_Y = 3
    KEEP_Z = 4


class Ignore(IntFlag):
    """What a bone takes from the model's own placement instead of from its parent."""

    TRANSLATION = 1
    SCALE = 2
    ROTATION = 4


@dataclass(frozen=True, eq=False)
class Skeleton:
    """B bones, parents first, and a palette of P >= 1 joints.

    A joint is a bone seen from one mesh's space. An M2 has one for each bone; two .x meshes may bind the same
    bone with different matrices.
    """

    names: tuple[str, ...]  # (B,); empty where the file gives none
    parents: Ints  # (B,); -1 for a root
    bone_to_parent: Floats  # (B, 4, 4), at rest
    billboards: Bytes  # (B,) Billboard
    ignores: Bytes  # (B,) Ignore
    joint_bones: Ints  # (P,); -1 for a joint that stays with the model itself
    mesh_to_bone: Floats  # (P, 4, 4)

    def __post_init__(self) -> None:
        bones = len(self.names)
        freeze(self, "parents", np.int32, bones)
        freeze(self, "bone_to_parent", np.float32, bones, 4, 4)
        freeze(self, "billboards", np.uint8, bones)
        freeze(self, "ignores", np.uint8, bones)
        freeze(self, "joint_bones", np.int32, None)
        freeze(self, "mesh_to_bone", np.float32, len(self.joint_bones), 4, 4)
        in_order = (self.parents >= -1) & (self.parents < np.arange(bones))
        require(in_order.all(), "parents", "a bone comes before its parent")
        require(len(self.joint_bones), "joints", "there are none")
        require_indices(self.joint_bones + 1, bones + 1, "joints")
        require_indices(self.billboards, len(Billboard), "billboards")

    def __len__(self) -> int:
        return len(self.names)

    @cached_property
    def generations(self) -> list[Ints]:
        """The bones grouped by their depth in the hierarchy, roots first."""
        depths: list[int] = []
        for parent in self.parents.tolist():
            depths.append(depths[parent] + 1 if parent >= 0 else 0)
        by_depth = np.argsort(depths, kind="stable").astype(np.int32)
        ends = np.bincount(np.array(depths, np.intp)).cumsum().tolist()
        return [by_depth[start:end] for start, end in zip([0, *ends], ends, strict=False)]

    @cached_property
    def rest_origins(self) -> Floats:
        """(B, 3): where each bone is in the model, at rest."""
        placed = self.bone_to_parent.copy()
        for bones in self.generations[1:]:
            placed[bones] = placed[self.parents[bones]] @ placed[bones]
        return placed[:, :3, 3]


@dataclass(frozen=True)
class Attachment:
    """A point that another model can hang from."""

    id: int
    name: str
    bone: int
    offset: tuple[float, float, float]  # in the bone's space
