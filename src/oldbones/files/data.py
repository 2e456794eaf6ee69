"""The places that a user names as data, as one source: game folders, archives and extracted trees."""

import os
from collections.abc import Sequence
from pathlib import Path

from oldbones.errors import OldbonesError
from oldbones.files.archive import Archive
from oldbones.files.folder import Folder, file_at
from oldbones.files.priority import archives_in
from oldbones.files.source import File, split_name

type PathLike = str | os.PathLike[str]
type Paths = PathLike | Sequence[PathLike]

_GAME_ENDINGS = (".m2", ".skin", ".anim", ".skel", ".blp", ".dbc")


class Data:
    """Layers, of which the first that has a name wins.

    Make one for each job, to see the disk as it is then. That is cheap: archives and listings outlive it.
    """

    def __init__(self, layers: Sequence[Archive | Folder], origin: str) -> None:
        self.layers = layers
        self.origin = origin
        self.served: dict[str, File] = {}  # all that has been found, by whole name

    def __bool__(self) -> bool:
        return bool(self.layers)

    @property
    def archives(self) -> list[Archive]:
        return [layer for layer in self.layers if isinstance(layer, Archive)]

    @property
    def paths(self) -> list[Path]:
        """The files on disk that decided what was found. Any archive can, by overriding another."""
        served = (file.path for file in list(self.served.values()) if file.path)
        return list(dict.fromkeys([*(archive.path for archive in self.archives), *served]))

    def find(self, name: str) -> File | None:
        return self.find_any([name])

    def find_any(self, names: Sequence[str]) -> File | None:
        """A file that may go by several names. The layers' order counts before that of the names."""
        for layer in self.layers:
            for name in names:
                file, deleted = layer.look_up(name) if isinstance(layer, Archive) else (layer.find(name), False)
                if file or deleted:
                    return file and self.serve(name, file)
        return None

    def serve(self, name: str, file: File) -> File:
        """Remember that this file was found for that name."""
        self.served["/".join([*split_name(name)[:-1], file.name])] = file
        return file

    def texture(self, path: PathLike) -> File:
        """An image that the user named: on disk, or else here, where tables leave the `.blp` off."""
        if self.is_on_disk(path):
            return file_at(Path(path))
        if file := self.find_any([os.fspath(path), f"{path}.blp"]):
            return file
        raise OldbonesError(f"{path}: is not on disk, and was not found in {self.origin}")

    def is_on_disk(self, path: PathLike) -> bool:
        """Whether the user means a file on disk, and not a name in here."""
        return not self.layers or os.path.lexists(path) or os.path.isabs(path)  # noqa: PTH117

    def names(self, folder: str = "") -> list[str]:
        merged: dict[str, str | None] = {}
        for layer in reversed(self.layers):
            listing = layer.listing(folder) if isinstance(layer, Archive) else dict.fromkeys(layer.names(folder), True)
            merged |= {name.casefold(): name if present else None for name, present in listing.items()}
        return sorted(filter(None, merged.values()))

    def walk(self, suffixes: tuple[str, ...]) -> list[str]:
        """The whole name of every listed file with one of these lower-case endings. Some may have been deleted."""
        merged = {name.casefold(): name for layer in reversed(self.layers) for name in layer.walk(suffixes)}
        return [merged[key] for key in sorted(merged)]

    def holds(self, name: str) -> bool:
        """Like `find`, for a file that will not be read."""
        return Data(self.layers, self.origin).find(name) is not None


def as_paths(paths: Paths) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | os.PathLike) else [Path(path) for path in paths]


def data_paths(places: Paths | None = None) -> list[Path]:
    """By default they are those in OLDBONES_DATA, which may be none."""
    if places is None:
        places = [place for place in os.environ.get("OLDBONES_DATA", "").split(os.pathsep) if place]
    return [Path(os.path.expanduser(path)) for path in as_paths(places)]  # noqa: PTH111  # never raises


def open_data(places: Paths | None = None) -> Data:
    """The first place has the highest priority."""
    paths = data_paths(places)
    return Data([layer for path in paths for layer in _layers(path)], ", ".join(map(str, paths)))


def _layers(place: Path) -> list[Archive | Folder]:
    own = _layer(place)
    return [own] if isinstance(own, Archive) else [*(_found(path, own) for path in archives_in(own.root)), own]


def _found(archive: Path, place: Folder) -> Archive | Folder:
    """A link to an unpacked archive may lead anywhere, so it gives only files of the game's own kinds."""
    layer = _layer(archive)
    leads_out = isinstance(layer, Folder) and not layer.root.is_relative_to(place.root)
    return Folder(layer.origin, _GAME_ENDINGS) if leads_out else layer


def _layer(path: Path) -> Archive | Folder:
    if path.is_file():
        return Archive.at(path.absolute())
    if path.is_dir():
        return Folder(path.resolve())
    raise OldbonesError(f"{path}: is no game folder, archive or extracted tree: there is no such file or folder")
