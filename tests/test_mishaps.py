"""A full disk, a killed process and several threads lose nothing and leave no half-written file."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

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


@pytest.mark.parametrize(
    ("before", "name", "command"),
    [
        (None, "report.json", "decl D3DFVF_XYZ -o ."),
        (None, "a.mtl", "convert MODEL -o a.obj"),
        ("port MODEL -o . --profile geforce2", "shader0.vsh", "port MODEL -o . --profile geforce3"),
    ],
)
def test_a_users_file_in_the_way_is_kept(cli, scarab, tmp_path, monkeypatch, before, name, command):
    def run(line):
        return cli(*(scarab if word == "MODEL" else word for word in line.split()))

    monkeypatch.chdir(tmp_path)
    assert not before or run(before)[0] == 0
    (tmp_path / name).write_text("mine")
    earlier = contents(tmp_path)
    status, _, errors = run(command)
    assert (status, f"{name}: exists" in errors, contents(tmp_path)) == (1, True, earlier)


def test_a_port_that_was_stopped_halfway_can_be_made_again(scarab, tmp_path, monkeypatch):
    def stopping(draft, target, move=Path.replace):
        if target.name == "model.h":
            raise KeyboardInterrupt
        return move(draft, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", stopping)
        with pytest.raises(KeyboardInterrupt):
            oldbones.port(oldbones.load(scarab), tmp_path, "geforce2")
    done = oldbones.port(oldbones.load(scarab), tmp_path, "geforce3")
    assert {name: (tmp_path / name).read_bytes() for name in done.files} == done.files


def test_files_given_with_a_x_model_are_its_inputs(tmp_path):
    model, clips, image = tmp_path / "a.x", tmp_path / "clips.x", tmp_path / "unused.png"
    model.write_text("xof 0303txt 0032 Frame A { Mesh { 3; 0;0;0;, 0;1;0;, 1;0;0;; 1; 3;0,1,2;; } }")
    clips.write_text("xof 0303txt 0032 AnimationSet { Animation { {A} AnimationKey { 2; 1; 0;3;1,2,3;;; } } }")
    image.write_bytes(b"mine")
    with pytest.raises(oldbones.OldbonesError, match="is one of the inputs"):
        oldbones.save_picture(oldbones.load(model, textures={"wrong.bmp": image}), image)
    _, copies = oldbones.extract(model, output=tmp_path / "copy", animations=clips)
    assert [path.name for path in copies] == ["a.x", "clips.x"]
