"""A whole game in a few kilobytes: one race, one creature, an object, and something for every slot."""

import numpy as np

from oldbones.sample.blp import write_blp
from oldbones.sample.builder import RUN, STAND, Attachment, Batch, Bone, Sequence, Texture, Track, build
from support.dbc_files import write_table
from support.m2 import QUARTER_TURN_ABOUT_Z, busy, simple, triangle

WOLF, GREY_WOLF, GHOST_WOLF, PLAYER, GUARD, UNBAKED_GUARD = 10, 11, 12, 49, 60, 61
AXE, SHIELD, BOW, HELM, PAULDRONS, SHIRT, VEST, ROBE, BELT, PANTS, BOOTS, BRACERS, GLOVES, TABARD, CLOAK = range(1, 16)
CHEST, TOWER = 100, 101
REGIONS = ("ArmUpper", "ArmLower", "Hand", "TorsoUpper", "TorsoLower", "LegUpper", "LegLower", "Foot")
GEOSETS = [0, 1, 2, 3, 101, 102, 201, 203, 301, 304, 401, 402, 501, 502, 701, 702, 802, 803, 902, 1002, 1102, 1202]
GEOSETS += [1301, 1302, 1501, 1503, 1703, 1802]
POINTS = {0: (0, 3, 0), 1: (0, -2, 0), 2: (0, 2, 0), 5: (0, -1, 4), 6: (0, 1, 4), 11: (0, 0, 5)}
HANDS_CLOSED = 15

# Every texture is one grey, so a texel says where it came from. A painted item's is its id.
SKIN, DARK_SKIN, FACE_LOWER, FACE_UPPER, BEARD, SCALP, HAIR, RED_HAIR, BRIEFS, BRA, BAKED = range(100, 111)
BROWN, GREY, STEEL = 120, 121, 122
_PAINTED = {
    SHIRT: ("ArmUpper ArmLower TorsoUpper TorsoLower", (1, 1, 0)),
    VEST: ("TorsoUpper TorsoLower", (0, 0, 0)),
    ROBE: ("ArmUpper ArmLower TorsoUpper TorsoLower LegUpper LegLower", (2, 0, 1)),
    BELT: ("TorsoLower", (1, 0, 0)),
    PANTS: ("LegUpper LegLower", (1, 1, 0)),
    BOOTS: ("LegLower Foot", (1, 0, 0)),
    BRACERS: ("ArmLower", (0, 0, 0)),
    GLOVES: ("ArmLower Hand", (1, 0, 0)),
    TABARD: ("TorsoUpper TorsoLower", (1, 0, 0)),
}


def grey(value, width=8, height=8, alpha=255):
    return write_blp(np.full((height, width, 4), (value, value, value, alpha), np.uint8), mips=False)


def game_files(client="3.3.5a", race_flags=0):
    version = {"1.12": 256, "2.4.3": 260, "3.3.5a": 264}[client]
    tables = {f"DBFilesClient/{name}.dbc": write_table(name, rows, client) for name, rows in _rows(race_flags).items()}
    models = {f"{folder}/{name}": data for folder, plan in _models() for name, data in build(plan, version).items()}
    return tables | models | _textures()


def _models():
    def item(name):
        return simple(name=name, textures=[Texture(slot=2)])

    wolf = simple(
        name="Wolf",
        sections=[triangle(geoset=geoset) for geoset in (0, 101, 102)],
        batches=[Batch(section) for section in range(3)],
        textures=[Texture(slot=11)],
        bones=[Bone(pivot=(1, 0, 0), translation=Track({0: {0: (0, 0, 0), 1000: (0, 0, 2)}}))],
        attachments=[Attachment(1, 0, (1, 1, 1))],
    )
    yield "Creature/Wolf", wolf
    yield "World/Things", simple(name="Chest", textures=[Texture("World\\Shared\\Wood.blp")])
    yield "Character/Gnoll/Male", _character("GnollMale")
    yield "Character/Gnoll/Female", _character("GnollFemale")
    yield "Item/ObjectComponents/Shield", item("Buckler")
    yield from (("Item/ObjectComponents/Weapon", item(name)) for name in ("Axe", "Bow_Short"))
    yield from (("Item/ObjectComponents/Head", item(name)) for name in ("Helm_GlM", "Helm_GlF"))
    yield from (("Item/ObjectComponents/Shoulder", item(name)) for name in ("LShoulder", "RShoulder"))


def _character(name):
    fist = Track({0: {0: (0, 0, 0, 1)}, 1: {0: (0, 0, 0, 1)}, 2: {0: QUARTER_TURN_ABOUT_Z}})
    return simple(
        name=name,
        sequences=[Sequence(STAND), Sequence(RUN, external=True), Sequence(HANDS_CLOSED)],
        bones=[
            Bone(translation=busy().bones[0].translation),
            Bone(0, (0, -2, 0), key=8, rotation=fist),
            Bone(1, (0, -3, 0), rotation=fist),
            Bone(0, (0, 2, 0), key=13, rotation=fist),
        ],
        sections=[triangle(geoset=geoset) for geoset in GEOSETS],
        batches=[Batch(section, [{2: 1, 3: 1, 1503: 2}.get(geoset, 0)]) for section, geoset in enumerate(GEOSETS)],
        textures=[Texture(slot=1), Texture(slot=6), Texture(slot=2)],
        attachments=[Attachment(point, 0, position) for point, position in POINTS.items()],
    )


def _textures():
    files = {f"Character/Gnoll/{value}.blp": grey(value) for value in range(FACE_LOWER, BAKED)}
    files |= {f"Character/Gnoll/{value}.blp": grey(value, 64, 64, alpha=0) for value in (SKIN, DARK_SKIN)}
    files[f"Character/Gnoll/{BEARD}.blp"] = grey(BEARD, alpha=102)
    for item, (regions, _) in _PAINTED.items():
        for region in regions.split():
            for sex, value in {"M": item, "F": item + 50}.items() if item == VEST else [("U", item)]:
                files[f"Item/TextureComponents/{region}Texture/Cloth{item}_{sex}.blp"] = grey(value)
    for folder in ("Weapon", "Shield", "Head", "Shoulder", "Cape"):
        files[f"Item/ObjectComponents/{folder}/Steel.blp"] = grey(STEEL)
    return files | {
        "Textures/BakedNpcTextures/Guard.blp": grey(BAKED),
        "Creature/Wolf/Pelt.blp": grey(BROWN),
        "Creature/Wolf/WolfSkin.blp": grey(GREY),
        "World/Shared/Wood.blp": grey(BROWN),
    }


def _sections():
    def section(kind, style, color, *values, flags=1):
        names = [value and f"Character\\Gnoll\\{value}.blp" for value in values]
        return {"Race": 3, "Kind": kind, "Style": style, "Color": color, "Textures": names, "Flags": flags}

    rows = [section(0, 0, 0, SKIN), section(0, 0, 1, DARK_SKIN), section(2, 1, 0, BEARD), section(3, 0, 0)]
    rows += [section(3, 1, 0, HAIR, 0, SCALP), section(3, 1, 1, RED_HAIR), section(1, 1, 0, FACE_LOWER, flags=5)]
    rows += [
        row
        for skin in (0, 1)
        for row in (section(1, 0, skin, FACE_LOWER, FACE_UPPER), section(4, 0, skin, BRIEFS, BRA))
    ]
    return [row | {"Sex": sex} for sex in (0, 1) for row in rows]


def _items():
    models = {
        AXE: ["Axe.mdx"],
        SHIELD: ["Buckler.mdx"],
        BOW: ["Bow_Short.mdx"],
        PAULDRONS: ["LShoulder.mdx", "RShoulder.mdx"],
    }
    yield from (
        {"ID": item, "Models": names, "Skins": ["Steel"] * 2, "ParticleColor": 7} for item, names in models.items()
    )
    yield {"ID": HELM, "Models": ["Helm.mdx"], "Skins": ["Steel"], "HelmRules": [1, 2]}
    yield {"ID": CLOAK, "Skins": ["Steel"], "Geosets": [2]}
    for item, (regions, geosets) in _PAINTED.items():
        yield {
            "ID": item,
            "Geosets": geosets,
            "Regions": [f"Cloth{item}" * (name in regions.split()) for name in REGIONS],
        }


def _rows(race_flags):
    plain = {"Scale": 1.0, "Alpha": 255}
    guard = {"Race": 3, "Skin": 1, "HairStyle": 1, "Items": [HELM, 0, 0, 0, 0, 0, BOOTS]}
    models = [
        "Creature\\Wolf\\Wolf.mdx",
        "Character\\Gnoll\\Male\\GnollMale.mdx",
        "Character\\Gnoll\\Female\\GnollFemale.mdx",
    ]
    race = {
        "ID": 3,
        "Flags": race_flags,
        "Displays": [PLAYER, PLAYER + 1],
        "Prefix": "Gl",
        "Splash": 1096,
        "Cinematic": 81,
    }
    return {
        "CreatureModelData": [
            {"ID": 1 + place, "Name": name, "Scale": 1.0 if place else 1.5} for place, name in enumerate(models)
        ],
        "CreatureDisplayInfo": [
            plain | {"ID": WOLF, "Model": 1, "Skins": ["Pelt"], "Scale": 2.0, "Geosets": 0x2, "ParticleColor": 9},
            plain | {"ID": GREY_WOLF, "Model": 1, "Skins": ["WolfSkin"]},
            plain | {"ID": GHOST_WOLF, "Model": 1, "Skins": ["Absent"], "Alpha": 51},
            plain | {"ID": PLAYER, "Model": 2},
            plain | {"ID": PLAYER + 1, "Model": 3},
            plain | {"ID": GUARD, "Model": 2, "Extra": 1},
            plain | {"ID": UNBAKED_GUARD, "Model": 2, "Extra": 2},
        ],
        "CreatureDisplayInfoExtra": [guard | {"ID": 1, "Baked": "Guard.blp"}, guard | {"ID": 2}],
        "ItemDisplayInfo": list(_items()),
        "GameObjectDisplayInfo": [
            {"ID": CHEST, "Name": "World\\Things\\Chest.mdl"},
            {"ID": TOWER, "Name": "World\\wmo\\Tower.wmo"},
        ],
        "ChrRaces": [race | {"Folder": "Gnoll", "Names": ["Hyena Folk"]}],
        "CharSections": _sections(),
        "CharHairGeosets": [
            {"Race": 3, "Sex": sex, "Style": style, "Geoset": 3 * style} for sex in (0, 1) for style in (0, 1)
        ],
        "CharacterFacialHairStyles": [
            {"Race": 3, "Style": 0, "Geosets": [1, 1, 1]},
            {"Race": 3, "Style": 1, "Geosets": [2, 4, 3]},
        ],
        "HelmetGeosetVisData": [{"ID": 1, "Hidden": [1 << 3, 1 << 3, 1 << 2, 0, -1]}, {"ID": 2, "Hidden": [~(1 << 3)]}],
    }


def shown(model):
    """The geosets that are visible."""
    return {part.group for part in model.parts if part.visible}


def slot_grey(model, slot, nth=0):
    image = [texture for texture in model.textures if texture.slot == slot][nth].image
    return image and image.pixels[0, 0, 0]
