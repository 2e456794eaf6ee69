"""Skin profiles: the same vertices cut into draws for different palette budgets."""

from collections.abc import Iterator
from itertools import zip_longest

import numpy as np

from oldbones.arrays import Ints
from oldbones.binary import Binary
from oldbones.files.source import File
from oldbones.formats.m2.blocks import Block
from oldbones.formats.m2.companions import open_binary
from oldbones.formats.m2.file import M2File
from oldbones.formats.m2.layouts import SEPARATE_FILES, VERTEX_BLOCKS, ModelFlag, layouts_for

_USUAL_PROFILES = 4
_MOST_PROFILES = 100  # a name has room for two digits
_DETAIL_LEVELS = 3


def profile_numbers(m2: M2File) -> list[int]:
    """The profiles that are present. A chunked model's levels of detail follow its profiles."""
    if m2.version < SEPARATE_FILES:
        return list(range(len(m2.body.short_table("profiles"))))
    return [number for number, _ in _skin_files(m2)]


def open_profile(m2: M2File, wanted: int | None = None) -> tuple[int, Block]:
    """A profile and its number: the one that is asked for, or else the lowest that is present."""
    layouts = m2.layouts
    if m2.version < SEPARATE_FILES:
        if (number := wanted or 0) in profile_numbers(m2):
            offset = m2.body.header["profiles"][1] + number * layouts.profile.itemsize
            return number, Block(m2.body.binary, layouts.profile, layouts, offset)
    else:
        for number, file in _skin_files(m2):
            if wanted in (None, number):
                return number, _read_skin(open_binary(file), m2)
    if wanted is None and not m2.body.count("vertices"):  # only particles, say: there is nothing for a skin to cut
        return 0, Block(Binary(bytes(layouts.profile.itemsize), m2.origin), layouts.profile, layouts)
    raise m2.body.binary.error("skin", _absence(m2, wanted))


def first_vertex(m2: M2File, profile: Block) -> int:
    """Where its vertex numbers count from. A converter may set the flag and leave a budget, which cannot fit."""
    if m2.version < VERTEX_BLOCKS or not m2.flags & ModelFlag.LEGION_FILES.value:
        return 0
    first: int = profile.header["bone_budget"]
    return first if first + int(profile.table("vertex_lookup").max(initial=0)) < m2.body.count("vertices") else 0


def vertex_lookup(m2: M2File, profile: Block) -> Ints:
    """The model's vertex for each of the profile's."""
    return profile.table("vertex_lookup").astype(np.int32) + np.int32(first_vertex(m2, profile))


def _read_skin(binary: Binary, m2: M2File) -> Block:
    if (magic := binary.data[:4].tobytes()) != b"SKIN":
        raise binary.error("header", f"starts with {magic!r}, not SKIN")
    # Later headers only add shadow batches, which are not drawn, and not every converter writes them.
    return Block(binary, layouts_for(SEPARATE_FILES).profile, m2.layouts)


def _skin_files(m2: M2File) -> Iterator[tuple[int, File]]:
    count, file_ids = min(m2.body.header["profile_count"], _MOST_PROFILES), m2.file_ids(b"SFID")[:_MOST_PROFILES]
    # Converters leave the count wrong, so the usual four are always sought.
    endings = [f"{number:02}.skin" for number in range(count if file_ids else max(count, _USUAL_PROFILES))]
    levels = len(file_ids) - count if file_ids else _DETAIL_LEVELS
    endings += [f"_lod{level + 1:02}.skin" for level in range(levels)]
    for number, (ending, file_id) in enumerate(zip_longest(endings, file_ids)):
        file = m2.companions.find(ending, file_id or 0)
        if file is None and number == 0:
            file = m2.companions.find(".skin")  # as some exporters name it
        if file:
            yield number, file


def _absence(m2: M2File, wanted: int | None) -> str:
    if present := profile_numbers(m2):
        return f"there is no profile {wanted}, only {', '.join(map(str, present))}"
    if m2.version < SEPARATE_FILES:
        return "the model has vertices but no skin profile"
    places = m2.companions.sought(".skin", next(iter(m2.file_ids(b"SFID")), 0))
    return f"{m2.companions.stem}00.skin, which holds the triangles, was not found {places}"
