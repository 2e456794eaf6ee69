"""Which of a model's geosets to show when no table says, and what to call them."""

from collections.abc import Collection

from oldbones.formats.m2.names import BODY, GEOSET_GROUPS, HAIR

_EARS, _FACE = 7, 32
_CHARACTER_GROUPS = {4, 5, 13, 15}  # gloves, boots, trousers and cloak


def is_character(geosets: Collection[int], slots: Collection[int]) -> bool:
    """A playable race has a body or hair slot. Creatures that were copied from one keep its clothes."""
    return BODY in slots or HAIR in slots or {geoset // 100 for geoset in geosets} >= _CHARACTER_GROUPS


def default_geosets(geosets: Collection[int], character: bool) -> set[int]:
    """The geosets to show, with one variant of each group."""
    groups: dict[int, list[int]] = {}
    for geoset in sorted(set(geosets)):
        if geoset % 100:
            groups.setdefault(geoset // 100, []).append(geoset)
    shown = {geoset for geoset in geosets if geoset % 100 == 0}
    for group, variants in groups.items():
        shown.update(_character_variants(group, variants) if character else _creature_variants(group, variants))
    return shown


def _character_variants(group: int, variants: list[int]) -> list[int]:
    """Variant 1 is the bare one, so a group without it shows nothing. Hair is never left out."""
    if group == 0:
        return variants[:1]
    first, second = group * 100 + 1, group * 100 + 2
    if group == _EARS and second in variants:  # the first is for under a helm
        return [second]
    return [variant for variant in variants if variant == first or (group == _FACE and variant == second)]


def _creature_variants(group: int, variants: list[int]) -> list[int]:
    """A creature's display can choose among the variants of any group but the first."""
    return variants[:1] if group else variants


def geoset_name(geoset: int, character: bool) -> str:
    group, variant = divmod(geoset, 100)
    if geoset == 0:
        return "Body"
    return f"{GEOSET_GROUPS[group]}{variant}" if character and group in GEOSET_GROUPS else f"Geoset{geoset}"
