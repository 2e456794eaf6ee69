"""Declarations, shaders and caps that take the parsers' less usual turns."""

import struct

import pytest
from support.declarations import element

from oldbones import OldbonesError, UsageError, d3d

VERSION, DCL, END = 0xFFFE0101, 31, 0xFFFF


def array(offset="12", more=""):
    return f"D3DVERTEXELEMENT9 decl[] = {{ {{0,0,2,0,0,0}}, {{0,{offset},4,0,10,0}}, {more} }};\n"


def dwords(*words):
    return struct.pack(f"<{len(words)}I", *words)


@pytest.mark.parametrize(
    ("prelude", "offset"),
    [
        ("#define ADD(first, ...) first + SUM(__VA_ARGS__)\n#define SUM(a, b) a + b", "ADD(2, 4, 6)"),
        ("#define A\n#ifdef A\n#define AT 12\n#endif\n#ifndef A\n#define AT 16\n#endif", "AT"),
        ("#define AT 16\n#undef AT\nconst int AT = 12;", "AT"),
        ("struct V { float a[3]; };", "sizeof(V) + sizeof(V) - 12"),
        ("struct V { float a[2], b; };", "sizeof(V) - offsetof(V, a)"),
        ("#if __has_feature(x)\n#define AT 16\n#else\n#define AT 12\n#endif", "AT"),
    ],
)
def test_preprocessing(prelude, offset):
    found = d3d.read_declaration(f"{prelude}\n{array(offset)}")
    assert found.elements == (element(0, "FLOAT3"), element(12, "D3DCOLOR", "COLOR"))


def test_elements_after_the_end_draw_a_warning():
    found = d3d.read_declaration(array(more="D3DDECL_END(), {0,16,1,0,5,0}"))
    assert len(found.elements) == 2
    assert "follows D3DDECL_END" in found.notices[0].message


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("#define F(a, b) a\n" + array("F(1)"), "takes 2 arguments, not 1"),
        ("#error wrong platform\n" + array(), "wrong platform"),
        ("#include\n" + array(), "after #include"),
        ("struct V { int a; };" + array("offsetof(V, b)"), "has no field 'b'"),
        ("struct V { virtual void f(); int a; };" + array("sizeof(V)"), "up to the compiler"),
        ("struct V { struct { int a; } b; };" + array("sizeof(V)"), "line 1"),
        (array("sizeof(char[-1])"), "length is out of range"),
        ("D3DVSD_STREAM(0, 1)", "takes 1 arguments, not 2"),
        ("D3DVSD_STREAM(0), 0x100000000", "does not fit in a DWORD"),
        (dwords(0x20000000, 0x40080000, 0xFFFFFFFF), "no data type 8"),
        ("D3DVSD_STREAM_TESS(), D3DVSD_TESSNORMAL(4, 3)", "reads v4, which no stream fills"),
        ([(0, 4 * at, 0, 0, at // 8, at % 8) for at in range(65)], "at most 64 elements"),
    ],
    ids=lambda value: repr(value)[-24:],
)
def test_faults_of_a_declaration(source, message):
    with pytest.raises(OldbonesError, match=message):
        d3d.read_declaration(source)


def test_a_name_that_no_declaration_has():
    with pytest.raises(OldbonesError, match="no declaration called 'other', only decl"):
        d3d.read_declaration(array(), name="other")


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        (array(), {"defines": {"1st": 2}}, "not a name"),
        (array(), {"include": [__file__]}, "not a folder"),
        ([(0, 0, 2, 0, 0, 0), 5], {}, "all elements of six numbers, or all DWORD tokens"),
    ],
)
def test_wrong_calls(source, options, message):
    with pytest.raises(UsageError, match=message):
        d3d.read_declaration(source, **options)


def test_an_include_from_another_tree_is_found_by_its_own_name(tmp_path):
    (tmp_path / "sizes.h").write_text("#define AT 12")
    found = d3d.read_declaration('#include "../../common/sizes.h"\n' + array("AT"), include=[tmp_path])
    assert found.elements[1].offset == 12


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("vs_1_1\ndcl_position v0\ndcl_normal v0", "v0 is declared twice"),
        (dwords(VERSION, DCL, 0x80000000, 0x900F0000, DCL, 0x80000003, 0x900F0000, END), "v0 is declared twice"),
        ("vs_1_1\nmov c[a0.x], v0", "a0 cannot choose"),
        ("vs_1_1\ndef c0, (1.0, 0, 0, 0", r"expected '\)'"),
        ("vs_1_1\nmov r0, c99999", "no register c99999"),
        ('char a[] = "vs_1_1 mov oPos, v0"; char b[] = "vs_1_1 mov oPos, v1";', "holds 2 shaders"),
        ("DWORD code[] = { 0xFFFE0101, -1 };", "array of bytes or of DWORDs"),
    ],
    ids=lambda value: repr(value)[-24:],
)
def test_faults_of_a_shader(source, message):
    with pytest.raises(OldbonesError, match=message):
        d3d.read_shader(source)


def test_bytecode_starts_with_a_version():
    with pytest.raises(OldbonesError, match="0x00000101 is not a shader's version"):
        d3d.from_bytecode(dwords(0x101, END))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"DXT": 1}', "true or false"),
        (" " * 5_000_000, "far larger"),
        ('{"\\nMaxTextureWidth": 1}', r"'\\nMaxTextureWidth' is not"),
    ],
    ids=["flag", "size", "slip"],
)
def test_faults_of_caps(text, message, tmp_path):
    (tmp_path / "caps.json").write_text(text)
    with pytest.raises(OldbonesError, match=message):
        d3d.read_caps(tmp_path / "caps.json")


def test_a_constant_in_brackets():
    plain, bracketed = (f"vs_1_1\ndef c0, {value}, 0, 0, 0\nmov oPos, c0" for value in ("-1.5", "(-1.5f)"))
    assert d3d.read_shader(bracketed) == d3d.read_shader(plain)
