"""A node for each bone, at rest, and for each attachment point."""

from typing import NamedTuple

import numpy as np

from oldbones.animate.transforms import compose
from oldbones.arrays import Array, Bools, Floats
from oldbones.export.floats import finite
from oldbones.export.gltf.document import Document, Json
from oldbones.export.gltf.matrices import Trs, misfit, split
from oldbones.model import Billboard, Model, Skeleton
from oldbones.notices import Kind

_NOISE = 1e-4
_VISIBLE_SHEAR = 2e-3
_UNMOVED = {"translation": (0, 0, 0), "rotation": (0, 0, 0, 1), "scale": (1, 1, 1)}


class Rig(NamedTuple):
    nodes: list[int]  # for each bone. One more, for bone -1, is the model's own
    rest: Trs
    mesh_to_node: Floats  # (P, 4, 4), for each joint of the palette


def add_bones(document: Document, model: Model, root: int, keyed: Bools) -> Rig:
    """`keyed` says which bones have keys in any exported clip."""
    skeleton = model.skeleton
    rest, bone_to_node = _without_shear(model, keyed)
    fields: list[Json] = [{} for _ in skeleton.names]
    for (path, unmoved), values in zip(_UNMOVED.items(), rest, strict=True):
        for bone in (values != unmoved).any(axis=1).nonzero()[0].tolist():
            fields[bone][path] = values[bone]
    for bone in skeleton.billboards.nonzero()[0].tolist():
        fields[bone]["extras"] = {"billboard": Billboard(skeleton.billboards[bone]).name.lower()}
        model.warnings.add(Kind.APPROXIMATED, "glTF has no billboards: bones that face the camera keep their own turn")

    nodes = [root] * (len(skeleton) + 1)
    for bone, (name, parent) in enumerate(zip(skeleton.names, skeleton.parents.tolist(), strict=True)):
        nodes[bone] = document.add_node(name or f"bone_{bone}", nodes[parent], **fields[bone])
    for point in model.attachments:
        offset = finite(bone_to_node[point.bone, :3, :3] @ point.offset)
        extras = {"attachment": point.id}
        document.add_node(f"attach_{point.name or point.id}", nodes[point.bone], translation=offset, extras=extras)
    mesh_to_node = finite(bone_to_node[skeleton.joint_bones] @ skeleton.mesh_to_bone)
    return Rig(nodes, rest, mesh_to_node)


def _without_shear(model: Model, keyed: Bools) -> tuple[Trs, Array]:
    """A node cannot shear. Where nothing below it moves, its shear is handed down, to end in the bind matrices."""
    skeleton = model.skeleton
    local = skeleton.bone_to_parent.astype(np.float64)
    bone_to_node = np.eye(4)[None].repeat(len(skeleton) + 1, axis=0)
    rest = split(local)
    if not (misfit(local, rest) > _NOISE).any():
        return rest, bone_to_node
    is_still = ~with_ancestors(skeleton, keyed)
    for bones in skeleton.generations:
        local[bones] = bone_to_node[skeleton.parents[bones]] @ local[bones]
        still = bones[is_still[bones]]
        kept = compose(*split(local[still]))[:, :3, :3].astype(np.float64)
        bone_to_node[still, :3, :3] = finite(np.linalg.pinv(finite(kept).astype(np.float64)) @ local[still, :3, :3])
    rest = split(local)
    if (misfit(local, rest)[~is_still] > _VISIBLE_SHEAR).any():
        model.warnings.add(Kind.APPROXIMATED, "glTF nodes cannot shear: the shear of animated bones is left out")
    return rest, bone_to_node


def with_ancestors(skeleton: Skeleton, chosen: Bools) -> Bools:
    marked = np.append(chosen, False)
    for bones in reversed(skeleton.generations):
        marked[skeleton.parents[bones[marked[bones]]]] = True
    return marked[:-1]
