"""Noticing that files have changed on disk."""

from collections.abc import Iterable
from pathlib import Path

type Stamp = tuple[int, int, int] | None  # None for a file that is not there


class Watcher:
    """It polls, which also works on network drives and through editors that save by renaming."""

    def __init__(self) -> None:
        self._loaded: dict[Path, Stamp] = {}
        self._seen: dict[Path, Stamp] = {}

    def watch(self, paths: Iterable[Path]) -> None:
        """A path that is watched already keeps its stamp, so a change during a load is not lost."""
        self._loaded |= {path: _stamp(path) for path in paths if path not in self._loaded}

    def has_changed(self) -> bool:
        """True once for each change, when two calls running find the same: a file half written is left alone."""
        before, self._seen = self._seen, {path: _stamp(path) for path in self._loaded}
        if self._seen == self._loaded or self._seen != before:
            return False
        self._loaded = dict(self._seen)
        return True


def _stamp(path: Path) -> Stamp:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino
