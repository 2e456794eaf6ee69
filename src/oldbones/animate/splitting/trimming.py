"""Annealing that moves triangles, or patches of them, between draws so that fewer vertices are in more than one."""

from typing import NamedTuple

import numpy as np

from oldbones.animate.splitting.lists import Lists, members
from oldbones.arrays import Array, Doubles, Ints
from oldbones.jit import inline, kernel

_CROWDED = 64  # a vertex with more items round it than this is left as it falls
_LARGEST_HERD = 256
_ROLLS_TO_A_LEAP = 16
_FINE_GROWTH, _FINE_DECAY = 1.15, 0.99  # in a sweep


class Graph(NamedTuple):
    """Items, and the links between them. A link stands for the vertices that the same items share."""

    bones: Lists  # of each item
    users: Lists  # of each bone
    links: Lists  # of each item
    items: Lists  # of each link
    vertex_counts: Ints  # of each link

    @staticmethod
    def of(sets: Array, items: Lists, vertex_counts: Array) -> Graph:
        bones = Lists.of_rows(sets)
        users, links = bones.inverted(sets.max() + 1), items.inverted(len(sets))
        return Graph(bones, users, links, items, vertex_counts.astype(np.int32))


class Packing(NamedTuple):
    homes: Ints  # (N,): each item's draw
    uses: Ints  # (D, B): how many of a draw's items need each bone
    room: Ints  # (D,): free slots in each palette; below 0 while it is overfull
    fines: Doubles  # (D,): for each bone too many. It grows for as long as the palette is overfull

    @staticmethod
    def of(graph: Graph, homes: Ints, size: int) -> Packing:
        uses = np.zeros((homes.max() + 1, graph.bones.values.max() + 1), np.int32)
        np.add.at(uses, (homes[graph.bones.owners], graph.bones.values), np.int32(1))
        return Packing(
            homes.copy(), uses, (size - np.count_nonzero(uses, axis=1)).astype(np.int32), np.zeros(len(uses))
        )


class Schedule(NamedTuple):
    heats: Doubles  # of each sweep
    least_fine: float
    dice: Ints
    herd_odds: int  # of 256: how often an item takes along all in its draw that share one of its bones


@kernel
def anneal(graph: Graph, packing: Packing, schedule: Schedule, herd: Ints, best: Ints) -> int:
    """`best` gets the best homes that fit, though palettes may overflow meanwhile. Gives the vertices saved."""
    saved = most_saved = roll = 0
    _adjust_fines(packing, schedule)
    for sweep in range(len(schedule.heats)):
        for item in range(len(best)):
            roll = (roll + 3) % (len(schedule.dice) - 2)
            rolls = schedule.dice[roll : roll + 3]
            source, target = packing.homes[item], _propose(graph, packing, item, rolls[0], rolls[1])
            if target == source:
                continue
            herd[0] = item
            takes_herd = rolls[1] % 256 < schedule.herd_odds
            movers = herd[: _gather(graph, packing, item, rolls[0] >> 8, herd) if takes_herd else 1]
            copies, fines = 0, -_fines(packing, source, target)
            for mover in movers:
                copies += _added_copies(graph, packing.homes, mover, target)
                _move(members(graph.bones, mover), packing, mover, target)
            fines += _fines(packing, source, target)
            if copies + fines <= -schedule.heats[sweep] * np.log((rolls[2] + 1) / 2**31):
                saved -= copies
            else:
                for mover in movers:
                    _move(members(graph.bones, mover), packing, mover, source)
        if _adjust_fines(packing, schedule) and saved > most_saved:
            most_saved = saved
            for item in range(len(best)):
                best[item] = packing.homes[item]
    return most_saved


@inline
def _gather(graph: Graph, packing: Packing, item: int, roll: int, herd: Ints) -> int:
    """Moving them all frees a slot, which no move of one would."""
    bones, count = members(graph.bones, item), 0
    users = members(graph.users, bones[roll % len(bones)])
    if len(users) > _LARGEST_HERD:
        return 1
    for user in users:
        herd[count] = user
        count += packing.homes[user] == packing.homes[item]
    return count


@inline
def _propose(graph: Graph, packing: Packing, item: int, first_roll: int, second_roll: int) -> int:
    """Mostly a neighbour's draw; now and then any, so that a loose piece can move to make room."""
    links = members(graph.links, item)
    if not len(links) or first_roll % _ROLLS_TO_A_LEAP == 0:
        return _below(len(packing.room), second_roll)
    neighbours = members(graph.items, links[_below(len(links), first_roll)])
    return int(packing.homes[neighbours[_below(len(neighbours), second_roll)]])


@inline
def _below(count: int, roll: int) -> int:
    return int(np.int64(roll) * count >> 31)


@inline
def _added_copies(graph: Graph, homes: Ints, item: int, target: int) -> int:
    added = 0
    for link in members(graph.links, item):
        if len(members(graph.items, link)) <= _CROWDED:
            staying = waiting = False
            for other in members(graph.items, link):
                staying |= other != item and homes[other] == homes[item]
                waiting |= homes[other] == target
            added += graph.vertex_counts[link] * (int(staying) - int(waiting))
    return added


@inline
def _fines(packing: Packing, first: int, second: int) -> float:
    room, fines = packing.room, packing.fines
    return float(max(-room[first], 0) * fines[first] + max(-room[second], 0) * fines[second])


@inline
def _adjust_fines(packing: Packing, schedule: Schedule) -> bool:
    """True if every palette fits."""
    fits = True
    for draw in range(len(packing.room)):
        fits &= packing.room[draw] >= 0
        change = _FINE_GROWTH if packing.room[draw] < 0 else _FINE_DECAY
        packing.fines[draw] = max(packing.fines[draw] * change, schedule.least_fine)
    return fits


@inline
def _move(bones: Ints, packing: Packing, item: int, target: int) -> None:
    source, packing.homes[item] = packing.homes[item], target
    for bone in bones:
        packing.room[source] += packing.uses[source, bone] == 1
        packing.room[target] -= packing.uses[target, bone] == 0
        packing.uses[source, bone] -= 1
        packing.uses[target, bone] += 1
