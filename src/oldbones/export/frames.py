"""What the animated formats share: timing, the part of a frame that changed, and encoding on all cores."""

from collections.abc import Callable, Iterable, Iterator
from itertools import batched
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from oldbones.arrays import Array, Bools, Bytes
from oldbones.threads import in_parallel, thread_count

_FRAMES_AT_HAND = 4  # for each thread
_BROWSER_FLOOR_MS = 10  # browsers stretch a delay of this or less to 100 ms


class Shot(NamedTuple):
    pixels: Bytes
    milliseconds: int
    before: Bytes | None  # what was shown just before


class Box(NamedTuple):
    left: int
    top: int
    width: int
    height: int

    def cut(self, picture: Array) -> Array:
        return picture[self.top : self.top + self.height, self.left : self.left + self.width]


def timed(frames: Iterable[Bytes], seconds_per_frame: float, tick_ms: int = 1) -> Iterator[Shot]:
    """Starts are rounded, not delays, so that no error builds up. A frame that starts too soon is dropped."""
    shortest = _BROWSER_FLOOR_MS + tick_ms

    def start_of(index: int) -> int:
        return round(index * seconds_per_frame * 1000 / tick_ms) * tick_ms

    remaining = iter(frames)
    shown, shown_at, before = next(remaining), 0, None
    # A shot is held back by one, since a last frame that is too brief gives its time to the one before it.
    held: Shot | None = None
    count = 1
    for frame in remaining:
        start = start_of(count)
        count += 1
        if start - shown_at >= shortest:
            if held:
                yield held
            held = Shot(shown, start - shown_at, before)
            shown, shown_at, before = frame, start, shown
    rest = start_of(count) - shown_at
    if held and rest < shortest:
        yield held._replace(milliseconds=held.milliseconds + rest)
        return
    if held:
        yield held
    yield Shot(shown, max(rest, shortest), before)


def encode_each[Result](encode: Callable[[Shot], Result], shots: Iterable[Shot], threads: int | None) -> list[Result]:
    """A few shots at a time, so that a long animation is never held unpacked."""
    batches = batched(shots, _FRAMES_AT_HAND * thread_count(threads), strict=False)
    return [result for batch in batches for result in in_parallel(encode, batch, threads)]


def words(pixels: Bytes) -> NDArray[np.uint32]:
    """(H, W): each pixel as one number, with alpha in its top byte."""
    return pixels.view("<u4")[..., 0]


def is_opaque(pixels: Bytes) -> bool:
    return bool(words(pixels).min() >= 0xFF000000)


def changed_box(shot: Shot, grid: int = 1) -> Box:
    if shot.before is None:
        return Box(0, 0, shot.pixels.shape[1], shot.pixels.shape[0])
    return bounding_box(words(shot.pixels) != words(shot.before), grid)


def bounding_box(mask: Bools, grid: int = 1) -> Box:
    """Its corner lies on multiples of `grid`. It holds one pixel at least, as no format has empty frames."""
    rows, columns = np.flatnonzero(mask.any(axis=1)), np.flatnonzero(mask.any(axis=0))
    if not rows.size:
        return Box(0, 0, 1, 1)
    left, top = int(columns[0]) // grid * grid, int(rows[0]) // grid * grid
    return Box(left, top, int(columns[-1]) + 1 - left, int(rows[-1]) + 1 - top)
