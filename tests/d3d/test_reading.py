import random
import struct
from contextlib import suppress

import pytest
from support.declarations import element

from oldbones import OldbonesError, d3d
from oldbones.d3d.declaration import elements_bytes

EXPECTED = (element(0, "FLOAT3"), element(12, "D3DCOLOR", "COLOR"))
FIRST = "{0, 0, D3DDECLTYPE_FLOAT3, D3DDECLMETHOD_DEFAULT, D3DDECLUSAGE_POSITION, 0}"
ROWS = FIRST + ",\n{0, 12, D3DDECLTYPE_D3DCOLOR, D3DDECLMETHOD_DEFAULT, D3DDECLUSAGE_COLOR, 0}"
ARRAY = f"static const D3DVERTEXELEMENT9 decl[] = {{\n{ROWS},\nD3DDECL_END()\n}};\n"
TOKENS = "D3DVSD_STREAM(0), D3DVSD_REG(D3DVSDE_POSITION, D3DVSDT_FLOAT3), D3DVSD_REG(5, D3DVSDT_D3DCOLOR)"
STRUCT = """
typedef unsigned short half_t;
struct Pair { half_t a, b[2]; };
typedef struct { public: BYTE flag; Pair pair; float x = 0; void f() { int y; } static int z; D3DCOLOR colour; } Vertex;
"""


@pytest.mark.parametrize(
    "source",
    [
        ROWS,
        f"{ROWS},",
        f"{{ {ROWS}, {{0xFF,0,17,0,0,0}} }};",
        ARRAY,
        ARRAY.replace("\n", "\r\n").encode("utf-8-sig"),
        ARRAY.replace("\n", " // Größe, isn't {\n").encode("cp1252"),
        *(f"\ufeff{ARRAY} // 頂点".encode(encoding) for encoding in ("utf-16-le", "utf-16-be", "utf-32-le")),
        ARRAY.replace(" ", "\xa0").encode("cp1252"),
        ARRAY.replace("\n", " // 表\n").encode("cp932"),
        ARRAY.replace(", 0}", "}"),
        f'#include <d3d9.h>\nnamespace a {{ void f() {{ int n[] = {{1, 2}}; {ARRAY} g("}}"); }} }}',
        f"#if 0\n{ARRAY.replace('12', '16')}#else\n{ARRAY}#endif",
        "#define E(at, type, use) {0, at, D3DDECLTYPE_##type, 0, D3DDECLUSAGE_##use, 0}\n"
        "D3DVERTEXELEMENT9 Mesh::Decl[3] { E(0, FLOAT3, POSITION), E(12, D3DCOLOR, COLOR) };",
        f"{ROWS},\nD3DDECL_END()\n}};",
        f"const std::vector<D3DVERTEXELEMENT9> decl = {{ {ROWS.replace('{', 'D3DVERTEXELEMENT9{')} }};",
        f"std::array<D3DVERTEXELEMENT9, 3> decl{{{{ {ROWS}, D3DDECL_END() }}}};",
        f"#import <msxml3.dll>\n#ifdef _WIN32\n{ARRAY}#endif",
        "device->SetFVF(D3DFVF_XYZ | D3DFVF_DIFFUSE);",
        "{0,0,2,0,0,0},{0,0xC,4,0,10,0}",
        "0,0,2,0,0,0, 0,12,4,0,10,0",
        elements_bytes(EXPECTED) + b"\xcd" * 13,
        [(0, 0, 2, 0, 0, 0), (0, 12, 4, 0, 10, 0)],
        0x42,
        "66",
        "D3DFVF_XYZ|D3DFVF_DIFFUSE",
        "#define BASE D3DFVF_XYZ\n(BASE | D3DFVF_DIFFUSE);",
        "#define D3DFVF_CUSTOMVERTEX (D3DFVF_XYZ | D3DFVF_DIFFUSE)\nhr = device->SetFVF(D3DFVF_CUSTOMVERTEX);",
        "struct V { enum { FVF = D3DFVF_XYZ | D3DFVF_DIFFUSE | D3DFVF_TEX0 }; };",
        "const DWORD V::FVF = 0x42;",
        TOKENS,
        f"DWORD d[] = {{ {TOKENS}, D3DVSD_NOP(), D3DVSD_END() }};",
        "DWORD d[] = {0x20000000, 0x40020000, 0x40040005, 0xFFFFFFFF};",
        "0x20000000\n0x40020000\n0x40040005\n0xFFFFFFFF\n",
        struct.pack("<5I", 0, 0x20000000, 0x40020000, 0x40040005, 0xFFFFFFFF),
    ],
)
def test_every_form_reads_alike(source):
    assert d3d.read_declaration(source).elements == EXPECTED


@pytest.mark.parametrize(
    "offset",
    [
        *("sizeof(float)*3", "3 * sizeof (DWORD)", "sizeof(D3DXVECTOR3)", "sizeof(float[3])", "6 * sizeof(short int)"),
        *("014", "0x0Cu", "(WORD)12L", "WORD(12)", "static_cast<WORD>(3 << 2)", "(unsigned short)(25 / 2)"),
        *("-25 / -2", "2 + 2 * 5", "13 & ~1", "1 ? 12 : 0", "offsetof(Vertex, colour)", "sizeof(Vertex) - 4"),
        *("AT", "Offsets::THIRD", "FIELD_OFFSET(struct Vertex, x) + 4"),
    ],
)
def test_offsets_are_c_expressions(offset):
    prelude = STRUCT + "const int AT = 2 * sizeof(Pair); enum Offsets { FIRST = 10, SECOND, THIRD };\n"
    assert d3d.read_declaration(prelude + ARRAY.replace("12", offset)).elements == EXPECTED


def test_const_data_may_look_like_the_end():
    found = d3d.read_declaration(f"{TOKENS}, D3DVSD_CONST(8, 1), FtoDW(-2.5f), 0, 0x3F800000, 0, D3DVSD_STREAM(1)")
    assert found.constants == {8: (-2.5, 0, 1, 0)}


def test_one_of_several_is_chosen_by_name_or_line():
    text = f"D3DVERTEXELEMENT9 Sky::decl0[] = {{ {FIRST} }};\n{ARRAY}"
    with pytest.raises(OldbonesError, match=r"Sky::decl0 \(line 1\), decl \(line 2\).*--name"):
        d3d.read_declaration(text)
    assert d3d.read_declaration(text, name="decl0").name == "Sky_decl0"
    assert d3d.read_declaration(text, name="2").elements == EXPECTED


@pytest.mark.parametrize("code", ["decl[1].Type = D3DDECLTYPE_UBYTE4;", "decl[i] = other;", '#include "sizes.h"'])
def test_what_may_change_the_array_unseen_draws_a_warning(code):
    assert not d3d.read_declaration(f"{ARRAY}x = decl[1].Type == 4;").notices
    assert len(d3d.read_declaration(ARRAY + code).notices) == 1


def test_a_vector_that_grows_draws_a_warning():
    assert d3d.read_declaration(f"std::vector<D3DVERTEXELEMENT9> decl {{ {ROWS} }}; decl.push_back(more);").notices


@pytest.mark.parametrize(
    ("flags", "warnings"), [("XYZ|XYZRHW", 1), ("XYZ|TEX1|TEX2", 1), ("XYZ|XYZB1|TEX1|TEX3", 0), ("XYZ|TEX0|TEX1", 0)]
)
def test_choices_used_as_flags_draw_a_warning_where_it_matters(flags, warnings):
    assert len(d3d.read_declaration("|".join(f"D3DFVF_{flag}" for flag in flags.split("|"))).notices) == warnings


DOUBLINGS = "#define A0 1\n" + "".join(f"#define A{n + 1} A{n} + A{n}\n" for n in range(40))


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("", "holds no"),
        ("hello", "holds no"),
        (ARRAY.replace("12", "OFFSET"), "line 3: 'OFFSET' is not defined"),
        (ARRAY.replace("FLOAT3", "FLOAT5"), "'D3DDECLTYPE_FLOAT5' is not defined"),
        (ARRAY.replace("12", "12.5"), "whole number"),
        (ARRAY.replace("12", "1 / 0"), "has no value"),
        (ARRAY.replace("12", "1 << 99999999999"), "64 bits"),
        (ARRAY.replace("12", "-4"), "no offset -4"),
        (ARRAY.replace("12", "print(12)"), "'print' is not a macro"),
        (ARRAY.replace("12", "(" * 5000 + "12" + ")" * 5000), "past the limit"),
        (ARRAY.replace("12,", ""), "6 fields"),
        (ARRAY[:-5], "never closed"),
        (f"{FIRST}; {FIRST};", "second declaration"),
        ("int at = 0; at = 12;" + ARRAY.replace("12", "at"), "more than one value"),
        ("int at = 8; at += 4;" + ARRAY.replace("12", "at"), "more than one value"),
        ("DWORD fvf = D3DFVF_XYZ; fvf |= D3DFVF_NORMAL;", "more than one value"),
        ("struct V : B { int a; };" + ARRAY.replace("12", "sizeof(V)"), "base class"),
        ("struct V { int a : 3; };" + ARRAY.replace("12", "sizeof(V)"), "not plain data"),
        ("struct V { V a; };" + ARRAY.replace("12", "sizeof(V)"), "past the limit"),
        ("#pragma pack(1)\nstruct V { char a; int b; };" + ARRAY.replace("12", "sizeof(V)"), "pragma pack"),
        (DOUBLINGS + ARRAY.replace("12", "A40"), "past the limit"),
        (f"#define S {'a' * 100_000}\n{'S ' * 50_000}", "past the limit"),
        ("D3DVSD_STREAM(0), D3DVSD_SKIP(16)", "0 to 15 here, not 16"),
        ("D3DVSD_REG(0, D3DVSDT_FLOAT3)", "must follow a STREAM"),
        (f"{TOKENS}, D3DVSD_REG(5, 0)", "filled twice"),
        (f"{TOKENS}, 0xA0000000", "EXT"),
        (f"{TOKENS}{', D3DVSD_SKIP(15)' * 1100}", "more than 65,536 bytes"),
        (struct.pack("<2I", 0x20000000, 0x40020000), "cut short"),
        (ARRAY.encode("utf-16-le"), "byte-order mark"),
        ("struct A { enum { AT = 12 }; }; struct B { enum { AT = 16 }; };" + ARRAY.replace("12", "A::AT"), "more than"),
        ("struct A { enum { FVF = D3DFVF_XYZ }; };\nstruct B { enum { FVF = 0x42 }; };", "line 1.*line 2.*choose"),
        ("struct V { POOLED(V) float a; float b; };" + ARRAY.replace("12", "sizeof(V)"), "not plain data"),
        ("D3DFVF_XYZ | D3DFVF_LASTBETA_UBYTE4", "XYZB1"),
    ],
    ids=lambda value: repr(value)[-30:],
)
def test_faults_name_their_cause(source, message):
    with pytest.raises(OldbonesError, match=message):
        d3d.read_declaration(source)


SHADER = """#define BONE(r) mov a0.x, r
vs.1.1
dcl_position v0
dcl_color v1
def c4, 1.0, 0.5, -2, 0
#if 1
mul r0, v1.zyxw, c4.x ; comment
#endif
BONE(r0.x)
m4x4 oPos, v0, c[a0.x + 9]
"""


def test_a_shader_and_its_includes_may_be_utf_16(tmp_path):
    (tmp_path / "all.inc").write_text(SHADER, "utf-16", newline="\r\n")
    (tmp_path / "main.vsh").write_text('#include "all.inc"', "utf-16")
    assert d3d.read_shader(tmp_path / "main.vsh") == d3d.read_shader(SHADER)


def mutations(data, count):
    chance = random.Random(len(data))
    for _ in range(count):
        changed = bytearray(data)
        for _ in range(chance.randint(1, 3)):
            at, other = chance.randrange(len(data)), chance.randrange(len(data))
            patches = (b"", chance.randbytes(1), data[other : other + chance.randint(1, 12)])
            changed[at : at + chance.choice((0, 1, 1, 1, 4, 999))] = chance.choice(patches)
        yield bytes(changed)


def test_damaged_input_converts_or_gets_one_line():
    count = 150
    converted = d3d.convert(ARRAY, SHADER)
    declarations = [STRUCT + ARRAY.replace("12", "offsetof(Vertex, colour)"), converted.source, "D3DFVF_XYZB2|0x1100"]
    declarations = [*map(str.encode, declarations), elements_bytes(EXPECTED), bytes(converted.declaration)]
    cases = [(data, shader) for each in declarations for data in mutations(each, count) for shader in (None, SHADER)]
    for shader in (SHADER.encode(), d3d.to_bytecode(d3d.assemble(SHADER))):
        cases += [(ARRAY.replace("D3DCOLOR", "USHORT2N"), data) for data in mutations(shader, 2 * count)]
    for declaration, shader in cases:
        with suppress(OldbonesError):
            assert d3d.convert(declaration, shader).check.passed
            d3d.convert(declaration, fixed_function=True)
        with suppress(OldbonesError):
            assert d3d.to_d3d9(declaration, shader).check.passed
