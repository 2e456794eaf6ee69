"""A folder on disk as a source."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from io import FileIO
from operator import attrgetter
from pathlib import Path
from stat import S_ISDIR, S_ISREG
from unicodedata import normalize

from oldbones import limits
from oldbones.errors import OldbonesError
from oldbones.files.keeping import Kept
from oldbones.files.source import File, split_name

type Entries = list[os.DirEntry[str]]

_listings = Kept[dict[str, Entries]](most=2048)


def read_bytes(path: Path | str) -> bytes:
    """Without pathlib's methods, which take longer than reading a small file does."""
    try:
        status = os.stat(path)  # noqa: PTH116
        if not S_ISREG(status.st_mode):
            kind = "a folder, not a file" if S_ISDIR(status.st_mode) else "not a plain file"
            raise OldbonesError(f"{path}: is {kind}")
        limits.FILE_BYTES.check(status.st_size, str(path))
        with FileIO(path) as file:
            return file.readall()
    except OSError as error:
        raise OldbonesError(f"{path}: cannot be read: {error.strerror}") from error
    except ValueError as error:
        raise OldbonesError(f"{path}: cannot be the name of a file") from error


def file_at(path: Path) -> File:
    """A file that the user named, so it may be anywhere."""
    return File(path.name, str(path), partial(read_bytes, path), path)


def keeps_its_kind(path: Path | str) -> bool:
    """False for a link that would pass a file off as another kind, such as a photograph as a `.blp`."""
    return Path(os.path.realpath(path)).suffix.casefold() == Path(path).suffix.casefold()


class Folder:
    """The files in and below a folder. Links are followed only while they stay inside it.

    `root` must be free of links itself (see `Path.resolve`). A folder is listed when first needed, and later
    instances list it again only if it has changed. Only files with one of the lower-case `endings` are seen.
    """

    def __init__(self, root: Path | str, endings: tuple[str, ...] = ("",)) -> None:
        self.origin = os.fspath(root)
        self._endings = endings
        self._listings: dict[str, dict[str, Entries]] = {}

    @property
    def root(self) -> Path:
        return Path(self.origin)

    def find(self, name: str) -> File | None:
        for entry in self._entries(split_name(name)):
            if self._is_own_file(entry):
                return File(entry.name, entry.path, partial(read_bytes, entry.path), Path(entry.path))
        return None

    def names(self, folder: str = "") -> list[str]:
        parts = split_name(folder)
        folders = {self._real_path(entry) for entry in self._entries(parts)} if parts else {self.origin}
        listed = (entry for path in folders for same in self._listing(path).values() for entry in same)
        return sorted(entry.name for entry in listed if self._is_own_file(entry))

    def walk(self, suffixes: tuple[str, ...]) -> Iterator[str]:
        """The whole name of every file with one of these lower-case endings. Linked folders are not entered."""
        pending = [(self.origin, "")]
        while pending:
            folder, prefix = pending.pop()
            for key, entries in _list(folder).items():
                for entry in entries:
                    if key.endswith(suffixes) and self._is_own_file(entry):
                        yield prefix + entry.name
                    # A folder with an archive's name is a source of its own.
                    elif entry.is_dir(follow_symlinks=False) and not entry.is_junction() and not key.endswith(".mpq"):
                        pending.append((entry.path, f"{prefix}{entry.name}/"))

    def children(self) -> dict[str, Path]:
        """All that is directly inside, wherever it leads, by lower-case name."""
        return {key: Path(same[0].path) for key, same in self._listing(self.origin).items()}

    def subfolders(self, name: str) -> list[Folder]:
        """The real folders, not links, that go by this name directly inside."""
        entries = self._entries([name])
        return [Folder(entry.path) for entry in entries if entry.is_dir(follow_symlinks=False)]

    def _entries(self, parts: list[str]) -> Entries:
        """Whatever has this path, the exact spelling first. Unpacked trees often hold both `SPELLS` and `Spells`."""
        folders, entries = [self.origin], []
        for part in parts:
            key = _fold_part(part)
            found = [entry for folder in folders for entry in self._listing(folder).get(key, ())]
            entries = sorted(found, key=lambda entry: entry.name != part) if len(found) > 1 else found
            # By real path, so that links which lead in circles cannot multiply the search.
            folders = list({self._real_path(entry): None for entry in entries})
        return entries

    def _listing(self, folder: str) -> dict[str, Entries]:
        if folder not in self._listings:
            self._listings[folder] = _listings.get(folder, partial(_list, folder))
        return self._listings[folder]

    def _is_own_file(self, entry: os.DirEntry[str]) -> bool:
        if not entry.name.lower().endswith(self._endings):
            return False
        if not entry.is_symlink():
            return entry.is_file() and self._holds(entry.path)
        real = self._real_path(entry)
        return keeps_its_kind(entry.path) and self._holds(real) and Path(real).is_file()

    def _holds(self, real_path: str) -> bool:
        return real_path.startswith(self.origin.rstrip(os.sep) + os.sep)

    @staticmethod
    def _real_path(entry: os.DirEntry[str]) -> str:
        return os.path.realpath(entry) if entry.is_symlink() or entry.is_junction() else entry.path


def _list(folder: str) -> dict[str, Entries]:
    listing: dict[str, Entries] = {}
    with suppress(OSError), os.scandir(folder) as entries:  # a folder that cannot be listed holds nothing for us
        for entry in sorted(entries, key=attrgetter("name")):
            listing.setdefault(_fold_part(entry.name), []).append(entry)
    return listing


def _fold_part(name: str) -> str:
    return normalize("NFC", name).casefold()
