"""The one track sampler. It works on all the tracks of a bank, at many times, at once."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike

from oldbones.animate.transforms import normalize_quaternions, slerp
from oldbones.arrays import Array, Doubles, Floats
from oldbones.errors import UsageError
from oldbones.model import Animation, Channel, Interpolation, Tracks


class Times(NamedTuple):
    """T moments. Global loops run on `clock`, whatever is playing."""

    clip: Doubles
    clock: Doubles

    @staticmethod
    def playing(animation: Animation, seconds: ArrayLike) -> Times:
        """So many seconds after a clip starts: it loops, or holds its end."""
        elapsed = np.array(seconds, np.float64, ndmin=1)
        if not np.isfinite(elapsed).all():
            raise UsageError(f"time must be a finite number of seconds, not {seconds!r}")
        clock = elapsed + animation.clock_start
        if animation.loops and animation.duration > 0:
            return Times(elapsed % animation.duration, clock)
        return Times(np.minimum(np.maximum(elapsed, 0.0), animation.duration), clock)

    @staticmethod
    def exactly(seconds: ArrayLike) -> Times:
        """With no looping of the clip, so that its very end can be sampled."""
        clock = np.array(seconds, np.float64, ndmin=1)
        return Times(clock, clock)


def sample_channel(animation: Animation, channel: Channel, times: Times) -> Floats | None:
    tracks = animation.tracks(channel)
    return None if tracks is None else sample(tracks, times)


def sample(tracks: Tracks, times: Times) -> Floats:
    """(T, N, C): every track at every time."""
    if not len(tracks.times):
        return tracks.defaults[None].repeat(len(times.clip), axis=0)
    search = _searches.get(tracks) or _searches.setdefault(tracks, _Search.prepare(tracks))
    values = search.constants[None].repeat(len(times.clip), axis=0)
    if len(search.moving):
        earlier, later, amount = search.locate(tracks, times)
        values[:, search.moving] = _interpolate(tracks, search, earlier, later, amount)
    return values


class _Search(NamedTuple):
    """What sampling a bank needs that does not depend on the time. Arrays are over the moving tracks."""

    constants: Floats  # (N, C): right for the tracks with fewer than two keys
    moving: Array
    first: Array
    last: Array
    periods: Doubles | None
    kinds: dict[Interpolation, Array | slice]
    keys: Array  # track + time * 1j: complex numbers sort by their real part first, so one search serves all tracks

    @staticmethod
    def prepare(tracks: Tracks) -> _Search:
        counts = tracks.key_counts
        constants = tracks.defaults.copy()
        keyed = counts.nonzero()[0]
        constants[keyed] = tracks.values[tracks.starts[keyed]]
        moving = (counts > 1).nonzero()[0]
        keys = np.empty(len(tracks.times), np.complex128)
        keys.real, keys.imag = np.arange(len(tracks)).repeat(counts), tracks.times
        interpolations = tracks.interpolations[moving]
        present = set(interpolations.tolist())
        kinds = {Interpolation(kind): interpolations == kind if len(present) > 1 else slice(None) for kind in present}
        periods = tracks.periods[moving]
        first, last = tracks.starts[moving], tracks.starts[moving + 1] - 1
        return _Search(constants, moving, first, last, periods if (periods >= 0).any() else None, kinds, keys)

    def locate(self, tracks: Tracks, times: Times) -> tuple[Array, Array, Floats]:
        """The keys on either side of each time, and how far between them it is."""
        seconds = times.clip[:, None]
        if self.periods is not None:
            looped = times.clock[:, None] % np.where(self.periods > 0, self.periods, 1.0) * (self.periods > 0)
            seconds = np.where(self.periods >= 0, looped, seconds)
        # A time that is a key's but for rounding must reach that key, or a step would come a whole key late.
        following = self.keys.searchsorted(self.moving + (seconds + _NANOSECOND) * 1j, side="right")
        earlier, later = np.maximum(following - 1, self.first), np.minimum(following, self.last)
        start = tracks.times[earlier]
        gap = tracks.times[later] - start
        amount = np.divide(seconds - start, gap, out=np.zeros(gap.shape), where=gap > 0)
        return earlier, later, np.maximum(amount, 0).astype(np.float32)[..., None]


_NANOSECOND = 1e-9
_searches: WeakKeyDictionary[Tracks, _Search] = WeakKeyDictionary()


@np.errstate(over="ignore", invalid="ignore")  # absurd but finite keys may overflow
def _interpolate(tracks: Tracks, search: _Search, earlier: Array, later: Array, amounts: Floats) -> Floats:
    values: Floats = tracks.values.take(earlier, axis=0)
    for kind, chosen in search.kinds.items():
        start, end, amount = values[:, chosen], tracks.values.take(later[:, chosen], axis=0), amounts[:, chosen]
        if kind is Interpolation.NLERP:
            values[:, chosen] = normalize_quaternions(start + (end - start) * amount)
        elif kind is Interpolation.SLERP:
            values[:, chosen] = slerp(start, end, amount)
        elif kind in _SPLINES and tracks.tangents is not None:
            leaving, arriving = tracks.tangents[earlier[:, chosen], 1], tracks.tangents[later[:, chosen], 0]
            values[:, chosen] = _SPLINES[kind](start, leaving, arriving, end, amount)
        elif kind is not Interpolation.STEP:
            values[:, chosen] = start + (end - start) * amount
    return values


def _bezier(start: Array, leaving: Array, arriving: Array, end: Array, s: Array) -> Array:
    rest = 1 - s
    point: Array = rest**3 * start + 3 * s * rest**2 * leaving + 3 * s**2 * rest * arriving + s**3 * end
    return point


def _hermite(start: Array, leaving: Array, arriving: Array, end: Array, s: Array) -> Array:
    ease = 3 * s**2 - 2 * s**3
    point: Array = (1 - ease) * start + (s**3 - 2 * s**2 + s) * leaving + ease * end + (s**3 - s**2) * arriving
    return point


_SPLINES = {Interpolation.BEZIER: _bezier, Interpolation.HERMITE: _hermite}
