import random
import struct
from contextlib import suppress

import pytest
from support import small_game as g
from support.corpus import corpus_file
from support.dbc_files import write_table
from support.mpq_files import write_tree

from oldbones import OldbonesError, load, pose
from oldbones.files.folder import file_at
from oldbones.files.source import Memory
from oldbones.formats import dbc_layouts as layouts
from oldbones.formats.dbc import Table
from oldbones.loading import find


def real(schema, folder):
    return Table(schema, file_at(corpus_file(f"{folder}/{schema.name}.dbc")))


@pytest.mark.parametrize("folder", ["Originals", "koward-classic/DBFilesClient"])
def test_the_human_male_of_real_tables(folder):
    display = real(layouts.CREATURE_DISPLAYS, folder).get(49)
    assert (display.scale, display.alpha) == (1.0, 255)
    assert real(layouts.CREATURE_MODELS, folder).get(display.model).name == "Character\\Human\\Male\\HumanMale.mdx"


def test_real_tables_of_one_width_get_their_own_layout():
    undead = real(layouts.RACES, "Originals").get(5)
    assert (undead.folder, undead.prefix, undead.names[0]) == ("Scourge", "Sc", "Undead")
    (face,) = real(layouts.SECTIONS, "Originals").where(race=1, sex=1, kind=1, style=3, color=2)
    assert face.textures[0] == "Character\\Human\\Female\\HumanFemaleFaceLower03_02.blp"


ONE = write_table("GameObjectDisplayInfo", [{"ID": 1, "Name": "a.mdx"}])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "not WDBC"),
        (b"WDB2" + ONE[4:], "later client"),
        (ONE[:-3], "strings: needs"),
        (ONE[:4] + b"\xff" * 4 + ONE[8:], "rows: needs"),
        (struct.pack("<4s4I", b"WDBC", 0, 21, 84, 0), "has 21 columns, where .* have 12 or 18 or 19"),
        (struct.pack("<4s4I", b"WDBC", 0, 19, 70, 0), "do not make a row"),
        (ONE[:24] + b"\x63" + ONE[25:], "name: a text starts at 99"),
    ],
)
def test_faults_name_the_table_and_the_cause(content, cause):
    with pytest.raises(OldbonesError, match=rf"^a\.dbc: .*{cause}"):
        Table(layouts.OBJECT_DISPLAYS, Memory({"a.dbc": content}).find("a.dbc")).get(1)


def test_damaged_tables_give_a_model_or_our_own_error(tree):
    dice, loaded = random.Random(7), 0
    tables = {name: content for name, content in g.game_files().items() if name.endswith(".dbc")}
    odd = [b"\0\0\0\0", b"\1\0\0\0", b"\2\0\0\0", b"\xff\xff\xff\xff", b"\xff\xff\x7f\x7f", b"\0\0\0\x80", b"/../"]
    jobs = [{"creature": g.WOLF}, {"creature": g.UNBAKED_GUARD}, {"item": g.HELM}, {"object": g.CHEST}]
    jobs += [
        {"race": 3, "equipment": {"chest": g.ROBE, "offhand": g.SHIELD}},
        {"path": "Character/Gnoll/Male/GnollMale"},
    ]
    for _ in range(60):
        name = dice.choice(list(tables))
        damaged = bytearray(tables[name])
        for start in dice.choices(range(20, len(damaged) - 4, 4), k=len(damaged) // 40 + 1):
            damaged[start : start + 4] = dice.choice(odd)
        write_tree(tree, tables | {name: damaged})
        find(data=tree)
        for job in jobs:
            with suppress(OldbonesError):
                model = load(data=tree, **job)
                model.textures[0].image, pose(model, 0, 0.5)
                loaded += 1
    assert loaded > 100
