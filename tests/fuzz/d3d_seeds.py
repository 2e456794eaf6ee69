"""Declarations, shaders and caps, in each form that they are pasted or saved in."""

import json

from oldbones import d3d
from oldbones.d3d.declaration import elements_bytes
from oldbones.d3d.vs.program import Op

ELEMENTS = """#include "sizes.h"
#pragma once
#define E(at, type, use) {0, at, D3DDECLTYPE_##type, D3DDECLMETHOD_DEFAULT, D3DDECLUSAGE_##use, 0}
#if defined(WIDE) && (WIDE > 1 || !0) // comment
#error too wide
#elif 1
static const D3DVERTEXELEMENT9 Mesh::decl[] = {
 E(0, FLOAT3, POSITION),
 E(offsetof(Vertex, colour), D3DCOLOR, COLOR),
 {1, (WORD)(SECOND - 11), D3DDECLTYPE_DEC3N, 0, D3DDECLUSAGE_NORMAL, 0},
 {1, sizeof(float) * 1, D3DDECLTYPE_USHORT2N, 0, D3DDECLUSAGE_TEXCOORD, 0},
 {1, static_cast<WORD>(1 << 3), D3DDECLTYPE_UBYTE4N, 0, D3DDECLUSAGE_BLENDWEIGHT, 0},
 {1, 1 ? AT : 25 / 2 % 7, D3DDECLTYPE_UBYTE4, 0, D3DDECLUSAGE_BLENDINDICES, 0},
 D3DDECL_END()
};
#endif
"""
SIZES = """#ifndef SIZES
#define SIZES 'a'
typedef unsigned short half_t;
struct Pair { half_t a, b[2]; };
typedef struct { public: BYTE flag; Pair pair; float x = 0; void f() {} D3DCOLOR colour; } Vertex;
const int AT = 2 * sizeof(Pair); /* twelve */
enum Offsets { FIRST = 10, SECOND };
#endif
"""
PLAIN = """{0, 0, D3DDECLTYPE_FLOAT3, D3DDECLMETHOD_DEFAULT, D3DDECLUSAGE_POSITION, 0},
{0, 12, D3DDECLTYPE_D3DCOLOR, 0, D3DDECLUSAGE_COLOR, 0},
{1, 0, D3DDECLTYPE_SHORT4N, 0, D3DDECLUSAGE_NORMAL, 0},
{1, 8, D3DDECLTYPE_FLOAT16_2, 0, D3DDECLUSAGE_TEXCOORD, 0},
"""
TOKENS = """DWORD decl[] = {
 D3DVSD_STREAM(0),
 D3DVSD_REG(D3DVSDE_POSITION, D3DVSDT_FLOAT3),
 D3DVSD_SKIP(2),
 D3DVSD_REG(5, D3DVSDT_D3DCOLOR),
 D3DVSD_CONST(8, 1), FtoDW(-2.5f), 0, 0x3F800000, 0,
 D3DVSD_STREAM_TESS(),
 D3DVSD_TESSNORMAL(0, 3),
 D3DVSD_TESSUV(7),
 D3DVSD_END()
};
"""
FVF = "#define D3DFVF_MINE (D3DFVF_XYZB3 | D3DFVF_LASTBETA_UBYTE4 | \\\n D3DFVF_TEX2 | D3DFVF_TEXCOORDSIZE3(1))\n"
SHADER = """#define BONE(r) mov a0.x, r
vs.1.1
dcl_position v0
dcl_color v1
dcl_normal v2
dcl_texcoord0 v3
def c4, 1.0, 0.5, -2, 3e1
mul r0, v1.zyxw, c4.w ; comment
BONE(r0.x)
m4x4 oPos, v0, c[a0.x + 9]
m3x3 r1.xyz, v2, c0
dp3 r1.w, r1, r1
rsq r2, r1.w
lit r3, -r1
mad oD0, r3, r2.x, c4
frc r4.xy, r0
expp r5, r4.y
max oT0.xy, v3, r5
"""
WORDS = [
    *(f"D3DDECLTYPE_{kind.name}" for kind in d3d.Type),
    *(f"D3DDECLUSAGE_{usage.name}" for usage in d3d.Usage),
    *(f"D3DDECLMETHOD_{method.name}" for method in d3d.Method),
    *(f"D3DFVF_{name}" for name in d3d.FVF.__members__),
    *(op.name.lower() for op in Op),
    *("oFog", "oPts", "oD1", "oT7", "r11", "c95", "v15", "union", "class", "using", "undef", "ifdef", "else", "..."),
]


def declaration_texts():
    others = [PLAIN, TOKENS, FVF, "D3DFVF_XYZRHW|0x140", "0x20000000\n0x40020000\n0x40040005\n0xFFFFFFFF\n"]
    return [{"input": ELEMENTS.encode(), "sizes.h": SIZES.encode()}, *({"input": text.encode()} for text in others)]


def declaration_binaries():
    return [elements_bytes(d3d.read_declaration(PLAIN).elements), _tokens(PLAIN), _tokens(TOKENS)]


def _tokens(text):
    return bytes(d3d.convert(text).declaration)


def shader_texts():
    lines = "".join(f' "{line}\\n"\n' for line in SHADER.splitlines())
    listed = ",\n".join(map(str, shader_binaries()[0]))
    texts = [SHADER, _old_shader(), f"const char source[] =\n{lines};", f"const BYTE code[] = {{ {listed} }};"]
    return [text.encode() for text in texts]


def _old_shader():
    return d3d.convert(PLAIN, SHADER).assembly


def shader_binaries():
    return [d3d.to_bytecode(d3d.assemble(text)) for text in (SHADER, _old_shader())]


def caps_files():
    whole = [json.dumps(caps.as_json(), indent=1) for caps in d3d.PROFILES.values()]
    partial = '{"base": "geforce3",\n"VertexShaderVersion": "1.1",\n"TextureCaps": "0x22",\n"Other": [null, {}]}'
    return [text.encode() for text in (*whole, partial)]
