"""Named bytes. A folder, an archive and a dict all look like this."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from string import ascii_letters
from typing import Protocol
from unicodedata import normalize


@dataclass(frozen=True)
class File:
    name: str  # without its folder, in the source's own letter case
    origin: str  # where it is, for messages
    read: Callable[[], bytes] = field(repr=False, compare=False)  # raises OldbonesError
    path: Path | None = None  # the file on disk that holds it


class Source(Protocol):
    """Names ignore letter case and the kind of slash, and cannot lead out of the source."""

    @property
    def origin(self) -> str: ...

    def find(self, name: str) -> File | None: ...

    def names(self, folder: str = "") -> list[str]:
        """The files directly inside `folder`, without the folder, sorted."""


def split_name(name: str) -> list[str]:
    """A path from inside a file as its parts, stripped of its drive and of any way upward."""
    name = name.strip().replace("\\", "/")
    has_drive = name[1:2] == ":" and name[0] in ascii_letters
    return [part for part in (name[2:] if has_drive else name).split("/") if part not in ("", ".", "..")]


def fold(name: str) -> str:
    """The spelling by which names are compared. macOS stores accents decomposed."""
    return normalize("NFC", "/".join(split_name(name))).casefold()


class Memory:
    """Files held in a dict."""

    def __init__(self, files: Mapping[str, bytes], origin: str = "memory") -> None:
        self.origin = origin
        self._files = {fold(name): (split_name(name), data) for name, data in files.items()}

    def find(self, name: str) -> File | None:
        if found := self._files.get(fold(name)):
            parts, data = found
            return File(parts[-1], "/".join(parts), lambda: data)
        return None

    def names(self, folder: str = "") -> list[str]:
        wanted = fold(folder)
        return sorted(parts[-1] for key, (parts, _) in self._files.items() if key.rpartition("/")[0] == wanted)


@dataclass(frozen=True)
class Subfolder:
    """One folder of another source."""

    source: Source
    folder: str

    @property
    def origin(self) -> str:
        return f"{self.folder} of {self.source.origin}" if self.folder else self.source.origin

    def find(self, name: str) -> File | None:
        return self.source.find("/".join([self.folder, *split_name(name)]))

    def names(self, folder: str = "") -> list[str]:
        return self.source.names("/".join([self.folder, *split_name(folder)]))
