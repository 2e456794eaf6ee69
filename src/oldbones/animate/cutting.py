"""Cutting clips out of a longer timeline, by the file's own ticks."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple, cast

import numpy as np

from oldbones.animate.sampling import Times, sample
from oldbones.arrays import Array
from oldbones.errors import OldbonesError, UsageError
from oldbones.model import Animation, Channel, Interpolation, Model, Tracks
from oldbones.notices import Kind

type Ranges = str | Sequence[str] | Mapping[str, tuple[float, float]]

_RANGE = re.compile(r"\s*(?:(?P<name>[^=]+?)\s*=)?\s*(?P<first>\d+\.?\d*)?\s*:\s*(?P<last>\d+\.?\d*)?\s*")
_MILLISECONDS = 1000  # the ticks of a clip that names no rate, as an M2's
_ROUNDING = 1e-9  # seconds


class Range(NamedTuple):
    name: str
    first: float
    last: float

    def __str__(self) -> str:
        return f"{self.first:.10g}:{self.last:.10g}".removesuffix("inf")


def cut(model: Model, ranges: Ranges, animation: str | int | None = None) -> Model:
    """The model with its clips cut to ranges of ticks, both ends included. Either end may be left out.

    One bare range, `"168:187"`, cuts every clip, so names and indices stay. Named ranges, as in
    `["stand=0:79", "walk=168:187"]` or `{"walk": (168, 187)}`, become the model's only clips. They are cut from
    `animation`, which is by default the idle clip.
    """
    wanted = parse_ranges(ranges)
    if not wanted:
        return model
    if not model.animations:
        raise OldbonesError(f"{model.origin}: has no animation to cut a range from")
    timeline = model.idle if animation is None else model.animation(animation)
    if len(wanted) == 1 and not wanted[0].name:
        _check(model, wanted[0], max(model.animations, key=_last_tick) if animation is None else timeline)
        return _cut_every_clip(model, wanted[0])
    for span in wanted:
        _check(model, span, timeline)
    return replace(model, animations=tuple(_cut_clip(timeline, span, span.name or str(span)) for span in wanted))


def parse_ranges(ranges: Ranges) -> list[Range]:
    if isinstance(ranges, Mapping):
        parsed = [_from_pair(name, ticks) for name, ticks in ranges.items()]
    else:
        texts = ranges if isinstance(ranges, Iterable) and not isinstance(ranges, str) else [ranges]
        parsed = [_parse(part) for text in texts for part in str(text).split(",")]
    for span in parsed:
        if not 0 <= span.first <= span.last:
            raise UsageError(f"range {span}: must start at 0 or later, and cannot end before it starts")
    if len({span.name or str(span) for span in parsed}) < len(parsed):
        raise UsageError("ranges: two have the same name")
    return parsed


def _from_pair(name: str, ticks: tuple[float, float]) -> Range:
    try:
        first, last = ticks
        return Range(str(name), float(first), float(last))
    except TypeError, ValueError:
        raise UsageError(f"range {name}: must be a first and a last tick, as in (168, 187); not {ticks!r}") from None


def _parse(text: str) -> Range:
    if not (match := _RANGE.fullmatch(text)):
        raise UsageError(f"a range is FIRST:LAST or NAME=FIRST:LAST, in ticks, as in 'walk=168:187'; not {text!r}")
    return Range(match["name"] or "", float(match["first"] or 0), float(match["last"] or math.inf))


def _rate(clip: Animation) -> float:
    return cast(float, clip.details.get("ticks_per_second", _MILLISECONDS))


def _last_tick(clip: Animation) -> float:
    return round(clip.duration * _rate(clip), 6)


def _check(model: Model, span: Range, clip: Animation) -> None:
    ending = f"{clip.name} ends at tick {_last_tick(clip):.10g}"
    if span.first > _last_tick(clip):
        raise OldbonesError(f"{model.origin}: range {span}: {ending}")
    if _last_tick(clip) < span.last < math.inf:
        model.warnings.add(Kind.REPAIRED, f"{model.origin}: range {span} is shortened, since {ending}")


def _cut_every_clip(model: Model, span: Range) -> Model:
    if over := [clip.name for clip in model.animations if _last_tick(clip) < span.first]:
        names = over[0] if len(over) == 1 else f"{over[0]} and {len(over) - 1} more"
        model.warnings.add(Kind.REPAIRED, f"{model.origin}: range {span} leaves only the last pose of {names}")
    return replace(model, animations=tuple(_cut_clip(clip, span, clip.name) for clip in model.animations))


def _cut_clip(clip: Animation, span: Range, name: str) -> Animation:
    first, last = min(span.first, _last_tick(clip)), min(span.last, _last_tick(clip))
    start, end = first / _rate(clip), last / _rate(clip)
    details = {**clip.details, "cut_from": clip.name, "range": [first, last]}
    if "last_tick" in details:
        details["last_tick"] = last - first
    decode = partial(_cut_channel, clip, start, end)
    return replace(clip, name=name, duration=end - start, decode=decode, details=details)


class _Keys(NamedTuple):
    times: Array
    values: Array
    tangents: Array


def _cut_channel(clip: Animation, start: float, end: float, channel: Channel) -> Tracks | None:
    tracks = clip.tracks(channel)
    if tracks is None or not len(tracks.times):
        return tracks
    ends = sample(tracks, Times.exactly([start, end]))
    pieces = [_cut_track(tracks, track, start, end, ends[:, track]) for track in range(len(tracks))]
    times, values, tangents = map(np.concatenate, zip(*pieces, strict=True))
    starts = np.cumsum([0, *(len(piece.times) for piece in pieces)], dtype=np.int32)
    kept_tangents = None if tracks.tangents is None else tangents
    return replace(tracks, starts=starts, times=times, values=values, tangents=kept_tangents)


def _cut_track(tracks: Tracks, track: int, start: float, end: float, ends: Array) -> _Keys:
    """The keys inside the range, between two that hold the track's value at its ends."""
    own = slice(*tracks.starts[track : track + 2])
    times, values = tracks.times[own], tracks.values[own]
    tangents = np.zeros((len(values), 2, values.shape[1])) if tracks.tangents is None else tracks.tangents[own]
    if tracks.periods[track] >= 0:  # a global loop does not follow the clip
        return _Keys(times, values, tangents)
    if len(times) < 2:
        return _Keys(np.zeros(len(times)), values, tangents)

    inside = (times > start + _ROUNDING) & (times <= end + _ROUNDING)
    flat = np.zeros_like(tangents[:1])
    keys = _Keys(
        np.concatenate([[start], np.minimum(times[inside], end), [end]]),
        np.concatenate([ends[:1], values[inside], ends[1:]]),
        np.concatenate([flat, tangents[inside], flat]),
    )
    if keys.times[-2] >= end - _ROUNDING:
        keys = _Keys(*(column[:-1] for column in keys))
    if len(keys.times) > 1 and tracks.interpolations[track] in (Interpolation.BEZIER, Interpolation.HERMITE):
        for segment in {0, len(keys.times) - 2}:
            _fit_tangents(tracks, track, keys, segment)
    return keys._replace(times=keys.times - start)


def _fit_tangents(tracks: Tracks, track: int, keys: _Keys, segment: int) -> None:
    """Part of a cubic is a cubic, which its ends and two samples between them fix."""
    first, last = keys.values[segment : segment + 2]
    thirds = np.linspace(keys.times[segment], keys.times[segment + 1], 4)[1:3]
    early, late = sample(tracks, Times.exactly(thirds))[:, track]
    leaving = (18 * early - 9 * late - 5 * first + 2 * last) / 6
    arriving = (18 * late - 9 * early - 5 * last + 2 * first) / 6
    if tracks.interpolations[track] == Interpolation.HERMITE:
        leaving, arriving = 3 * (leaving - first), 3 * (last - arriving)
    keys.tangents[segment, 1], keys.tangents[segment + 1, 0] = leaving, arriving
