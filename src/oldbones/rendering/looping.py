"""Making a film of a clip close on itself."""

from dataclasses import replace

import numpy as np

from oldbones.model import Animation, Channel, Tracks
from oldbones.rendering.scene import Scene

_LONGEST_CHOSEN = 8.0  # seconds
_MOST_HASTE = 3.0
_MOMENTS_TRIED = 32
_PAUSE = 0.3  # seconds, between a spell's end and its next start


def natural_seconds(scene: Scene, clip: Animation) -> float:
    """The clip's duration. But it is longer if only global loops move, and ends soon after a spell has died away."""
    banks = filter(None, map(clip.tracks, Channel))
    periods = {period for bank in banks for period in bank.periods[bank.key_counts > 1].tolist()}
    if periods and min(periods) >= 0:
        return max([clip.duration, *(period for period in periods if period <= _LONGEST_CHOSEN)])
    step = clip.duration / _MOMENTS_TRIED
    for moment in range(_MOMENTS_TRIED, 0, -1):
        _, draws = scene.stage(scene.moment(clip, (moment - 0.5) * step), np.eye(4, dtype=np.float32))
        if draws:
            return min((moment + 0.5) * step + _PAUSE, clip.duration)
    return clip.duration


def closed(clip: Animation, seconds: float) -> Animation:
    """The clip, with each global loop run a whole number of times in so long. One that is far too slow stands still."""

    def retimed(channel: Channel) -> Tracks | None:
        tracks = clip.tracks(channel)
        if tracks is None or not (loops := tracks.periods > 0).any():
            return tracks
        pace = np.ones(len(tracks))
        runs = seconds / tracks.periods[loops]
        pace[loops] = np.maximum(runs.round(), 1) / runs
        periods = np.where(pace > _MOST_HASTE, 0.0, tracks.periods / pace)
        return replace(tracks, times=tracks.times / pace.repeat(tracks.key_counts), periods=periods)

    return replace(clip, decode=retimed)
