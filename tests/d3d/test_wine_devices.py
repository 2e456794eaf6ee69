"""Converted declarations, shaders and vertices on Wine's Direct3D 8 device, beside the originals on its Direct3D 9."""

import numpy as np
import pytest
from support import wine, wine_jobs
from support.declarations import DATA_TYPES, element, random_bytes, seen
from support.wine_jobs import POINTS, POSITIONS, Draw

from oldbones import d3d
from oldbones.d3d import Type
from oldbones.d3d.declaration import elements_bytes

# Wine reads the 10-bit types as shorts and drops FLOAT16_4's w. No Direct3D 9 has the plain unsigned shorts.
MISREAD = {Type.UDEC3, Type.DEC3N, Type.FLOAT16_4, Type.USHORT2, Type.USHORT4}
SETTINGS = [{}, {"strategy": "widen"}, {"ubyte4": False}, {"ubyte4": False, "strategy": "widen"}]

# Direct3D 8 gives back only 8 bits, so it draws how far the input is from what is expected of it, much magnified.
MAGNIFIER = """vs_1_1
dcl_position v0
dcl_tangent v4
dcl_texcoord v9
def c7, 0.5, 0, 0, 0
mov oPos, v0
mov oT0, v4
mov r0, v9
add r0, v4, -r0
mul r0, r0, c0
add oD0, r0, c7.x
"""


def magnified(kind):
    """A chained gap lies before the element, and the values expected of it are in another stream."""
    raw = random_bytes(kind, POINTS, np.random.default_rng(kind))
    elements = [element(0, "FLOAT3"), element(76, kind.name, "TANGENT"), element(0, "FLOAT4", "TEXCOORD", stream=3)]
    expected = seen(kind, raw)
    streams = {0: np.hstack([POSITIONS.view(np.uint8), np.full((POINTS, 64), 0xEE, np.uint8), raw])}
    return elements, streams | {3: expected.astype("<f4").view(np.uint8)}, expected


@pytest.fixture(scope="module")
def through_d3d9(tmp_path_factory):
    cases = {kind: magnified(kind) for kind in DATA_TYPES if kind not in MISREAD}
    bytecode = d3d.to_bytecode(d3d.assemble(MAGNIFIER))
    draws = [Draw(elements_bytes(elements), bytecode, streams) for elements, streams, _ in cases.values()]
    return dict(zip(cases, wine_jobs.draw_d3d9(draws, tmp_path_factory.mktemp("d3d9")), strict=True))


def test_each_type_draws_the_same_on_both_devices(through_d3d9, tmp_path):
    draws = {}
    for kind in DATA_TYPES:
        elements, streams, expected = magnified(kind)
        size = np.abs(expected).max()
        if kind not in MISREAD:
            assert through_d3d9[kind] == pytest.approx(expected, abs=1e-6 * size), kind.name
            streams[3] = through_d3d9[kind].view(np.uint8)
        constants = np.full((96, 4), 1000 / size)  # one step of the colour is 4 millionths of the range
        for number, options in enumerate(SETTINGS):
            result = d3d.convert(elements, MAGNIFIER, streams, **options)
            draws[kind.name, number] = Draw(bytes(result.declaration), result.bytecode, result.buffers, constants)
    for case, colours in zip(draws, wine_jobs.draw_d3d8(draws.values(), tmp_path), strict=True):
        assert colours == pytest.approx(np.full((POINTS, 4), 0.5), abs=1.01 / 255), case


def test_palettes_and_fixed_function_draw_as_worked_out(tmp_path):
    random = np.random.default_rng(2)
    quads = random.integers(0, 256, (POINTS, 4), np.uint8)
    quads[:, 2] = np.arange(POINTS) % 29
    palette = random.uniform(0, 1, (96, 4))
    palette[0] = 3
    shader = "vs_1_1 dcl_position v0 dcl_blendindices v1 mov oPos, v0 mul r0, v1, c0 mov a0.x, r0.z mov oD0, c[a0.x+9]"
    indexed = [element(0, "FLOAT3"), element(12, "UBYTE4", "BLENDINDICES")]
    skinned = d3d.convert(indexed, shader, np.hstack([POSITIONS.view(np.uint8), quads]), ubyte4=False)
    assert skinned.inputs[1].after.type is Type.D3DCOLOR

    shuffled = [element(2, "UBYTE4N", "COLOR"), element(9, "FLOAT3"), element(21, "DEC3N", "NORMAL")]
    vertices = np.hstack([quads[:, :2], quads, quads[:, :3], POSITIONS.view(np.uint8), quads])
    fixed = d3d.convert(shuffled, vertices=vertices, fixed_function=True)

    draws = [
        Draw(bytes(skinned.declaration), skinned.bytecode, skinned.buffers, palette),
        Draw(bytes(fixed.declaration), b"", fixed.buffers),
    ]
    picked, lit = wine_jobs.draw_d3d8(draws, tmp_path)
    assert picked == pytest.approx(palette[9 + 3 * quads[:, 2]], abs=0.6 / 255)
    assert lit == pytest.approx(quads / 255, abs=1e-6)


def test_the_c_output_compiles_to_the_same_tokens_with_the_real_headers(tmp_path):
    elements = [
        element(0, "FLOAT3"),
        element(0, "FLOAT3", "NORMAL", method="CROSSUV"),
        element(0, "UNUSED", "TEXCOORD", 1, method="UV"),
        element(100, "SHORT2N", "TEXCOORD", stream=2),
    ]
    shader = "vs_1_1 dcl_position v0 dcl_normal v3 dcl_texcoord v7 dcl_texcoord1 v8 def c3, 1, 2, 3, 4 mov oPos, v7"
    results = [d3d.convert(elements, shader), d3d.convert(0x10000 | 0x11EA)]
    for number, result in enumerate(results):
        header = bytes(d3d.conversion_files(result)["declaration.h"]).decode()
        (tmp_path / f"{number}.h").write_text(header.replace("declaration", f"d{number}"))
    (tmp_path / "print.c").write_text(
        '#include <stdio.h>\n#include <d3d8.h>\n#include "0.h"\n#include "1.h"\n'
        '#define SHOW(d) for (unsigned i = 0; i < sizeof d / 4; i++) printf("%u ", (unsigned)d[i]);\n'
        'int main(void) { SHOW(d0) SHOW(d1) printf("%u", d1_fvf); return 0; }\n'
    )
    printed = wine.run(wine.build(tmp_path / "print.c", tmp_path), cwd=tmp_path)
    assert list(map(int, printed.split())) == [*results[0].tokens, *results[1].tokens, 0x111EA]
