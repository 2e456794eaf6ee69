import struct

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from oldbones import OldbonesError
from oldbones.d3d.elements import Element, Method, Type, Usage, decode, rows
from oldbones.d3d.fvf import FVF, elements_fvf, fvf_elements, fvf_source, texcoord_size

TEN_BIT = struct.pack("<I", 1 | 511 << 10 | 1023 << 20 | 3 << 30)
READINGS = {
    Type.FLOAT1: (struct.pack("<f", 1.5), (1.5, 0, 0, 1)),
    Type.FLOAT2: (struct.pack("<2f", 1.5, -2), (1.5, -2, 0, 1)),
    Type.FLOAT3: (struct.pack("<3f", 1.5, -2, 3), (1.5, -2, 3, 1)),
    Type.FLOAT4: (struct.pack("<4f", 1.5, -2, 3, 4), (1.5, -2, 3, 4)),
    Type.D3DCOLOR: (bytes([0, 51, 255, 102]), (1, 0.2, 0, 0.4)),
    Type.UBYTE4: (bytes([0, 51, 255, 102]), (0, 51, 255, 102)),
    Type.UBYTE4N: (bytes([0, 51, 255, 102]), (0, 0.2, 1, 0.4)),
    Type.SHORT2: (struct.pack("<2h", -32768, 7), (-32768, 7, 0, 1)),
    Type.SHORT4: (struct.pack("<4h", -32768, 7, -1, 32767), (-32768, 7, -1, 32767)),
    Type.SHORT2N: (struct.pack("<2h", -32767, 4681), (-1, 1 / 7, 0, 1)),
    Type.SHORT4N: (struct.pack("<4h", -32767, 4681, 32767, 0), (-1, 1 / 7, 1, 0)),
    Type.USHORT2N: (struct.pack("<2H", 65535, 13107), (1, 0.2, 0, 1)),
    Type.USHORT4N: (struct.pack("<4H", 65535, 13107, 0, 52428), (1, 0.2, 0, 0.8)),
    Type.USHORT2: (struct.pack("<2H", 65535, 3), (65535, 3, 0, 1)),
    Type.USHORT4: (struct.pack("<4H", 65535, 3, 32768, 0), (65535, 3, 32768, 0)),
    Type.UDEC3: (TEN_BIT, (1, 511, 1023, 1)),
    Type.DEC3N: (TEN_BIT, (1 / 511, 1, -1 / 511, 1)),
    Type.FLOAT16_2: (struct.pack("<2e", 1.5, -2), (1.5, -2, 0, 1)),
    Type.FLOAT16_4: (struct.pack("<4e", 1.5, -2, 65504, 0.25), (1.5, -2, 65504, 0.25)),
    Type.UNUSED: (b"", (0, 0, 0, 1)),
}


@pytest.mark.parametrize("kind", Type, ids=lambda kind: kind.name)
def test_each_type_reads_as_documented(kind):
    raw, expected = READINGS[kind]
    assert kind.size == len(raw)
    vertices = rows((b"\xaa" + raw + b"\xbb") * 3, len(raw) + 2)
    np.testing.assert_allclose(Element(0, 1, kind).read(vertices), [expected] * 3, rtol=1e-7)
    assert decode(kind, np.zeros((0, kind.size), np.uint8)).shape == (0, 4)


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        (0x112, "0 FLOAT3 POSITION0, 12 FLOAT3 NORMAL0, 24 FLOAT2 TEXCOORD0"),
        (0xE4, "0 FLOAT4 POSITIONT0, 16 FLOAT1 PSIZE0, 20 D3DCOLOR COLOR0, 24 D3DCOLOR COLOR1"),
        (0x4002, "0 FLOAT4 POSITION0"),
        (0x6, "0 FLOAT3 POSITION0, 12 FLOAT1 BLENDWEIGHT0"),
        (0x1006, "0 FLOAT3 POSITION0, 12 UBYTE4 BLENDINDICES0"),
        (0x800C, "0 FLOAT3 POSITION0, 12 FLOAT3 BLENDWEIGHT0, 24 D3DCOLOR BLENDINDICES0"),
        (0x100E, "0 FLOAT3 POSITION0, 12 FLOAT4 BLENDWEIGHT0, 28 UBYTE4 BLENDINDICES0"),
        (0xE, "0 FLOAT3 POSITION0, 12 FLOAT4 BLENDWEIGHT0, 28 FLOAT1 BLENDINDICES0"),
        (0x2D0300, "0 FLOAT3 TEXCOORD0, 12 FLOAT1 TEXCOORD1, 16 FLOAT4 TEXCOORD2"),
    ],
)
def test_fvf_layouts(code, expected):
    elements = fvf_elements(code)
    assert ", ".join(f"{each.offset} {each.type.name} {each.semantic}" for each in elements) == expected
    assert elements_fvf(elements) == code


@pytest.mark.parametrize(
    ("code", "cause"),
    [(0x3, "reserved"), (0x4004, "position"), (0x902, "9 texture"), (0x9008, "both"), (0x1002, "XYZB1"), (-2, "32")],
)
def test_bad_fvf_is_refused(code, cause):
    with pytest.raises(OldbonesError, match=cause):
        fvf_elements(code)


def test_fvf_is_spelled_as_in_the_header():
    code = FVF.XYZB2 | FVF.LASTBETA_UBYTE4 | 0x200 | texcoord_size(3, 1)
    assert fvf_source(code) == "D3DFVF_XYZB2 | D3DFVF_LASTBETA_UBYTE4 | D3DFVF_TEX2 | D3DFVF_TEXCOORDSIZE3(1)"


@given(st.sampled_from(Type), st.sampled_from(Usage), st.integers(0, 1), st.sampled_from([12, 16]))
def test_an_fvf_is_offered_only_for_its_own_layout(kind, usage, index, offset):
    elements = [Element(0, 0, Type.FLOAT3), Element(0, offset, kind, Method.DEFAULT, usage, index)]
    code = elements_fvf(elements)
    assert code is None or fvf_elements(code) == elements
