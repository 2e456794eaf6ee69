"""Where the files that a model names are sought.

A name inside a file must not pull a user's private file into an export. So it is sought only in the file's own
folder and below, in a sibling folder called `texture` or `textures`, and in the data paths. A `.blp` name may also
be sought under the model's ancestors, which is how an extracted tree works. (So may the game's tables, but only
by their fixed names: see `Game.adopt_tree`.)
"""

import os
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

from oldbones.files.folder import Folder
from oldbones.files.source import File, Source, Subfolder, split_name

_TEXTURE_FOLDERS = ("textures", "texture")
_MOST_FOLDERS_IN_A_NAME = 32


class Finder:
    """The surroundings of one model."""

    def __init__(self, home: Source, data: Source | None = None, trees: Sequence[Source] = ()) -> None:
        self.home = home  # the model's own folder: its skins and animations are here
        self.data = data
        self._given_trees = trees

    @classmethod
    def on_disk(cls, model: Path, data: Source | None = None) -> Finder:
        return cls(Folder(os.path.realpath(os.path.dirname(model))), data)  # noqa: PTH120

    @classmethod
    def inside(cls, source: Source, model: str) -> Finder:
        """For a model that has this name in a source, such as a game's archives."""
        return cls(Subfolder(source, "/".join(split_name(model)[:-1])), trees=[source])

    def find(self, name: str) -> File | None:
        """The file that a model means by this name."""
        found = (source.find(candidate) for source, candidate in self._places(name))
        return next(filter(None, found), None)

    def sought(self, name: str) -> str:
        """Where `find` looks, in words."""
        places = [] if self._given_trees else [f"in {self.home.origin}"]
        if isinstance(self.home, Folder):
            places.append("in a textures folder inside or beside it")
            if _is_blp(name):
                places.append("from each folder above it")
        places += [f"in {source.origin}" for source in (*self._given_trees, self.data) if source]
        return ", ".join(places)

    def texture_folders(self) -> list[Source]:
        """The folders called `textures` or `texture` inside the model's folder, and then those beside it."""
        return [*(Subfolder(self.home, name) for name in _TEXTURE_FOLDERS), *self._siblings]

    def _places(self, name: str) -> Iterator[tuple[Source, str]]:
        """The whole name comes first, as a file beside the model may share only its last part by chance."""
        parts = split_name(name)[-_MOST_FOLDERS_IN_A_NAME:]
        if not parts:
            return
        whole, bare = "/".join(parts), parts[-1]
        if len(parts) > 1:
            yield self.home, whole
            yield from ((tree, whole) for tree in self._trees(name))
        for start in range(1, len(parts) - 1):
            yield self.home, "/".join(parts[start:])
        yield self.home, bare
        for folder in _TEXTURE_FOLDERS:
            yield self.home, f"{folder}/{bare}"
        for sibling in self._siblings:
            yield from ((sibling, "/".join(parts[start:])) for start in range(len(parts)))
        if len(parts) == 1:
            yield from ((tree, bare) for tree in self._trees(name))
        if self.data:
            yield self.data, whole
            yield self.data, bare

    def _trees(self, name: str) -> list[Source]:
        return [*self._given_trees, *(self._ancestors if _is_blp(name) else ())]

    @cached_property
    def _ancestors(self) -> list[Folder]:
        return [Folder(folder) for folder in self.home.root.parents] if isinstance(self.home, Folder) else []

    @cached_property
    def _siblings(self) -> list[Folder]:
        return [
            found for parent in self._ancestors[:1] for name in _TEXTURE_FOLDERS for found in parent.subfolders(name)
        ]


def _is_blp(name: str) -> bool:
    return name.strip().casefold().endswith(".blp")
