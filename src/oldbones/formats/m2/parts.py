"""A skin profile's sections as the model's parts."""

import math
from collections import Counter, defaultdict

import numpy as np

from oldbones import limits
from oldbones.formats.m2.blocks import Block
from oldbones.formats.m2.file import M2File
from oldbones.formats.m2.geosets import Box, character_geosets, creature_geosets, geoset_name, is_character
from oldbones.formats.m2.layouts import PACKED_ROTATIONS
from oldbones.formats.m2.names import BODY
from oldbones.model import Mesh, Part
from oldbones.notices import Kind

type Span = tuple[int, int]  # first triangle, count


def read_parts(m2: M2File, profile: Block, mesh: Mesh, joint_count: int, slots: list[int]) -> tuple[Part, ...]:
    """`slots` is each texture's replaceable type."""
    sections = profile.short_table("sections")
    geosets, bones = sections["id"].tolist(), sections["center_bone"].tolist()
    indices = zip(*(sections[field].tolist() for field in ("level", "first_index", "index_count")), strict=True)
    spans = [_triangle_span(m2, profile, section, *fields) for section, fields in enumerate(indices)]
    limits.REUSED.check(sum(count for _, count in spans) - len(mesh.triangles), profile.binary.origin)
    if character := is_character(geosets, slots):
        shown = character_geosets(geosets, _flesh(m2, profile, geosets, slots))
    else:
        shown = _creature_geosets(mesh, geosets, spans)
    sorted_apart = m2.version >= PACKED_ROTATIONS
    centers = sections["sort_center" if sorted_apart else "center"].tolist()
    radii = sections["sort_radius"].tolist() if sorted_apart else [0.0] * len(sections)
    seen: Counter[int] = Counter()
    parts = []
    for geoset, span, (x, y, z), radius, bone in zip(geosets, spans, centers, radii, bones, strict=True):
        name = geoset_name(geoset, character) + (f"_{seen[geoset]}" if seen[geoset] else "")
        seen[geoset] += 1
        if not math.isfinite(x + y + z + radius):
            x = y = z = radius = 0.0
        parts.append(Part(name, *span, geoset in shown, geoset, (y, z, x), radius, bone if bone < joint_count else 0))
    return tuple(parts)


def _triangle_span(m2: M2File, profile: Block, section: int, level: int, first: int, count: int) -> Span:
    indices = profile.count("indices")
    # The level holds the high bits of the first index, where there are that many. Early clients took it as an id's.
    if first + (level << 16) + count <= indices:
        first += level << 16
    if count and (first % 3 or first + count > indices):
        cause = "starts inside a triangle" if first % 3 else f"ends at index {first + count:,} of {indices:,}"
        raise profile.binary.error("sections", f"section {section} {cause}")
    if count % 3:
        m2.warn(Kind.REPAIRED, "sections", "one ends inside a triangle, which was left out")
    return (first // 3, count // 3) if count else (0, 0)


def _flesh(m2: M2File, profile: Block, geosets: list[int], slots: list[int]) -> set[int]:
    bodies = {texture for texture, slot in enumerate(slots) if slot == BODY}
    combos = {
        combo for combo, texture in enumerate(m2.body.short_table("texture_combos").tolist()) if texture in bodies
    }
    batches = profile.short_table("batches")
    drawn = zip(batches["section"].tolist(), batches["texture_combo"].tolist(), strict=True)
    return {geosets[section] for section, combo in drawn if combo in combos and section < len(geosets)}


def _creature_geosets(mesh: Mesh, geosets: list[int], spans: list[Span]) -> set[int]:
    triangles = defaultdict(list)
    for geoset, (first, count) in zip(geosets, spans, strict=True):
        if count:
            triangles[geoset].append(mesh.triangles[first : first + count])

    def box_of(geoset: int) -> Box:
        corners = mesh.positions[np.concatenate(triangles[geoset], axis=None)]
        return corners.min(axis=0).tolist(), corners.max(axis=0).tolist()

    return creature_geosets(triangles, box_of)
