"""Opening a model by its path, its name in a game's data, its display id or its race."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from oldbones.arrays import Bytes
from oldbones.errors import OldbonesError, UsageError
from oldbones.files.data import Data, PathLike, Paths, as_paths, open_data
from oldbones.files.finder import Finder
from oldbones.files.folder import file_at
from oldbones.files.keeping import Kept
from oldbones.files.source import File
from oldbones.formats.images import read_image
from oldbones.formats.listfile import Listfile
from oldbones.formats.m2.names import BODY
from oldbones.formats.options import ReadOptions
from oldbones.formats.reading import read_model
from oldbones.game.game import Game, model_name
from oldbones.game.outfit import Outfit, whole_number
from oldbones.model import Model

if TYPE_CHECKING:
    from oldbones.animate.cutting import Ranges
    from oldbones.game.catalog import Found
    from oldbones.game.displays import DisplayKind

_listfiles = Kept[Listfile](most=2)


def load(
    path: PathLike | None = None,
    *,
    data: Paths | Data | None = None,
    creature: int | None = None,
    item: int | None = None,
    object: int | None = None,
    race: int | str | None = None,
    sex: int | str | None = None,
    skin: int | None = None,
    face: int | None = None,
    hair_style: int | None = None,
    hair_color: int | None = None,
    facial_hair: int | None = None,
    equipment: Mapping[str, int] | None = None,
    textures: Paths | Mapping[int | str, PathLike] = (),
    listfile: PathLike | None = None,
    animations: Paths = (),
    ranges: Ranges = (),
    encoding: str | None = None,
    ticks_per_second: float | None = None,
    up: str = "y",
) -> Model:
    """Read an M2 or .x model. Its textures and keys decode on first use.

    path: a file, or else a name in `data`.
    data: game folders, archives and extracted trees, the first winning. By default, those in OLDBONES_DATA.
    creature, item, object: a display id, in place of `path`.
    race, sex: a character, in place of `path`. With an item, they choose a helm's shape.
    skin, face, hair_style, hair_color, facial_hair: a character's features, numbered from 0 as the game has them.
    equipment: item display ids by slot, as in `{"head": 1128, "mainhand": 39563}`.
    textures: images for the replaceable skins in their order, or a mapping from slot or texture name to image.
    listfile: `id;path` lines that name the files of a chunked M2.
    animations: .x files whose clips are added to a .x model.
    ranges: ticks to cut the clips to, as `"168:187"`, or new clips, as `{"walk": (168, 187)}`.
    encoding: of the names in a .x file, where the guess is wrong.
    ticks_per_second: the speed of a .x file's clips.
    up: the axis of a .x file that points up, such as "z" or "-z".
    """
    features = {"skin": skin, "face": face, "hair_style": hair_style, "hair_color": hair_color}
    outfit = Outfit.parse(race, sex, equipment or {}, **features, facial_hair=facial_hair)
    displays = {"creature": creature, "item": item, "object": object}
    wanted = {kind: whole_number(display, kind) for kind, display in displays.items() if display is not None}
    if len(wanted) + (path is not None) > 1 or (path is None and not wanted and race is None):
        raise UsageError("name one model: by its path, by a creature, item or object display id, or by a race")
    named = textures if isinstance(textures, Mapping) else {}
    options = ReadOptions(
        textures={key: file_at(Path(image)) for key, image in named.items()},
        skins=[] if isinstance(textures, Mapping) else _files_at(textures),
        encoding=encoding,
        ticks_per_second=ticks_per_second,
        up=up,
        animation_files=_files_at(animations),
        listfile=_listfile(listfile),
    )
    game = Game(_opened(data), options)
    model = game.with_files(_by_tables(game, wanted, outfit) if path is None else _by_path(game, path, outfit))
    if not ranges:
        return model
    from oldbones.animate.cutting import cut

    return cut(model, ranges)


def load_texture(path: PathLike, *, data: Paths | None = None) -> Bytes:
    """The largest level of a BLP or other image, as (H, W, 4) RGBA bytes. `path` may be a name in `data`."""
    return read_image(open_data(data).texture(path)).pixels.copy()


def find_models(pattern: str = "", *, data: Paths | None = None) -> list[str]:
    """The names of the models in `data` that contain `pattern`, or match it if it has wildcards. `load` takes them."""
    from oldbones.game.catalog import Catalog

    return Catalog(Game(open_data(data))).names(pattern)


def find(pattern: str = "", *, data: Paths | None = None) -> list[Found]:
    """Like `find_models`, with the creature, item and object display ids of each."""
    from oldbones.game.catalog import Catalog

    catalog = Catalog(Game(open_data(data)))
    return [catalog.found(name) for name in catalog.names(pattern)]


def display_ids(kind: DisplayKind, *, data: Paths | None = None) -> list[int]:
    """Every "creature", "item" or "object" display id that has an M2 of its own, in order."""
    from oldbones.game import catalog

    return catalog.display_ids(Game(open_data(data)), kind)


def extract(
    path: PathLike | None = None, *, output: PathLike, overwrite: bool = False, **keywords: Any
) -> tuple[Model, list[Path]]:
    """Copy a model and all that it needs into the folder `output`. `keywords` are those of `load`.

    Gives the model, whose warnings name what was not found, and the files that are now in the folder.
    """
    from oldbones.game.extraction import copy_files, needed_files

    data = _opened(keywords.pop("data", None))
    model = load(path, data=data, **keywords)
    clips = _files_at(keywords.get("animations", ()))
    game = Game(data, ReadOptions(listfile=_listfile(keywords.get("listfile")), animation_files=clips))
    files = needed_files(game, model, Path(path) if path is not None and data.is_on_disk(path) else None)
    return model, copy_files(files, Path(output), list(model.input_paths()), overwrite)


def _files_at(paths: Paths) -> list[File]:
    return [file_at(path) for path in as_paths(paths)]


def _opened(data: Paths | Data | None) -> Data:
    return data if isinstance(data, Data) else open_data(data)


def _listfile(path: PathLike | None) -> Listfile | None:
    return None if path is None else _listfiles.get(path, partial(Listfile, file_at(Path(path))))


def _by_path(game: Game, given: PathLike, outfit: Outfit) -> Model:
    path = given if isinstance(given, Path) else Path(given)  # a copy would be parsed again
    on_disk = game.data.is_on_disk(path)
    if on_disk:
        if "\0" in str(path):
            raise OldbonesError(f"{path}: cannot be the name of a file")
        finder = Finder.on_disk(path, game.data or None)
        model = read_model(file_at(path), finder, game.options)
    else:
        model, finder = game.read(str(path), f"{path} is not on disk")
    asked, replaceable = outfit != Outfit(), any(texture.slot for texture in model.textures)
    in_tree = on_disk and (asked or replaceable) and game.adopt_tree(finder.home.origin)
    if asked or (replaceable and (in_tree or game.data)):
        from oldbones.game.skins import apply_tables

        model = apply_tables(game, model, finder, str(path.absolute()) if on_disk else model_name(str(path)), outfit)
    if any(texture.slot == BODY for texture in model.textures):
        from oldbones.game.underwear import with_underwear

        model = with_underwear(game, model, finder)
    return model


def _by_tables(game: Game, wanted: dict[str, int], outfit: Outfit) -> Model:
    from oldbones.game import displays

    loaders = {"creature": displays.load_creature, "item": displays.load_item, "object": displays.load_object}
    for kind, display in wanted.items():
        return loaders[kind](game, display, outfit)
    return displays.load_character(game, outfit)
