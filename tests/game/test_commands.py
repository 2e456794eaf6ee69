import json
import pickle

import pytest
from support import small_game as g
from support.dbc_files import write_table
from support.m2 import simple
from support.mpq_files import write_archive, write_deletions, write_tree
from support.small_game import slot_grey

from oldbones import UsageError, describe, load
from oldbones.cli.model_options import ModelOptions
from oldbones.loading import extract, find_models
from oldbones.sample.builder import FileIds, Texture, build

WOLF = "Creature/Wolf/Wolf.m2"


def listed(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


@pytest.mark.parametrize(
    "pattern",
    ["wolf", "WOLF.mdx", "creature\\wolf", "Creature/*", "w?lf", "W*f.m2", "creature/**/wolf/*.m2", "./" + WOLF],
)
def test_patterns(packed, tree, pattern):
    assert find_models(pattern, data=packed) == find_models(pattern, data=tree) == [WOLF]


def test_find_lists_ids(cli, any_client):
    assert cli("find", "wolf", "--data", any_client) == (0, f"{WOLF}\tcreature 10,11,12\n", "")
    found = json.loads(cli("find", "--json", "--data", any_client)[1])
    ids = {model["name"].rpartition("/")[2]: model["items"] + model["objects"] for model in found}
    assert ids.items() >= {"Helm_GlF.m2": [g.HELM], "RShoulder.m2": [g.PAULDRONS], "Chest.m2": [g.CHEST]}.items()
    assert cli("find", "olf*", "--data", any_client)[:2] == (1, "")
    assert cli("find", "wolf")[0] == 2


def test_find_without_a_listfile_and_after_a_deletion(cli, tmp_path):
    base = write_archive(tmp_path / "common.MPQ", g.game_files(), listfile=False)
    _, out, err = cli("find", "--data", tmp_path)
    assert all(name in out for name in (WOLF, "Weapon/Axe.m2", "Chest.m2"))
    assert "has no listfile" in err
    write_deletions(tmp_path / "patch.MPQ", base, [WOLF])
    assert find_models("wolf", data=tmp_path) == []


def test_find_prints_no_control_characters(cli, tmp_path):
    write_archive(tmp_path / "a.mpq", {"a\x1b[2J.m2": b""})
    assert cli("find", "--data", tmp_path)[1] == "a\\x1b[2J.m2\n"


def test_an_extracted_character_is_whole(cli, any_client, tmp_path):
    keywords = {"race": "gnoll", "equipment": {"head": g.HELM, "chest": g.ROBE}}
    worn = ("--race", "gnoll", "--equip", f"head={g.HELM},chest={g.ROBE}")
    status, out, err = cli("extract", *worn, "--data", any_client, "-o", tmp_path)
    assert (status, err, len(out.splitlines())) == (0, "", len(listed(tmp_path)))
    copy, original = load(data=tmp_path, **keywords), load(data=any_client, **keywords)
    assert (copy.textures[0].image.pixels == original.textures[0].image.pixels).all()
    assert slot_grey(copy, 2, 1) == g.STEEL
    assert not any(clip.missing_file for clip in copy.animations)
    assert not copy.warnings
    assert not any("Wolf" in name or "Female" in name for name in listed(tmp_path))


def test_extract_takes_every_skin_profile(packed, tmp_path):
    extra = write_tree(tmp_path / "extra", {"World/Things/Chest02.skin": g.game_files()["World/Things/Chest00.skin"]})
    extract("World/Things/Chest.m2", data=[extra, packed], output=tmp_path / "out")
    own = [f"World/Things/Chest{ending}" for ending in (".m2", "00.skin", "02.skin")]
    assert listed(tmp_path / "out") == ["World/Shared/Wood.blp", *own]


def test_extract_gathers_a_model_on_disk(tree, tmp_path):
    extract(tree / "World/Things/Chest.m2", output=tmp_path / "chest")
    assert listed(tmp_path / "chest") == ["Chest.m2", "Chest00.skin", "World/Shared/Wood.blp"]
    extract(tree / WOLF, output=tmp_path / "wolf")
    assert slot_grey(load(tmp_path / "wolf/Wolf.m2"), 11) == g.BROWN


def test_extract_stays_inside_its_folder(cli, tmp_path):
    textures = [Texture("..\\..\\up.blp"), Texture("C:\\linked\\a.blp")]
    files = build(simple(name="Odd", textures=textures)) | {"up.blp": g.grey(1), "linked/a.blp": g.grey(2)}
    files["DBFilesClient/GameObjectDisplayInfo.dbc"] = write_table(
        "GameObjectDisplayInfo", [{"ID": 1, "Name": "..\\Odd"}]
    )
    command = "extract", "--object", 1, "--data", write_archive(tmp_path / "a.mpq", files), "-o"
    assert cli(*command, tmp_path / "deep/er/out")[0] == 0
    assert listed(tmp_path) == ["a.mpq", *sorted(f"deep/er/out/{name}" for name in files)]
    (tmp_path / "second").mkdir()
    (tmp_path / "second/linked").symlink_to(tmp_path / "deep")
    status, _, err = cli(*command, tmp_path / "second")
    assert (status, "leads outside" in err, listed(tmp_path / "second")) == (1, True, [])
    assert not (tmp_path / "deep/a.blp").exists()


def test_extract_keeps_edited_files(cli, packed, tmp_path):
    command = "extract", WOLF, "--data", packed, "-o", tmp_path
    assert cli(*command)[0] == cli(*command)[0] == 0
    (tmp_path / "Creature/Wolf/Pelt.blp").write_bytes(b"my work")
    assert cli(*command)[0] == 1
    assert (tmp_path / "Creature/Wolf/Pelt.blp").read_bytes() == b"my work"
    assert cli(*command, "--overwrite")[0] == 0
    assert (tmp_path / "Creature/Wolf/Pelt.blp").read_bytes() == g.grey(g.BROWN)


def test_extract_keeps_to_the_spelling_on_disk(packed, tmp_path):
    _, first = extract(WOLF, data=packed, output=tmp_path)
    assert extract(WOLF.upper(), data=packed, output=tmp_path)[1] == first


def test_ids_as_lists_and_ranges(packed):
    options = ModelOptions(data=[packed], creature=["999, 11 - 50", "12,"], object=["all"])
    assert options.displays() == [*(("creature", display) for display in (999, 11, 12, 49, 50)), ("object", g.CHEST)]
    with pytest.raises(UsageError, match="one display id"):
        options.load(None)
    assert load(creature=g.WOLF, **pickle.loads(pickle.dumps(options.keywords()))).name == "Wolf"


@pytest.mark.parametrize("ids", ["", "wolf", "5-1", "1-", "-1", "1.5", "9" * 5000])
def test_bad_ids(ids):
    with pytest.raises(UsageError, match="--item"):
        ModelOptions(item=[ids]).id_spans()


def test_info_of_a_character(cli, packed):
    options = "--race", "gnoll", "--sex", "female", "--hair-style", 1, "--equip", f"Main Hand={g.AXE}"
    status, out, _ = cli("info", *options, "--data", packed, "--json")
    expected = describe(load(race=3, sex=1, hair_style=1, equipment={"mainhand": g.AXE}, data=packed))
    assert (status, json.loads(out)) == (0, expected)
    assert cli("info", "--race", 3, "--equip", "axe", "--data", packed)[0] == 2


def test_extract_goes_on_past_an_item_that_cannot_be_worn(cli, tree, tmp_path):
    (tree / "Item/ObjectComponents/Weapon/Axe00.skin").unlink()
    status, out, err = cli(
        "extract", "--race", 3, "--equip", f"mainhand={g.AXE}", "--data", tree, "-o", tmp_path / "out"
    )
    assert (status, "GnollMale.m2" in out, "mainhand left out" in err) == (0, True, True)


def test_a_range_and_a_listfile_reach_the_reader(cli, tmp_path):
    files = build(simple(textures=[Texture(file_id=77)]), 274, FileIds())
    write_tree(tmp_path, files | {"Art/named.blp": g.grey(5), "list.csv": b"77;art/named.blp\n"})
    options = "--listfile", tmp_path / "list.csv", "--range", "half=0:500"
    facts = json.loads(cli("info", "--data", tmp_path, "Model.m2", *options, "--json")[1])
    assert [(clip["name"], clip["duration"]) for clip in facts["animations"]] == [("half", 0.5)]
    assert facts["warnings"] == []
    extract("Model.m2", data=tmp_path, listfile=tmp_path / "list.csv", output=tmp_path / "out")
    assert "art/named.blp" in listed(tmp_path / "out")
