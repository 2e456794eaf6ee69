"""The tables that say how things look, in builds 5875 (1.12), 8606 (2.4.3) and 12340 (3.3.5a), after WoWDBDefs.

Each schema lists the latest layout first. Columns count from 0.
"""

from typing import NamedTuple

from oldbones.formats.dbc import Columns, Layout, Schema


def _in_order(fields: str) -> Columns:
    return {field: column for column, field in enumerate(fields.split())}


class CreatureDisplay(NamedTuple):
    id: int
    model: int
    extra: int  # its row of CreatureDisplayInfoExtra, if it is dressed as a character
    scale: float
    alpha: int
    skins: tuple[str, ...]
    particle_color: int = 0
    geosets: int = 0  # four bits for each group from 1 to 8


_CREATURE: Columns = {"id": 0, "model": 1, "extra": 3, "scale": 4, "alpha": 5, "skins": range(6, 9)}
CREATURE_DISPLAYS = Schema(
    "CreatureDisplayInfo",
    CreatureDisplay,
    [
        Layout(16, {**_CREATURE, "particle_color": 13, "geosets": 14}),
        Layout(14, {**_CREATURE, "particle_color": 13}),
        Layout(12, _CREATURE),
    ],
)


class CreatureModel(NamedTuple):
    id: int
    name: str
    scale: float


CREATURE_MODELS = Schema(
    "CreatureModelData", CreatureModel, [Layout(width, {"id": 0, "name": 2, "scale": 4}) for width in (28, 24, 16)]
)


class CreatureExtra(NamedTuple):
    id: int
    race: int
    sex: int
    skin: int
    face: int
    hair_style: int
    hair_color: int
    facial_hair: int
    items: tuple[int, ...]
    baked: str  # the body texture, ready made


_LOOK = _in_order("id race sex skin face hair_style hair_color facial_hair")
CREATURE_EXTRAS = Schema(
    "CreatureDisplayInfoExtra",
    CreatureExtra,
    [
        Layout(21, {**_LOOK, "items": range(8, 19), "baked": 20}),
        Layout(19, {**_LOOK, "items": range(8, 18), "baked": 18}),
    ],
)


class ItemDisplay(NamedTuple):
    id: int
    models: tuple[str, ...]  # left and right
    skins: tuple[str, ...]
    geosets: tuple[int, ...]
    helm_rules: tuple[int, ...]  # a row of HelmetGeosetVisData for each sex
    regions: tuple[str, ...]  # what it paints on the body
    particle_color: int = 0


_ITEM: Columns = {"id": 0, "models": range(1, 3), "skins": range(3, 5)}
ITEM_DISPLAYS = Schema(
    "ItemDisplayInfo",
    ItemDisplay,
    [
        Layout(
            25,
            {
                **_ITEM,
                "geosets": range(7, 10),
                "helm_rules": range(13, 15),
                "regions": range(15, 23),
                "particle_color": 24,
            },
        ),
        Layout(23, {**_ITEM, "geosets": range(6, 9), "helm_rules": range(12, 14), "regions": range(14, 22)}),
    ],
)


class ObjectDisplay(NamedTuple):
    id: int
    name: str


OBJECT_DISPLAYS = Schema(
    "GameObjectDisplayInfo", ObjectDisplay, [Layout(width, _in_order("id name")) for width in (19, 18, 12)]
)


class Race(NamedTuple):
    id: int
    flags: int
    displays: tuple[int, ...]  # male and female
    prefix: str  # in the names of its helms
    folder: str
    names: tuple[str, ...]  # one for each language


_RACE: Columns = {"id": 0, "flags": 1, "displays": range(4, 6), "prefix": 6}
RACES = Schema(
    "ChrRaces",
    Race,
    [
        Layout(69, {"folder": 11, **_RACE, "names": range(14, 30)}),
        Layout(69, {"folder": 12, **_RACE, "names": range(14, 30)}),
        Layout(29, {"folder": 15, **_RACE, "names": range(17, 25)}),
    ],
)


class Section(NamedTuple):
    race: int
    sex: int
    kind: int
    style: int
    color: int
    textures: tuple[str, ...]
    flags: int


_SECTION: Columns = {"race": 1, "sex": 2, "kind": 3}
SECTIONS = Schema(
    "CharSections",
    Section,
    [
        Layout(10, {**_SECTION, "textures": range(4, 7), "flags": 7, "style": 8, "color": 9}),
        Layout(10, {**_SECTION, "style": 4, "color": 5, "textures": range(6, 9), "flags": 9}),
    ],
)


class HairGeoset(NamedTuple):
    id: int
    race: int
    sex: int
    style: int
    geoset: int


HAIR_GEOSETS = Schema("CharHairGeosets", HairGeoset, [Layout(6, _in_order("id race sex style geoset"))])


class FacialStyle(NamedTuple):
    race: int
    sex: int
    style: int
    geosets: tuple[int, ...]


_STYLE = _in_order("race sex style")
FACIAL_STYLES = Schema(
    "CharacterFacialHairStyles",
    FacialStyle,
    # Before 3.0, three unused columns come first.
    [Layout(width, {**_STYLE, "geosets": range(first, width)}) for width, first in ((8, 3), (11, 6), (9, 6))],
)


class HelmRule(NamedTuple):
    id: int
    hidden: tuple[int, ...]  # for each of some geoset groups, a bit for each race that loses it


HELM_RULES = Schema(
    "HelmetGeosetVisData", HelmRule, [Layout(width, {"id": 0, "hidden": range(1, width)}) for width in (8, 6)]
)


class ParticleColors(NamedTuple):
    """Each is ARGB for the emitters of colour slots 11, 12 and 13."""

    id: int
    start: tuple[int, ...]
    middle: tuple[int, ...]
    end: tuple[int, ...]


PARTICLE_COLORS = Schema(
    "ParticleColor",
    ParticleColors,
    [Layout(10, {"id": 0, "start": range(1, 4), "middle": range(4, 7), "end": range(7, 10)})],
)
