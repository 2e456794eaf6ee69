"""Skins, and each vertex's joints and weights.

A glTF skin names a node once, where the palette may bind one bone in several ways. Parts that disagree on a bone get
separate skins over the same nodes.
"""

from collections.abc import Sequence

import numpy as np

from oldbones.arrays import Array, Floats
from oldbones.export.gltf.bones import Rig
from oldbones.export.gltf.document import Document
from oldbones.model import Model
from oldbones.notices import Kind

_MOST_INFLUENCES = 8
_SLOTS_A_SET = 4


class Skins:
    def __init__(self, model: Model, rig: Rig) -> None:
        self._model, self._rig = model, rig
        self._bones: list[int] = model.skeleton.joint_bones.tolist()
        self._skins: list[dict[int, int]] = []  # for each bone of a skin, its joint in the palette

    def bind(self, joints: Array, weights: Floats, spans: Sequence[slice]) -> tuple[list[int], Array]:
        """The skin of each span of vertices, and their joints as that skin numbers them."""
        if len(set(self._bones)) == len(self._bones):
            self._skins.append({bone: joint for joint, bone in enumerate(self._bones)})
            return [0] * len(spans), joints
        chosen, renumbered = [], np.zeros_like(joints)
        for span in spans:
            used = np.bincount(joints[span][weights[span] > 0]).nonzero()[0].tolist()
            chosen.append(self._skin_for(used))
            slots = {bone: slot for slot, bone in enumerate(self._skins[chosen[-1]])}
            numbers = np.zeros(len(self._bones), joints.dtype)
            numbers[used] = [slots[self._bones[joint]] for joint in used]
            renumbered[span] = numbers.take(joints[span])
        return chosen, renumbered

    def write(self, document: Document) -> None:
        for skin in self._skins:
            binds = self._rig.mesh_to_node[list(skin.values())].mT.reshape(-1, 16)
            nodes = [self._rig.nodes[bone] for bone in skin]
            document.add("skins", {"joints": nodes, "inverseBindMatrices": document.add_accessor(binds)})

    def _skin_for(self, joints: list[int]) -> int:
        wanted = {self._bones[joint]: joint for joint in reversed(joints)}
        if not self._suits(wanted, joints):
            self._model.warnings.add(Kind.APPROXIMATED, "a mesh binds one bone in two ways; glTF keeps the first")
        index = next((index for index, skin in enumerate(self._skins) if self._suits(skin, joints)), len(self._skins))
        if index == len(self._skins):
            self._skins.append({})
        for bone in sorted(wanted):
            self._skins[index].setdefault(bone, wanted[bone])
        return index

    def _suits(self, skin: dict[int, int], joints: list[int]) -> bool:
        present = [skin.get(self._bones[joint], joint) for joint in joints]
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
