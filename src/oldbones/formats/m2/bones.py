"""The skeleton and its attachment points."""

import numpy as np

from oldbones import limits
from oldbones.arrays import Floats
from oldbones.formats.m2.axes import to_model_axes
from oldbones.formats.m2.file import M2File
from oldbones.formats.m2.names import ATTACHMENTS, KEY_BONES
from oldbones.model import Attachment, Billboard, Skeleton
from oldbones.notices import Kind

_IGNORE_FLAGS = 0x7  # the same bits as the model's Ignore
# By flags 0x8 to 0x40, shifted down. M2's X, Y and Z are the model's Z, X and Y. Combined flags do nothing.
_BILLBOARDS = np.zeros(16, np.uint8)
_BILLBOARDS[[1, 2, 4, 8]] = Billboard.SPHERICAL, Billboard.KEEP_Z, Billboard.KEEP_X, Billboard.KEEP_Y
_IDENTITY = np.eye(4, dtype=np.float32)[None]


def read_skeleton(m2: M2File) -> Skeleton:
    """Each bone sits at its pivot, and has one joint. A model with no bones has a joint that stays still."""
    block = m2.holder("bones")
    bones = block.table("bones")
    limits.BONES.check(len(bones), block.binary.origin)
    parents = bones["parent"].astype(np.int32)
    numbers = np.arange(len(bones), dtype=np.int32)
    if (misplaced := (parents >= numbers) | (parents < -1)).any():
        bone = misplaced.argmax()
        raise block.binary.error("bones", f"the parent of bone {bone} is {parents[bone]}, which does not precede it")
    pivots = to_model_axes(bones["pivot"])
    with np.errstate(all="ignore"):  # the model refuses what is not finite
        offsets = pivots - np.where((parents >= 0)[:, None], pivots[parents], 0)
    flags = bones["flags"]
    return Skeleton(
        names=tuple(KEY_BONES.get(key, "") for key in bones["key"].tolist()),
        parents=parents,
        bone_to_parent=_translations(offsets),
        billboards=_BILLBOARDS[flags >> 3 & 0xF],
        ignores=(flags & _IGNORE_FLAGS) * (parents >= 0),
        joint_bones=numbers if len(bones) else np.array([-1], np.int32),
        mesh_to_bone=_translations(-pivots) if len(bones) else _IDENTITY,
    )


def read_attachments(m2: M2File, skeleton: Skeleton) -> tuple[Attachment, ...]:
    table = m2.holder("attachments").short_table("attachments")
    if not len(table):
        return ()
    usable = (table["bone"] < len(skeleton)) & np.isfinite(table["position"]).all(axis=1)
    if not usable.all():
        m2.warn(Kind.SKIPPED, "attachments", f"{(~usable).sum()} have no bone or no position, and were left out")
        table = table[usable]
    offsets = to_model_axes(table["position"]).astype(float) + skeleton.mesh_to_bone[table["bone"], :3, 3]
    return tuple(
        Attachment(point, ATTACHMENTS.get(point) or f"Attachment{point}", bone, tuple(offset))
        for point, bone, offset in zip(table["id"].tolist(), table["bone"].tolist(), offsets.tolist(), strict=True)
    )


def _translations(offsets: Floats) -> Floats:
    matrices = _IDENTITY.repeat(len(offsets), axis=0)
    matrices[:, :3, 3] = offsets
    return matrices
