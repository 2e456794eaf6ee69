"""A search for palettes, so many and no more, such that every set of bones lies within one of them.

Each step forces a homeless set into the palette where that loses least. Sets that stay homeless grow heavier, which
leads the search out of dead ends. A set of palettes is the bits of one integer.
"""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from oldbones.animate.splitting.lists import NONE, Lists, members
from oldbones.arrays import Array, Bools, Ints
from oldbones.jit import inline, kernel

MOST_PALETTES = 62
_PROTECTED_STEPS = 2  # a bone that was just added is not taken straight out again
_PROHIBITIVE = 1 << 24


class Search(NamedTuple):
    palettes: Ints  # (P, size), padded with NONE
    holders: Array  # (B,): the palettes that hold each bone
    weights: Ints  # (S,)
    added_at: Ints  # (P, size): the step at which each slot was filled
    losses: Ints  # (P, B): the weight of the sets that would be homeless without this bone in this palette
    homeless: Ints  # (S,)
    prices: Ints  # (size,)

    @staticmethod
    def starting_from(palettes: Ints, sets: int, bones: int) -> Search:
        return Search(
            palettes.copy(),
            holders_of(palettes, bones),
            np.ones(sets, np.int32),
            np.full_like(palettes, -_PROTECTED_STEPS),
            np.zeros((len(palettes), bones), np.int32),
            np.empty(sets, np.int32),
            np.empty(palettes.shape[1], np.int32),
        )


def holders_of(palettes: Ints, bones: int) -> Array:
    holders = np.zeros(bones + 1, np.int64)  # NONE lands in the last
    np.bitwise_or.at(holders, palettes, 1 << np.arange(len(palettes))[:, None])
    return holders[:-1]


@kernel
def mark_subsets(sets: Lists, users: Lists, is_subset: Bools) -> None:
    """A set that lies within another needs no thought: it goes wherever that one does."""
    for index in range(len(is_subset)):
        own = members(sets, index)
        rarest = own[0]
        for bone in own:
            if len(members(users, bone)) < len(members(users, rarest)):
                rarest = bone
        for other in members(users, rarest):
            if len(members(sets, other)) > len(own) and _lies_within(own, members(sets, other)):
                is_subset[index] = True
                break


@inline
def _lies_within(small: Ints, large: Ints) -> bool:
    """Both are in the same order."""
    found = 0
    for bone in large:
        found += found < len(small) and small[found] == bone
    return found == len(small)


@kernel
def cover(sets: Lists, search: Search, steps: int, dice: Ints) -> bool:
    """Change `search.palettes` until they hold every set. False if the steps run out."""
    for step in range(steps):
        homeless = search.homeless[: _take_stock(sets, search)]
        if not len(homeless):
            return True
        wanted = members(sets, homeless[dice[step % len(dice)] % len(homeless)])
        best, least = 0, 1 << 62
        for turn in range(len(search.palettes)):
            palette = (turn + step) % len(search.palettes)
            cost = _make_room(search, palette, wanted, step, np.bool_(False))
            if cost < least + _total_weight(search, homeless):
                cost -= _gain(sets, search, palette, wanted, homeless)
                if cost < least:
                    best, least = palette, cost
        _make_room(search, best, wanted, step, np.bool_(True))
    return False


@inline
def _take_stock(sets: Lists, search: Search) -> int:
    """Fill in the losses and the homeless sets, and count those."""
    for palette in range(len(search.palettes)):
        for bone in search.palettes[palette]:
            search.losses[palette, bone] = 0
    count = 0
    for index in range(len(search.weights)):
        homes = -1
        for bone in members(sets, index):
            homes &= search.holders[bone]
        if homes == 0:
            search.homeless[count] = index
            search.weights[index] += 1
            count += 1
        elif homes & (homes - 1) == 0:
            for bone in members(sets, index):
                search.losses[trailing_zeros(homes), bone] += search.weights[index]
    return count


@inline
def _make_room(search: Search, palette: int, wanted: Ints, step: int, for_real: np.bool_) -> int:
    """The weight lost by putting the wanted bones in the palette's cheapest slots."""
    slots, prices, bit = search.palettes[palette], search.prices, 1 << palette
    for slot in range(len(slots)):
        is_new = step - search.added_at[palette, slot] < _PROTECTED_STEPS
        prices[slot] = -1 if slots[slot] == NONE else min(search.losses[palette, slots[slot]], _PROHIBITIVE)
        prices[slot] += _PROHIBITIVE * (is_new + 4 * _holds(wanted, slots[slot]))
    lost = 0
    for bone in wanted:
        if not search.holders[bone] & bit:
            slot = _least(prices)
            lost += prices[slot] + 1
            prices[slot] = 4 * _PROHIBITIVE
            if for_real:
                if slots[slot] != NONE:
                    search.holders[slots[slot]] &= ~bit
                slots[slot], search.added_at[palette, slot] = bone, step
                search.holders[bone] |= bit
    return lost


@inline
def _gain(sets: Lists, search: Search, palette: int, wanted: Ints, homeless: Ints) -> int:
    """The weight of the homeless sets that the palette would hold, with the wanted bones."""
    gained = 0
    for index in homeless:
        for bone in members(sets, index):
            if not (search.holders[bone] >> palette & 1 or _holds(wanted, bone)):
                break
        else:
            gained += search.weights[index]
    return gained


@inline
def _total_weight(search: Search, sets: Ints) -> int:
    total = 0
    for index in sets:
        total += search.weights[index]
    return total


@inline
def _holds(bones: Ints, wanted: int) -> bool:
    found = False
    for bone in bones:
        found |= bone == wanted
    return found


@inline
def _least(values: Ints) -> int:
    best = 0
    for index in range(1, len(values)):
        if values[index] < values[best]:
            best = index
    return best
