"""Which of a model's geosets to show when no table says, and what to call them.

A geoset's id is 100 times its group, plus its variant. Variant 0 is always shown.
"""

from collections.abc import Callable, Collection
from functools import cache

from oldbones.formats.m2.names import BODY, GEOSET_GROUPS, HAIR

_HAIR, _EARS, _FACE = 0, 7, 32
_FACIAL_GROUPS = {1, 2, 3}
_CHARACTER_GROUPS = {4, 5, 13, 15}  # gloves, boots, trousers and cloak
_LEAST_OVERLAP = 0.25  # of the smaller of two alternatives, along every axis

type Box = tuple[list[float], list[float]]  # lowest corner, highest corner


def is_character(geosets: Collection[int], slots: Collection[int]) -> bool:
    """A playable race has a body or hair slot. Creatures that were copied from one keep its clothes."""
    return BODY in slots or HAIR in slots or {geoset // 100 for geoset in geosets} >= _CHARACTER_GROUPS


def character_geosets(geosets: Collection[int], flesh: Collection[int]) -> set[int]:
    """One hairstyle and face, and no armour. `flesh` has the geosets that are drawn with the body texture."""
    shown = {geoset for geoset in geosets if geoset % 100 == 0}
    for group, variants in _groups(geosets).items():
        bare, second = group * 100 + 1, group * 100 + 2
        # Some races' noses and ears are facial variants, whose bare form is a stump for under a helm, or absent.
        features = [variant for variant in variants if group in _FACIAL_GROUPS and variant > bare and variant in flesh]
        if features or group == _HAIR:
            shown.add((features or variants)[0])
        elif group == _EARS and second in variants:
            shown.add(second)
        else:
            shown.update({bare, second} if group == _FACE else {bare})
    return shown


def creature_geosets(geosets: Collection[int], box_of: Callable[[int], Box]) -> set[int]:
    """Everything, except variants that take the place of a lower one in their group.

    Ids alone do not tell: some models number their hands and their forearms 401 and 402.
    """
    shown, box = set(geosets), cache(box_of)
    for group, variants in _groups(geosets).items():
        kept: list[int] = []
        for variant in variants if group else ():  # a display can choose within any group but the first
            if any(_overlap(box(variant), box(other)) for other in kept):
                shown.remove(variant)
            else:
                kept.append(variant)
    return shown


def geoset_name(geoset: int, character: bool) -> str:
    group, variant = divmod(geoset, 100)
    if geoset == 0:
        return "Body"
    return f"{GEOSET_GROUPS[group]}{variant}" if character and group in GEOSET_GROUPS else f"Geoset{geoset}"


def _groups(geosets: Collection[int]) -> dict[int, list[int]]:
    groups: dict[int, list[int]] = {}
    for geoset in sorted(set(geosets)):
        if geoset % 100:
            groups.setdefault(geoset // 100, []).append(geoset)
    return groups


def _overlap(first: Box, second: Box) -> bool:
    return all(
        min(high, other_high) - max(low, other_low) >= _LEAST_OVERLAP * min(high - low, other_high - other_low)
        for low, high, other_low, other_high in zip(*first, *second, strict=True)
    )
