"""First packings: palettes grown one set of bones at a time, and runs of triangles kept in order."""

from oldbones.animate.splitting.lists import NONE, Lists, members
from oldbones.arrays import Ints
from oldbones.jit import inline, kernel

_MORE_THAN_A_SET = 1 << 16


@kernel
def grow_palettes(sets: Lists, users: Lists, size: int, homes: Ints, lacking: Ints, last_home: Ints) -> int:
    """Give each set a palette in `homes`, and count the palettes. `homes` and `last_home` start as NONE.

    A palette starts from the last set that is left, which has the outermost bones, and then takes whichever set adds
    the fewest bones to it.
    """
    count = 0
    for seed in range(len(homes) - 1, -1, -1):
        if homes[seed] != NONE:
            continue
        for index in range(seed + 1):
            lacking[index] = len(members(sets, index))
        chosen, room = seed, size
        while chosen != NONE:
            room -= lacking[chosen]
            homes[chosen] = count
            for bone in members(sets, chosen):
                if last_home[bone] != count:
                    last_home[bone] = count
                    _credit(members(users, bone), count, homes, lacking)
            chosen = _cheapest(sets, homes[:seed], lacking, room)
        count += 1
    return count


@inline
def _credit(sets: Ints, palette: int, homes: Ints, lacking: Ints) -> None:
    for index in sets:
        lacking[index] -= 1
        if lacking[index] == 0 and homes[index] == NONE:
            homes[index] = palette


@inline
def _cheapest(sets: Lists, homes: Ints, lacking: Ints, room: int) -> int:
    """Of equals, the one that shares the most with the palette."""
    best, least = NONE, room * _MORE_THAN_A_SET
    for index in range(len(homes)):
        cost = lacking[index] * _MORE_THAN_A_SET - len(members(sets, index))
        if homes[index] == NONE and cost <= least:
            best, least = index, cost
    return best


@kernel
def cut_runs(needs: Lists, most_needs: int, most_items: int, runs: Ints, last_run: Ints) -> None:
    """Cut items, in order, into the fewest runs that each need so many values at most. `last_run` starts as NONE."""
    run = held = items = 0
    for item in range(len(runs)):
        added = 0
        for value in members(needs, item):
            added += last_run[value] != run
        if held + added > most_needs or items == most_items:
            run, held, items = run + 1, 0, 0
        for value in members(needs, item):
            held += last_run[value] != run
            last_run[value] = run
        runs[item] = run
        items += 1
