"""Skins, and each vertex's joints and weights.

A glTF skin names a node once, where the palette may bind one bone in several ways. Parts that disagree on a bone get
separate skins over the same nodes.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from oldbones.arrays import Array, Floats
from oldbones.export.floats import finite
from oldbones.export.gltf.bones import Rig
from oldbones.export.gltf.document import Document
from oldbones.export.gltf.matrices import inverses
from oldbones.model import Model
from oldbones.notices import Kind

_MOST_INFLUENCES = 8
_SLOTS_A_SET = 4
_SKINS_TRIED = 16


class _Binding(NamedTuple):
    slot: int  # in the skin
    joint: int  # in the palette


type _Skin = dict[int, _Binding]  # by bone


class Skins:
    def __init__(self, model: Model, rig: Rig) -> None:
        self._model, self._rig = model, rig
        self._bones: list[int] = model.skeleton.joint_bones.tolist()
        self._skins: list[_Skin] = []

    def bind(self, joints: Array, weights: Floats, spans: Sequence[slice]) -> tuple[list[int], Array]:
        """The skin of each span of vertices, and their joints as that skin numbers them."""
        if len(set(self._bones)) == len(self._bones):
            self._skins.append({bone: _Binding(joint, joint) for joint, bone in enumerate(self._bones)})
            return [0] * len(spans), joints
        chosen, renumbered, slots = [], np.zeros_like(joints), np.zeros(len(self._bones), joints.dtype)
        for span in spans:
            used = np.unique(joints[span][weights[span] > 0]).tolist()
            chosen.append(self._skin_for(used))
            slots[used] = [self._skins[chosen[-1]][self._bones[joint]].slot for joint in used]
            renumbered[span] = slots.take(joints[span])
        return chosen, renumbered

    def write(self, document: Document) -> None:
        for number, skin in enumerate(self._skins):
            binds = {bone: self._rig.mesh_to_node[binding.joint] for bone, binding in skin.items()}
            if number == 0:
                self._add_idle_bones(binds)
            matrices = finite(np.array([*binds.values()]).mT)
            matrices[:, :, 3] = 0, 0, 0, 1
            accessor = document.add_accessor(matrices.reshape(-1, 16))
            document.add(
                "skins", {"joints": [self._rig.nodes[bone] for bone in binds], "inverseBindMatrices": accessor}
            )

    @np.errstate(over="ignore", invalid="ignore")
    def _add_idle_bones(self, binds: dict[int, Array]) -> None:
        """Bones that move no vertex join the skin too, or importers would leave them out of the armature."""
        skeleton = self._model.skeleton
        if idle := [bone for bone in range(len(skeleton)) if bone not in binds]:
            parents = skeleton.parents[idle].tolist()
            for bone, parent, inverse in zip(idle, parents, inverses(skeleton.bone_to_parent[idle]), strict=True):
                binds[bone] = inverse @ binds[parent] if parent >= 0 else inverse

    def _skin_for(self, joints: list[int]) -> int:
        wanted = {self._bones[joint]: _Binding(0, joint) for joint in reversed(joints)}
        if not self._suits(wanted, joints):
            self._model.warnings.add(Kind.APPROXIMATED, "a mesh binds one bone in two ways; glTF keeps the first")
        recent = range(len(self._skins))[-_SKINS_TRIED:]
        index = next((index for index in recent if self._suits(self._skins[index], joints)), len(self._skins))
        if index == len(self._skins):
            self._skins.append({})
        skin = self._skins[index]
        for bone in sorted(wanted):
            skin.setdefault(bone, _Binding(len(skin), wanted[bone].joint))
        return index

    def _suits(self, skin: _Skin, joints: list[int]) -> bool:
        present = [skin[self._bones[joint]].joint if self._bones[joint] in skin else joint for joint in joints]
        return present == joints or np.array_equal(self._rig.mesh_to_node[present], self._rig.mesh_to_node[joints])


def influence_attributes(model: Model, joints: Array, weights: Floats) -> dict[str, Array]:
    """JOINTS_n and WEIGHTS_n. No vertex names a joint twice, weights sum to 1, and empty slots name joint 0."""
    shares = np.maximum(weights.T, 0, order="C")  # by slot, as NumPy is slow along a short axis
    slots: Array = joints.T.astype(np.uint8 if joints.max() < 256 else np.uint16, order="C")
    _merge_repeats(slots, shares)
    if len(shares) > _SLOTS_A_SET:
        order = np.argsort(-shares, axis=0, kind="stable")
        slots, shares = np.take_along_axis(slots, order, 0), np.take_along_axis(shares, order, 0)
        if shares[_MOST_INFLUENCES:].any():
            model.warnings.add(Kind.APPROXIMATED, f"vertices keep only their {_MOST_INFLUENCES} heaviest bones")
        needed = min(int(shares.any(axis=1).sum()), _MOST_INFLUENCES)
        slots, shares = slots[:needed], shares[:needed]
    shares[0] += ~shares.any(axis=0)
    shares = shares / shares.sum(axis=0, dtype=np.float64)
    slots *= shares > 0
    attributes = {}
    for number, first in enumerate(range(0, len(shares), _SLOTS_A_SET)):
        attributes[f"JOINTS_{number}"] = _one_set(slots[first:], slots.dtype)
        attributes[f"WEIGHTS_{number}"] = _one_set(shares[first:], np.dtype(np.float32))
    return attributes


def _merge_repeats(slots: Array, shares: Array) -> None:
    for later in range(1, len(slots)):
        for earlier in range(later):
            if (repeats := (slots[earlier] == slots[later]) & (shares[later] > 0)).any():
                shares[earlier, repeats] += shares[later, repeats]
                shares[later, repeats] = 0


def _one_set(by_slot: Array, dtype: np.dtype) -> Array:
    rows = np.zeros((by_slot.shape[1], _SLOTS_A_SET), dtype)
    for slot, values in enumerate(by_slot[:_SLOTS_A_SET]):
        rows[:, slot] = values
    return rows
