"""Copying a model and all that it needs into a folder."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from oldbones.errors import OldbonesError
from oldbones.files.finder import Finder
from oldbones.files.folder import file_at
from oldbones.files.mirror import Mirror
from oldbones.files.source import File, fold
from oldbones.formats.images import ImageFile
from oldbones.game.game import Game
from oldbones.model import Model
from oldbones.output import differs, refuse_escape, write_files


def needed_files(game: Game, model: Model, on_disk: Path | None) -> dict[str, File]:
    """By the names that let the copy find them. `model` must have been loaded through `game`.

    Files of the data keep their names. A model `on_disk` goes at the top, with its own files beside it.
    """
    textures = dict(_textures(model))  # seeking them adds to what the data has served
    for name, file in list(game.data.served.items()):
        with suppress(OldbonesError):  # an item that could not be worn, as the model's warnings say
            _companions(game, file, Finder.inside(game.data, name))
    needed = dict(game.data.served)
    if on_disk:
        own = [*_companions(game, file_at(on_disk), Finder.on_disk(on_disk, game.data or None)), on_disk]
        loose = textures | {path.name: file_at(path) for path in own}
        served = set(needed.values())
        needed |= {name: file for name, file in loose.items() if file not in served}
    return {file.name: file for file in game.options.animation_files} | needed


def _textures(model: Model) -> Iterator[tuple[str, File]]:
    for texture in model.textures:
        source = texture.source
        if isinstance(source, ImageFile) and (texture.name or source.file) and source.origin and source.file:
            # One that was found under another name, such as its file id, is only sought beside the model.
            as_named = fold(texture.name).endswith(f"/{fold(source.file.name)}")
            yield texture.name if as_named else source.file.name, source.file


def _companions(game: Game, file: File, finder: Finder) -> list[Path]:
    """Seeks every skin profile and animation of an M2. Gives those that are loose on disk."""
    from oldbones.formats.m2 import open_m2, profile_numbers, read_m2

    if not file.name.casefold().endswith(".m2"):
        return []
    content = file.read()
    m2 = open_m2(content, file, finder, game.options)
    profile_numbers(m2)
    paths = {*m2.companions.paths, *read_m2(content, file, finder, game.without_overrides).files}
    return sorted(paths - {*game.data.paths})


def copy_files(files: dict[str, File], folder: Path, inputs: list[Path], overwrite: bool) -> list[Path]:
    """Nothing is written if anything is amiss. A file that is already there, and the same, is left alone."""
    mirror = Mirror(folder)
    targets = {mirror.place(name): file for name, file in files.items()}
    contents = {target: targets[target].read() for target in sorted(targets)}
    changed = {}
    for target, content in contents.items():
        refuse_escape(target, folder)
        is_different = differs(target, content)
        if is_different and not overwrite:
            raise OldbonesError(f"{target}: exists and differs; choose another folder or use --overwrite")
        if is_different or not target.is_file():
            changed[target] = content
    write_files(changed, inputs)
    return list(contents)
