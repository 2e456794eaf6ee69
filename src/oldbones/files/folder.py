"""A folder on disk as a source."""

import os
from functools import partial
from pathlib import Path
from stat import S_ISREG
from unicodedata import normalize

from oldbones import limits
from oldbones.errors import OldbonesError
from oldbones.files.source import File, split_name

type Entries = list[os.DirEntry[str]]


def read_bytes(path: Path) -> bytes:
    try:
        status = path.stat()
        if not S_ISREG(status.st_mode):
            raise OldbonesError(f"{path}: is not a plain file")
        limits.FILE_BYTES.check(status.st_size, str(path))
        return path.read_bytes()
    except OSError as error:
        raise OldbonesError(f"{path}: cannot be read: {error.strerror}") from error


def file_at(path: Path) -> File:
    """A file that the user named, so it may be anywhere."""
    return File(path.name, str(path), partial(read_bytes, path), path)


class Folder:
    """The files in and below a folder. Links are followed only while they stay inside it.

    `root` must be free of links itself (see `Path.resolve`). Each folder is listed once, when first needed.
    """

    def __init__(self, root: Path) -> None:
        self.root = root
        self.origin = str(root)
        self._listings: dict[str, dict[str, Entries]] = {}

    def find(self, name: str) -> File | None:
        for entry in self._entries(split_name(name)):
            if self._is_own_file(entry):
                return file_at(Path(entry.path))
        return None

    def names(self, folder: str = "") -> list[str]:
        parts = split_name(folder)
        folders = [entry.path for entry in self._entries(parts)] if parts else [self.origin]
        listed = (entry for path in folders for same in self._listing(path).values() for entry in same)
        return sorted(entry.name for entry in listed if os.path.isfile(entry))  # noqa: PTH113

    def subfolders(self, name: str) -> list[Folder]:
        """The real folders, not links, that go by this name directly inside."""
        entries = self._entries([name])
        return [Folder(Path(entry.path)) for entry in entries if entry.is_dir(follow_symlinks=False)]

    def _entries(self, parts: list[str]) -> Entries:
        """Whatever has this path, the exact spelling first. Unpacked trees often hold both `SPELLS` and `Spells`."""
        folders, entries = [self.origin], []
        for part in parts:
            key = _fold_part(part)
            found = [entry for folder in folders for entry in self._listing(folder).get(key, ())]
            entries = sorted(found, key=lambda entry: (entry.name != part, entry.path))
            # By real path, so that links which lead in circles cannot multiply the search.
            folders = list({self._real_path(entry): None for entry in entries})
        return entries

    def _listing(self, folder: str) -> dict[str, Entries]:
        if folder not in self._listings:
            listing: dict[str, Entries] = {}
            try:
                with os.scandir(folder) as entries:
                    for entry in entries:
                        listing.setdefault(_fold_part(entry.name), []).append(entry)
            except OSError:
                pass  # a folder that cannot be listed holds nothing for us
            self._listings[folder] = listing
        return self._listings[folder]

    def _is_own_file(self, entry: os.DirEntry[str]) -> bool:
        real = Path(self._real_path(entry))
        # A link may not change a file's kind either: only .blp files may come from a model's ancestors.
        same_kind = real.suffix.casefold() == Path(entry.name).suffix.casefold()
        return same_kind and real.is_relative_to(self.root) and real.is_file()

    @staticmethod
    def _real_path(entry: os.DirEntry[str]) -> str:
        return os.path.realpath(entry) if entry.is_symlink() or entry.is_junction() else entry.path


def _fold_part(name: str) -> str:
    return normalize("NFC", name).casefold()
