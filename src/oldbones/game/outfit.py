"""What a caller can ask of a character: how it looks, and what it wears."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum, auto
from operator import index

from oldbones.errors import UsageError


class Slot(StrEnum):
    """Up to BACK, in the order of an NPC's items in CreatureDisplayInfoExtra."""

    HEAD = auto()
    SHOULDERS = auto()
    SHIRT = auto()
    CHEST = auto()
    WAIST = auto()
    LEGS = auto()
    FEET = auto()
    WRISTS = auto()
    HANDS = auto()
    TABARD = auto()
    BACK = auto()
    MAINHAND = auto()
    OFFHAND = auto()
    RANGED = auto()


HELD = (Slot.MAINHAND, Slot.OFFHAND, Slot.RANGED)
FEATURES = ("skin", "face", "hair_style", "hair_color", "facial_hair")
SEXES = ("male", "female")

_OTHER_NAMES = {
    Slot.HEAD: "helm helmet",
    Slot.SHOULDERS: "shoulder",
    Slot.SHIRT: "body",
    Slot.CHEST: "robe",
    Slot.WAIST: "belt",
    Slot.LEGS: "pants",
    Slot.FEET: "boots",
    Slot.WRISTS: "wrist bracers",
    Slot.HANDS: "gloves",
    Slot.BACK: "cloak cape",
    Slot.MAINHAND: "weapon right",
    Slot.OFFHAND: "shield left",
}
_SLOTS = {name: slot for slot in Slot for name in (slot.value, *_OTHER_NAMES.get(slot, "").split())}


@dataclass(frozen=True)
class Outfit:
    """What is left out is as the NPC has it, or else the first that the tables offer."""

    race: int | str | None = None
    sex: int | None = None
    features: Mapping[str, int] = field(default_factory=dict)  # by the names in FEATURES
    equipment: Mapping[Slot, int] = field(default_factory=dict)  # item display ids; 0 empties a slot

    @staticmethod
    def parse(
        race: int | str | None, sex: int | str | None, equipment: Mapping[str, int], **features: int | None
    ) -> Outfit:
        worn = {_slot(name): whole_number(item, name) for name, item in equipment.items()}
        if len(worn) < len(equipment):
            raise UsageError(f"equipment: two of {', '.join(equipment)} are names for one slot")
        chosen = {name: whole_number(value, name) for name, value in features.items() if value is not None}
        return Outfit(race, None if sex is None else _sex(sex), chosen, worn)

    @property
    def needs_character(self) -> bool:
        """Any creature with hands can hold a weapon. All else is for the races."""
        return self.race is not None or self.sex is not None or bool(self.features or self.equipment.keys() - {*HELD})


def plain(name: object) -> str:
    """A name without its letter case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", str(name).casefold())


def whole_number(value: int | str, what: str) -> int:
    try:
        number = int(value) if isinstance(value, str) else index(value)
    except TypeError, ValueError:
        number = -1
    if not 0 <= number < 1 << 31:
        raise UsageError(f"{what}: {value!r} is not a whole number from 0 to {(1 << 31) - 1:,}")
    return number


def _slot(name: str) -> Slot:
    if plain(name) not in _SLOTS:
        raise UsageError(f"equipment: there is no slot {name!r}; there are {', '.join(Slot)}")
    return _SLOTS[plain(name)]


def _sex(sex: int | str) -> int:
    for number, name in enumerate(SEXES):
        if str(sex).strip().casefold() in (str(number), name, name[0]):
            return number
    raise UsageError(f"sex: is male or female, or 0 or 1, not {sex!r}")
