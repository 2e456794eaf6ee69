"""Random skinned meshes, the blending formula in float64, and the plainest way to split a palette."""

import numpy as np


def random_matrices(random, count):
    """For row vectors, with shear and uneven scale, and far from flat."""
    matrices = np.tile(np.eye(4), (count, 1, 1))
    turns = np.linalg.qr(random.standard_normal((2, count, 3, 3))).Q
    matrices[:, :3, :3] = turns[0] * random.uniform(0.7, 1.5, (count, 1, 3)) @ turns[1]
    matrices[:, 3, :3] = random.standard_normal((count, 3))
    return matrices


def blended(positions, weights, indices, matrices):
    """sum(w[i] * p * M[index[i]]), for row vectors."""
    points = np.hstack([positions, np.ones((len(positions), 1))])
    return np.einsum("vk,vi,vkij->vj", np.asarray(weights, float), points, matrices[indices])[:, :3]


def cloth(side, bones, influences=4, seed=0):
    """(triangles, weights, indices, positions) of a square grid, each vertex weighted to its nearest bones."""
    random = np.random.default_rng(seed)
    points = np.mgrid[:side, :side].reshape(2, -1).T / side
    corner = np.arange(side * side).reshape(side, side)[:-1, :-1].reshape(-1, 1)
    triangles = (corner + np.array([0, 1, side, 1, side + 1, side])).reshape(-1, 3)
    centers = random.random((bones, 2))
    indices, weights = [], []
    for block in np.array_split(points, len(points) // 4096 + 1):
        distances = np.linalg.norm(block[:, None] - centers, axis=2)
        indices.append(distances.argsort(axis=1)[:, :influences])
        weights.append(1 / (np.take_along_axis(distances, indices[-1], axis=1) + 0.01) ** 2)
    weights = np.concatenate(weights)
    positions = np.pad(points, ((0, 0), (0, 1)))
    return triangles, weights / weights.sum(axis=1, keepdims=True), np.concatenate(indices), positions


def first_fit(triangles, weights, indices, size):
    """(draws, duplicated vertices) when each triangle in turn joins the first palette that has room."""
    bones = [frozenset(row[shares > 0].tolist()) for shares, row in zip(weights, indices, strict=True)]
    draws = []
    for corners in triangles.tolist():
        needed = frozenset().union(*(bones[corner] for corner in corners))
        if not (home := next((draw for draw in draws if len(draw[0] | needed) <= size), None)):
            draws.append(home := (set(), set()))
        home[0].update(needed)
        home[1].update(corners)
    return len(draws), sum(len(vertices) for _, vertices in draws) - len(np.unique(triangles))
