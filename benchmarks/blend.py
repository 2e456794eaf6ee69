"""`oldbones.blend` beside NumPy: 4 bones a vertex, with normals, through the public call."""

import numpy as np
from harness import Row, best, main

import oldbones
from oldbones.animate.transforms import compose, unit

BONES = 64


def einsum_blend(positions, weights, indices, palette, normals):
    matrices = np.einsum("vk,vkc->vc", weights, palette[:, :3].reshape(-1, 12).take(indices, axis=0)).reshape(-1, 3, 4)
    moved = np.einsum("vij,vj->vi", matrices[:, :, :3], positions) + matrices[:, :, 3]
    turned = np.einsum("vij,vj->vi", matrices[:, :, :3], normals)
    return moved, turned / np.sqrt(np.einsum("vi,vi->v", turned, turned))[:, None]


def inputs(count):
    random = np.random.default_rng(count)
    rotations = unit(random.standard_normal((BONES, 4), np.float32) + np.float32([0, 0, 0, 3]))
    palette = compose(random.random((BONES, 3), np.float32), rotations, np.ones((BONES, 3), np.float32))
    weights = random.dirichlet(np.ones(4), count).astype(np.float32)
    indices = random.integers(0, BONES, (count, 4), np.uint8)
    positions, normals = random.standard_normal((2, count, 3), np.float32)
    return positions, weights, indices, palette, unit(normals)


def rows():
    for count in (10_000, 100_000, 1_000_000):
        given = inputs(count)
        np.testing.assert_allclose(oldbones.blend(*given), einsum_blend(*given), atol=1e-3)
        ours, theirs = best(lambda given=given: oldbones.blend(*given)), best(lambda given=given: einsum_blend(*given))
        yield Row(f"`blend`, {count:,} vertices", ours, "NumPy einsum", theirs, floor=15)


if __name__ == "__main__":
    main(rows)
