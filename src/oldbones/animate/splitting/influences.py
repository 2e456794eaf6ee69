"""Dropping the lightest influences, where a vertex or a triangle has more bones than a device can take."""

from typing import NamedTuple

import numpy as np

from oldbones.animate.splitting.lists import NONE, Lists, as_sets, distinct_rows, renumbered
from oldbones.arrays import Array, Floats, Ints
from oldbones.errors import UsageError


class Influences(NamedTuple):
    weights: Floats  # (V, k), heaviest first
    bones: Ints  # (V, k), each once in a row; NONE where the weight is 0
    lost: Floats  # (V,): the share of each vertex's weight that was dropped

    @staticmethod
    def of(weights: Array, indices: Array) -> Influences:
        """A bone that a vertex names twice becomes one influence."""
        shares, bones = weights.astype(np.float32), indices.astype(np.int32)
        for later in range(1, shares.shape[1]):
            for earlier in range(later):
                repeated = np.flatnonzero((bones[:, earlier] == bones[:, later]) & (shares[:, later] != 0))
                shares[repeated, earlier] += shares[repeated, later]
                shares[repeated, later] = 0
        return _tidied(shares, bones, np.zeros(len(shares), np.float32))

    def heaviest(self, most: int) -> Influences:
        """With no more than so many on a vertex."""
        if self.weights.shape[1] <= most:
            return self
        return self._keeping(np.broadcast_to(np.arange(self.weights.shape[1]) < most, self.weights.shape))

    def fitted(self, triangles: Array, size: int, positions: Array | None = None) -> Influences:
        """With no more than `size` on a triangle. Vertices that share a position and weights stay together."""
        if size >= 3 * self.weights.shape[1] or not len(_overfull(self.bones, triangles, size)):
            return self
        if size < 2:
            raise UsageError("a palette of one matrix cannot draw a triangle that joins two bones")
        originals = np.arange(len(self.bones)) if positions is None else self._originals(positions)
        fitted, welded = self._of_vertices(originals), originals[triangles]
        neighbours, suspects = Lists.of_rows(welded).inverted(len(originals)), welded
        # A change can crowd the next triangle, so it may spread far: each round looks only where the last one was.
        while len(overfull := _overfull(fitted.bones, suspects, size)):
            vertices, corners = renumbered(suspects[overfull])
            fitted._overwrite(vertices, fitted._of_vertices(vertices)._relieve(corners))
            suspects = welded[neighbours.union(vertices)]
        return _tidied(*fitted._of_vertices(originals))

    def _of_vertices(self, vertices: Array) -> Influences:
        return Influences(self.weights[vertices], self.bones[vertices], self.lost[vertices])

    def _overwrite(self, vertices: Array, changed: Influences) -> None:
        width = changed.weights.shape[1]
        self.weights[vertices], self.bones[vertices], self.lost[vertices] = 0, NONE, changed.lost
        self.weights[vertices, :width], self.bones[vertices, :width] = changed.weights, changed.bones

    def _originals(self, positions: Array) -> Array:
        """For each vertex, the one that stands for all its copies along a seam."""
        exact = np.hstack([positions + 0.0, self.weights], dtype=np.float32).view(np.uint32)
        kinds = distinct_rows(np.hstack([exact, self.bones], dtype=np.int64))[1]
        examples = np.empty(len(kinds), np.intp)
        examples[kinds] = np.arange(len(kinds))
        return examples[kinds]

    def _relieve(self, triangles: Array) -> Influences:
        """Take one bone from each triangle: the one that matters least to any of its corners."""
        bones = self.bones[triangles].reshape(len(triangles), -1)
        stakes = np.abs(self.weights[triangles])
        stakes[:, :, 0] = np.inf  # a vertex keeps its heaviest
        stakes = stakes.reshape(bones.shape)
        for slot in range(bones.shape[1]):
            stakes[:, slot] = np.where(bones == bones[:, slot, None], stakes, 0).max(axis=1)
        stakes[bones == NONE] = np.inf
        can_drop = np.isfinite(stakes.min(axis=1))
        if not can_drop.any():
            return self._rebound(triangles)
        lightest = np.take_along_axis(bones, stakes.argmin(axis=1, keepdims=True), axis=1)[can_drop]
        rows, corners, slots = (self.bones[triangles[can_drop]] == lightest[:, :, None]).nonzero()
        kept = np.ones(self.bones.shape, bool)
        kept[triangles[can_drop][rows, corners], slots] = False
        return self._keeping(kept)

    def _rebound(self, triangles: Array) -> Influences:
        """Each corner leads with a bone of its own, so the one with the last bone leaves it for the next before."""
        order = self.bones[triangles, 0].argsort(axis=1)
        _, middle, last = np.take_along_axis(triangles, order, axis=1).T
        weights, bones, lost = self.weights.copy(), self.bones.copy(), self.lost.copy()
        bones[last, 0] = self.bones[middle, 0]
        lost[last] = 1 - (1 - lost[last]) * (self.weights[last] * (self.bones[last] == bones[last, :1])).sum(axis=1)
        weights[last] = np.arange(weights.shape[1]) == 0
        return _tidied(weights, bones, lost)

    def _keeping(self, kept: Array) -> Influences:
        weights, lost = self.weights * kept, self.lost.copy()
        changed = (weights != self.weights).any(axis=1)
        share = weights[changed].sum(axis=1) / self.weights[changed].sum(axis=1)
        weights[changed] /= share[:, None]
        lost[changed] = 1 - (1 - lost[changed]) * share
        return _tidied(weights, self.bones, lost)


def _tidied(weights: Floats, bones: Ints, lost: Floats) -> Influences:
    if (weights[:, 1:] > weights[:, :-1]).any():
        order = (-weights).argsort(axis=1, kind="stable")
        weights, bones = np.take_along_axis(weights, order, axis=1), np.take_along_axis(bones, order, axis=1)
    width = max(int(weights.any(axis=0).sum()), 1)
    return Influences(weights[:, :width], np.where(weights > 0, bones, np.int32(NONE))[:, :width], lost)


def _overfull(bones: Ints, triangles: Array, size: int) -> Array:
    sets = as_sets(bones[triangles].reshape(len(triangles), 3 * bones.shape[1]))
    return np.flatnonzero((sets != NONE).sum(axis=1) > size)
