import os

import pytest
from support.mpq_files import write_archive, write_deletions, write_tree

from oldbones.errors import OldbonesError
from oldbones.files.data import open_data

WRATH = """
    patch-Z Patch-a patch-3 patch-2 enUS/patch-enUS-3 enUS/patch-enUS-2 patch enUS/patch-enUS expansion lichking
    common common-2 enUS/locale-enUS enUS/speech-enUS enUS/expansion-locale-enUS enUS/lichking-locale-enUS patch-old
"""
RUSSIAN = "ruRU/patch-ruRU-2 patch-Z patch-2 patch ruRU/patch-ruRU common ruRU/locale-ruRU"
FLAT = "patch-2 patch-enUS-3 patch-enUS-2 patch patch-enUS common locale-enUS lichking-locale-enUS patch-frFR"
CLASSIC = "patch-2 patch texture model dbc base"


def pack(data, names):
    return [write_archive(data / f"{name}.MPQ", {"who": name.encode()}) for name in names.split()]


def who(places):
    file = open_data(places).find("who")
    return file and file.read().decode()


@pytest.mark.parametrize("names", [WRATH, RUSSIAN, FLAT, CLASSIC], ids=["enUS", "ruRU", "in one folder", "1.12"])
@pytest.mark.parametrize("named", ["", "Data"])
def test_the_clients_order(tmp_path, names, named):
    paths = pack(tmp_path / "Data", names)
    for name, path in zip(names.split(), paths, strict=True):
        assert who(tmp_path / named) == name
        path.unlink()


def test_the_configured_locale_is_the_only_one(tmp_path):
    pack(tmp_path / "Data", "deDE/locale-deDE enGB/patch-enGB-2")
    assert who(tmp_path) == "enGB/patch-enGB-2"
    write_tree(tmp_path, {"WTF/Config.wtf": b'SET gxApi "d3d9"\r\nSET locale "deDE"\r\n'})
    assert who(tmp_path) == who(tmp_path / "Data") == who(tmp_path / "Data/deDE") == "deDE/locale-deDE"


def test_leftovers_are_passed_over(tmp_path):
    pack(tmp_path / "Data", "enUS/backup-enUS enUS/base-enUS")
    write_tree(tmp_path / "Data", {"patch-4.MPQ": b"", "._patch.MPQ": b"\0\5\x16\7"})
    assert who(tmp_path) is None


def test_a_folder_or_a_link_stands_for_an_archive(tmp_path):
    pack(tmp_path / "game/Data", "patch")
    (tmp_path / "game/Data/patch-2.MPQ").symlink_to(*pack(tmp_path, "elsewhere"))
    assert who(tmp_path / "game") == "elsewhere"
    write_tree(tmp_path / "game/Data/patch-3.mpq", {"who": b"unpacked", "a/b.m2": b""})
    assert who(tmp_path / "game") == "unpacked"
    assert open_data(tmp_path / "game").walk((".m2",)) == ["a/b.m2"]


def test_the_first_place_wins(tmp_path, monkeypatch):
    tree, (archive,) = write_tree(tmp_path / "tree", {"WHO": b"loose"}), pack(tmp_path, "packed")
    assert [who([tree, archive]), who([archive, tree]), who(None)] == ["loose", "packed", None]
    monkeypatch.setenv("OLDBONES_DATA", os.pathsep.join([str(archive), "", str(tree)]))
    assert who(None) == "packed"


def test_a_patch_deletes(tmp_path):
    base = write_archive(tmp_path / "common.MPQ", {"A/gone.m2": b"1", "A/stays.m2": b"2"})
    write_deletions(tmp_path / "patch.MPQ", base, ["A/gone.m2"])
    assert open_data(tmp_path).find("A/gone.m2") is None
    assert open_data(tmp_path).names("A") == ["stays.m2"]
    write_archive(tmp_path / "patch-2.MPQ", {"A/gone.m2": b"back"})
    assert open_data(tmp_path).find("A/gone.m2").read() == b"back"


@pytest.mark.parametrize("mark", [".build.info", ".flavor.info"])
def test_casc_is_refused_by_name(tmp_path, mark):
    with pytest.raises(OldbonesError, match="CASC"):
        open_data(write_tree(tmp_path, {mark: b"", "Data/data/data.000": b""}))


def test_faults_name_the_place(tmp_path):
    with pytest.raises(OldbonesError, match=r"absent: .* no such file"):
        open_data(tmp_path / "absent")
    (path,) = pack(tmp_path, "patch")
    path.write_bytes(path.read_bytes()[:40])
    with pytest.raises(OldbonesError, match=r"patch\.MPQ: is a damaged"):
        open_data(tmp_path)
