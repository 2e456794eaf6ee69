"""The byte layout of every M2 record, by version."""

from dataclasses import dataclass
from enum import IntFlag
from functools import cache
from typing import Any

import numpy as np

type Layout = np.dtype[Any]

VERSIONS = range(256, 275)
# The first version of each change.
PACKED_ROTATIONS = 260
SEPARATE_FILES = 264  # skins and low-priority keys leave the .m2, and each sequence gets its own timeline
FINAL_SHADERS = 265
VERTEX_BLOCKS = 272  # each level of detail may have vertices of its own

NONE = 0xFFFF  # in any 16-bit index


class ModelFlag(IntFlag):
    COMBINER_COMBOS = 0x8
    SORT_BY_PRIORITY = 0x10
    LEGION_FILES = 0x2000  # .anim files are chunked, and a skin's bone budget is instead its first vertex


class SequenceFlag(IntFlag):
    PLAY_ONCE = 0x1
    KEYS_IN_MODEL = 0x20
    ALIAS = 0x40
    LATER_KEYS_IN_MODEL = 0x130  # any of these, after version 264


class MaterialFlag(IntFlag):
    UNLIT = 0x1
    UNFOGGED = 0x2
    TWO_SIDED = 0x4
    NO_DEPTH_TEST = 0x8
    NO_DEPTH_WRITE = 0x10


def record(**fields: Any) -> Layout:
    """A packed record. A field of None is one that this version lacks."""
    return np.dtype([(name, kind) for name, kind in fields.items() if kind is not None])


U8, I8, U16, I16, U32, I32, F32 = (np.dtype(code) for code in ("u1", "i1", "<u2", "<i2", "<u4", "<i4", "<f4"))
VECTOR = np.dtype((F32, 3))
ARRAY = record(count=U32, offset=U32)
RANGE = record(first=U32, last=U32)
BOUNDS = record(low=VECTOR, high=VECTOR, radius=F32)

VERTEX = record(position=VECTOR, weights=(U8, 4), bones=(U8, 4), normal=VECTOR, uvs=(F32, (2, 2)))
TEXTURE = record(slot=U32, flags=U32, name=ARRAY)
MATERIAL = record(flags=U16, blend=U16)
BATCH = record(
    flags=U8,
    priority=I8,
    shader=U16,
    section=U16,
    geoset=U16,
    color=U16,
    material=U16,
    layer=U16,
    texture_count=U16,
    texture_combo=U16,
    coord_combo=U16,
    weight_combo=U16,
    transform_combo=U16,
)

# The payloads of a chunked file's chunks.
ANIMATION_FILE_ID = record(id=U16, variation=U16, file=U32)
PARENT_SKELETON = record(unknown=(U32, 2), file=U32, padding=U32)
SKELETON_HEADERS = {
    b"SKS1": record(loops=ARRAY, sequences=ARRAY, sequence_lookup=ARRAY),
    b"SKB1": record(bones=ARRAY, key_bone_lookup=ARRAY),
    b"SKA1": record(attachments=ARRAY, attachment_lookup=ARRAY),
}


@dataclass(frozen=True)
class Layouts:
    header: Layout
    track: Layout
    profile: Layout  # a skin profile's header
    tables: dict[str, Layout]  # the record of each array that a header names


@cache
def layouts_for(version: int, combiner_combos: bool = False) -> Layouts:
    """`combiner_combos` is header flag 0x8, which adds one array to the header."""
    track = record(
        interpolation=U16, loop=U16, ranges=ARRAY if version < SEPARATE_FILES else None, times=ARRAY, values=ARRAY
    )
    profile = record(
        magic="S4" if version >= SEPARATE_FILES else None,
        vertex_lookup=ARRAY,
        indices=ARRAY,
        vertex_bones=ARRAY,
        sections=ARRAY,
        batches=ARRAY,
        bone_budget=U32,
        shadow_batches=ARRAY if version >= FINAL_SHADERS else None,
    )
    combos = ("bone", "texture", "coord", "weight", "transform", "combiner")
    tables = {
        "loops": U32,
        "sequences": _sequence(version),
        "bones": _bone(version, track),
        "vertices": VERTEX,
        "profiles": profile,
        "colors": record(tint=track, alpha=track),
        "textures": TEXTURE,
        "weights": record(weight=track),
        "transforms": record(translation=track, rotation=track, scale=track),
        "materials": MATERIAL,
        "attachments": record(id=U32, bone=U16, padding=U16, position=VECTOR, visible=track),
        **{f"{name}_combos": U16 for name in combos},
        "vertex_lookup": U16,
        "indices": U16,
        "vertex_bones": np.dtype((U8, 4)),
        "sections": _section(version),
        "batches": BATCH,
    }
    return Layouts(_header(version, combiner_combos), track, profile, tables)


def _header(version: int, combiner_combos: bool) -> Layout:
    early = ARRAY if version < SEPARATE_FILES else None
    return record(
        magic="S4",
        version=U32,
        name=ARRAY,
        flags=U32,
        loops=ARRAY,
        sequences=ARRAY,
        sequence_lookup=ARRAY,
        playable_lookup=early,
        bones=ARRAY,
        key_bone_lookup=ARRAY,
        vertices=ARRAY,
        profiles=early,
        profile_count=U32 if early is None else None,
        colors=ARRAY,
        textures=ARRAY,
        weights=ARRAY,
        flipbooks=early,
        transforms=ARRAY,
        slot_lookup=ARRAY,
        materials=ARRAY,
        bone_combos=ARRAY,
        texture_combos=ARRAY,
        coord_combos=ARRAY,
        weight_combos=ARRAY,
        transform_combos=ARRAY,
        bounds=BOUNDS,
        collision_bounds=BOUNDS,
        collision_indices=ARRAY,
        collision_positions=ARRAY,
        collision_normals=ARRAY,
        attachments=ARRAY,
        attachment_lookup=ARRAY,
        events=ARRAY,
        lights=ARRAY,
        cameras=ARRAY,
        camera_lookup=ARRAY,
        ribbons=ARRAY,
        particles=ARRAY,
        combiner_combos=ARRAY if combiner_combos and version >= PACKED_ROTATIONS else None,
    )


def _sequence(version: int) -> Layout:
    return record(
        id=U16,
        variation=U16,
        start=U32 if version < SEPARATE_FILES else None,
        end=U32,  # with no start, the duration
        speed=F32,
        flags=U32,
        frequency=I16,
        padding=U16,
        replays=RANGE,
        blend_in=U16,
        blend_out=U16,  # early clients read the two as one 32-bit time, which is never large enough to differ
        bounds=BOUNDS,
        next_variation=I16,
        next_alias=U16,
    )


def _bone(version: int, track: Layout) -> Layout:
    return record(
        key=I32,
        flags=U32,
        parent=I16,
        section=U16,
        name_hash=U32 if version >= PACKED_ROTATIONS else None,
        translation=track,
        rotation=track,
        scale=track,
        pivot=VECTOR,
    )


def _section(version: int) -> Layout:
    sorted_apart = version >= PACKED_ROTATIONS
    return record(
        id=U16,
        level=U16,
        first_vertex=U16,
        vertex_count=U16,
        first_index=U16,
        index_count=U16,
        bone_count=U16,
        bone_combo=U16,
        influences=U16,
        center_bone=U16,
        center=VECTOR,
        sort_center=VECTOR if sorted_apart else None,
        sort_radius=F32 if sorted_apart else None,
    )
