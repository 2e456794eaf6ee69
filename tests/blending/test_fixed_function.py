import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.skins import blended, random_matrices

from oldbones import OldbonesError, UsageError
from oldbones.animate.fixed_function import process_vertices
from oldbones.d3d.elements import Element, Method, Type, Usage
from oldbones.d3d.fvf import FVF
from oldbones.d3d.states import VertexBlend, world_matrix

COUNT = 17
XYZB = [0x2, 0x6, 0x8, 0xA, 0xC, 0xE]
MATRICES = {0: 1, 1: 2, 2: 3, 3: 4, 256: 1}


def buffer_of(random, weights, has_indices, padding=0):
    """Laid out by hand, in the order that d3d8types.h gives."""
    fields = [("position", "<f4", 3), ("weights", "<f4", (weights,)), ("indices", "u1", (4 * has_indices,))]
    fields += [("normal", "<f4", 3), ("color", "<u4"), ("uv", "<f4", 2), ("padding", "u1", (padding,))]
    vertices = np.zeros(COUNT, fields)
    vertices["position"], vertices["normal"] = random.standard_normal((2, COUNT, 3))
    vertices["weights"] = random.dirichlet(np.ones(weights + 1), COUNT)[:, :weights]
    vertices["indices"] = random.integers(0, 256, (COUNT, 4 * has_indices))
    vertices["color"], vertices["uv"] = random.integers(0, 1 << 32, COUNT), random.random((COUNT, 2))
    return vertices


def expected_normals(normals, weights, indices, matrices):
    inverse_transposes = np.linalg.inv(matrices[:, :3, :3]).mT
    return np.einsum("vk,vi,vkij->vj", weights, normals, inverse_transposes[indices])


def assert_same_directions(found, wanted):
    lengths = np.linalg.norm(wanted, axis=1, keepdims=True)
    np.testing.assert_allclose(found * lengths, wanted, atol=1e-4)


@pytest.mark.parametrize("mode", MATRICES)
@pytest.mark.parametrize("flag", [0, FVF.LASTBETA_UBYTE4, FVF.LASTBETA_D3DCOLOR])
@given(seed=st.integers(0, 1 << 32), spare=st.integers(0, 4), indexed=st.booleans(), padding=st.sampled_from([0, 4, 7]))
def test_each_mode_follows_the_formula(mode, flag, seed, spare, indexed, padding):
    random, used = np.random.default_rng(seed), MATRICES[mode]
    stored, indexed = min(used - 1 + spare, 4), indexed and bool(flag)
    vertices, matrices = buffer_of(random, stored, bool(flag), padding), random_matrices(random, 256)
    fvf = XYZB[stored + bool(flag)] | flag | FVF.NORMAL | FVF.DIFFUSE | 0x100

    done = process_vertices(vertices.tobytes(), fvf, matrices, mode, indexed=indexed, stride=vertices.itemsize)

    weights = vertices["weights"][:, : used - 1].astype(float)
    weights = np.hstack([weights, 1 - weights.sum(axis=1, keepdims=True)])
    indices = vertices["indices"][:, :used] if indexed and mode else np.tile(np.arange(used), (COUNT, 1))
    np.testing.assert_allclose(done.positions, blended(vertices["position"], weights, indices, matrices), atol=1e-4)
    assert_same_directions(done.normals, expected_normals(vertices["normal"], weights, indices, matrices))

    assert done.fvf == FVF.XYZ | FVF.NORMAL | FVF.DIFFUSE | 0x100
    out = np.frombuffer(
        done.vertices, [("position", "<f4", 3), ("normal", "<f4", 3), ("color", "<u4"), ("uv", "<f4", 2)]
    )
    for name, wanted in [
        ("position", done.positions),
        ("normal", done.normals),
        *((n, vertices[n]) for n in ("color", "uv")),
    ]:
        np.testing.assert_array_equal(out[name], wanted)


@given(seed=st.integers(0, 1 << 32), factor=st.floats(-0.5, 1.5))
def test_tweening_mixes_two_streams_before_the_world_matrix(seed, factor):
    random = np.random.default_rng(seed)
    shapes, matrices = random.standard_normal((2, COUNT, 2, 3), np.float32), random_matrices(random, 2)
    layout = [
        Element(stream, offset, Type.FLOAT3, Method.DEFAULT, usage, stream)
        for stream in (0, 1)
        for offset, usage in ((0, Usage.POSITION), (12, Usage.NORMAL))
    ]
    done = process_vertices([shapes[0], shapes[1]], layout, matrices, VertexBlend.TWEENING, tween_factor=factor)
    mixed = (1 - factor) * shapes[0].astype(float) + factor * shapes[1]
    whole = np.ones((COUNT, 1)), np.zeros((COUNT, 1), int), matrices
    np.testing.assert_allclose(done.positions, blended(mixed[:, 0], *whole), atol=1e-4)
    assert_same_directions(done.normals, expected_normals(mixed[:, 1], *whole))
    assert done.fvf == FVF.XYZ | FVF.NORMAL


def test_the_layout_implies_the_states_and_unset_matrices_are_the_identity():
    vertex = np.array([((1, 2, 3), 0.25, (7, 200, 0, 0))], [("p", "<f4", 3), ("w", "<f4"), ("i", "u1", 4)])
    shift = np.eye(4)
    shift[3, 0] = 8
    done = process_vertices(vertex, FVF.XYZB2 | FVF.LASTBETA_UBYTE4, {world_matrix(200): shift.ravel()})
    assert done.positions.tolist() == [[7, 2, 3]]
    assert done.normals is None


def test_a_fifth_beta_with_no_flag_holds_the_indices():
    vertex = np.array([((0, 0, 0), (0, 0, 0, 9), (0, 0, 0, 5))], [("p", "<f4", 3), ("w", "<f4", 4), ("i", "u1", 4)])
    matrices = random_matrices(np.random.default_rng(0), 6)
    np.testing.assert_allclose(process_vertices(vertex, FVF.XYZB5, matrices).positions[0], matrices[5, 3, :3], 1e-6)


def test_an_empty_buffer_gives_an_empty_one():
    assert process_vertices(b"", FVF.XYZB1 | FVF.NORMAL, {}).vertices.shape == (0, 24)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"mode": 2}, "D3DVBF_2WEIGHTS needs 2 of BLENDWEIGHT0"),
        ({"mode": 4}, "not a D3DVERTEXBLENDFLAGS"),
        ({"mode": 255}, "tweening needs 3 of POSITION1"),
        ({"indexed": True}, "LASTBETA"),
        ({"stride": 12}, "less than the 16 bytes"),
        ({"layout": FVF.XYZRHW}, "already transformed"),
        ({"layout": "D3DFVF_XYZ"}, "layout must be"),
        ({"streams": np.ones((3, 4))}, "64-bit floats"),
        ({"streams": [1.0, 2.0]}, "must be bytes or an array"),
        ({"transforms": np.eye(4) + np.eye(4, k=3)}, "for row vectors"),
        ({"transforms": [np.eye(4), np.eye(3)]}, "must be matrices"),
        ({"transforms": {1: np.eye(4)}}, r"world_matrix\(n\)"),
        ({"transforms": np.eye(3)}, r"each \(4, 4\)"),
        ({"transforms": np.zeros((257, 4, 4))}, "up to 256"),
    ],
)
def test_a_wrong_call_names_its_cause(change, message):
    with pytest.raises(UsageError, match=message):
        process_vertices(**{"streams": bytes(48), "layout": FVF.XYZB1, "transforms": {}} | change)


def test_a_buffer_that_is_cut_short_is_refused():
    with pytest.raises(OldbonesError, match="47 bytes is not a whole number of 16-byte vertices"):
        process_vertices(bytes(47), FVF.XYZB1, {})
