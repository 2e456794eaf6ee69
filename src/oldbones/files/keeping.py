"""Keeping what was made from a file or a folder for as long as it stays the same on disk.

There are no locks, so a fork may come at any time. Two threads may both make a value; either result serves.
"""

import os
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable
from contextlib import suppress

type Stamp = tuple[int, int, int, int]

# A second change within one tick of a file system's clock would not show in the times. FAT's tick is two seconds.
_TICK_NS, _COARSE_TICK_NS = 30_000_000, 2_000_000_000


class Kept[Value]:
    """At most `most` values. The one that was used longest ago makes room."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._values: OrderedDict[Hashable, tuple[Stamp, Value]] = OrderedDict()

    def get(self, path: str | os.PathLike[str] | None, make: Callable[[], Value], part: str = "") -> Value:
        """What `make` gives for `path`, or for a named part of it."""
        if path is None or (stamp := _settled_stamp(path)) is None:
            return make()
        key = os.fspath(path), part
        kept = self._values.get(key)
        if kept is None or kept[0] != stamp:
            kept = self._values[key] = stamp, make()
        with suppress(KeyError):  # another thread has just made room
            self._values.move_to_end(key)
            while len(self._values) > self._most:
                self._values.popitem(last=False)
        return kept[1]


def _settled_stamp(path: str | os.PathLike[str]) -> Stamp | None:
    try:
        status = os.stat(path)  # noqa: PTH116
    except OSError:
        return None
    now, changes = time.time_ns(), (status.st_mtime_ns, status.st_ctime_ns)
    tick = _TICK_NS if status.st_mtime_ns % 1_000_000_000 else _COARSE_TICK_NS
    if any(abs(now - change) < tick for change in changes):
        return None
    return status.st_ino, status.st_size, *changes
