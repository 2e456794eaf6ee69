"""Where `#include` looks.

A name inside a file must not pull a user's private file into the output. So it is sought only in the first file's own
folder and below, and in the folders that the caller names.
"""

import posixpath
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from oldbones import limits
from oldbones.errors import UsageError
from oldbones.files.folder import Folder
from oldbones.files.source import File, Source, split_name


class Place(NamedTuple):
    """A folder within a source."""

    source: Source
    folder: str = ""


class Includes:
    def __init__(self, home: Source | None = None, others: Sequence[Source] = ()) -> None:
        self.home = Place(home) if home else None
        self._sources = [home, *others] if home else list(others)
        self.paths: list[Path] = []  # every file on disk that was read

    @classmethod
    def on_disk(cls, file: Path | None, folders: Sequence[str | Path] = ()) -> Includes:
        for folder in folders:
            if not Path(folder).is_dir():
                raise UsageError(f"{folder}: is not a folder to seek includes in")
        home = Folder(file.parent.resolve()) if file else None
        return cls(home, [Folder(Path(folder).resolve()) for folder in folders])

    def find(self, name: str, asker: Place | None) -> tuple[File, Place] | None:
        """The file, and the place from which its own includes are sought."""
        for source, path in self._candidates(name.replace("\\", "/"), asker):
            if file := source.find(path):
                return file, Place(source, "/".join(split_name(path)[:-1]))
        return None

    def read(self, file: File) -> bytes:
        data = file.read()
        limits.SOURCE_BYTES.check(len(data), file.origin)
        self.paths += [file.path] if file.path else []
        return data

    def _candidates(self, name: str, asker: Place | None) -> Iterator[tuple[Source, str]]:
        if asker:
            beside = posixpath.normpath(posixpath.join(asker.folder, name))
            if not beside.startswith(("../", "/")):
                yield asker.source, beside
        # A name that leads out of the home folder does not mean its namesake inside, so only the others are tried.
        leaves = name.startswith("/") or ":" in name or ".." in name.split("/")
        parts = split_name(name)
        for source in self._sources[bool(leaves and self.home) :]:
            yield source, "/".join(parts)
            if leaves and parts:
                yield source, parts[-1]
