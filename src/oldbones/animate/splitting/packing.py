"""Choosing a draw for each triangle: the fewest draws first, then the fewest copies of vertices.

Palettes are grown greedily, a search then takes away as many as it can, and annealing shortens the borders between
the rest. Each step works on a bounded share of the mesh at a time, so the whole takes linear time.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from oldbones.animate.splitting.covering import MOST_PALETTES, Search, cover, holders_of, mark_subsets
from oldbones.animate.splitting.growing import cut_runs, grow_palettes
from oldbones.animate.splitting.lists import NONE, Lists, as_sets, distinct_rows, renumbered
from oldbones.animate.splitting.trimming import Graph, Packing, Schedule, anneal
from oldbones.arrays import Array, Ints

_SETS_AT_A_TIME = 8192
_WINDOWS_AT_FULL_EFFORT = 2
_SEARCHES, _SEARCH_STEPS, _FEWEST_STEPS = 6, 600, 20
_SEARCH_WORK = 1 << 19  # steps times sets
_SWEEPS, _FEWEST_SWEEPS = 150, 8
_ANNEALING_WORK = 1 << 20  # sweeps times items
_COLD = 0.2
_STRICT = 1e3

# The first heat and the least fine, in vertices of an average link. Roomy palettes gain from the hot, lenient rounds
# and tight ones from the strict. The last figure is `Schedule.herd_odds`.
type _Round = tuple[float, float, int]
_PATCH_ROUNDS = ((8, 2, 128), (6, 4, 128), (6, 10, 128), (4, _STRICT, 128), (2, _STRICT, 128))
_TRIANGLE_ROUNDS = ((1.5, _STRICT, 0),)


class Needs(NamedTuple):
    """The bones that triangles need. A patch is all the triangles that need the same ones."""

    sets: Array  # (S, n): distinct, padded with NONE
    patches: Array  # (T,): each triangle's set

    @staticmethod
    def of(triangles: Array, vertex_bones: Array) -> Needs:
        """`vertex_bones` is (V, k), with NONE where a weight is 0."""
        kinds, vertex_kinds = distinct_rows(np.sort(vertex_bones, axis=1))
        corners, triangle_kinds = distinct_rows(np.sort(vertex_kinds[triangles], axis=1))
        sets, patches = distinct_rows(as_sets(kinds[corners].reshape(len(corners), 3 * kinds.shape[1])))
        return Needs(sets, patches[triangle_kinds])

    def among(self, triangles: Array) -> Needs:
        """Of some triangles only, with their bones numbered from 0."""
        used, patches = renumbered(self.patches[triangles])
        return Needs(renumbered(self.sets[used])[1], patches)


def pack(triangles: Array, needs: Needs, size: int) -> Array:
    """(T,): a number for each triangle, the same for those that are drawn together."""
    if len(renumbered(needs.sets)[0]) <= size:
        return np.zeros(len(triangles), np.int32)
    homes = _grow(needs.sets, size)
    draws = homes[needs.patches]
    windows = homes.max() // MOST_PALETTES + 1
    effort = min(_WINDOWS_AT_FULL_EFFORT / windows, 1.0)
    for chosen in groups_of(draws * np.int64(windows) // (homes.max() + 1)):
        first = draws[chosen].min()
        draws[chosen] = first + _improve(triangles[chosen], needs.among(chosen), draws[chosen] - first, size, effort)
    return draws


def runs_of(rows: Array, most_values: int, most_rows: int) -> Ints:
    """A number for each row: the fewest runs, in order, within both limits."""
    used, numbers = renumbered(as_sets(rows))
    runs = np.empty(len(rows), np.int32)
    cut_runs(Lists.of_rows(numbers), most_values, most_rows, runs, np.full(len(used), NONE, np.int32))
    return runs


def groups_of(labels: Array) -> list[Array]:
    """The indices that have each label, in rising order of both."""
    order = labels.argsort(kind="stable")
    return np.split(order, np.flatnonzero(np.diff(labels[order])) + 1)


def _grow(sets: Array, size: int) -> Ints:
    homes, count = np.full(len(sets), NONE, np.int32), 0
    for start in range(0, len(sets), _SETS_AT_A_TIME):
        run = slice(start, start + _SETS_AT_A_TIME)
        bones, rows = renumbered(sets[run])
        lists, last_home = Lists.of_rows(rows), np.full(len(bones), NONE, np.int32)
        added = grow_palettes(lists, lists.inverted(len(bones)), size, homes[run], np.empty_like(homes[run]), last_home)
        homes[run] += count
        count += added
    return homes


def _improve(triangles: Array, needs: Needs, draws: Ints, size: int, effort: float) -> Ints:
    homes = np.empty(len(needs.sets), np.int32)
    homes[needs.patches] = draws
    homes = _fewer_palettes(needs.sets, homes, size, effort)
    if not homes.any():
        return homes[needs.patches]
    vertices, corners = renumbered(triangles)
    homes = _fewer_copies(_patch_graph(corners, len(vertices), needs), homes, size, _PATCH_ROUNDS, effort)
    return _fewer_copies(
        _triangle_graph(corners, len(vertices), needs), homes[needs.patches], size, _TRIANGLE_ROUNDS, effort
    )


def _fewer_palettes(sets: Array, homes: Ints, size: int, effort: float) -> Ints:
    bones, lists = int(sets.max()) + 1, Lists.of_rows(sets)
    is_subset = np.zeros(len(sets), bool)
    mark_subsets(lists, lists.inverted(bones), is_subset)
    widest = sets[~is_subset]
    palettes = np.full((homes.max() + 1, size), NONE, np.int32)
    for palette, chosen in zip(palettes, groups_of(homes), strict=True):
        used = renumbered(sets[chosen])[0]
        palette[: len(used)] = used
    steps = max(int(effort * min(_SEARCH_STEPS, _SEARCH_WORK // len(widest))), _FEWEST_STEPS)
    while (len(palettes) - 1) * size >= bones and (fewer := _without_one(widest, palettes, bones, steps)) is not None:
        palettes = fewer
        options = _options(sets, palettes, bones)
        homes = np.bitwise_count((options & -options) - 1).astype(np.int32)  # the lowest bit
    return homes


def _without_one(sets: Array, palettes: Ints, bones: int, steps: int) -> Ints | None:
    """Tries those first that are the only home of the fewest sets."""
    dependants = (_options(sets, palettes, bones)[:, None] == 1 << np.arange(len(palettes))).sum(axis=0)
    for turn, spare in enumerate(np.resize(dependants.argsort(kind="stable"), _SEARCHES)):
        search = Search.starting_from(np.delete(palettes, spare, axis=0), len(sets), bones)
        if cover(Lists.of_rows(sets), search, steps, _dice()[turn * steps :]):
            return search.palettes
    return None


def _options(sets: Array, palettes: Ints, bones: int) -> Array:
    """The palettes that hold each set, as bits."""
    options: Array = np.bitwise_and.reduce(np.append(holders_of(palettes, bones), -1)[sets], axis=1)
    return options


def _fewer_copies(graph: Graph, homes: Ints, size: int, rounds: Sequence[_Round], effort: float) -> Ints:
    sweeps = max(int(effort * min(_SWEEPS, _ANNEALING_WORK // len(homes))), _FEWEST_SWEEPS)
    link = graph.vertex_counts.mean() if len(graph.vertex_counts) else 1.0
    for turn, (heat, fine, herd_odds) in enumerate(rounds):
        schedule = Schedule(np.geomspace(heat * link, _COLD, sweeps), fine * link, _dice()[turn:], herd_odds)
        anneal(graph, Packing.of(graph, homes, size), schedule, np.empty_like(homes), homes)
    return homes


def _triangle_graph(corners: Array, vertices: int, needs: Needs) -> Graph:
    return Graph.of(needs.sets[needs.patches], Lists.of_rows(as_sets(corners)).inverted(vertices), np.ones(vertices))


def _patch_graph(corners: Array, vertices: int, needs: Needs) -> Graph:
    """Vertices that lie between the same patches become one link."""
    count = len(needs.sets)
    vertex, patch = np.divmod(np.unique(corners * np.int64(count) + needs.patches[:, None], sorted=True), count)
    # A sum of random tags tells sets of patches apart. A rare clash could only cost a few copies.
    signatures = np.zeros(vertices, np.int64)
    np.add.at(signatures, vertex, np.random.default_rng(0).integers(1 << 40, size=count)[patch])
    _, examples, sharing = np.unique(signatures, return_index=True, return_counts=True)
    is_border = np.bincount(vertex)[examples] > 1
    link_of = np.full(vertices, NONE)
    link_of[examples[is_border]] = np.arange(is_border.sum())
    kept = link_of[vertex] != NONE
    items = Lists.of_pairs(link_of[vertex[kept]], patch[kept], int(is_border.sum()))
    return Graph.of(needs.sets, items, sharing[is_border])


@cache
def _dice() -> Ints:
    """The same every time, so that the same mesh always splits alike."""
    return np.random.default_rng(0).integers(1 << 31, size=1 << 16, dtype=np.int32)
