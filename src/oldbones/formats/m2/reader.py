"""From an M2's records to the neutral model."""

from oldbones.files.finder import Finder
from oldbones.files.source import File
from oldbones.formats.m2.batches import read_batches
from oldbones.formats.m2.bones import read_attachments, read_skeleton
from oldbones.formats.m2.clips import Clips
from oldbones.formats.m2.companions import Companions
from oldbones.formats.m2.effects import EffectReader
from oldbones.formats.m2.file import M2File
from oldbones.formats.m2.geometry import read_mesh
from oldbones.formats.m2.layouts import ModelFlag
from oldbones.formats.m2.parts import read_parts
from oldbones.formats.m2.profiles import first_vertex, open_profile
from oldbones.formats.m2.textures import TextureReader
from oldbones.formats.options import ReadOptions
from oldbones.model import Model

_COUNTED = ("particles", "ribbons", "lights", "cameras", "events")


def open_m2(data: bytes, file: File, finder: Finder, options: ReadOptions | None = None) -> M2File:
    """The file's records, for a caller that wants what the file says rather than what it means."""
    return M2File(data, file.origin, Companions(file, finder, options.listfile if options else None))


def read_m2(data: bytes, file: File, finder: Finder, options: ReadOptions, *, profile: int | None = None) -> Model:
    """`profile` is the number of a skin profile. By default it is the lowest present."""
    m2 = open_m2(data, file, finder, options)
    profile, skin = open_profile(m2, profile)
    skeleton = read_skeleton(m2)
    joint_count = len(skeleton.joint_bones)
    mesh = read_mesh(m2, skin, joint_count)
    textures = TextureReader(m2, options).textures
    parts = read_parts(m2, skin, mesh, joint_count, [texture.slot for texture in textures])
    effects = EffectReader(m2, skeleton)
    clips = Clips(m2, skeleton.bone_to_parent[:, :3, 3], effects)
    return Model(
        name=m2.companions.stem,
        origin=file.origin,
        format="m2",
        version=m2.version,
        mesh=mesh,
        skeleton=skeleton,
        parts=parts,
        batches=read_batches(m2, skin, parts),
        textures=textures,
        animations=clips.animations(),
        rest=clips.rest(),
        attachments=read_attachments(m2, skeleton),
        decode_effects=effects.effects,
        sort_by_priority=bool(m2.flags & ModelFlag.SORT_BY_PRIORITY.value),
        details={
            "internal_name": m2.text("internal name", *m2.body.header["name"]),
            "flags": m2.flags,
            "chunked": bool(m2.chunks),
            "skin_profile": profile,
            "bone_budget": 0 if first_vertex(m2, skin) else skin.header["bone_budget"],
            "section_bones": skin.table("sections")["bone_count"].tolist(),
            "global_sequences": clips.timeline.rig.sequences.count("loops"),
            **{table: m2.body.count(table) for table in _COUNTED},
        },
        files=m2.companions.paths,
        warnings=m2.warnings,
    )
