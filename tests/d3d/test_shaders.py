"""Spellings, limits and the interpreter's corners. Wine checks almost none of the limits."""

import struct

import numpy as np
import pytest

from oldbones import OldbonesError, UsageError, d3d

CLEAN = "vs_1_1\ndcl_normal1 v2\ndef c3, 1, -0.5, 0, 100\nmov a0.x, v2.x\nadd oPos, -c[a0.x + 9].zzzz, v2\n"
BYTECODE = d3d.to_bytecode(d3d.assemble(CLEAN))
WORDS = struct.unpack(f"<{len(BYTECODE) // 4}I", BYTECODE)


@pytest.mark.parametrize(
    "source",
    [
        CLEAN.upper(),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "; it's /* a comment\r\n").encode("utf-8-sig") + b"\0",
        CLEAN.replace("\n", " // 表\n").encode("shift-jis"),
        CLEAN.replace("vs_1_1", "/* a\nb */ vs.1.1").replace(" ", "\xa0"),
        CLEAN.replace("c[a0.x + 9].zzzz", "c9[a0.x].b"),
        CLEAN.replace("a0.x + 9", "3 * (1 + 1) + a0.x + 3"),
        CLEAN.replace("1, -0.5, 0, 100", "1.f, -.5f, +0.0, 1e2"),
        "#define N -c[a0.x + BASE]\n#define BASE 9\n" + CLEAN.replace("-c[a0.x + 9]", "--N"),
        "#define LOAD(n) mov a0.x, \\\n v##n.x\n" + CLEAN.replace("mov a0.x, v2.x", "LOAD(2)"),
        f"#if defined(A) || 2 < 1\nps_2_0\n#elif !defined B\n{CLEAN}#else\n#error no\n#endif",
        "const char source[] =\n" + "".join(f'    "{line} \\n" // note\n' for line in CLEAN.splitlines()) + ";",
        "#if 0\n  vs_1_1\n#endif\nconst DWORD code[] = {" + ", ".join(map(hex, WORDS)) + "};",
        "const BYTE code[] =\n{\n" + ", ".join(map(str, BYTECODE)) + "\n};",
        BYTECODE[:4] + struct.pack("<3I", 0x0002FFFE, 0xFFFF, 0x1F) + BYTECODE[4:],
    ],
)
def test_spellings_give_the_same_shader(source):
    assert d3d.to_bytecode(d3d.read_shader(source)) == BYTECODE


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("vs_2_0\nmova a0.x, v0", "this is vs_2_0"),
        ("vs.3.0", "this is vs_3_0"),
        ("vs_2_x", "this is vs_2_x"),
        (struct.pack("<2I", 0xFFFE0200, 0xFFFF), "this is vs_2_0"),
        (b"DXBC" + bytes(20), "vs_4_0"),
        ("ps.1.1", "pixel shader"),
        ("float4 main(float4 p : POSITION) : POSITION { return p; }", "HLSL"),
        ("vs_1_1\n\nnrm r0, v0", "line 3: 'nrm' is not a vs_1_1 instruction"),
        ("vs_1_1 mov r0.yx, v0", "order xyzw"),
        ("vs_1_1 mov r0, c[a0.x * 2]", "only be added"),
        ("vs_1_1 mov r0, c[a0.y]", "only a0.x"),
        ("vs_1_1 add r0, v0", "expected ','"),
        ("vs_1_1 def c0, 1/2, 0, 0, 0", "expected ','"),
        ("vs_1_1 def c0, 1e39, 0, 0, 0", "too large"),
        (BYTECODE[:-4], "cut short"),
    ],
)
def test_what_is_not_vs_1_1_is_refused_by_name(source, message):
    with pytest.raises(OldbonesError, match=message):
        d3d.read_shader(source)


def check(body, **options):
    return d3d.check_shader(d3d.assemble(f"vs_1_1\nmov oPos, v0\nmov r0, v0\n{body}"), **options)


@pytest.mark.parametrize(
    ("allowed", "refused", "message"),
    [
        ("nop\n" * 126, "nop\n" * 127, "129 instruction slots"),
        ("exp r1, r0.x\n" * 10 + "m3x3 r1.xyz, r0, c0\nfrc r1.y, r0", "log r1, r0.x\n" * 11, "134 instruction slots"),
        ("mov r1, c95", "mov r1, c96", "96 constants end at c95"),
        ("m4x4 r1, r0, c92", "m4x4 r1, r0, c93", "no c96"),
        ("def c95, 0, 0, 0, 0", "def c96, 0, 0, 0, 0", "no c96"),
        ("mov r11, v0", "mov r12, v0", "12 temporaries"),
        ("mov r1, v15", "mov r1, v16", "16 inputs"),
        ("mov oT7, r0", "mov oT8, r0", "no oT8"),
        ("mad r1, c1.x, v0, -c1.y", "mad r1, c1, v0, c2", "only one of the constants"),
        (
            "mov a0.x, v0.x\nadd r1, c[a0.x+1], c1[a0.x]",
            "mov a0.x, v0.x\nadd r1, c[a0.x+1], c1",
            "one of the constants",
        ),
        ("m4x4 r1, v0, c0", "m4x4 r1, c0, c0", "only one of the constants"),
        ("add r1, v0, v0.x", "add r1, v0, v1", "only one of the inputs"),
        ("mov r1, r0", "mov r0, r1", "r1 is read before"),
        ("mov a0.x, r0.x\nmov r1, c[a0.x]", "mov r1, c[a0.x]", "a0 is read before"),
        ("mov a0.x, r0.x", "add a0.x, r0.x, r0.x", "only by mov"),
        ("mov oD0, r0", "mov r0, oPos", "oPos cannot be read"),
        ("mov oD1, r0", "mov v1, r0", "v1 cannot be written"),
        ("frc r1.xy, r0", "frc r1.x, r0", r"only \.y or \.xy"),
        ("m3x3 r1, -r0.zyx, c0", "m3x3 r1.xyz, r0, -c0", "matrix cannot"),
        ("m4x3 r1.xyz, r0, c0", "m4x3 r1.xy, r0, c0", r"must write \.xyz"),
    ],
    ids=lambda text: text[:24],
)
def test_each_limit_at_its_edge(allowed, refused, message):
    assert check(allowed) == []
    with pytest.raises(OldbonesError, match=message):
        check(refused)


def test_what_shipped_games_do_draws_only_a_warning():
    [overwritten] = check("m3x3 r0, r0, c5")
    [unwritten] = check("mov r1.xy, r0\ndp3 r2, r1, r1")
    [partial] = d3d.check_shader(d3d.assemble("vs.1.1 mov oPos.xy, v0"))
    assert "should not write" in overwritten.message
    assert "r1.z is read before" in unwritten.message
    assert "oPos.zw is never written" in partial.message
    assert check("mov r1, c255", constants=256) == []
    with pytest.raises(OldbonesError, match="never writes oPos"):
        d3d.check_shader(d3d.assemble("vs.1.1 mov oD0, v0"))


@pytest.mark.parametrize(
    ("code", "value", "expected"),
    [
        ("rcp oPos, v0", (1, 2, 3, 4), [0.25] * 4),
        ("rcp oPos, -v0.x", (0, 2, 3, 4), [np.inf] * 4),
        ("rsq oPos, v0.y", (0, -4, 0, 0), [0.5] * 4),
        ("logp oPos, v0.x", (-12, 0, 0, 0), (3, 1.5, np.log2(12), 1)),
        ("expp oPos, v0.x", (-1.5, 0, 0, 0), (0.25, 0.5, 2**-1.5, 1)),
        ("lit oPos, v0", (-1, 0.5, 0, 2), (1, 0, 0, 1)),
        ("mov a0.x, v0.x mov oPos, c[a0.x + 1]", (0.9, 0, 0, 0), (4, 5, 6, 7)),
        ("mov a0.x, v0.x mov oPos, c[a0.x + 1]", (-0.1, 0, 0, 0), (0, 1, 2, 3)),
        ("mov a0.x, v0.x mov oPos, c[a0.x + 1]", (-3, 0, 0, 0), (0, 0, 0, 0)),
        ("mov a0.x, v0.x mov oPos, c[a0.x + 1]", (1e30, 0, 0, 0), (0, 0, 0, 0)),
        ("def c0, 9, 9, 9, 9 mov oPos, c0", (0, 0, 0, 0), (9, 9, 9, 9)),
        ("mov r0, v0 mov r0.xy, r0.yx mov oPos, r0", (1, 2, 3, 4), (2, 1, 3, 4)),
    ],
)
def test_the_interpreter_at_the_corners(code, value, expected):
    outputs = d3d.run_shader(d3d.assemble(f"vs_1_1 {code}"), {0: [value] * 2}, np.arange(8).reshape(2, 4))
    assert outputs["oPos"].dtype == np.float32
    np.testing.assert_allclose(outputs["oPos"], [expected] * 2, rtol=1e-6)


@pytest.mark.parametrize("inputs", [{}, {2: [1, 2, 3, 4]}, {2: np.zeros((5, 3))}])
def test_the_interpreter_refuses_wrong_inputs(inputs):
    with pytest.raises(UsageError):
        d3d.run_shader(d3d.assemble(CLEAN), inputs)


@pytest.fixture
def tree(tmp_path):
    files = {"shaders/Lib/A.h": '#pragma once\n#include "../b.h"\nnop', "shaders/b.h": "nop", "private.h": "nop"}
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    (tmp_path / "shaders/link.h").symlink_to(tmp_path / "private.h")
    return tmp_path


def including(tree, *names, **options):
    (tree / "shaders/main.vsh").write_text("vs.1.1\n" + "".join(f'#include "{name}"\n' for name in names))
    return d3d.read_shader(tree / "shaders/main.vsh", **options)


def test_includes_are_found_below_the_shader_as_windows_spells_them(tree):
    shader = including(tree, "lib\\a.H", "Lib/A.h")
    assert (shader.slots, [path.name for path in shader.paths]) == (2, ["main.vsh", "A.h", "b.h"])


@pytest.mark.parametrize("name", ["../private.h", "Lib/../../private.h", "{tree}/private.h", "link.h", "../b.h"])
def test_includes_cannot_leave_the_shaders_folder(tree, name):
    with pytest.raises(OldbonesError, match=r"line 2: .* was not found"):
        including(tree, name.format(tree=tree))


def test_a_named_folder_is_searched_too(tree):
    assert including(tree, "../private.h", include=[tree]).slots == 1


def test_a_file_that_includes_itself_is_refused(tree):
    with pytest.raises(OldbonesError, match="past the limit"):
        including(tree, "main.vsh", "main.vsh")
