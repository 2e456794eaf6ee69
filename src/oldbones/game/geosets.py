"""Which variant of each geoset group a character shows, for its features and for what it wears.

The rules are those of build 12340, after the decompilations of `CCharacterComponent::GeosRenderPrep`.
"""

from collections.abc import Mapping
from enum import IntEnum

from oldbones.formats.dbc_layouts import FacialStyle, HairGeoset, HelmRule, ItemDisplay, Section
from oldbones.game.outfit import Slot


class Group(IntEnum):
    HAIR = 0
    FACIAL_A = 1
    FACIAL_B = 2
    FACIAL_C = 3
    GLOVES = 4
    BOOTS = 5
    EARS = 7
    SLEEVES = 8
    KNEEPADS = 9
    DOUBLET = 10
    PANTS = 11
    TABARD = 12
    TROUSERS = 13
    CLOAK = 15
    JEWELRY = 16
    EYE_GLOW = 17
    BELT = 18


type Variants = dict[int, int]

_BARE, _NONE = 1, -1
_GROUP_COUNT = 19
_FACIAL_GROUPS = (Group.FACIAL_A, Group.FACIAL_C, Group.FACIAL_B, Group.JEWELRY, Group.EYE_GLOW)
_HELM_GROUPS = (Group.HAIR, Group.FACIAL_A, Group.FACIAL_B, Group.FACIAL_C, Group.EARS, Group.JEWELRY, Group.EYE_GLOW)
_FOREARM = 1  # of an item's regions
_FULL_PANTS = 3  # from this shape on, pants take the place of the legs
_DEATH_KNIGHT = 0x4  # of a face's flags


def own_variants(hair: HairGeoset | None, beard: FacialStyle | None, face: Section | None) -> Variants:
    variants = dict.fromkeys(range(_GROUP_COUNT), _BARE) | {Group.EARS: 2}
    if hair:
        variants[Group.HAIR] = max(hair.geoset, _BARE)
    if beard:
        variants.update(zip(_FACIAL_GROUPS, beard.geosets, strict=False))
    if face and face.flags & _DEATH_KNIGHT:
        variants[Group.EYE_GLOW] = 3
    return variants


def helm_variants(rule: HelmRule, race: int) -> Variants:
    return {group: _BARE for group, races in zip(_HELM_GROUPS, rule.hidden, strict=False) if races >> (race & 31) & 1}


def worn_variants(worn: Mapping[Slot, ItemDisplay]) -> Variants:
    """An item's geoset n, unless 0, selects variant n + 1. Where two shapes would cross, the outer one wins."""

    def shape(slot: Slot, which: int = 0) -> int:
        return max(worn[slot].geosets[which], 0) if slot in worn else 0

    robe = shape(Slot.CHEST, 2)
    skirt = robe or shape(Slot.LEGS, 2)
    tabard = 0 if skirt else shape(Slot.TABARD)
    pants = 0 if robe or (tabard and shape(Slot.LEGS) < _FULL_PANTS) else shape(Slot.LEGS)
    cuffed = any(worn[slot].regions[_FOREARM] for slot in (Slot.CHEST, Slot.WRISTS, Slot.HANDS) if slot in worn)
    shapes = {
        Group.GLOVES: shape(Slot.HANDS),
        Group.SLEEVES: 0 if shape(Slot.HANDS) else shape(Slot.CHEST) or (0 if cuffed else shape(Slot.SHIRT)),
        Group.BOOTS: shape(Slot.FEET),
        Group.KNEEPADS: 0 if skirt or shape(Slot.FEET) else shape(Slot.LEGS, 1),
        Group.DOUBLET: 0 if robe or tabard else shape(Slot.SHIRT, 1),
        Group.PANTS: pants,
        Group.TABARD: tabard,
        Group.TROUSERS: skirt,
        Group.CLOAK: shape(Slot.BACK),
        Group.BELT: shape(Slot.WAIST),
    }
    variants: Variants = {group: _BARE + number for group, number in shapes.items() if number}
    if skirt:
        variants |= {Group.BOOTS: _NONE, Group.PANTS: variants.get(Group.PANTS, _NONE)}
    if pants >= _FULL_PANTS:
        variants[Group.TROUSERS] = _NONE
    return variants
