"""`blend` against the formula in float64."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import oldbones


def random_job(seed, count, slots, rigid, bones=7):
    random = np.random.default_rng(seed)
    palette = np.tile(np.eye(4), (bones, 1, 1))
    axes = np.eye(3) + random.uniform(-0.3, 0.3, (bones, 3, 3))
    turns, upper = np.linalg.qr(axes)
    palette[:, :3, :3] = turns * np.sign(upper.diagonal(axis1=1, axis2=2))[:, None] if rigid else axes
    palette[:, :3, 3] = random.normal(size=(bones, 3))
    weights, indices = random.dirichlet(np.ones(slots), count), random.integers(0, bones, (count, slots))
    return random.normal(size=(count, 3)), weights, indices, palette, random.normal(size=(count, 3))


def formula(positions, weights, indices, palette, normals):
    axes, shifts = palette[:, :3, :3], palette[:, :3, 3]
    moved = np.einsum("vk,vki->vi", weights, np.matvec(axes[indices], positions[:, None]) + shifts[indices])
    turned = np.einsum("vk,vki->vi", weights, np.matvec(np.linalg.inv(axes).mT[indices], normals[:, None]))
    return moved, turned / np.linalg.norm(turned, axis=1, keepdims=True)


@given(st.integers(0, 999), st.sampled_from([0, 1, 2, 9, 513, 1100]), st.integers(1, 8), st.booleans(), st.booleans())
def test_matches_the_formula(seed, count, slots, rigid, implied):
    positions, weights, indices, palette, normals = job = random_job(seed, count, slots, rigid)
    stored = weights[:, :-1] if implied else weights
    np.testing.assert_allclose(oldbones.blend(positions, stored, indices, palette, normals), formula(*job), atol=1e-5)
    without_normals = oldbones.blend(positions, stored, indices, palette)
    np.testing.assert_allclose(without_normals.positions, formula(*job)[0], atol=1e-5)
    assert without_normals.normals is None


@pytest.mark.parametrize("threads", [1, 2, 5])
@pytest.mark.parametrize("implied", [0, 1])
def test_large_input_on_any_number_of_threads(threads, implied):
    positions, weights, indices, palette, normals = job = random_job(1, 70_001, 4, rigid=True)
    posed = oldbones.blend(positions, weights[:, : 4 - implied], np.uint8(indices), palette, normals, threads=threads)
    np.testing.assert_allclose(posed, formula(*job), atol=1e-5)
    assert posed.positions.dtype == np.float32


def test_threads_do_not_change_a_bit():
    job = random_job(2, 70_001, 4, rigid=True)
    np.testing.assert_array_equal(oldbones.blend(*job, threads=1), oldbones.blend(*job, threads=3))


def test_a_flattened_bone_still_gives_a_normal():
    posed = oldbones.blend([[1, 2, 3]], [[1]], [[0]], [np.diag([1, 0, 1, 1])], [[0.6, 0.8, 0]])
    np.testing.assert_allclose(posed, [[[1, 0, 3]], [[0, 1, 0]]], atol=1e-6)


@pytest.mark.parametrize("stray", [1, 255, -1, 2**40])
def test_a_stray_index_is_refused_unless_it_has_no_weight(stray):
    assert oldbones.blend([[1, 2, 3]], [[1, 0]], [[0, stray]], [np.eye(4)]).positions.tolist() == [[1, 2, 3]]
    with pytest.raises(oldbones.OldbonesError, match="palette of 1"):
        oldbones.blend([[1, 2, 3]], [[0.5]], [[0, stray]], [np.eye(4)])


@pytest.mark.parametrize(
    ("argument", "wrong"),
    [(0, np.zeros((5, 2))), (1, np.zeros((5, 2))), (2, np.zeros((5, 4))), (3, np.eye(4)), (4, np.zeros((4, 3)))],
)
def test_wrong_shapes_are_named(argument, wrong):
    job = list(random_job(0, 5, 4, rigid=True))
    job[argument] = wrong
    with pytest.raises(oldbones.UsageError, match=["positions", "weights", "indices", "palette", "normals"][argument]):
        oldbones.blend(*job)
