"""Where the files of a game's data go in a folder on disk."""

from pathlib import Path

from oldbones.files.folder import Folder
from oldbones.files.source import fold, split_name
from oldbones.output import portable_name


class Mirror:
    """Archives spell one name in several ways. The spelling on disk, or else the first asked for, serves for all."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._children: dict[Path, dict[str, Path]] = {}

    def place(self, name: str) -> Path:
        path = self._folder
        for part in map(portable_name, split_name(name)):
            if path not in self._children:
                self._children[path] = Folder(path).children()
            path = self._children[path].setdefault(fold(part), path / part)
        return path
