"""Decoding many clips in one go. A character has hundreds, each too small to repay NumPy's cost for a call."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import cast

from oldbones.model.animation import Animation, Channel, Tracks


@dataclass(frozen=True)
class InSeries:
    """An `Animation.decode` whose reader can also decode several of its clips as one bank, clip after clip."""

    decode: Callable[[list[int], Channel], Tracks | None]
    number: int

    def __call__(self, channel: Channel) -> Tracks | None:
        return self.decode([self.number], channel)


def decode_runs(clips: Sequence[Animation], channel: Channel) -> Iterator[tuple[int, Tracks | None]]:
    """One channel of all these clips, in order: each bank, after the number of clips whose tracks it holds."""
    for decode, run in groupby(clips, lambda clip: clip.decode.decode if isinstance(clip.decode, InSeries) else None):
        if decode:
            numbers = [cast(InSeries, clip.decode).number for clip in run]
            yield len(numbers), decode(numbers, channel)
        else:
            yield from ((1, clip.tracks(channel)) for clip in run)
