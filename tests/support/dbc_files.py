"""DBC tables for tests, with their columns as WoWDBDefs lists them. `Name*3` is three columns, `-` any other."""

import struct

CLIENTS = ("1.12", "2.4.3", "3.3.5a")

_DISPLAY = "ID Model - Extra Scale Alpha Skins*3"
_LOOK = "ID Race Sex Skin Face HairStyle HairColor FacialHair"
_ITEM = "ID Models*2 Skins*2 Icons*{} Geosets*3 -*3 HelmRules*2 Regions*8 -"
_RACE = "ID Flags -*2 Displays*2 Prefix"
_OLD_SECTIONS = "ID Race Sex Kind Style Color Textures*3 Flags"
_COLUMNS = {
    "CreatureDisplayInfo": [
        f"{_DISPLAY} -*3",
        f"{_DISPLAY} -*4 ParticleColor",
        f"{_DISPLAY} -*4 ParticleColor Geosets -",
    ],
    "CreatureModelData": [f"ID - Name - Scale -*{rest}" for rest in (11, 19, 23)],
    "CreatureDisplayInfoExtra": [f"{_LOOK} Items*10 Baked", *[f"{_LOOK} Items*11 - Baked"] * 2],
    "ItemDisplayInfo": [_ITEM.format(1), *[_ITEM.format(2) + " ParticleColor"] * 2],
    "GameObjectDisplayInfo": [f"ID Name -*{rest}" for rest in (10, 16, 17)],
    "ChrRaces": [
        f"{_RACE} -*6 Splash - Folder Cinematic Names*9 -*3",
        f"{_RACE} -*4 Splash Folder Cinematic Names*17 -*38",
        f"{_RACE} -*3 Splash Folder Cinematic - Names*17 -*38",
    ],
    "CharSections": [_OLD_SECTIONS, _OLD_SECTIONS, "ID Race Sex Kind Textures*3 Flags Style Color"],
    "CharHairGeosets": ["ID Race Sex Style Geoset -"] * 3,
    "CharacterFacialHairStyles": [f"Race Sex Style {rest}" for rest in ("-*3 Geosets*3", "-*3 Geosets*5", "Geosets*5")],
    "HelmetGeosetVisData": ["ID Hidden*5", "ID Hidden*7", "ID Hidden*7"],
    "ParticleColor": ["ID Start*3 Middle*3 End*3"] * 3,
}


def write_table(name, rows, client="3.3.5a"):
    """Each row is a dict by column name. What is left out is 0."""
    cells = [list(_cells(row, _COLUMNS[name][CLIENTS.index(client)])) for row in rows]
    width = len(list(_cells({}, _COLUMNS[name][CLIENTS.index(client)])))
    strings, offsets, body = bytearray(b"\0"), {"": 0}, bytearray()
    for cell in (cell for row in cells for cell in row):
        if isinstance(cell, str) and cell not in offsets:
            offsets[cell] = len(strings)
            strings += cell.encode() + b"\0"
        body += struct.pack("<f" if isinstance(cell, float) else "<i", offsets.get(cell, cell))
    return struct.pack("<4s4I", b"WDBC", len(cells), width, 4 * width, len(strings)) + body + strings


def _cells(row, columns):
    for column in columns.split():
        name, _, count = column.partition("*")
        yield from [*row.get(name, ()), *[0] * int(count)][: int(count)] if count else [row.get(name, 0)]
