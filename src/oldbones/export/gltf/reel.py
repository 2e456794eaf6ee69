"""Every clip laid end to end on one timeline, so that baking calls each evaluator once for all of them."""

from collections.abc import Iterable, Sequence

import numpy as np

from oldbones.arrays import Array, Bools, Doubles, Floats
from oldbones.errors import OldbonesError
from oldbones.export.floats import finite
from oldbones.export.gltf.curves import FRAMES_A_SECOND, Bank, Budget, Curves, runs
from oldbones.model import Animation, Channel, Interpolation, Tracks
from oldbones.model.series import decode_runs

_LONGEST_CLIP = 1e7  # seconds: beyond this, float32 cannot tell one from the next
_MOST_PIECES = 64  # between two keys nothing turns more than half round, however long it takes
_NEUTRAL = {
    Channel.TRANSLATION: (0, 0, 0),
    Channel.ROTATION: (0, 0, 0, 1),
    Channel.SCALE: (1, 1, 1),
    Channel.TINT: (1, 1, 1),
    Channel.OPACITY: (1,),
    Channel.UV_TRANSLATION: (0, 0, 0),
    Channel.UV_ROTATION: (0, 0, 0, 1),
    Channel.UV_SCALE: (1, 1, 1),
}


class Reel:
    def __init__(self, clips: Sequence[Animation], origin: str) -> None:
        self.clips, self.budget = clips, Budget(origin)
        for clip in clips:
            if clip.duration > _LONGEST_CLIP:
                raise OldbonesError(
                    f"{origin}: animation {clip.name}: {clip.duration:.3g} seconds is too long for glTF"
                )
        self.durations = np.array([clip.duration for clip in clips])
        slots = np.ceil(self.durations) + 1
        self._openings = slots.cumsum() - slots
        self._banks: dict[Channel, Bank | None] = {}

    def bank(self, channel: Channel) -> Bank | None:
        """None if no clip has the channel."""
        if channel not in self._banks:
            decoded = list(decode_runs(self.clips, channel))
            count = max((len(bank) // clips for clips, bank in decoded if bank), default=0)
            whole = [bank or _no_keys(count * clips, _NEUTRAL[channel]) for clips, bank in decoded] if count else []
            self._banks[channel] = Bank(whole, self.durations, self.budget) if whole else None
        return self._banks[channel]

    def tracks(self, channel: Channel, chosen: Array, matter: Bools | bool = True) -> Tracks | None:
        """These tracks of a channel, on the reel's timeline. Those that do not `matter` keep their first value."""
        if (bank := self.bank(channel)) is None:
            return None
        firsts, is_played = bank.first_values(chosen), bank.changes[chosen] & matter
        counts, steps = np.ones(len(chosen), np.int32), np.zeros(len(chosen), bool)
        times, values = np.zeros(len(chosen)), firsts
        if is_played.any():
            curves = bank.curves(chosen[is_played])
            by_clip = np.diff(curves.starts).reshape(len(self.clips), -1)
            order = runs(curves.starts[:-1].reshape(by_clip.shape).T.ravel(), by_clip.T.ravel())
            counts[is_played], steps[is_played] = by_clip.sum(axis=0), curves.stepped.reshape(by_clip.shape).any(axis=0)
            times, values, played = times.repeat(counts), values.repeat(counts, axis=0), is_played.repeat(counts)
            times[played] = (curves.times + self._openings.repeat(by_clip.sum(axis=1)))[order]
            values[played] = curves.values.take(order, axis=0)
        smooth = Interpolation.SLERP if firsts.shape[1] == 4 else Interpolation.LINEAR
        kinds, periods = np.where(steps, Interpolation.STEP, smooth), np.full(len(chosen), -1.0)
        return Tracks(np.append(0, counts.cumsum()), times, values, kinds, periods, firsts)

    def knots(self, banks: Iterable[Tracks | None], dense: bool) -> Doubles:
        """The times at which to sample what these tracks drive: their keys, and if `dense`, frames between."""
        moments = [self._openings, self._openings + self.durations.astype(np.float32)]
        for tracks in filter(None, banks):
            steps = tracks.times[(tracks.interpolations == Interpolation.STEP).repeat(tracks.key_counts)]
            clips, seconds = self._in_clips(steps)
            moments += [tracks.times, self._openings[clips] + np.nextafter(seconds, np.float32(0))]
        knots = np.unique(np.concatenate(moments))
        self.budget.spend(len(knots))
        return self._with_frames(knots) if dense else knots

    def curves(self, knots: Doubles, values: Array) -> Curves:
        """A curve for each clip, from (knots, C) values. Keys in the midst of a still stretch are left out."""
        values = finite(values)
        clips, seconds = self._in_clips(knots)
        is_same = (values[1:] == values[:-1]).all(axis=1) & (clips[1:] == clips[:-1])
        keep = ~(np.append(is_same, False) & np.append(False, is_same))
        starts = clips[keep].searchsorted(np.arange(len(self.clips) + 1))
        return Curves(starts, seconds[keep], values[keep], np.zeros(len(self.clips), bool))

    def _with_frames(self, knots: Doubles) -> Doubles:
        clips, seconds = self._in_clips(knots)
        gaps = np.diff(seconds, append=np.float32(0)).clip(min=0)
        pieces = np.rint(gaps * FRAMES_A_SECOND).clip(1, _MOST_PIECES).astype(np.intp)
        self.budget.spend(pieces.sum() - len(knots))
        seconds = seconds.repeat(pieces) + runs(np.zeros_like(pieces), pieces) * (gaps / pieces).repeat(pieces)
        return np.unique(self._openings[clips].repeat(pieces) + seconds.astype(np.float32))

    def _in_clips(self, times: Doubles) -> tuple[Array, Floats]:
        clips = self._openings.searchsorted(times, side="right") - 1
        return clips, (times - self._openings[clips]).astype(np.float32)


def _no_keys(count: int, default: tuple[int, ...]) -> Tracks:
    defaults = np.tile(np.array(default, np.float32), (count, 1))
    plain = np.zeros(count, np.uint8)
    return Tracks(np.zeros(count + 1, np.int32), np.zeros(0), defaults[:0], plain, np.full(count, -1.0), defaults)
