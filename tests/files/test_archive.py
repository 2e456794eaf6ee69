import multiprocessing
import random
import warnings
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import mpq
import pytest
from support.corpus import each_file
from support.mpq_files import ZLIB, settle, write_archive

from oldbones.errors import OldbonesError
from oldbones.files.archive import Archive

NOISE = random.Random(1).randbytes(9000)
TEXT = b"bones and more bones " * 900
CONTENTS = {"empty": b"", "one": b"x", "sector": TEXT[:4096], "text": TEXT, "noise": NOISE, "mixed": TEXT + NOISE}


def stored(flags, method=0):
    return mpq.FileCreateOptions(flags, method, method, 0, 0)


PACKED = mpq.FILE_FLAG_COMPRESS
WAYS = {
    "raw": stored(0),
    "zlib": ZLIB,
    "bzip2": stored(PACKED, mpq.COMPRESSION_BZIP2),
    "pkware": stored(PACKED, mpq.COMPRESSION_PKZIP),
    "lzma": stored(PACKED, mpq.COMPRESSION_LZMA),
    "imploded": stored(mpq.FILE_FLAG_IMPLODE),
    "single unit": stored(PACKED | mpq.FILE_FLAG_SINGLE, mpq.COMPRESSION_ZLIB),
    "sector checksums": stored(PACKED | mpq.FILE_FLAG_SECTOR_CRC, mpq.COMPRESSION_ZLIB),
    "encrypted": ZLIB.encrypted(),
}


def sector_for(way):
    return 1 << 16 if way == "single unit" else 4096  # libmpq writes no unit that is larger than a sector


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("folder", ["", "Some/Folder/"])
def test_every_way_of_storing(tmp_path, way, folder):
    files = {folder + name: content for name, content in CONTENTS.items()}
    archive = Archive(write_archive(tmp_path / "a.mpq", files, WAYS[way], version=1, sector_size=sector_for(way)))
    assert {name: archive.find(name.upper()).read() for name in files} == files


@each_file("*.mpq")
def test_real_archives_read_as_libmpq_reads_them(path):
    archive, theirs = Archive(path), mpq.Archive(path)
    names = list(archive.walk(("",)))
    assert names
    for name in names[:40]:
        assert archive.find(name).read() == theirs[name.replace("/", "\\")].read()


def test_names(tmp_path):
    archive = Archive(write_archive(tmp_path / "a.mpq", {"A/B/c.m2": b"1", "a/b/D.blp": b"2", "A/Bär.m2": b"3"}))
    assert archive.names("a\\B") == ["D.blp", "c.m2"]
    assert sorted(archive.walk((".m2",))) == ["A/B/c.m2", "A/Bär.m2"]
    assert archive.find("a/bär.M2").read() == b"3"
    assert [archive.find(name) for name in ("", "A/B", "A/B/c.m2\0", "\udcff.m2", "\ud800")] == [None] * 5


def test_members_are_found_without_a_listfile(tmp_path):
    archive = Archive(write_archive(tmp_path / "a.mpq", {"A/b.m2": b"1"}, listfile=False))
    assert archive.find("a/B.m2").read() == b"1"
    assert archive.names("A") == []


def test_finding_reads_no_listfile(tmp_path, monkeypatch):
    archive = Archive(write_archive(tmp_path / "a.mpq", {"A/b.m2": b"1"}))
    monkeypatch.delattr(Archive, "_listed")
    assert archive.find("A/b.m2").read() == b"1"
    assert archive.find("A/c.m2") is None


def test_an_archive_after_other_bytes(tmp_path):
    path = write_archive(tmp_path / "a.mpq", {"text": TEXT})
    path.write_bytes(bytes(1024) + path.read_bytes())
    assert Archive(path).find("text").read() == TEXT


def test_a_stale_checksum_is_ignored_as_in_the_client(tmp_path):
    path = write_archive(tmp_path / "a.mpq", {"note": b"before"}, WAYS["raw"], attributes=mpq.ATTRIBUTE_CRC32)
    path.write_bytes(path.read_bytes().replace(b"before", b"after!"))
    assert Archive(path).find("note").read() == b"after!"


def test_an_archive_is_kept_until_it_changes(tmp_path):
    path = write_archive(tmp_path / "a.mpq", {"note": b"old", "gone": b"!"})
    settle()
    first = Archive.at(path)
    note, gone = first.find("note"), first.find("gone")
    assert Archive.at(path) is first
    path.write_bytes(write_archive(tmp_path / "b.mpq", {"padding": NOISE, "note": b"new"}).read_bytes())
    assert note.read() == Archive.at(path).find("note").read() == b"new"
    with pytest.raises(OldbonesError, match="no longer"):
        gone.read()


def read_often(path):
    return all(Archive.at(path).find(name).read() == content for _ in range(30) for name, content in CONTENTS.items())


@pytest.mark.parametrize("way", ["zlib", "pkware"])
def test_threads_and_forks_share_an_archive(tmp_path, way):
    path = write_archive(tmp_path / "a.mpq", CONTENTS, WAYS[way])
    settle()
    Archive.at(path)
    with ThreadPoolExecutor(4) as threads:
        assert all(threads.map(read_often, [path] * 4))
    fork = multiprocessing.get_context("fork")
    children = [fork.Process(target=lambda: read_often(path) or 1 / 0) for _ in range(2)]
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # other tests leave threads
        for child in children:
            child.start()
    assert read_often(path)
    assert [child.join() or child.exitcode for child in children] == [0, 0]


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "not an MPQ"), (b"PK\3\4" * 99, "not an MPQ"), (b"MPQ\x1a" + bytes(8) + b"\3\0" + bytes(200), "format 4")],
)
def test_other_files_are_refused_by_name(tmp_path, content, cause):
    (tmp_path / "a.mpq").write_bytes(content)
    with pytest.raises(OldbonesError, match=cause):
        Archive(tmp_path / "a.mpq")


@pytest.mark.parametrize("way", ["zlib", "bzip2", "pkware", "single unit", "encrypted"])
def test_damage_gives_our_own_error(tmp_path, way):
    path = write_archive(tmp_path / "a.mpq", {"A/text": TEXT, "one": b"x"}, WAYS[way], sector_size=sector_for(way))
    whole, dice, refused = path.read_bytes(), random.Random(way), 0
    for turn in range(150):
        damaged = bytearray(whole[: dice.randrange(len(whole))] if turn % 5 == 0 else whole)
        for _ in range(2 if damaged else 0):
            damaged[dice.randrange(len(damaged))] = dice.randrange(256)
        path.write_bytes(damaged)
        refused += 1
        with suppress(OldbonesError):
            archive = Archive(path)
            assert all(isinstance(archive.find(f"A/{name}").read(), bytes) for name in archive.names("A"))
            refused -= 1
    assert refused > 30
