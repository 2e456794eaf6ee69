import numpy as np
import pytest
from support import small_game as g
from support.dbc_files import write_table
from support.m2 import messages
from support.mpq_files import settle, write_archive, write_tree
from support.small_game import shown, slot_grey

from oldbones import OldbonesError, UsageError, load, load_texture, pose
from oldbones.formats.dbc import Table
from oldbones.loading import display_ids
from oldbones.notices import Kind


def test_each_kind_in_each_client(any_client):
    wolf, grey = (load(creature=display, data=any_client) for display in (g.WOLF, g.GREY_WOLF))
    assert [slot_grey(wolf, 11), slot_grey(grey, 11)] == [g.BROWN, g.GREY]
    assert slot_grey(load(item=g.SHIELD, data=any_client), 2) == g.STEEL
    assert load(object=g.CHEST, data=any_client).textures[0].image.pixels[0, 0, 0] == g.BROWN
    assert not wolf.warnings


def test_the_scale_is_that_of_the_display_times_that_of_the_model(any_client):
    plain, scaled = load("Creature/Wolf/Wolf", data=any_client), load(creature=g.WOLF, data=any_client)
    for clip in (None, "Stand"):
        np.testing.assert_allclose(pose(scaled, clip, 0.4).positions, 3 * pose(plain, clip, 0.4).positions, atol=1e-5)
    np.testing.assert_allclose(scaled.attachments[0].offset, np.multiply(plain.attachments[0].offset, 3))


def test_parts_alpha_and_particle_color(packed):
    wolf, ghost = load(creature=g.WOLF, data=packed), load(creature=g.GHOST_WOLF, data=packed)
    assert shown(wolf) == {0, 102}
    assert wolf.details["display"] == {"kind": "creature", "id": g.WOLF, "scale": 3.0, "particle_color": 9}
    assert ghost.batches[0].material.diffuse[3] == pytest.approx(0.2)
    assert slot_grey(ghost, 11) is None
    assert "Creature/Wolf/Absent.blp was not found" in messages(ghost, Kind.MISSING)[0]


def test_a_given_texture_beats_the_tables(packed, tmp_path):
    write_tree(tmp_path, {"mine.blp": g.grey(7)})
    assert slot_grey(load(creature=g.WOLF, data=packed, textures=tmp_path / "mine.blp"), 11) == 7
    armed = load(race=3, equipment={"mainhand": g.AXE}, data=packed, textures={"body": tmp_path / "mine.blp"})
    assert [slot_grey(armed, 1), slot_grey(armed, 2, 1)] == [7, g.STEEL]


def test_a_helm_is_shaped_for_a_race(packed):
    assert load(item=g.HELM, race="gnoll", sex="f", data=packed).name == "Helm_GlF"
    assert load(item=g.HELM, data=packed).name.startswith("Helm_Gl")


@pytest.mark.parametrize("name", ["Creature/Wolf/Wolf.m2", "creature\\wolf\\WOLF.mdx", "Creature/Wolf/Wolf"])
def test_a_name_in_the_data(packed, name):
    wolf = load(name, data=packed)
    assert slot_grey(wolf, 11) == g.BROWN  # by the files' names alone it would be grey
    assert messages(wolf, Kind.GUESSED) == ["chose the skin of creature 10; `find` lists the model's display ids"]


def test_a_texture_in_the_data(packed):
    assert load_texture("creature\\wolf\\pelt.blp", data=packed)[0, 0, 0] == g.BROWN


def test_a_path_takes_its_skin_from_tables_at_hand(tree, tmp_path):
    assert slot_grey(load(tree / "Creature/Wolf/Wolf.m2"), 11) == g.BROWN
    assert slot_grey(load(tree / "Item/ObjectComponents/Head/Helm_GlF.m2"), 2) == g.STEEL
    assert slot_grey(load(tree / "Character/Gnoll/Male/GnollMale.m2"), 6) == g.HAIR
    moved = (tree / "Creature/Wolf").rename(tmp_path / "copy")
    assert slot_grey(load(moved / "Wolf.m2"), 11) == g.GREY
    assert slot_grey(load(moved / "Wolf.m2", data=tree / "DBFilesClient"), 11) == g.BROWN
    (moved / "Pelt.blp").rename(moved / "Other.blp")
    assert "creature 11" in messages(load(moved / "Wolf.m2", data=tree))[0]


def test_tables_above_a_model_open_no_way_to_other_files(tree):
    """Only the tree's DBFilesClient is read, and only a .blp that a table names comes from above the model."""
    sections = [{"Race": 3, "Textures": [f"Character\\Gnoll\\{g.SKIN}.blp", "", ""]}]
    sections += [{"Race": 3, "Kind": 3, "Textures": ["..\\private.png"]}]
    write_tree(
        tree, {"DBFilesClient/CharSections.dbc": write_table("CharSections", sections), "private.png": g.grey(1)}
    )
    (tree / "DBFilesClient/CharHairGeosets.dbc").rename(tree / "CharHairGeosets.dbc")
    gnoll = load(tree / "Character/Gnoll/Male/GnollMale.m2")
    assert "character" in gnoll.details
    assert [path for path in gnoll.input_paths() if path.parent == tree] == []


def test_a_broken_table_is_a_warning_for_a_path_and_an_error_for_an_id(tree):
    write_tree(tree, {"DBFilesClient/CreatureDisplayInfo.dbc": b"WDBC"})
    wolf = load(tree / "Creature/Wolf/Wolf.m2")
    assert slot_grey(wolf, 11) == g.GREY
    assert "CreatureDisplayInfo.dbc: header" in messages(wolf, Kind.MISSING)[0]
    with pytest.raises(OldbonesError, match=r"CreatureDisplayInfo\.dbc: header"):
        load(creature=g.WOLF, data=tree)


def test_files_name_all_that_a_result_depends_on(tree, packed):
    inputs = {path.name for path in load(creature=g.UNBAKED_GUARD, data=[tree, packed]).input_paths()}
    tables = {"CreatureDisplayInfo.dbc", "CharSections.dbc", "ItemDisplayInfo.dbc", "HelmetGeosetVisData.dbc"}
    assert inputs >= tables | {"common.MPQ", "GnollMale00.skin", "Helm_GlM.m2", "Steel.blp", f"Cloth{g.BOOTS}_U.blp"}


def test_tables_are_kept_until_they_change(tmp_path, monkeypatch):
    write_archive(tmp_path / "common.MPQ", g.game_files())
    settle()
    load(creature=g.WOLF, data=tmp_path)
    with monkeypatch.context() as patched:
        patched.delattr(Table, "__init__")
        assert slot_grey(load(creature=g.WOLF, data=tmp_path), 11) == g.BROWN
    table = write_table("CreatureDisplayInfo", [{"ID": g.WOLF, "Model": 1, "Skins": ["WolfSkin"]}])
    write_archive(tmp_path / "patch.MPQ", {"DBFilesClient/CreatureDisplayInfo.dbc": table})
    assert slot_grey(load(creature=g.WOLF, data=tmp_path), 11) == g.GREY


def test_ids_that_have_a_model(any_client):
    assert display_ids("creature", data=any_client) == [10, 11, 12, 49, 50, 60, 61]
    assert display_ids("item", data=any_client) == [g.AXE, g.SHIELD, g.BOW, g.HELM, g.PAULDRONS]
    assert display_ids("object", data=any_client) == [g.CHEST]


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"creature": 999}, r"CreatureDisplayInfo\.dbc: has no id 999"),
        ({"object": g.TOWER}, r"Tower\.wmo is a WMO"),
        ({"item": g.ROBE}, "no model of its own"),
        ({"path": "Creature/Bear.m2"}, "is not on disk: .* was not found in"),
        ({"race": "elf"}, r"no race 'elf'; it has Gnoll \(3\)"),
        ({"race": 3, "skin": 5}, "no skin 5, only 0-1"),
        ({"race": 3, "equipment": {"head": 999}}, r"ItemDisplayInfo\.dbc: has no id 999"),
        ({"creature": g.WOLF, "face": 1}, "not the model of a race"),
    ],
)
def test_faults(packed, keywords, cause):
    with pytest.raises(OldbonesError, match=cause) as raised:
        load(data=packed, **keywords)
    assert not isinstance(raised.value, UsageError)


@pytest.mark.parametrize(
    "keywords",
    [
        {},
        {"creature": 1, "item": 1},
        {"path": "a.m2", "object": 1},
        {"creature": -1},
        {"creature": 1.5},
        {"creature": g.WOLF, "data": []},
        {"creature": g.WOLF, "race": 3},
        {"object": g.CHEST, "face": 0},
        {"race": 3, "sex": "2"},
        {"race": 3, "equipment": {"tail": 1}},
        {"race": 3, "equipment": {"head": 1, "helm": 2}},
    ],
    ids=str,
)
def test_wrong_calls(packed, keywords):
    with pytest.raises(UsageError):
        load(**{"data": packed} | keywords)
