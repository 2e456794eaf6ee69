"""What every command shares: its help, and the answer to a slip."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from oldbones.cli.main import COMMANDS
from oldbones.cli.model_options import parse_ids


@pytest.mark.parametrize("name", COMMANDS)
def test_help_has_the_usage_and_no_python(cli, name):
    status, page, _ = cli(name, "--help")
    assert (status, page) == cli("help", name)[:2]
    assert page.startswith(f"Usage: oldbones {name} ")
    assert not re.findall(r'default: (False|True|None|\(\)|\[\]|"")', page)


@pytest.mark.parametrize("name", [name for name in COMMANDS if name != "view"])
def test_the_example_in_the_help_works(cli, scarab, tmp_path, monkeypatch, name):
    shutil.copytree(scarab.parent, tmp_path / "sample")
    monkeypatch.chdir(tmp_path)
    assert cli(name, *shlex.split(COMMANDS[name].example))[0] == 0


@pytest.mark.parametrize(
    ("call", "said"),
    [
        ("render a.m2 a.png", "--output is missing. Usage: oldbones render MODEL... -o OUT"),
        ("port a.m2 -o out", "--profile is missing"),
        ("info a.m2 b.m2", "'b.m2' is one argument too many"),
        ("info", "name a model: a path, or --creature"),
        ("render a.m2 -o -", "standard output"),
        ("render a.m2 -o a.jpg --to png", "disagrees"),
        ("rendr", '"render"'),
    ],
)
def test_a_slip_is_one_line(cli, call, said):
    status, _, errors = cli(*call.split())
    assert (status, errors.count("\n")) == (2, 1)
    assert said in errors


def test_one_model_into_a_folder_still_tells_of_its_skin(cli, scarab, tmp_path):
    assert "ScarabSkinEmerald.blp" in cli("render", scarab, "-o", tmp_path, "--size", 16)[2]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_of_ids_as_windows_saves_it(tmp_path, encoding):
    (tmp_path / "ids").write_bytes("1\r\n5-7\r\n".encode(encoding))
    assert parse_ids([f"@{tmp_path / 'ids'}"], "--item") == [range(1, 2), range(5, 8)]


def test_a_terminal_that_lacks_a_letter(scarab, tmp_path):
    folder = shutil.copytree(scarab.parent, tmp_path / "modèles")
    for call in (["info", folder / scarab.name], ["find", "--data", tmp_path], ["sample", folder]):
        command = [sys.executable, "-m", "oldbones", *call]
        assert rb"mod\xe8les" in subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "ascii"})


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="only some systems have it")
@pytest.mark.parametrize("call", [["info", "Scarab.m2", "--json"], ["find", "--data", "."]])
def test_a_full_disk_under_standard_output_is_one_line(scarab, call):
    with Path("/dev/full").open("wb") as full:
        command = [sys.executable, "-m", "oldbones", *call]
        result = subprocess.run(command, cwd=scarab.parent, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (result.returncode, result.stderr) == (1, "error: No space left on device\n")


def test_a_closed_pipe_is_no_fault(scarab):
    reading, writing = os.pipe()
    os.close(reading)
    command = [sys.executable, "-m", "oldbones", "info", scarab, "--json"]
    result = subprocess.run(command, stdout=writing, stderr=subprocess.PIPE, text=True)
    os.close(writing)
    assert (result.returncode, result.stderr) == (0, "")
