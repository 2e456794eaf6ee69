"""A character's race and features, and the rows of CharSections that they select."""

from enum import IntEnum
from typing import NamedTuple

from oldbones.errors import OldbonesError
from oldbones.formats.dbc import Table
from oldbones.formats.dbc_layouts import FACIAL_STYLES, HAIR_GEOSETS, RACES, SECTIONS, CreatureExtra, Race, Section
from oldbones.game.game import Game
from oldbones.game.outfit import FEATURES, SEXES, Outfit, plain


class Kind(IntEnum):
    SKIN = 0
    FACE = 1
    FACIAL_HAIR = 2
    HAIR = 3
    UNDERWEAR = 4


class Look(NamedTuple):
    race: Race
    sex: int
    skin: int
    face: int
    hair_style: int
    hair_color: int
    facial_hair: int

    def section(self, sections: Table[Section], kind: Kind) -> Section | None:
        style, color = {
            Kind.SKIN: (0, self.skin),
            Kind.FACE: (self.face, self.skin),
            Kind.FACIAL_HAIR: (self.facial_hair, self.hair_color),
            Kind.HAIR: (self.hair_style, self.hair_color),
            Kind.UNDERWEAR: (0, self.skin),
        }[kind]
        rows = list(sections.where(race=self.race.id, sex=self.sex, kind=kind, style=style, color=color))
        return rows[-1] if rows else None

    def textures(self, sections: Table[Section], kind: Kind) -> tuple[str, ...]:
        section = self.section(sections, kind)
        return section.textures if section else ("", "", "")

    def as_json(self) -> dict[str, object]:
        return self._asdict() | {"race": self.race.folder, "sex": SEXES[self.sex]}


def find_race(game: Game, wanted: int | str | None) -> Race:
    """By id, by its name in any language that the table has, or by that of its folder."""
    table = game.table(RACES)
    races = list(table.where())
    for race in races:
        if plain(wanted) in {plain(name) for name in (race.id, race.folder, *race.names)} - {""}:
            return race
    known = ", ".join(f"{race.folder} ({race.id})" for race in races[:40])
    raise OldbonesError(f"{table.origin}: has no race {wanted!r}; it has {known}")


def choose_look(game: Game, race: Race, sex: int, outfit: Outfit, npc: CreatureExtra | None = None) -> Look:
    """A feature that the caller chose must exist. An NPC's own are taken on trust, as the client takes them."""
    chosen: dict[str, int] = {}
    for feature in FEATURES:
        if npc and feature not in outfit.features:
            chosen[feature] = getattr(npc, feature)
            continue
        offered = _offered(game, race.id, sex, feature, chosen) or [0]
        chosen[feature] = outfit.features.get(feature, offered[0])
        if chosen[feature] not in offered:
            whose = f"{game.table(SECTIONS).origin}: a {SEXES[sex]} {race.folder}"
            raise OldbonesError(f"{whose} has no {feature.replace('_', ' ')} {chosen[feature]}, only {_runs(offered)}")
    return Look(race, sex, **chosen)


def _offered(game: Game, race: int, sex: int, feature: str, chosen: dict[str, int]) -> list[int]:
    """The values of a feature that go with those chosen before it."""
    sections = game.table(SECTIONS)
    if feature == "skin":
        return sections.distinct("color", race=race, sex=sex, kind=Kind.SKIN)
    if feature == "face":
        return sections.distinct("style", race=race, sex=sex, kind=Kind.FACE, color=chosen["skin"])
    if feature == "hair_color":
        return sections.distinct("color", race=race, sex=sex, kind=Kind.HAIR, style=chosen["hair_style"])
    if feature == "hair_style":
        kind, shapes = Kind.HAIR, game.table_if_present(HAIR_GEOSETS)
        shaped = shapes.distinct("style", race=race, sex=sex) if shapes else []
    else:
        kind, beards = Kind.FACIAL_HAIR, game.table_if_present(FACIAL_STYLES)
        shaped = beards.distinct("style", race=race, sex=sex) if beards else []
    return sorted({*shaped, *sections.distinct("style", race=race, sex=sex, kind=kind)})


def _runs(numbers: list[int]) -> str:
    """`0-3, 7`"""
    present = set(numbers)
    firsts = [number for number in numbers if number - 1 not in present]
    lasts = [number for number in numbers if number + 1 not in present]
    return ", ".join(
        f"{first}-{last}" if last > first else str(first) for first, last in zip(firsts, lasts, strict=True)
    )
