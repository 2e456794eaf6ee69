"""Opening a model or a texture by its path."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from oldbones.arrays import Bytes
from oldbones.errors import OldbonesError
from oldbones.files.finder import Finder
from oldbones.files.folder import Folder, file_at
from oldbones.files.source import Chain, Source
from oldbones.formats.images import read_image
from oldbones.formats.options import ReadOptions
from oldbones.formats.reading import read_model
from oldbones.model import Model

type PathLike = str | os.PathLike[str]


def load(
    path: PathLike,
    *,
    data: PathLike | Sequence[PathLike] | None = None,
    textures: PathLike | Sequence[PathLike] | Mapping[int | str, PathLike] = (),
    animations: PathLike | Sequence[PathLike] = (),
    encoding: str | None = None,
    ticks_per_second: float | None = None,
) -> Model:
    """Read an M2 or .x model. Its textures and keys decode on first use.

    data: more places to seek files in. By default, the paths in OLDBONES_DATA.
    textures: images for the replaceable skins in their order, or a mapping from slot or texture name to image.
    animations: .x files whose clips are added to a .x model.
    encoding: of the names in a .x file, where the guess is wrong.
    ticks_per_second: the speed of a .x file's clips.
    """
    named = textures if isinstance(textures, Mapping) else {}
    options = ReadOptions(
        textures={key: file_at(Path(image)) for key, image in named.items()},
        skins=[] if isinstance(textures, Mapping) else [file_at(image) for image in _paths(textures)],
        encoding=encoding,
        ticks_per_second=ticks_per_second,
        animation_files=[file_at(clips) for clips in _paths(animations)],
    )
    return read_model(file_at(Path(path)), Finder.on_disk(Path(path), _open_data(data)), options)


def load_texture(path: PathLike) -> Bytes:
    """The largest level of a BLP or other image, as (H, W, 4) RGBA bytes."""
    return read_image(file_at(Path(path))).pixels.copy()


def _open_data(data: PathLike | Sequence[PathLike] | None) -> Source | None:
    if data is None:
        data = [path for path in os.environ.get("OLDBONES_DATA", "").split(os.pathsep) if path]
    folders = _paths(data)
    for folder in folders:
        if not folder.is_dir():
            raise OldbonesError(f"{folder}: is not a folder of data")
    return Chain([Folder(folder.resolve()) for folder in folders]) if folders else None


def _paths(paths: PathLike | Sequence[PathLike]) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | os.PathLike) else [Path(path) for path in paths]
