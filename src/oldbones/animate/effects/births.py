"""When particles are born: each emitter's rate, integrated over a cycle that repeats."""

from math import ceil, lcm
from typing import NamedTuple

import numpy as np

from oldbones.animate.effects.records import CYCLE, Births
from oldbones.animate.sampling import Times, sample
from oldbones.arrays import Array, Doubles
from oldbones.model import Animation, Channel, Emission, Emitter, Shape, Style, Tracks

_FOREVER = 1e6  # seconds: how long a clip that does not loop is taken to hold each of its ends
_SHORTEST_LIFE = 0.001
_PIECES = 8  # a changing rate is taken to be steady over so many pieces between two keys
_MOST_KNOTS = 2048
_MOST_ON_A_PATH = 3


class Loop(NamedTuple):
    """A stretch of time that is played over and over, so that whatever trails from its end shows at its start."""

    start: float
    seconds: float


class Schedule(NamedTuple):
    births: Births
    room: int  # no more particles than this are ever alive
    thinned: bool


def schedule(emitters: tuple[Emitter, ...], clip: Animation, loop: Loop | None, most_alive: int) -> Schedule:
    """An emitter that would have more than `most_alive` particles at once is slowed down."""
    cycles, times, counts = np.zeros(len(emitters), CYCLE), [np.empty(0)], [np.empty(0)]
    room, thinned, first_knot = 0, False, 0
    lives = _longest_lives(emitters, clip)
    for index, (emitter, life) in enumerate(zip(emitters, lives.tolist(), strict=True)):
        if not (emitter.materials and life >= _SHORTEST_LIFE):
            continue
        own_times, own_counts = _integrate(emitter, index, clip, loop)
        if not own_counts[-1] > 0:
            continue
        seconds = own_times[-1] - own_times[0]
        crowding = _most_alive(own_times, own_counts, life) / most_alive
        births = max(round(own_counts[-1] / max(crowding, 1)), 1)
        life = min(life, seconds * most_alive)
        own_counts *= births / own_counts[-1]
        # In a short clip, long-lived particles would follow each other down the same few paths.
        variants = 1 if loop else ceil(life / (_MOST_ON_A_PATH * seconds))
        cycles[index] = first_knot, len(own_times), births, life, variants
        times.append(own_times)
        counts.append(own_counts)
        room += ceil(_most_alive(own_times, own_counts, life)) + 1
        thinned, first_knot = thinned or crowding > 1, first_knot + len(own_times)
    return Schedule(Births(cycles, np.concatenate(times), np.concatenate(counts)), room, thinned)


def _longest_lives(emitters: tuple[Emitter, ...], clip: Animation) -> Doubles:
    if not emitters:
        return np.empty(0)
    tracks = clip.needed(Channel.EMISSION)
    highest = np.where(tracks.key_counts > 0, -np.inf, tracks.defaults[:, 0])
    np.maximum.at(highest, np.arange(len(tracks)).repeat(tracks.key_counts), tracks.values[:, 0])
    lifespans: Doubles = highest[Emission.LIFESPAN :: len(Emission)].astype(float)
    return lifespans + [abs(emitter.lifespan_variation) for emitter in emitters]


def _integrate(emitter: Emitter, index: int, clip: Animation, loop: Loop | None) -> tuple[Doubles, Doubles]:
    """Knots over one cycle: times, and the births by then."""
    factors = [(clip.needed(Channel.EMISSION_RATE), index), (clip.needed(Channel.EMISSION_SWITCH), index)]
    if emitter.shape is Shape.SPLINE:  # a path that is partly drawn emits only that part
        factors.append((clip.needed(Channel.EMISSION), index * len(Emission) + Emission.LENGTH))
    tracks = [_alone(*factor) for factor in factors]
    times = _knot_times([track for track in tracks if track.moves], clip, loop)
    middles = Times.playing(clip, (times[:-1] + times[1:]) / 2)
    rates, switches, *reach = (track.at(middles) for track in tracks)
    rates = np.maximum(rates, 0) * (switches > 0) * (reach[0].clip(0, 1) if reach else 1)
    if Style.BURST not in emitter.style:
        return times, np.concatenate([[0], (rates * np.diff(times)).cumsum()])
    if times[0] == -_FOREVER:
        rates[times[1:] <= 0] = 0
    was_off = np.roll(rates == 0, 1)
    was_off[0] |= not was_off.any()  # one that is always on bursts as each cycle starts
    totals = np.concatenate([[0], (np.floor(rates) * was_off).cumsum()])
    return times.repeat(2)[:-1], totals.repeat(2)[1:]


class _Track(NamedTuple):
    bank: Tracks | None  # of this track alone; None if it is constant
    value: float

    @property
    def moves(self) -> bool:
        return self.bank is not None

    def at(self, times: Times) -> Doubles:
        if self.bank is None:
            return np.full(len(times.clip), self.value)
        return sample(self.bank, times)[:, 0, 0].astype(float)


def _alone(tracks: Tracks, row: int) -> _Track:
    keys, own = slice(*tracks.starts[row : row + 2]), slice(row, row + 1)
    values = tracks.values[keys]
    if len(values) < 2 or (values == values[0]).all():
        return _Track(None, float(values[0, 0] if len(values) else tracks.defaults[row, 0]))
    starts = np.array([0, len(values)], np.int32)
    return _Track(
        Tracks(
            starts, tracks.times[keys], values, tracks.interpolations[own], tracks.periods[own], tracks.defaults[own]
        ),
        0.0,
    )


def _knot_times(moving: list[_Track], clip: Animation, loop: Loop | None) -> Doubles:
    """From the cycle's start to its end, with every moment at which the rate can turn or jump."""
    own_period = clip.duration if clip.loops else 0.0
    banks = [track.bank for track in moving if track.bank]
    periods = [own_period if bank.periods[0] < 0 else float(bank.periods[0]) for bank in banks]
    if loop:
        start, end = loop.start, loop.start + loop.seconds
    else:
        period = _common_period([period for period in periods if period > 0] or [own_period])
        start, end = (0.0, period) if period else (-_FOREVER, _FOREVER)
    keys = []
    for bank, period in zip(banks, periods, strict=True):
        lead = clip.clock_start if bank.periods[0] > 0 else 0.0
        keys.append(_repeated(bank.times, period, start + lead, end + lead) - lead)
    times = np.unique(np.concatenate([[start, 0, end], *keys]).clip(start, end))
    if banks:
        times = np.interp(np.linspace(0, len(times) - 1, (len(times) - 1) * _PIECES + 1), range(len(times)), times)
    return times


def _common_period(periods: list[float]) -> float:
    """Loops of unlike lengths that would take long to come round together go with the longest."""
    together = lcm(*(round(period * 1000) for period in periods)) / 1000
    return together if max(periods) < together <= 16 * max(periods) else max(periods)


def _repeated(keys: Doubles, period: float, start: float, end: float) -> Array:
    if not period:
        return keys[:: len(keys) // _MOST_KNOTS + 1]
    if (end - start) / period * len(keys) > _MOST_KNOTS:
        return np.linspace(start, end, _MOST_KNOTS)
    laps = np.arange(np.floor(start / period), np.ceil(end / period)) * period
    return np.ravel(laps[:, None] + np.append(keys.clip(0, period), 0))


def _most_alive(times: Doubles, counts: Doubles, life: float) -> float:
    """The most births in any stretch of time as long as `life`."""
    seconds = times[-1] - times[0]
    if len(times) == 2:
        return float(counts[-1] * life / seconds)
    laps, rest = divmod(life, seconds)
    both_times, both_counts = np.append(times, times + seconds), np.append(counts, counts + counts[-1])
    from_knots = np.interp(times + rest, both_times, both_counts) - counts
    to_knots = counts + counts[-1] - np.interp(times + seconds - rest, both_times, both_counts)
    return float(laps * counts[-1] + max(from_knots.max(), to_knots.max()))
