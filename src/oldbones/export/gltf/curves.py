"""Tracks restated as glTF plays them: steps, straight lines and slerps, over exactly the length of a clip.

All the clips are worked on at once. Until the last step, a key is a time and a place among the source's keys:
place 7.25 is a quarter of the way from key 7 to key 8. The one sampler then gives the values there.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from oldbones import limits
from oldbones.animate.sampling import Times, sample
from oldbones.animate.transforms import normalize_quaternions
from oldbones.arrays import Array, Bools, Doubles, Floats
from oldbones.export.floats import finite
from oldbones.model import Interpolation, Tracks

FRAMES_A_SECOND = 30  # where motion has to be sampled
_WIDEST_NLERP = 0.3  # radians between quaternions; slerp then strays from nlerp by under 0.05 degrees
_TURN_ERROR = 1e-3  # radians
_MOST_PIECES = 256
_SAME = 1e-6


class Curves(NamedTuple):
    """N curves, with their K keys end to end. Each starts at 0, ends with its clip, and repeats no time."""

    starts: Array  # (N + 1,)
    times: Floats  # (K,)
    values: Floats  # (K, C)
    stepped: Bools  # (N,)


class Budget:
    """The frames that an export adds to a model's keys. A few keys can ask for any number, so spend them first."""

    def __init__(self, origin: str) -> None:
        self._origin, self._spent = origin, 0.0

    def spend(self, frames: float) -> None:
        self._spent += frames
        limits.BAKED_FRAMES.check(self._spent, self._origin)


class _Keys(NamedTuple):
    counts: Array  # (N,), each at least 1
    times: Doubles
    places: Doubles


class Bank:
    """One channel of every clip. `tracks` holds one clip's after another. Arrays over them are (clips, tracks)."""

    def __init__(self, tracks: Sequence[Tracks], durations: Doubles, budget: Budget) -> None:
        self._tracks, self._durations, self._budget = tracks, durations, budget
        self.counts = self._by_clip([bank.key_counts for bank in tracks]).astype(np.intp)
        self._firsts = _starts(self.counts.ravel())[:-1].reshape(self.counts.shape)
        self._times = np.concatenate([*(bank.times for bank in tracks), np.zeros(self.counts.size)])
        # A track with no keys gets its default as one, from the end of the values.
        self._values = np.concatenate([*(bank.values for bank in tracks), *(bank.defaults for bank in tracks)])
        defaults = np.arange(len(self._values) - self.counts.size, len(self._values)).reshape(self.counts.shape)
        self._kinds = self._by_clip([bank.interpolations for bank in tracks])
        self.moves = self._moving()
        self._firsts = np.where(self.counts > 0, self._firsts, defaults)
        self.periods = np.where(self.moves, self._by_clip([bank.periods for bank in tracks]), -1.0)

    def hold(self, tracks: Bools, values: Floats) -> None:
        """Give these tracks, which have no keys, other defaults. `values` is (tracks, C)."""
        self._values[self._firsts[tracks]] = values.take(tracks.nonzero()[1], axis=0)

    @cached_property
    def changes(self) -> Bools:
        """(tracks,): which are ever other than at the start of the first clip."""
        return self.departs_from(self._values[self._firsts[0]])

    def departs_from(self, expected: Floats) -> Bools:
        """(tracks,): which are ever other than `expected`, which is (tracks, C)."""
        firsts = self._values.take(self._firsts, axis=0)
        lowest, highest, wanted = (values.astype(np.float64) for values in (firsts.min(0), firsts.max(0), expected))
        strays = np.maximum(wanted - lowest, highest - wanted).max(axis=1)
        departs: Bools = self.moves.any(axis=0) | (strays > _SAME * np.abs(wanted).max(axis=1))
        return departs

    def first_values(self, tracks: Array) -> Floats:
        return _normalized(self._values[self._firsts[0, tracks]])

    def curves(self, tracks: Array) -> Curves:
        """A curve for each of these tracks in the first clip, then in the second, and so on."""
        counts = np.where(self.moves, self.counts, 1)[:, tracks].ravel()
        kinds, periods = self._kinds[:, tracks].ravel(), self.periods[:, tracks].ravel()
        ends = self._durations.repeat(len(tracks))
        keys = self._subdivide(counts, runs(self._firsts[:, tracks].ravel(), counts), kinds)
        if (periods >= 0).any():
            keys = self._unroll(_cut(keys, np.where(periods >= 0, periods, ends)), periods, ends)
        keys = _separate(_cut(keys, ends))
        starts = _starts(keys.counts)
        values = self._values_at(keys.places, starts, kinds)
        stepped = (kinds == Interpolation.STEP) & (counts > 1)
        return Curves(starts, keys.times.astype(np.float32), _normalized(values), stepped)

    def _by_clip(self, arrays: list[Array]) -> Array:
        return np.concatenate(arrays).reshape(len(self._durations), -1)

    def _moving(self) -> Bools:
        width = self._values.shape[1]
        flat = self._values.ravel()
        changes = np.append(flat[width:] != flat[:-width], [False] * (width + 1))
        spans = np.array([self._firsts.ravel(), (self._firsts + np.maximum(self.counts - 1, 0)).ravel()]).T.ravel()
        changing = np.logical_or.reduceat(changes, spans * width)[::2].reshape(self.counts.shape)
        moving: Bools = (changing | _is_spline(self._kinds)) & (self.counts > 1)
        return moving

    @cached_property
    def _cosines(self) -> Floats:
        """Of the angle from each rotation to the next."""
        cosines: Floats = np.einsum("ki,ki->k", self._values[:-1], self._values[1:])
        return cosines

    def _subdivide(self, counts: Array, chosen: Array, kinds: Array) -> _Keys:
        """The chosen keys, and more where glTF would take another path between two."""
        keys = _Keys(counts, self._times.take(chosen), chosen.astype(np.float64))
        is_nlerp, is_spline = kinds == Interpolation.NLERP, _is_spline(kinds)
        if not (is_nlerp.any() or is_spline.any()):
            return keys
        starts, strays = _starts(counts), is_spline.repeat(counts)
        if is_nlerp.any():
            strays |= is_nlerp.repeat(counts) & (self._cosines.take(chosen, mode="clip") < np.cos(_WIDEST_NLERP))
        strays[starts[1:] - 1] = False
        firsts = strays.nonzero()[0]
        gaps, turns = keys.times[firsts + 1] - keys.times[firsts], is_nlerp[starts.searchsorted(firsts, "right") - 1]
        wanted = gaps * FRAMES_A_SECOND
        if turns.any():
            wanted[turns] = _nlerp_pieces(self._cosines[chosen[firsts[turns]]]) * (gaps[turns] > 0)
        added = np.ceil(wanted).clip(1, _MOST_PIECES).astype(np.intp) - 1
        self._budget.spend(int(added.sum()))
        before, amounts = firsts.repeat(added), runs(np.ones_like(added), added) / (added + 1).repeat(added)
        return _Keys(
            counts + np.diff(before.searchsorted(starts)),
            np.insert(keys.times, before + 1, keys.times[before] + gaps.repeat(added) * amounts),
            np.insert(keys.places, before + 1, keys.places[before] + amounts),
        )

    def _unroll(self, keys: _Keys, periods: Doubles, ends: Doubles) -> _Keys:
        """Repeat each global loop until its clip is over."""
        laps = np.maximum(np.ceil(np.divide(ends, periods, out=np.ones(len(ends)), where=periods > 0)), 1)
        self._budget.spend(((laps - 1) * keys.counts).sum())
        laps = laps.astype(np.intp)
        counts = keys.counts.repeat(laps)
        chosen = runs(_starts(keys.counts)[:-1].repeat(laps), counts)
        delays = runs(np.zeros_like(laps), laps) * periods.repeat(laps)
        return _Keys(keys.counts * laps, keys.times.take(chosen) + delays.repeat(counts), keys.places.take(chosen))

    def _values_at(self, places: Doubles, starts: Array, kinds: Array) -> Floats:
        earlier: Array = places.astype(np.intp)
        values: Floats = self._values.take(earlier, axis=0)
        between = (places != earlier).nonzero()[0]
        if len(between):
            pairs: Array = (earlier[between, None] + [0, 1]).ravel()
            # Each becomes a track of its two keys, timed so that the place to sample is at 0.
            brackets = Tracks(
                starts=np.arange(0, len(pairs) + 1, 2, dtype=np.int32),
                times=pairs - places[between].repeat(2),
                values=self._values[pairs],
                interpolations=kinds[starts.searchsorted(between, side="right") - 1],
                periods=np.full(len(between), -1.0),
                defaults=values[between],
                tangents=self._tangents(pairs),
            )
            values[between] = finite(sample(brackets, Times.exactly(0.0))[0])
        return values

    def _tangents(self, keys: Array) -> Floats | None:
        if all(bank.tangents is None for bank in self._tracks):
            return None
        none = np.zeros((1, 2, 1), np.float32)
        every = [bank.values[:, None] * none if bank.tangents is None else bank.tangents for bank in self._tracks]
        chosen: Floats = np.concatenate(every)[keys]
        return chosen


def runs(firsts: Array, counts: Array) -> Array:
    """`range(first, first + count)` for each pair, end to end."""
    starts = _starts(counts)
    numbers: Array = (firsts - starts[:-1]).repeat(counts)
    numbers += np.arange(len(numbers))
    return numbers


def _starts(counts: Array) -> Array:
    starts = np.zeros(len(counts) + 1, np.intp)
    np.add.accumulate(counts, out=starts[1:])
    return starts


def _is_spline(kinds: Array) -> Bools:
    is_spline: Bools = (kinds == Interpolation.BEZIER) | (kinds == Interpolation.HERMITE)
    return is_spline


def _nlerp_pieces(cosines: Floats) -> Array:
    """Nlerp's angle is atan(k s), for s from -1 to 1. N even pieces stray by its curvature over 8 N^2."""
    k = np.tan(np.arccos(cosines.clip(-0.9999, 1)) / 2)
    sharpest = np.minimum(k, 3**-0.5)  # the k s at which it bends most
    curvature = 16 * k**2 * sharpest / (1 + sharpest**2) ** 2
    pieces: Array = np.sqrt(curvature / (8 * _TURN_ERROR))
    return pieces


def _cut(keys: _Keys, ends: Doubles) -> _Keys:
    """Keep the keys from 0 to each end, and see that there is one at both."""
    starts = _starts(keys.counts)
    first, last = starts[:-1], starts[1:] - 1

    def locate(seconds: Doubles, reached: Bools) -> tuple[Array, Doubles]:
        following = first + np.add.reduceat(reached, first, dtype=np.intp)
        earlier, later = np.maximum(following - 1, first), np.minimum(following, last)
        gaps = keys.times[later] - keys.times[earlier]
        amounts = np.divide(seconds - keys.times[earlier], gaps, out=np.zeros(len(gaps)), where=gaps > 0)
        return following, keys.places[earlier] + (keys.places[later] - keys.places[earlier]) * amounts

    inside, opening = locate(np.zeros(len(ends)), keys.times <= 0)
    beyond, closing = locate(ends, keys.times <= ends.repeat(keys.counts))
    lacks_end = (ends > 0) & ((beyond == inside) | (keys.times[beyond - 1] < ends))
    counts = 1 + beyond - inside + lacks_end
    chosen, starts = runs(inside - 1, counts), _starts(counts)
    times, places = keys.times.take(chosen, mode="clip"), keys.places.take(chosen, mode="clip")
    times[starts[1:] - 1], places[starts[1:] - 1] = ends, closing
    times[starts[:-1]], places[starts[:-1]] = 0, opening
    return _Keys(counts, times, places)


def _separate(keys: _Keys) -> _Keys:
    """glTF lets no two keys share a time, so the near side of a jump moves back by the least that float32 can."""
    times, starts = keys.times.astype(np.float32), _starts(keys.counts)
    is_shared = np.append(times[:-1] >= times[1:], False)
    is_shared[starts[1:] - 1] = False
    shared = is_shared.nonzero()[0]
    if not len(shared):
        return keys
    times[shared] = np.nextafter(times[shared], np.float32(-1))
    keep = np.ones(len(times), bool)
    keep[shared] = (times[shared] > 0) & (times[shared] > keys.times[shared - 1].astype(np.float32))
    return _Keys(np.add.reduceat(keep, starts[:-1], dtype=np.intp), times[keep].astype(np.float64), keys.places[keep])


def _normalized(values: Floats) -> Floats:
    """Tracks of four numbers are rotations."""
    if values.shape[1] == 4:
        stray = (np.abs(np.einsum("ki,ki->k", values, values) - 1) > 1e-4).nonzero()[0]
        values[stray] = normalize_quaternions(values[stray].astype(np.float64))
    return values
