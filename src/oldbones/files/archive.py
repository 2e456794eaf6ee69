"""An MPQ archive as a source."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from functools import cached_property, partial
from pathlib import Path

from oldbones import limits
from oldbones.errors import OldbonesError
from oldbones.files.keeping import Kept
from oldbones.files.source import File, split_name

_STRAY_SURROGATES = re.compile(r"[\ud800-\udc7f\udd00-\udfff]")
_archives = Kept["Archive"](most=256)


class Archive:
    """Members are found by the hash of their name. Only `names` and `walk` need the archive's listfile."""

    def __init__(self, path: Path) -> None:
        from oldbones.files.libmpq import OpenArchive  # takes longer to import than most models take to load

        self.path = path
        self.origin = str(path)
        self._open = OpenArchive(path)
        self._listings: dict[bytes, dict[str, bool]] = {}

    @staticmethod
    def at(path: Path) -> Archive:
        """Opened once in a process, and again after it changes."""
        return _archives.get(path, partial(Archive, path))

    def find(self, name: str) -> File | None:
        return self.look_up(name)[0]

    def look_up(self, name: str) -> tuple[File | None, bool]:
        """The file, and whether the archive deletes that of the archives below it."""
        parts = split_name(name)
        member = self._open.member(_stored(parts)) if parts else None
        if member is None or member.deleted:
            return None, member is not None
        origin = "/".join([self.origin, *parts])
        return File(parts[-1], origin, partial(_read, self.path, member.name, origin), self.path), False

    def names(self, folder: str = "") -> list[str]:
        return sorted(name for name, present in self.listing(folder).items() if present)

    def listing(self, folder: str) -> dict[str, bool]:
        """The members directly inside a folder. False marks one that the archive deletes."""
        key = _stored(split_name(folder)).lower()
        if key not in self._folders:
            return {}
        if key not in self._listings:
            members = {name: self._open.member((key and key + b"\\") + name) for name in self._folders[key]}
            self._listings[key] = {_text(name): not member.deleted for name, member in members.items() if member}
        return self._listings[key]

    def walk(self, suffixes: tuple[str, ...]) -> Iterator[str]:
        """Every listed name with one of these lower-case endings. A listfile may name what is not there."""
        endings = tuple(suffix.encode() for suffix in suffixes)
        return (_text(line).replace("\\", "/") for line in self._listed() if line.lower().endswith(endings))

    @property
    def has_listfile(self) -> bool:
        return bool(self._listfile)

    @cached_property
    def _folders(self) -> dict[bytes, list[bytes]]:
        folders: dict[bytes, list[bytes]] = {}
        for line in self._listed():
            folder, _, name = line.rpartition(b"\\")
            folders.setdefault(folder.lower(), []).append(name)
        return folders

    def _listed(self) -> list[bytes]:
        limits.LISTED_NAMES.check(max(map(self._listfile.count, b"\r\n;")), self.origin)
        return re.findall(rb"[^\r\n;]+", self._listfile)

    @cached_property
    def _listfile(self) -> bytes:
        listfile = self.find("(listfile)")
        try:
            return listfile.read().removeprefix(BOM_UTF8) if listfile else b""
        except OldbonesError:
            return b""  # some are spoilt on purpose, and the game never reads them


def _read(path: Path, name: bytes, origin: str) -> bytes:
    """From the archive as it is now: a texture may be read long after it was found."""
    archive = Archive.at(path)._open
    member = archive.member(name)
    if member is None or member.deleted:
        raise OldbonesError(f"{origin}: is no longer in the archive")
    return archive.read(member, origin)


def _stored(parts: list[str]) -> bytes:
    """The bytes that a name was read from. Windows allows other lone surrogates, which no member's name has."""
    return _STRAY_SURROGATES.sub("\0", "\\".join(parts)).encode(errors="surrogateescape")


def _text(name: bytes) -> str:
    return name.decode(errors="surrogateescape")
