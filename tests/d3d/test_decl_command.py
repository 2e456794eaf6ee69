import io
import json
import struct
import subprocess
import sys

import pytest

ROW = "{0, 0, D3DDECLTYPE_USHORT2N, D3DDECLMETHOD_DEFAULT, D3DDECLUSAGE_POSITION, 0}"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "decl.h").write_text(f"D3DVERTEXELEMENT9 mine[] = {{ {ROW}, D3DDECL_END() }};")
    (tmp_path / "shader.vsh").write_text("vs_1_1\ndcl_position v3\nmov OUT, v3\n")
    (tmp_path / "mesh.vb").write_bytes(struct.pack("<2H4s", 0, 65535, b"pad!"))
    return tmp_path


def test_everything_is_written(cli, folder):
    arguments = ["decl.h", "--shader", "shader.vsh", "-D", "OUT=oPos", "--vertices", "mesh.vb", "--stride", 8]
    status, printed, errors = cli("decl", *arguments, "-o", "out", "--json")
    report = json.loads(printed)
    assert (status, errors) == (0, "")
    assert report["tokens"][:3] == [0x20000000, 0x40060003, 0x8200005F]
    assert (report["strides"], report["repacked"], report["check"]["vertices"]) == ({"0": 8}, [0], 513)
    written = {path.name: path.read_bytes() for path in (folder / "out").iterdir()}
    assert written["stream0.bin"] == struct.pack("<2h4s", -32768, 32767, b"pad!")
    assert written["declaration.bin"] == struct.pack("<8I", *report["tokens"])
    assert written["shader.vso"] == struct.pack("<10I", *report["shader"]["bytecode"])
    assert written["shader.vsh"].decode() == report["shader"]["assembly"]
    assert json.loads(written["report.json"]) == report
    assert b"DWORD mine_shader[]" in written["declaration.h"]


def test_the_written_report_of_an_fvf_is_the_printed_one(cli, folder):
    report = json.loads(cli("decl", "0x112", "--to", "fvf", "-o", "out", "--json")[1])
    assert report["to"] == "fvf"
    assert report == json.loads((folder / "out" / "report.json").read_text())


def test_an_input_is_never_overwritten(cli, folder):
    status, _, errors = cli("decl", "decl.h", "--shader", "shader.vsh", "-D", "OUT=oPos", "-o", ".")
    assert (status, "is one of the inputs" in errors) == (1, True)
    assert "OUT" in (folder / "shader.vsh").read_text()


@pytest.mark.parametrize("form", [(), ("--tokens",)])
def test_the_output_pipes_back_to_direct3d_9_and_to_its_fvf(cli, monkeypatch, form):
    status, printed, errors = cli("decl", "D3DFVF_XYZ|D3DFVF_NORMAL|D3DFVF_TEX1", *form)
    assert (status, errors) == (0, "")
    for options, expected in (((), "{ 0, 24, D3DDECLTYPE_FLOAT2,"), (("--to", "fvf"), "0x112")):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(printed.encode())))
        assert expected in cli("decl", "-", *options)[1]


def test_without_a_shader_the_fix_up_is_spelled_out(cli):
    status, printed, errors = cli("decl", "decl.h")
    assert status == 0
    assert "D3DVSD_REG(0, D3DVSDT_SHORT2)" in printed
    assert "mad rN, v0, cN.xxww, cN.yyzz" in " ".join(printed.split())
    assert "only a shader can restore POSITION0" in errors
    assert "D3DVSD_REG(D3DVSDE_POSITION, D3DVSDT_FLOAT3)" in cli("decl", "decl.h", "--fixed-function")[1]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("absent.h", 1),
        ("mesh.vb", 1),
        ("decl.h --to fvf", 1),
        ("decl.h --vertices decl.h --stride 1000", 1),
        ("decl.h --stride 2", 2),
        ("decl.h --stride x", 2),
        ("decl.h --vertices mesh.vb --vertices mesh.vb", 2),
        ("decl.h --palette 9-3", 2),
        ("decl.h --to d3d9 --no-ubyte4", 2),
        ("decl.h --tokens --json", 2),
        ("decl.h --include absent", 2),
        ("--unknown", 2),
    ],
)
def test_faults_are_one_line(cli, arguments, expected):
    status, printed, errors = cli("decl", *arguments.split())
    assert (status, printed, errors.count("\n")) == (expected, "", 1)


def test_small_jobs_import_no_numba():
    code = "import sys; from oldbones.cli.main import run; sys.exit(run(sys.argv[1:]) or 'numba' in sys.modules)"
    subprocess.run([sys.executable, "-c", code, "decl", "decl.h", "--vertices", "mesh.vb", "-o", "out"], check=True)
