"""Finding the files that belong to a model: by its own name, or by the file ids of a chunked one."""

from pathlib import Path

from oldbones.binary import Binary
from oldbones.files.finder import Finder
from oldbones.files.source import File
from oldbones.formats.listfile import Listfile


class Companions:
    def __init__(self, model: File, finder: Finder, listfile: Listfile | None = None) -> None:
        self.stem = model.name.rpartition(".")[0] or model.name
        self.finder = finder
        self._listfile = listfile
        self._found = [model]

    @property
    def paths(self) -> tuple[Path, ...]:
        """The model and all that has been found for it, on disk."""
        return tuple({file.origin: file.path for file in self._found if file.path}.values())  # a path hashes slowly

    def find(self, ending: str, file_id: int = 0) -> File | None:
        """The file with this id, or else the one named as the model is, with `ending` in place of `.m2`."""
        return self.by_id(file_id, _suffix(ending)) or self._keep(self._beside(self.stem + ending))

    def by_id(self, file_id: int, suffix: str) -> File | None:
        """A file that is named by its id, as exporters leave it, or by what the listfile calls it."""
        if not file_id:
            return None
        file = self.finder.find(f"{file_id}{suffix}") or self.finder.find(f"{self.stem}_{file_id}{suffix}")
        if file is None and (listed := self.listed_name(file_id)):
            file = self.finder.find(listed)
        return self._keep(file)

    def listed_name(self, file_id: int) -> str | None:
        return self._listfile.name(file_id) if self._listfile else None

    def sought(self, ending: str, file_id: int = 0) -> str:
        """Where `find` looks, in words."""
        places = ", ".join(f"in {source.origin}" for source in (self.finder.home, self.finder.data) if source)
        return f"{places}, nor {self.sought_by_id(file_id, _suffix(ending))}" if file_id else places

    def sought_by_id(self, file_id: int, suffix: str) -> str:
        listed = self.listed_name(file_id)
        unlisted = "the listfile lacks that id" if self._listfile else "a listfile would give its usual name"
        names = f"as {file_id}{suffix} or {self.stem}_{file_id}{suffix}"
        return f"{names} or {listed}" if listed else f"{names} ({unlisted})"

    def _beside(self, name: str) -> File | None:
        return self.finder.home.find(name) or (self.finder.data.find(name) if self.finder.data else None)

    def _keep(self, file: File | None) -> File | None:
        if file:
            self._found.append(file)
        return file


def _suffix(ending: str) -> str:
    return ending[ending.rindex(".") :]


def open_binary(file: File) -> Binary:
    return Binary(file.read(), file.origin)
