import struct
from dataclasses import replace

import numpy as np
import pytest
from support.declarations import element

from oldbones import OldbonesError, UsageError, d3d
from oldbones.d3d import Type

END = 0xFFFFFFFF
POSITION = element(0, "FLOAT3")
SHORT_UV = [POSITION, element(12, "SHORT2N", "TEXCOORD")]
SKINNED = [*SHORT_UV, element(16, "UBYTE4", "BLENDINDICES")]
HEAD = "vs_1_1\ndcl_position v0\ndcl_texcoord v1\n"
PLAIN = f"{HEAD}m4x4 oPos, v0, c0\nmov oT0, v1\n"


def warnings(result):
    return "\n".join(notice.message for notice in result.notices)


def types(result):
    return [each.after.type.name for each in result.inputs]


def test_the_threads_short2_needs_no_change():
    result = d3d.convert("{0, 0, D3DDECLTYPE_SHORT2, D3DDECLMETHOD_DEFAULT, D3DDECLUSAGE_POSITION, 0 },")
    assert (result.tokens, result.changes) == ([0x20000000, 0x40060000, END], ())
    assert "POSITION0 is SHORT2, not FLOAT3" in warnings(result)


def test_unsigned_shorts_are_biased_by_32768():
    shader = "vs_1_1 dcl_position v0 mov oPos, v0"
    result = d3d.convert([element(0, "USHORT2")], shader, struct.pack("<4H", 0, 65535, 32768, 1))
    assert result.buffers[0].tobytes() == struct.pack("<4h", -32768, 32767, 0, -32767)
    assert result.tokens == [0x20000000, 0x40060000, 0x8200005F, 0x3F800000, 0x47000000, 0, 0x3F800000, END]
    assert "mad r11, v0, c95.xxww, c95.yyzz" in result.assembly
    assert result.check.difference == 0


def test_streams_are_sorted_and_long_gaps_chained():
    result = d3d.convert([element(8, "D3DCOLOR", "COLOR", 1, stream=2), element(136, "FLOAT3", "NORMAL"), POSITION])
    skips = [0x500F0000, 0x500F0000, 0x50010000]
    assert result.tokens == [0x20000000, 0x40020000, *skips, 0x40020003, 0x20000002, 0x50020000, 0x40040006, END]
    assert result.strides == {0: 148, 2: 12}
    assert "stream 0 has gaps" in warnings(result)


def test_gaps_keep_their_bytes_when_an_element_grows():
    vertex = struct.pack("<2e4s3f4s", 1, 2, b"gap!", 3, 4, 5, b"tail")
    result = d3d.convert([element(0, "FLOAT16_2", "TEXCOORD"), element(8, "FLOAT3")], vertices=vertex, strides=24)
    assert result.buffers[0].tobytes() == struct.pack("<2f4s3f4s", 1, 2, b"gap!", 3, 4, 5, b"tail")


def test_a_fixed_function_layout_has_no_warning_and_keeps_its_fvf():
    result = d3d.convert("D3DFVF_XYZB2 | D3DFVF_LASTBETA_UBYTE4 | D3DFVF_NORMAL | D3DFVF_TEX1")
    assert result.tokens == [0x20000000, 0x40020000, 0x40000001, 0x40050002, 0x40020003, 0x40010007, END]
    assert (result.fvf, result.notices) == (0x1118, ())


def test_the_second_normal_gets_register_16_only_without_a_shader():
    tweened = [POSITION, element(12, "FLOAT3", "NORMAL", 1)]
    assert [each.register for each in d3d.convert(tweened).inputs] == [0, 16]
    assert max(each.register for each in d3d.convert([*tweened, element(24, "FLOAT3", "TANGENT")]).inputs) < 16


def test_tessellator_methods_become_tokens_and_back():
    generated = [element(0, "UNUSED", "TEXCOORD", method="UV"), element(0, "FLOAT3", "NORMAL", method="CROSSUV")]
    result = d3d.convert([POSITION, *generated])
    assert result.tokens == [0x20000000, 0x40020000, 0x30000000, 0x60020003, 0x70010007, END]
    assert set(d3d.to_d3d9(result.tokens).elements) == {POSITION, *generated}


def test_unread_elements_are_skipped_and_left_alone():
    elements = [element(4 * index, "FLOAT16_2", "TANGENT", index) for index in range(16)]
    elements += [element(64, "FLOAT3"), element(76, "FLOAT2", "TEXCOORD"), element(84, "DEC3N", "NORMAL")]
    result = d3d.convert(elements, PLAIN)
    assert result.tokens == [0x20000000, 0x500F0000, 0x50010000, 0x40020000, 0x40010001, 0x50010000, END]
    assert result.streams[0].untouched
    with pytest.raises(OldbonesError, match=r"all 16 input registers are taken.*--shader"):
        d3d.convert(elements)


def test_defs_become_const_tokens_of_at_most_15_vectors():
    defs = "".join(f"def c{number}, {number}, 0, 0, 0\n" for number in [*range(10, 27), 40])
    result = d3d.convert([POSITION], f"vs_1_1 dcl_position v0 {defs} mov oPos, v0")
    assert [token for token in result.tokens if token >> 29 == 4] == [0x9E00000A, 0x84000019, 0x82000028]
    assert result.bytecode == struct.pack("<5I", 0xFFFE0101, 1, 0xC00F0000, 0x90E40000, 0xFFFF)


@pytest.mark.parametrize(
    ("elements", "options", "message"),
    [
        ([element(0, "FLOAT4", "POSITIONT")], {}, r"POSITIONT0.*transformed.*0x4, D3DFVF_XYZRHW"),
        ([element(4, "FLOAT4", "POSITIONT")], {}, r"POSITIONT0.*--to fvf --fixed-function"),
        ([POSITION, element(0, "FLOAT3", "TANGENT", method="PARTIALU")], {}, r"TANGENT0.*PARTIALU.*store it"),
        ([POSITION, element(12, "FLOAT3", "NORMAL", method="CROSSUV")], {}, r"NORMAL0.*another input"),
        ([element(0, "FLOAT3", "NORMAL")], {"fixed_function": True}, "no POSITION0"),
        (SKINNED, {"fixed_function": True, "ubyte4": False}, r"BLENDINDICES0.*shader"),
        ([POSITION, POSITION], {}, "POSITION0 is declared twice"),
        ([element(0, "FLOAT3", stream=16)], {}, "no stream 16"),
        ([POSITION], {"shader": PLAIN}, "reads TEXCOORD0 as v1"),
        (SHORT_UV, {"shader": f"{PLAIN} mov oD0, v5"}, "v5, which has no dcl"),
        (SHORT_UV, {"vertices": bytes(20)}, "not a whole number of 16-byte"),
        ([POSITION, element(0, "FLOAT1", "FOG", stream=1)], {"vertices": {0: bytes(24), 1: bytes(4)}}, "differ"),
    ],
)
def test_refusals_name_the_element_the_reason_and_the_way_out(elements, options, message):
    with pytest.raises(OldbonesError, match=message):
        d3d.convert(elements, **options)


@pytest.mark.parametrize(
    "options",
    [{"strategy": "small"}, {"strides": 8}, {"strides": {1: 16}}, {"constants": 8}, {"vertices": {2: b""}},
     {"shader": PLAIN, "fixed_function": True}],
)  # fmt: skip
def test_wrong_calls(options):
    with pytest.raises(UsageError):
        d3d.convert(SHORT_UV, **options)


def test_fixed_function_says_what_it_loses():
    elements = [element(0, "FLOAT4"), element(16, "FLOAT3", "TANGENT"), element(28, "FLOAT3", "COLOR")]
    result = d3d.convert(elements, None, struct.pack("<10f", 1, 2, 3, 4, 0, 0, 0, 2, 0.2, -1), fixed_function=True)
    assert result.buffers[0].tobytes() == struct.pack("<3f4B", 1, 2, 3, 0, 51, 255, 255)
    assert all(words in warnings(result) for words in ("loses .w", "TANGENT0", "cut down to D3DCOLOR"))
    assert result.check.difference == pytest.approx(0.5 / 255, rel=0.05)


def test_fixed_function_refuses_an_index_that_a_byte_cannot_hold():
    result = d3d.convert([POSITION, element(12, "SHORT2", "BLENDINDICES")], fixed_function=True)
    assert result.repack(struct.pack("<12x2h", 255, 3))[0].tobytes() == struct.pack("<12x4B", 255, 3, 0, 0)
    with pytest.raises(OldbonesError, match=r"BLENDINDICES0.*outside 0 to 255"):
        result.repack(struct.pack("<12x2h", 256, 3))


def test_streams_are_merged_into_an_fvf():
    elements = [element(0, "SHORT2N", "TEXCOORD"), element(0, "FLOAT4", "POSITIONT", stream=1)]
    with pytest.raises(OldbonesError, match="no FVF has TEXCOORD0 as SHORT2N"):
        d3d.to_fvf(elements)
    result = d3d.repack_as_fvf(elements, {0: struct.pack("<2h", 32767, 0), 1: struct.pack("<4f", 1, 2, 3, 4)})
    assert (result.fvf, result.tokens) == (0x104, [])
    assert result.buffers[0].tobytes() == struct.pack("<6f", 1, 2, 3, 4, 1, 0)


def palette_shader(base=9, scale="c0", body="mov oT0, v1"):
    return f"{HEAD}dcl_blendindices v2\nmul r0, v2, {scale}\nmov a0.x, r0.x\nm4x4 oPos, v0, c[a0.x + {base}]\n{body}"


@pytest.mark.parametrize(
    ("shader", "options", "constant"),
    [
        (PLAIN, {}, 95),
        (PLAIN, {"reserved": range(90, 96)}, 89),
        (f"{PLAIN} m4x3 oT1.xyz, v0, c93", {}, 92),
        (palette_shader(), {}, 8),
        (palette_shader(base=0), {"palette": range(60)}, 95),
    ],
)
def test_fix_up_constants_are_free_ones_outside_the_palette(shader, options, constant):
    assert list(d3d.convert(SKINNED, shader, **options).declaration.constants) == [constant]


BUSY = "".join(f"mov r{number}, c0\n" for number in range(12))
SUM = "".join(f"add r0, r0, r{number}\n" for number in range(12))


@pytest.mark.parametrize(
    ("shader", "reason"),
    [
        (PLAIN + "nop\n" * 123, "128 instruction slots"),
        (f"{HEAD}{BUSY}mov oT0, v1\n{SUM}mov oPos, r0", "12 temporaries"),
        (palette_shader(base=1), "no constant is free, as a0 may reach any from c1 up"),
        (palette_shader(scale="-c0"), "from c0 up"),
        (f"{HEAD}mov r0, c0\nm3x2 oT0.xy, r0, v0\nmov oPos, r0", "row of a matrix"),
    ],
)
def test_with_no_room_the_element_is_widened(shader, reason):
    result = d3d.convert(SKINNED, shader)
    assert types(result)[1] == "FLOAT2"
    assert reason in warnings(result)
    assert result.check.difference == 0


def test_the_last_slot_and_a_dead_temporary_are_used():
    assert d3d.convert(SHORT_UV, PLAIN + "nop\n" * 122).shader.slots == 128
    assert types(d3d.convert(SHORT_UV, f"{HEAD}{BUSY}{SUM}mov oT0, v1\nmov oPos, r0")) == ["FLOAT3", "SHORT2"]


def test_a_fix_up_whose_rounding_shows_gives_way_to_widening():
    shader = palette_shader(body="def c1, 255, 0, 0, 0\nmov oT0, v1\nsge oT1, c1.x, v2")
    result = d3d.convert(SKINNED, shader, ubyte4=False)
    assert types(result) == ["FLOAT3", "SHORT2", "FLOAT4"]
    assert "sensitive" in warnings(result)


def test_bytes_that_meet_the_programs_constants_in_a_comparison_stay_exact():
    elements, head = [element(0, "UBYTE4")], "vs_1_1 dcl_position v0 "
    result = d3d.convert(elements, head + "sge oPos, c1, v0", ubyte4=False)
    assert types(result) == ["FLOAT4"]
    assert result.verify(constants={1: (1, 2, 3, 4)}).difference == 0
    truncating = head + "slt r0, v0, -v0 mul oPos, r0, c1"
    assert types(d3d.convert(elements, truncating, ubyte4=False)) == ["D3DCOLOR"]


def test_a_normalised_index_that_the_program_scales_stays_exact():
    result = d3d.convert([*SHORT_UV, element(16, "USHORT4N", "BLENDINDICES")], palette_shader())
    assert types(result) == ["FLOAT3", "SHORT2", "FLOAT4"]
    assert result.verify(constants={0: (65535.1,) * 4}).passed


def test_the_account_names_the_constants_that_the_program_must_not_set():
    assert any("must leave c95 alone" in change for change in d3d.convert(SHORT_UV, PLAIN).changes)


def test_only_spellings_that_every_runtime_takes_are_written():
    body = "sub r0, v0, -c1\nmov a0, r0.y\nrcp r1.x, v1\nmov oFog, r1\nsub oPos, r0, c[a0.x + 2]"
    result = d3d.convert([POSITION, element(12, "UBYTE4N", "TEXCOORD")], HEAD + body)
    assert result.assembly.splitlines()[1:] == [
        *("add r0, v0, c1", "mov a0.x, r0.y", "rcp r1.x, v1.w", "mov oFog, r1", "add oPos, r0, -c[a0.x + 2]")
    ]
    assert (result.notices, result.check.difference) == ((), 0)


def test_tokens_bind_a_shader_with_dcl_in_the_one_way_that_fits():
    def offsets(*registers):
        tokens = [0x20000000, *(0x40020000 + number for number in registers), END]
        return {each.register: each.after.offset for each in d3d.convert(tokens, PLAIN).inputs}

    assert offsets(0, 1, 2) == {0: 0, 1: 12}
    assert offsets(0, 3, 7) == {0: 0, 1: 24}
    with pytest.raises(OldbonesError, match=r"v1 could be.*TEXCOORD0"):
        offsets(0, 1, 7)


def test_the_check_notices_wrong_tokens_constants_and_code():
    good = d3d.convert(SHORT_UV, PLAIN)
    swapped = {0: element(4, "FLOAT3"), 1: element(0, "SHORT2")}
    for fault in (
        {"declaration": replace(good.declaration, constants={95: (1 / 32000, 0, 0, 1)})},
        {"declaration": replace(good.declaration, registers=swapped)},
        {"shader": d3d.assemble(good.assembly.replace("oT0, r11", "oT0, v1"))},
    ):
        assert not replace(good, **fault).verify().passed
    assert good.verify().passed


def test_the_check_notices_a_program_that_overwrites_const():
    constants = dict.fromkeys(range(90, 96), (1, 2, 3, 4))
    assert not d3d.convert(SHORT_UV, PLAIN).verify(constants=constants).passed
    assert d3d.convert(SHORT_UV, PLAIN, reserved=range(90, 96)).verify(constants=constants).passed


def test_overlaps_gaps_and_growth_in_two_streams():
    elements = [
        element(2, "DEC3N", "NORMAL", stream=3),
        element(0, "USHORT4N"),
        element(4, "USHORT2N", "TEXCOORD"),
        element(72, "UBYTE4N", "COLOR"),
    ]
    shader = "vs_1_1 dcl_position v9 dcl_texcoord v2 dcl_color v0 dcl_normal v15 def c95, 2, 0, 0, 0 "
    shader += "mul oPos, v9, c95.x mov oT0, v2 mov oD0, v0.xxyw mov oT1, v15"
    first = struct.pack("<4H64s4B", 0, 1, 65535, 32768, b"gap", 1, 2, 3, 4)
    second = struct.pack("<2sI", b"ab", 511 | 513 << 10 | 1023 << 20)
    result = d3d.convert(elements, shader, {0: first, 3: second})
    assert result.tokens[:10] == [
        *(0x20000000, 0x40070009, 0x40060002, 0x500F0000, 0x50010000, 0x40040000),
        *(0x20000003, 0x50010000, 0x4007000F, 0x8600005D),
    ]
    assert result.buffers[0].tobytes() == struct.pack(
        "<6h64s4B", -32768, -32767, 32767, 0, 32767, 0, b"gap", 1, 2, 3, 4
    )
    assert result.buffers[3].tobytes() == struct.pack("<4s4h", b"ab", 511, -511, -1, 1)
    assert "mov oD0, v0.zzyw" in result.assembly


def test_vertices_may_be_empty_strided_or_only_some_streams():
    elements = [POSITION, element(0, "USHORT2N", "TEXCOORD", stream=1)]
    words = np.arange(3000, dtype="<u4")[::3]
    result = d3d.convert(elements, PLAIN, {1: words})
    assert (list(result.buffers), result.check.vertices) == ([1], 1512)
    assert (result.buffers[1].view("<u4").ravel() == words ^ 0x80008000).all()
    assert d3d.convert(elements, PLAIN, {1: b""}).buffers[1].shape == (0, 4)


def test_direct3d_8_goes_to_9_with_its_shader():
    tokens = [0x20000000, 0x40020000, 0x50020000, 0x40040005, 0x50010000, 0x82000004, 0x3F800000, 0, 0, 0, END]
    result = d3d.to_d3d9(tokens, "vs.1.0\nm4x4 oPos, v0, c0\nrcp r0, v5\nm3x3 oT0, r0, c4")
    assert (result.elements, result.strides) == ((POSITION, element(20, "D3DCOLOR", "COLOR")), {0: 28})
    assert result.assembly.splitlines() == [
        *("vs_1_1", "dcl_position v0", "dcl_color v5", "def c4, 1.0, 0.0, 0.0, 0.0"),
        *("m4x4 oPos, v0, c0", "rcp r0, v5.w", "m3x3 oT0.xyz, r0, c4"),
    ]
    assert result.check[:2] == (0, 0)
    assert "set c4 to (1.0, 0.0, 0.0, 0.0)" in warnings(d3d.to_d3d9(tokens))


def test_a_vertex_format_converts_each_shader_once_for_one_buffer():
    elements = [element(0, "FLOAT16_4"), element(8, "USHORT2N", "TEXCOORD")]
    vertex_format = d3d.VertexFormat(elements)
    textured, bare = vertex_format.shader(PLAIN), vertex_format.shader("vs_1_1 dcl_texcoord v0 mov oPos, v0")
    assert vertex_format.shader(d3d.to_bytecode(d3d.assemble(PLAIN))) is textured
    assert vertex_format.shader(f"; again\n{PLAIN}") is textured
    assert textured.strides == bare.strides == vertex_format.strides == {0: 20}
    vertices = bytes(range(24))
    assert vertex_format.repack(vertices)[0].tobytes() == bare.repack(vertices)[0].tobytes()

    full = vertex_format.shader(PLAIN + "nop\n" * 123)
    assert [vertex_format.fits(each) for each in (textured, bare, full)] == [True, True, False]
    assert "buffers of its own" in warnings(full)
    assert full.inputs[1].after.type is Type.FLOAT2
