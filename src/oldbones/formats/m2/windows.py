"""Cutting a shared timeline down to one sequence.

Before version 264, a sequence's range of keys may reach into its neighbours', or lie wholly outside it.
"""

from dataclasses import replace

import numpy as np

from oldbones.arrays import Array
from oldbones.model import Interpolation, Tracks


def within(tracks: Tracks, durations: Array) -> Tracks:
    """The same motion from 0 to each track's duration, with no key outside it. Global sequences are left alone."""
    counts, times = tracks.key_counts, tracks.times
    duration = durations.repeat(counts)
    clipped = np.where((tracks.periods < 0).repeat(counts), times.clip(0, duration), times)
    early, late = times < clipped, times > clipped
    if not (early | late).any():
        return tracks
    owners = np.arange(len(tracks)).repeat(counts)
    kinds = tracks.interpolations[owners]
    # An outer key matters only if its neighbour on the inner side is inside the sequence, or beyond it.
    keys = np.arange(len(times))
    inner = np.clip(keys + early - late, tracks.starts[owners], tracks.starts[owners + 1] - 1)
    needless = (early & (times[inner] <= 0)) | (late & ((times[inner] >= duration) | (kinds == Interpolation.STEP)))
    kept = ~(needless & (inner != keys))
    kept[tracks.starts[:-1][np.bincount(owners[kept], minlength=len(tracks)) < np.minimum(counts, 1)]] = True
    moved = np.flatnonzero(kept & ~needless & (inner != keys) & (kinds != Interpolation.STEP))
    values = tracks.values.copy()
    shares = (clipped[moved] - times[moved]) / (times[inner[moved]] - times[moved])
    values[moved] = _between(tracks.values[moved], tracks.values[inner[moved]], shares[:, None])
    starts = np.concatenate([[0], kept.cumsum()])[tracks.starts]
    return replace(tracks, starts=starts, times=clipped[kept], values=values[kept])


def _between(start: Array, end: Array, shares: Array) -> Array:
    """Rows of four are quaternions, which take the short way."""
    start, end = start.astype(np.float64), end.astype(np.float64)
    if start.shape[1] != 4:
        return np.asarray(start + (end - start) * shares)
    mixed = start * (1 - shares) + np.where(np.vecdot(start, end)[:, None] < 0, -end, end) * shares
    return np.asarray(mixed / np.linalg.norm(mixed, axis=1, keepdims=True))
