"""Files are written whole or not at all."""

import errno
from pathlib import Path

import pytest

from oldbones import OldbonesError
from oldbones.output import portable_name, write_files


@pytest.mark.parametrize("fault", [OSError(errno.ENOSPC, "No space left on device"), KeyboardInterrupt()])
def test_a_write_that_fails_halfway_changes_nothing(tmp_path, monkeypatch, fault):
    (tmp_path / "a").write_bytes(b"old")
    write_bytes = Path.write_bytes

    def failing(path, content):
        write_bytes(path, content[:2])
        if content == b"second":
            raise fault

    monkeypatch.setattr(Path, "write_bytes", failing)
    with pytest.raises((OldbonesError, KeyboardInterrupt), match=r"^$|b: cannot be written: No space"):
        write_files({tmp_path / "a": b"first", tmp_path / "b": b"second"})
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"a": b"old"}


def test_an_input_is_known_under_another_name(tmp_path):
    (tmp_path / "a").write_bytes(b"input")
    (tmp_path / "b").hardlink_to(tmp_path / "a")
    with pytest.raises(OldbonesError, match="one of the inputs"):
        write_files({tmp_path / "b": b""}, [tmp_path / "a"])


def test_a_folder_or_a_file_in_the_way(tmp_path):
    (tmp_path / "file").touch()
    for name, cause in {"": "not a plain file", "file/a": "file is a file, not a folder"}.items():
        with pytest.raises(OldbonesError, match=f"cannot be written: .*{cause}"):
            write_files({tmp_path / name: b""})


@pytest.mark.parametrize(
    ("name", "portable"),
    [
        ("Wölf 2.m2", "Wölf 2.m2"),
        ("a:b?.m2", "a_b_.m2"),
        ("NUL.m2", "_NUL.m2"),
        ("console", "console"),
        ("a\n.", "a__"),
    ],
)
def test_portable_names(name, portable):
    assert portable_name(name) == portable


def test_a_draft_that_cannot_be_made_is_one_line(tmp_path, monkeypatch):
    def read_only(*arguments, **keywords):
        raise OSError(errno.EROFS, "Read-only file system")

    for method in ("write_bytes", "unlink"):
        monkeypatch.setattr(Path, method, read_only)
    with pytest.raises(OldbonesError, match="a: cannot be written: Read-only"):
        write_files({tmp_path / "a": b""})
