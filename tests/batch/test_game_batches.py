"""Batches out of a game's archives: by id, name, folder and pattern, and across patches."""

import json
import os

import numpy as np
import pytest
from support import small_game as g
from support.corpus import corpus_file
from support.mpq_files import write_archive, write_deletions, write_tree

import oldbones

WOLF, PELT, RUN = "Creature/Wolf/Wolf.m2", "Creature/Wolf/Pelt.blp", "Character/Gnoll/Male/GnollMale0005-00.anim"
ICONS = {"Interface/Icons/Axe.blp": g.grey(1), "INTERFACE/ICONS/Bow.blp": g.grey(2)}


@pytest.fixture
def game(tmp_path, monkeypatch):
    """In the current folder, so that `-o out` is beside it."""
    monkeypatch.chdir(tmp_path)
    write_archive(tmp_path / "wow/Data/common.MPQ", g.game_files() | ICONS)
    return tmp_path / "wow"


def outputs(game):
    out = game.parent / "out"
    found = (path.relative_to(out).as_posix() for path in out.rglob("*") if path.is_file())
    return sorted(set(found) - {".oldbones-journal.jsonl", "oldbones-report.json"})


def summary(cli, *arguments):
    return cli(*arguments, "-o", "out")[1].splitlines()[0]


def test_ids_from_lists_ranges_and_a_file(cli, game):
    (game.parent / "ids.txt").write_bytes(b"\xef\xbb\xbf1\r\n4\r\n")
    ids = "--creature", "10-11,999", "--item", "@ids.txt", "--object", "all"
    status, _, errors = cli("render", *ids, "--data", game, "-o", "out", "--size", 16, "--gallery")
    assert (status, errors.count("\n"), "creature 999" in errors) == (1, 1, True)
    pictures = ["creature/10", "creature/11", "item/1", "item/4", "object/100"]
    assert outputs(game) == sorted(["index.html", *(f"{name}.png" for name in pictures)])
    alone = oldbones.render(oldbones.load(creature=11, data=game), size=16)
    np.testing.assert_array_equal(oldbones.load_texture("out/creature/11.png"), alone)
    assert json.loads((game.parent / "out/oldbones-report.json").read_bytes())["results"][0]["model"] == "Wolf"
    assert "<small>Wolf</small>" in (game.parent / "out/index.html").read_text()


def test_ids_as_a_script_has_them(game):
    displays = [("creature", " 10\n"), ("creature", np.int64(10)), ("item", "1")]
    oldbones.convert_all([], "out", displays=displays, reading={"data": game})
    assert outputs(game) == ["creature/10.glb", "item/1.glb"]
    with pytest.raises(oldbones.UsageError, match="of kind"):
        oldbones.convert_all([], "out", displays=[("creatures", 10)], reading={"data": game})


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--creature", "10", "11"], "several display ids"),
        (["--creature", "10\n-11"], "neither an id"),
        (["--creature", "10,9999999999"], "whole number"),
        (["--creature", "10", "--to", "png"], "not a texture"),
    ],
)
def test_wrong_ids_stop_before_any_work(cli, game, arguments, said):
    status, _, errors = cli("convert", *arguments, "--data", game, "-o", "out")
    assert (status, said in errors, outputs(game)) == (2, True, [])


@pytest.mark.parametrize("name", ["creature/*", "Creature", "creature\\wolf\\", "Creature\\Wolf\\Wolf.mdx", "*/w?lf"])
def test_names_folders_and_patterns(cli, game, name):
    assert cli("convert", "--data", game, name, WOLF, "-o", "out")[0] == 0
    assert outputs(game) == ["Creature/Wolf/Wolf.glb"]


def test_what_a_search_may_have_missed_is_said(cli, game):
    write_archive(game / "Data/patch.MPQ", {"(listfile)": b""}, listfile=False)
    assert "patch.MPQ: has no listfile" in cli("convert", "Creature/*", "--data", game, "-o", "out")[2]
    write_tree(game.parent, {"stray.m2": b""})
    assert "were not searched" in cli("convert", "*.m2", "--data", game, "-o", "out")[2]
    assert "--data" in cli("convert", game, "-o", "out")[2]


def test_a_patch_between_runs_leaves_nothing_stale(cli, game):
    command = "render", "Creature/*", "--creature", g.WOLF, "--data", game, "--size", 16
    assert summary(cli, *command) == "2 written, 0 unchanged, 0 failed"
    assert summary(cli, *command) == "0 written, 2 unchanged, 0 failed"
    names, before = outputs(game), oldbones.load_texture("out/creature/10.png")
    write_archive(game / "Data/patch.MPQ", {WOLF.upper(): g.game_files()[WOLF], PELT: g.grey(250)})
    assert summary(cli, *command) == "2 written, 0 unchanged, 0 failed"
    assert outputs(game) == names
    assert oldbones.load_texture("out/creature/10.png").max(axis=(0, 1))[0] > before.max(axis=(0, 1))[0]
    write_deletions(game / "Data/patch-2.MPQ", game / "Data/common.MPQ", [WOLF])
    assert summary(cli, "render", *command[2:]) == "0 written, 0 unchanged, 1 failed"
    assert "creature/10.png" not in outputs(game)


def test_a_game_that_has_gone_takes_no_output_away(cli, game):
    command = "convert", "--creature", "10,11", "--data", game, "-o", "out"
    cli(*command)
    (game / "Data/common.MPQ").unlink()
    status, _, errors = cli(*command)
    assert (status, errors.count("\n"), outputs(game)) == (1, 1, ["creature/10.glb", "creature/11.glb"])


def test_the_order_in_oldbones_data_counts(cli, game, monkeypatch):
    mod = write_archive(game.parent / "mod.mpq", {PELT: g.grey(250)})
    for places, written in (([game, mod], 1), ([game, mod], 0), ([mod, game], 1)):
        monkeypatch.setenv("OLDBONES_DATA", os.pathsep.join(path.name for path in places))
        assert summary(cli, "convert", "--creature", g.WOLF).startswith(f"{written} written")


@pytest.mark.parametrize("name", [RUN, f"Character/Gnoll/{g.FACE_LOWER}.blp", "Item/ObjectComponents/Head/Steel.blp"])
def test_a_file_that_appears_or_changes_in_a_tree_counts(cli, game, name):
    files = g.game_files()
    tree = write_tree(game.parent / "tree", {other: files[other] for other in files if other != name})
    command = "convert", "--creature", g.UNBAKED_GUARD, "--data", tree
    for content in (None, files[name], files[name] + b"\0"):
        write_tree(tree, {name: content} if content else {})
        assert [summary(cli, *command)[:9] for _ in range(2)] == ["1 written", "0 written"]


def test_icons(cli, game):
    command = "convert", "interface/icons/*.blp", "--data", game
    assert summary(cli, *command) == "2 written, 0 unchanged, 0 failed"
    assert outputs(game) == ["Interface/Icons/Axe.png", "Interface/Icons/Bow.png"]
    write_archive(game / "Data/patch.MPQ", {"interface/icons/bow.blp": g.grey(3)})
    assert summary(cli, "convert", "Interface/Icons", "--to", "png", "--data", game).startswith("1 written, 1 unch")
    assert oldbones.load_texture("out/Interface/Icons/Bow.png")[0, 0, 0] == 3
    assert cli("convert", "Interface\\Icons\\Axe", "--data", game, "-o", "axe.png")[0] == 0
    assert oldbones.load_texture("axe.png")[0, 0, 0] == 1
    assert "was not found in" in cli("convert", "Interface/Icons/Mace.blp", "--data", game, "-o", "mace.png")[2]


def test_textures_in_a_real_archive(game):
    archive = corpus_file("patch-S.MPQ")
    report = oldbones.convert_all("creature/ghost/*.blp", "out", reading={"data": archive})
    assert report.outcomes
    for outcome in report.outcomes:
        expected = oldbones.load_texture(outcome.label, data=archive)
        np.testing.assert_array_equal(oldbones.load_texture(outcome.target), expected)
