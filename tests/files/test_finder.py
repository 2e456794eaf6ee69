import os

import pytest
from support.mpq_files import settle, write_tree

import oldbones
from oldbones.errors import OldbonesError
from oldbones.files.data import open_data
from oldbones.files.finder import Finder
from oldbones.files.folder import Folder, file_at
from oldbones.files.source import Memory, split_name


@pytest.fixture
def root(tmp_path):
    (tmp_path / "tree/models/home").mkdir(parents=True)
    (tmp_path / "data").mkdir()
    return tmp_path.resolve()


def found(root, name):
    file = Finder.on_disk(root / "tree/models/home/model.m2", open_data(root / "data")).find(name)
    return file and file.path.relative_to(root).as_posix()


def test_search_order(root):
    order = [
        "tree/models/home/A/B/skin.blp",
        "tree/models/A/B/skin.blp",
        "tree/A/B/skin.blp",
        "tree/models/home/B/skin.blp",
        "tree/models/home/skin.blp",
        "tree/models/home/textures/skin.blp",
        "tree/models/home/texture/skin.blp",
        "tree/models/textures/A/B/skin.blp",
        "tree/models/textures/skin.blp",
        "data/A/B/skin.blp",
        "data/skin.blp",
    ]
    write_tree(root, dict.fromkeys(order, b""))
    for expected in order:
        assert found(root, "a\\b\\SKIN.BLP") == expected
        (root / expected).unlink()
    assert found(root, "a\\b\\SKIN.BLP") is None


@pytest.mark.parametrize(
    "name", ["photo.png", "../photo.png", "..\\..\\photo.png", "C:\\tree\\photo.png", "{}/tree/photo.png"]
)
def test_only_blp_files_come_from_above(root, name):
    write_tree(root, dict.fromkeys(["tree/photo.png", "tree/models/photo.png", "tree/photo.blp"], b""))
    assert found(root, name.format(root)) is None
    assert found(root, name.format(root).replace(".png", ".blp")) == "tree/photo.blp"


def test_other_siblings_are_not_searched(root):
    write_tree(root, {"tree/models/private/photo.png": b""})
    assert found(root, "../private/photo.png") is None


def test_links_are_followed_only_inside(root):
    write_tree(root, {"private/photo.png": b"", "tree/models/home/real/own.png": b""})
    home = root / "tree/models/home"
    (home / "file.png").symlink_to(root / "private/photo.png")
    (home / "folder").symlink_to(root / "private")
    (home.parent / "textures").symlink_to(root / "private")
    (home / "alias.png").symlink_to("real/own.png")
    (home / "shortcut").symlink_to("real")
    assert [found(root, name) for name in ("file.png", "folder/photo.png", "photo.png")] == [None] * 3
    assert found(root, "alias.png") == "tree/models/home/alias.png"
    assert found(root, "shortcut/own.png") == "tree/models/home/real/own.png"
    assert Folder(home).names() == ["alias.png"]
    assert Folder(home).names("folder") == []
    assert sorted(Folder(home).walk((".png",))) == ["alias.png", "real/own.png"]


def test_a_link_cannot_pass_a_file_off_as_a_blp(root):
    write_tree(root, {"private/photo.png": b""})
    (root / "tree/models/home/skin.blp").symlink_to(root / "private/photo.png")
    assert found(root, "tree/models/home/skin.blp") is None


def test_a_folder_whose_name_starts_alike_is_outside(root):
    write_tree(root, {"data-private/photo.png": b""})
    (root / "data/photo.png").symlink_to(root / "data-private/photo.png")
    assert found(root, "photo.png") is None


def test_circles_and_dead_links_end(root):
    home = root / "tree/models/home"
    for name in ("a", "A"):
        (home / name).symlink_to(".")
    (home / "self.png").symlink_to("self.png")
    (home / "dead.png").symlink_to("gone.png")
    assert [found(root, name) for name in ("a/" * 500 + "x.png", "self.png", "dead.png", "", "..", "\0")] == [None] * 6
    assert list(Folder(home).walk((".png",))) == []


def test_only_plain_files_are_read(root):
    os.mkfifo(root / "data/pipe.blp")
    assert found(root, "pipe.blp") is None
    with pytest.raises(OldbonesError, match="not a plain file"):
        file_at(root / "data/pipe.blp").read()


def test_folders_that_differ_only_in_case_are_one(root):
    write_tree(root / "data", {"SPELLS/a.blp": b"", "Spells/b.blp": b"", "Spells/a.blp": b"", "e\u0301.blp": b""})
    assert found(root, "spells/B.blp") == "data/Spells/b.blp"
    assert found(root, "Spells/a.blp") == "data/Spells/a.blp"
    assert found(root, "\u00c9.blp") == "data/e\u0301.blp"


def test_a_listing_is_kept_until_its_folder_changes(root, monkeypatch):
    write_tree(root / "data", {"a.blp": b""})
    settle()
    scans, scandir = [], os.scandir
    monkeypatch.setattr(os, "scandir", lambda folder: scans.append(folder) or scandir(folder))
    assert all(Folder(root / "data").find("a.blp") for _ in range(5))
    assert len(scans) == 1
    for name in ("b.blp", "c.blp"):  # within one tick of the clock
        write_tree(root / "data", {name: b""})
        assert Folder(root / "data").find(name)


def test_a_model_inside_a_source():
    source = Memory({"Creature/Wolf/Wolf00.skin": b"skin", "Shared/a.blp": b"whole", "Creature/Wolf/a.blp": b"bare"})
    finder = Finder.inside(source, "creature\\wolf\\Wolf.m2")
    assert finder.home.names() == ["Wolf00.skin", "a.blp"]
    assert [finder.find(name).read() for name in ("shared\\A.blp", "elsewhere/a.blp")] == [b"whole", b"bare"]


def test_names_lose_their_way_out():
    assert split_name(" C:\\..\\a//./b\\..\\c.blp ") == ["a", "b", "c.blp"]


def test_texture_folders_inside_and_beside(root):
    write_tree(root / "tree/models", {"home/Textures/in.blp": b"", "texture/by.blp": b"", "other/no.blp": b""})
    folders = Finder.on_disk(root / "tree/models/home/model.m2").texture_folders()
    assert [name for folder in folders for name in folder.names()] == ["in.blp", "by.blp"]


@pytest.mark.parametrize(("name", "cause"), [("data", "a folder, not a file"), ("a\0b\n.m2", r"a\\x00b\\n.m2: cannot")])
def test_a_path_that_is_no_file_gets_one_line(root, name, cause):
    with pytest.raises(OldbonesError, match=cause):
        oldbones.load(root / name)
