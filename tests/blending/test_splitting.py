import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.corpus import corpus_file
from support.skins import blended, cloth, first_fit, random_matrices

import oldbones
from oldbones.animate.splitting.draws import largest_error, split_palette


def soup(seed, bones, slots):
    """Triangles between random vertices, with zero weights and repeated bones."""
    random = np.random.default_rng(seed)
    weights = random.random((40, slots)) * (random.random((40, slots)) < 0.6)
    weights[np.arange(40), random.integers(0, slots, 40)] += 0.1
    weights /= weights.sum(axis=1, keepdims=True)
    return random.integers(0, 40, (60, 3)), weights, random.integers(0, bones, (40, slots)), random.random((40, 3))


def assert_whole(split, triangles, size, influences=4):
    order = np.concatenate([draw.source_triangles for draw in split.draws])
    assert sorted(order) == list(range(len(triangles)))
    for draw in split.draws:
        np.testing.assert_array_equal(draw.vertices[draw.triangles], triangles[draw.source_triangles])
        np.testing.assert_allclose(draw.weights.sum(axis=1), 1, atol=1e-5)
        assert 0 <= draw.indices.min() <= draw.indices.max() < len(draw.joints) <= size
        assert draw.weights.shape[1] <= influences
    assert split.duplicated_vertices == sum(len(draw.vertices) for draw in split.draws) - len(np.unique(triangles))
    return order


def posed(draw, positions, matrices):
    return blended(positions[draw.vertices], draw.weights, draw.indices, matrices[draw.joints])


@given(st.integers(0, 1 << 32), st.integers(1, 60), st.integers(1, 4), st.integers(0, 20), st.booleans(), st.booleans())
def test_a_split_mesh_poses_as_the_whole_one_does(seed, bones, slots, spare, implied, keep_order):
    triangles, weights, indices, positions = soup(seed, bones, slots)
    size, matrices = 3 * slots + spare, random_matrices(np.random.default_rng(seed), bones)
    split = split_palette(triangles, weights[:, : slots - implied], indices, size, keep_order=keep_order)
    order = assert_whole(split, triangles, size)
    assert split.lost_weight == 0
    assert not keep_order or (np.diff(order) == 1).all()
    whole = blended(positions, weights, indices, matrices)
    for draw in split.draws:
        np.testing.assert_allclose(posed(draw, positions, matrices), whole[draw.vertices], atol=1e-5)
        every_slot = np.broadcast_to(draw.joints, draw.slot_weights().shape)
        without_indices = blended(positions[draw.vertices], draw.slot_weights(), every_slot, matrices)
        np.testing.assert_allclose(without_indices, whole[draw.vertices], atol=1e-5)


@given(st.integers(0, 1 << 32), st.integers(2, 8), st.integers(1, 4), st.integers(1, 7))
def test_dropping_opens_no_cracks_and_reports_its_error(seed, size, influences, slots):
    triangles, weights, indices, positions = soup(seed, 30, slots)
    # Every vertex gets a twin, as along a seam.
    triangles = triangles + 40 * np.random.default_rng(seed).integers(0, 2, triangles.shape)
    weights, indices, positions = (np.concatenate([array] * 2) for array in (weights, indices, positions))
    matrices = random_matrices(np.random.default_rng(seed), 30)
    split = split_palette(triangles, weights, indices, size, influences=influences, positions=positions)
    assert_whole(split, triangles, size, influences)

    vertices = np.concatenate([draw.vertices for draw in split.draws])
    points = np.concatenate([posed(draw, positions, matrices) for draw in split.draws])
    welded = np.empty((40, 3))
    welded[vertices % 40] = points
    np.testing.assert_allclose(points, welded[vertices % 40], atol=1e-6)
    worst = np.linalg.norm(points - blended(positions, weights, indices, matrices)[vertices], axis=1).max()
    assert largest_error(split.draws, positions, weights, indices, matrices.mT) == pytest.approx(worst, abs=1e-4)
    assert (split.lost_weight > 0) == (worst > 1e-5)


def test_the_heaviest_influences_are_kept_and_renormalised():
    split = split_palette([[0, 0, 0]], [[0.1, 0.5, 0.1, 0.3]], [[4, 5, 6, 7]], 8, influences=2)
    (draw,) = split.draws
    assert draw.joints[draw.indices].tolist() == [[5, 7]]
    np.testing.assert_allclose(draw.weights, [[0.625, 0.375]])
    assert split.lost_weight == pytest.approx(0.2)


def test_a_crowded_triangle_loses_the_bone_that_matters_least():
    split = split_palette([[0, 1, 2]], [[0.6, 0.4], [0.95, 0.05], [0.7, 0.3]], [[0, 1], [0, 2], [1, 3]], 3)
    assert split.draws[0].joints.tolist() == [0, 1, 3]
    assert split.lost_weight == pytest.approx(0.05)


def test_loose_pieces_are_packed_perfectly_where_first_fit_is_not():
    sizes = [3, 3, 3, 7, 7, 7]  # chains of so many bones: each palette of ten must take one of each
    firsts = np.cumsum([0, *sizes[:-1]])
    triangles = np.array(
        [[a, a + 1, a + 2] for first, size in zip(firsts, sizes, strict=True) for a in range(first, first + size - 2)]
    )
    weights, indices = np.ones((30, 1)), np.arange(30)[:, None]
    split = split_palette(triangles, weights, indices, 10)
    assert (len(split.draws), split.duplicated_vertices) == (3, 0)
    assert first_fit(triangles, weights, indices, 10)[0] == 4


def test_a_mesh_of_many_palettes_is_worked_on_in_shares():
    triangles, weights, indices, _ = cloth(60, 400, influences=2)
    split = split_palette(triangles, weights, indices, 6)
    assert_whole(split, triangles, 6)
    assert 62 < len(split.draws) < first_fit(triangles, weights, indices, 6)[0]


@pytest.mark.parametrize(("vertices", "count"), [(50, 1000), (1000, 30), (3, 1000)])
def test_draws_keep_within_the_limits_of_an_index_buffer(vertices, count):
    triangles, weights, indices, _ = cloth(12, 8)
    split = split_palette(triangles, weights, indices, 12, most_vertices=vertices, most_triangles=count)
    assert_whole(split, triangles, 12)
    assert all(len(draw.vertices) <= vertices and len(draw.triangles) <= count for draw in split.draws)


@pytest.mark.parametrize("name", ["tiny.x", "dwarf.x", "Hobgoblin.M2", "Jaina.m2"])
@pytest.mark.parametrize("size", [12, 21])
def test_real_meshes_split_no_worse_than_by_first_fit(name, size):
    mesh = oldbones.load(corpus_file(name)).mesh
    skin = mesh.triangles, mesh.weights, mesh.joints, size
    split = split_palette(*skin)
    assert_whole(split, mesh.triangles, size)
    assert (len(split.draws), split.duplicated_vertices) <= first_fit(*skin)


def test_stored_weights_that_pass_one_by_rounding_imply_nothing():
    (draw,) = split_palette([[0, 0, 0]], [[0.333334] * 3], [[1, 2, 3, 255]], 3).draws
    assert draw.joints.tolist() == [1, 2, 3]


def test_no_triangles_make_no_draws():
    assert split_palette(np.empty((0, 3), int), np.ones((2, 1)), [[0], [1]], 1) == ([], 0, 0)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"size": 0}, "at least one matrix"),
        ({"size": 1}, "joins two bones"),
        ({"triangles": [[0, 1, 3]]}, "from 0 to 3, among 3"),
        ({"triangles": [0, 1, 2]}, r"\(T, 3\)"),
        ({"weights": [[1], [np.nan], [1]]}, "finite"),
        ({"weights": [[1], [0], [1]]}, "vertex 1 sum to 0"),
        ({"weights": np.full((3, 1), 255, np.uint8)}, "sum to 255"),
        ({"weights": [[1, 0]] * 3}, "weights must be"),
        ({"indices": [[0], [-1], [2]]}, "negative"),
        ({"positions": [[0, 0, 0]]}, "positions must be"),
    ],
)
def test_a_wrong_call_names_its_cause(change, message):
    call = {"triangles": [[0, 1, 2]], "weights": [[1]] * 3, "indices": [[0], [1], [2]], "size": 4} | change
    with pytest.raises(oldbones.UsageError, match=message):
        split_palette(**call)
