"""Random declarations, buffers and shaders, read back by code that shares nothing with the converter."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.declarations import DATA_TYPES, random_bytes, seen, walk

from oldbones import d3d
from oldbones.d3d import Element, Method, Type, Usage
from oldbones.d3d.buffers import repack
from oldbones.d3d.buffers.word_steps import word_steps
from oldbones.d3d.declaration import elements_bytes, elements_source
from oldbones.d3d.elements import packed

VERTICES = 9
OPTIONS = st.fixed_dictionaries({"strategy": st.sampled_from(["compact", "widen"]), "ubyte4": st.booleans()})


@st.composite
def declarations(draw, types=DATA_TYPES, offsets=st.integers(0, 24) | st.integers(0, 50).map(lambda words: 4 * words)):  # noqa: B008
    """Up to eight texture coordinates, which may overlap, be unaligned and come in any order."""
    places = draw(
        st.lists(st.tuples(st.sampled_from([0, 0, 1, 15]), offsets, st.sampled_from(types)), min_size=1, max_size=8)
    )
    return [Element(*place, Method.DEFAULT, Usage.TEXCOORD, index) for index, place in enumerate(places)]


def buffers_for(elements, padding=0):
    random = np.random.default_rng(len(elements))
    strides = {stream: size + padding for stream, size in d3d.read_declaration(elements).strides.items()}
    buffers = {stream: random.integers(0, 256, (VERTICES, stride), np.uint8) for stream, stride in strides.items()}
    for each in elements:
        buffers[each.stream][:, each.offset : each.end] = random_bytes(each.type, VERTICES, random)
    return buffers, strides


@given(declarations(), OPTIONS, st.integers(0, 5), st.permutations(range(16)))
def test_the_shader_sees_the_same_values(elements, options, padding, numbers):
    buffers, strides = buffers_for(elements, padding)
    lines = [
        f"dcl_texcoord{index} v{numbers[index]} mov oT{index}, v{numbers[index]}" for index in range(len(elements))
    ]
    result = d3d.convert(elements, f"vs_1_1 {' '.join(lines)} mov oPos, c0", buffers, strides=strides, **options)

    registers, constants = walk(result.tokens)
    inputs = {number: seen(kind, result.buffers[stream], at) for number, (stream, at, kind) in registers.items()}
    outputs = d3d.run_shader(d3d.from_bytecode(result.bytecode), inputs, constants)
    for index, each in enumerate(elements):
        expected = seen(each.type, buffers[each.stream], each.offset)
        np.testing.assert_allclose(outputs[f"oT{index}"], expected, rtol=3e-6, atol=2e-7)
    assert result.check.passed
    assert options["ubyte4"] or Type.UBYTE4 not in {kind for _, _, kind in registers.values()}
    assert all(stride % 4 == 0 == result.buffers[stream].shape[1] - stride for stream, stride in result.strides.items())


@given(declarations())
def test_fixed_function_gets_tight_floats_in_register_order(elements):
    elements = [*elements, Element(1, 3, Type.SHORT4N)]
    buffers, _ = buffers_for(elements)
    result = d3d.convert(elements, vertices=buffers, fixed_function=True)
    registers, _ = walk(result.tokens)
    assert not any(token >> 28 == 5 for token in result.tokens)
    for each in elements:
        stream, at, kind = registers[0 if each.usage is Usage.POSITION else 7 + each.usage_index]
        assert kind <= Type.FLOAT4
        expected = seen(each.type, buffers[each.stream], each.offset)[:, : kind.components]
        np.testing.assert_allclose(seen(kind, result.buffers[stream], at)[:, : kind.components], expected, rtol=1e-6)
    for stream, stride in result.strides.items():
        own = [(at, kind.size) for _, (home, at, kind) in sorted(registers.items()) if home == stream]
        assert own == sorted(own)
        assert sum(size for _, size in own) == stride


@given(st.lists(st.tuples(st.sampled_from(DATA_TYPES[:8]), st.integers(0, 40)), min_size=1, max_size=8))
def test_what_both_can_express_goes_there_and_back_untouched(fields):
    elements, offset = [], 0
    for index, (kind, gap) in enumerate(fields):
        elements.append(Element(0, offset + 4 * gap, kind, Method.DEFAULT, Usage.TEXCOORD, index))
        offset = elements[-1].end
    buffers, _ = buffers_for(elements)
    result = d3d.convert(elements[::-1], vertices=buffers)
    assert np.shares_memory(result.buffers[0], buffers[0])
    for form in (result.tokens, result.source, bytes(result.declaration)):
        assert list(d3d.to_d3d9(form).elements) == elements


@given(declarations(types=DATA_TYPES[:17]))
def test_each_form_of_a_declaration_reads_alike(elements):
    for form in (elements_source(elements), elements_bytes(elements), elements_bytes(elements)[:-8]):
        assert list(d3d.read_declaration(form).elements) == elements


@pytest.mark.parametrize("strategy", ["compact", "widen"])
@pytest.mark.parametrize("kind", DATA_TYPES[4:], ids=lambda kind: kind.name)
def test_the_kernel_gives_the_same_bytes_as_numpy(kind, strategy, monkeypatch):
    """With every 16-bit pattern, and each length of the copied run beside the element."""
    for floats in range(9):
        fields = [*((Type.FLOAT1, Usage.TEXCOORD, index) for index in range(floats)), (kind, Usage.NORMAL, 0)]
        elements = packed([*fields, (Type.USHORT2N, Usage.TANGENT, 0), (Type.UBYTE4N, Usage.COLOR, 0)])
        conversion = d3d.convert(elements, strategy=strategy, ubyte4=False)
        count = 1 << 16 if floats == 0 else 600
        vertices = np.random.default_rng(floats).integers(0, 256, (count, elements[-1].end), np.uint8)
        vertices.view("<u2")[:, 0] = np.arange(count)
        assert word_steps(conversion.streams[0]) is not None
        expected = conversion.repack(vertices)[0]
        with monkeypatch.context() as patch:
            patch.setattr(repack, "_WORTH_A_KERNEL", 0)
            found = conversion.repack(vertices.tobytes())[0]
        both_nan = np.isnan(found.view("<f4")) & np.isnan(expected.view("<f4")) & kind.name.startswith("FLOAT16")
        assert ((found.view("<u4") == expected.view("<u4")) | both_nan).all()


@given(
    declarations(offsets=st.integers(0, 12).map(lambda words: 4 * words)), OPTIONS, st.booleans(), st.integers(0, 700)
)
def test_the_kernel_agrees_with_numpy_on_any_aligned_layout(elements, options, fixed_function, count):
    elements = [*elements, Element(0, 0, Type.SHORT2N), Element(0, 4, Type.D3DCOLOR, usage=Usage.NORMAL)]
    conversion = d3d.convert(elements, fixed_function=fixed_function, **options)
    random = np.random.default_rng(count)
    buffers = {
        stream: random.integers(0, 256, (count, stride), np.uint8) & 0xFB  # no half is a NaN, whose bits may differ
        for stream, stride in conversion.original_strides.items()
    }
    expected = conversion.repack(buffers)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(repack, "_WORTH_A_KERNEL", 0)
        patch.setattr("oldbones.d3d.buffers.word_kernel._SHARE_BYTES", 4096)  # so that threads share the work
        np.testing.assert_equal(conversion.repack(buffers), expected)


@st.composite
def crowded_shaders(draw):
    """Straight-line code that keeps up to all twelve temporaries alive, and reads its inputs anywhere."""
    temporaries = [f"r{number}" for number in range(draw(st.integers(9, 12)))]
    swizzles, masks = st.sampled_from(["", ".x", ".wzyx", ".yz"]), st.sampled_from(["", "", ".x", ".zw"])
    lines = [f"mov {name}, c{number}" for number, name in enumerate(temporaries)]
    for _ in range(draw(st.integers(1, 14))):
        target, other = draw(st.sampled_from(temporaries)), draw(st.sampled_from(temporaries))
        source = draw(st.sampled_from(["v0", "v1", "-v2", "c20"])) + draw(swizzles)
        lines.append(f"{draw(st.sampled_from(['add', 'mul', 'dp3', 'max']))} {target}{draw(masks)}, {source}, {other}")
    lines += [f"add r0, r0, {name}" for name in draw(st.lists(st.sampled_from(temporaries), unique=True))]
    return "vs_1_1 dcl_position v0 dcl_normal v1 dcl_color v2\n" + "\n".join(lines) + "\nmov oPos, r0"


@given(crowded_shaders())
def test_fix_ups_never_take_a_temporary_that_is_in_use(shader):
    elements = packed(
        [(Type.SHORT4N, Usage.POSITION, 0), (Type.DEC3N, Usage.NORMAL, 0), (Type.USHORT2N, Usage.COLOR, 0)]
    )
    result = d3d.convert(elements, shader)
    assert result.check.relative < 1e-5
    assert all("temporaries" in notice.message for notice in result.notices)  # so the check had nothing to mend
