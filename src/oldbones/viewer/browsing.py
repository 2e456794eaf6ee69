"""The models that the viewer steps through."""

from pathlib import Path

from oldbones.errors import OldbonesError
from oldbones.files.folder import Folder

_SUFFIXES = (".m2", ".x")


def models_around(path: Path) -> list[Path]:
    """Those in a folder and below it, or a model with those beside it, in order of name."""
    if path.is_dir():
        found = {path / name for name in Folder(path.resolve()).walk(_SUFFIXES)}
        if not found:
            raise OldbonesError(f"{path}: holds no .m2 or .x file")
    else:
        found = {path, *(beside for beside in files_beside(path) if beside.suffix.casefold() in _SUFFIXES)}
    return sorted(found, key=lambda model: (str(model).casefold(), model))


def files_beside(path: Path) -> list[Path]:
    """None for a name that is only in a game's data."""
    return [path.parent / name for name in Folder(path.parent.resolve()).names()] if path.is_file() else []
