"""Many short lists of integers, end to end, as the kernels take them."""

from typing import NamedTuple

import numpy as np
from numba import njit

from oldbones.arrays import Array, Ints

NONE = -1  # pads a row


class Lists(NamedTuple):
    starts: Ints  # (N + 1,)
    values: Ints

    @staticmethod
    def of_rows(rows: Array) -> Lists:
        present = rows != NONE
        return Lists(_starts(present.sum(axis=1)), rows[present].astype(np.int32))

    @staticmethod
    def of_pairs(owners: Array, values: Array, count: int) -> Lists:
        order = owners.argsort(kind="stable")
        return Lists(_starts(np.bincount(owners, minlength=count)), values[order].astype(np.int32))

    @property
    def owners(self) -> Array:
        """The list that each value is in."""
        return np.arange(len(self.starts) - 1).repeat(np.diff(self.starts))

    def union(self, chosen: Array) -> Array:
        """The values that any of some lists holds."""
        firsts = self.starts[chosen]
        lengths = self.starts[chosen + 1] - firsts
        return np.unique(self.values[np.arange(lengths.sum()) + (firsts - _starts(lengths)[:-1]).repeat(lengths)])

    def inverted(self, count: int) -> Lists:
        """For each value below `count`, the lists that hold it."""
        return Lists.of_pairs(self.values, self.owners, count)


@njit(inline="always")  # type: ignore[untyped-decorator]
def members(lists: Lists, index: int) -> Ints:
    """Pasted into its caller, since a step that counts no references cannot return a slice."""
    return lists.values[lists.starts[index] : lists.starts[index + 1]]


def as_sets(rows: Array) -> Array:
    """Each row's distinct values, largest first, padded with NONE and no wider than need be."""
    ordered = np.sort(rows, axis=1)
    ordered[:, :-1][ordered[:, :-1] == ordered[:, 1:]] = NONE
    ordered.sort(axis=1)
    return ordered[:, ::-1][:, : max(int((ordered != NONE).any(axis=0).sum()), 1)]


def distinct_rows(rows: Array) -> tuple[Array, Array]:
    """The distinct rows in order, and which of them each row is. Far quicker than `np.unique` along an axis."""
    keys, bound = np.zeros(len(rows), np.int64), 1
    base = int(rows.max(initial=0)) + 2
    for column in rows.T:
        if bound * base >= 1 << 63:
            keys, bound = np.unique_inverse(keys).inverse_indices, len(rows)
        keys, bound = keys * base + (column + 1), bound * base
    found, numbers = np.unique_inverse(keys)
    examples = np.empty(len(found), np.intp)
    examples[numbers] = np.arange(len(rows))
    return rows[examples], numbers


def renumbered(rows: Array) -> tuple[Array, Array]:
    """The values in use, and the rows as indices into those. NONE stays."""
    used, numbers = np.unique_inverse(rows)
    padded = int(used.size > 0 and used[0] == NONE)
    return used[padded:], (numbers - padded).astype(np.int32)


def _starts(lengths: Array) -> Ints:
    starts: Ints = np.cumulative_sum(lengths, dtype=np.int32, include_initial=True)
    return starts
