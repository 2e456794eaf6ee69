"""A full disk, a killed process and several threads lose nothing and leave no half-written file."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

import oldbones
from oldbones.batch.work import Status

KILLED_WHILE_WRITING = """
import os, pathlib, sys, oldbones
write_bytes = pathlib.Path.write_bytes
pathlib.Path.write_bytes = lambda path, data: os._exit(9) if b"usemtl" in data else write_bytes(path, data)
oldbones.convert_all(sys.argv[1], sys.argv[2], "obj")
"""


@contextmanager
def room_for(size):
    """As on a full disk, a write past this many bytes fails halfway."""
    resource = pytest.importorskip("resource")
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, usual[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "command",
    [
        "render MODEL -o a.png --size 64",
        "render MODEL -o a.gif --size 32",
        "convert MODEL -o a.glb",
        "convert MODEL -o a.obj",
        "port MODEL -o port --profile geforce3",
        "extract MODEL -o copy --overwrite",
    ],
)
def test_a_full_disk_leaves_the_earlier_files(cli, scarab, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    arguments = [scarab if word == "MODEL" else word for word in command.split()]
    assert cli(*arguments)[0] == 0
    for path in contents(tmp_path):
        with path.open("ab") as file:
            file.write(b"earlier")
    earlier = contents(tmp_path)
    with room_for(1000):
        status, _, errors = cli(*arguments)
    assert (status, errors.count("error:"), "cannot be written" in errors) == (1, 1, True)
    assert contents(tmp_path) == earlier


def test_a_full_disk_takes_no_output_from_a_batch(scarab, tmp_path):
    models, out = shutil.copytree(scarab.parent, tmp_path / "in"), tmp_path / "out"
    oldbones.convert_all(models, out)
    earlier = (out / "Scarab.glb").read_bytes()
    os.utime(models / scarab.name, (0, 0))
    with room_for(len(earlier) // 2):
        assert len(oldbones.convert_all(models, out).failures) == 1
    assert (out / "Scarab.glb").read_bytes() == earlier
    assert oldbones.convert_all(models, out).outcomes[0].status is Status.WRITTEN


def test_a_batch_clears_away_the_drafts_of_a_killed_one(scarab, tmp_path):
    assert subprocess.run([sys.executable, "-c", KILLED_WHILE_WRITING, scarab, tmp_path]).returncode == 9
    assert [path.name for path in tmp_path.iterdir() if not path.name.startswith(".")] == []
    assert list(tmp_path.glob("*.part"))
    anothers = tmp_path / f".{'0' * 8}-{'0' * 16}.part"
    anothers.touch()
    assert not oldbones.convert_all(scarab, tmp_path, "obj").failures
    assert list(tmp_path.glob("*.part")) == [anothers]


@pytest.mark.parametrize("name", ["a.glb", "a.obj", "a.gif"])
def test_threads_that_share_a_model_and_a_target(scarab, tmp_path, name):
    def write(model, folder):
        if name == "a.gif":
            oldbones.save_picture(model, folder / name, "Fly", size=32, fps=8)
        else:
            oldbones.save(model, folder / name)

    write(oldbones.load(scarab), tmp_path / "alone")
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(write, [oldbones.load(scarab)] * 6, [tmp_path / "together"] * 6))
    alone, together = (
        {path.name: data for path, data in contents(tmp_path / each).items()} for each in ("alone", "together")
    )
    assert together == alone
