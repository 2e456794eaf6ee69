"""What is fuzzed: each target's sound files, and how they are read and used."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from support import small_game
from support.corpus import CORPUS
from support.dbc_files import CLIENTS
from support.x_files import binary, zipped

import oldbones
from fuzz import archive_seeds, d3d_seeds, image_seeds, model_seeds
from fuzz.uses import refusable, use_declaration, use_image, use_model
from oldbones import d3d
from oldbones.files.archive import Archive
from oldbones.files.data import Data
from oldbones.files.finder import Finder
from oldbones.files.source import Memory
from oldbones.formats.images import decode_image
from oldbones.formats.listfile import Listfile
from oldbones.formats.options import ReadOptions
from oldbones.formats.reading import read_model
from oldbones.game.catalog import Catalog
from oldbones.game.game import Game
from oldbones.sample.builder import FileIds

_SMALL = 100_000  # bytes


class Target(NamedTuple):
    seeds: Callable  # gives sets of files, each as {name: bytes}
    run: Callable  # takes a set of files, a Random, and whether to make every use of them
    endings: tuple[str, ...] = ("",)  # of the files to damage
    words: tuple[str, ...] = ()  # for texts, beside those of the seeds


def _alone(contents):
    return lambda: [{"input": data} for data in contents()]


def _model(files, chance, everything):
    source, name = Memory(files), next(name for name in files if name.lower().endswith((".m2", ".x")))
    listfile, clips = source.find("listfile.csv"), source.find("clips.x")
    options = ReadOptions(listfile=listfile and Listfile(listfile), animation_files=[clips] if clips else [])
    use_model(read_model(source.find(name), Finder.inside(source, name), options), chance, everything)


def _packed_x(files, chance, everything):
    """Packed after the damage, which inflating would otherwise catch."""
    _model(files | {"Model.x": zipped(files["Model.x"], chance.choice((100, 32768)))}, chance, everything)


def _image(files, chance, everything):
    use_image(decode_image(files["input"], "input"))


def _listfile(files, chance, everything):
    listfile = Listfile(Memory(files).find("input"))
    for file_id in (0, 1, 53, 2**32 - 1, chance.randrange(300)):
        listfile.name(file_id)


def _archive(files, chance, everything):
    path = Path("input.mpq")
    path.unlink(missing_ok=True)
    path.write_bytes(files["input"])
    archive = Archive(path)
    for name in [*archive_seeds.MEMBERS, *archive.names()]:
        if file := archive.find(name):
            file.read()


class _Tree(Memory):
    def __init__(self, files):
        super().__init__(files)
        self._names = list(files)

    def walk(self, suffixes):
        return [name for name in self._names if name.lower().endswith(suffixes)]


_OUTFIT = {"head": 4, "shoulder": 5, "chest": 8, "legs": 10, "feet": 11, "hands": 13, "back": 15, "mainhand": 1}
_REQUESTS = [
    *({"creature": display} for display in (small_game.WOLF, small_game.GUARD, small_game.UNBAKED_GUARD)),
    *({"item": display} for display in (small_game.AXE, small_game.HELM, small_game.PAULDRONS)),
    {"object": small_game.CHEST},
    {"race": "gnoll", "sex": "female", "equipment": _OUTFIT},
    {"race": 3, "hair_style": 1, "facial_hair": 1, "skin": 1},
    {"path": "Creature/Wolf/Wolf.m2"},
    {"path": "Character/Gnoll/Male/GnollMale.m2"},
    {"path": "Item/ObjectComponents/Weapon/Axe.m2"},
]


def _game(files, chance, everything):
    data = Data([_Tree(files)], "game")
    with refusable():
        Catalog(Game(data)).found(chance.choice(("Creature/Wolf/Wolf.m2", "Item/ObjectComponents/Weapon/Axe.m2")))
    for request in _REQUESTS if everything else [chance.choice(_REQUESTS)]:
        use_model(oldbones.load(data=data, **request), chance)


def _declaration(files, chance, everything):
    source = files["input"]
    if len(files) > 1:
        for name, data in files.items():
            Path(name).write_bytes(data)
        source = Path("input")
    use_declaration(d3d.read_declaration(source), None, chance, everything)


def _shader(files, chance, everything):
    shader = d3d.read_shader(files["input"])
    with refusable():
        d3d.disassemble(shader)
    use_declaration(d3d.read_declaration(d3d_seeds.PLAIN), shader, chance, everything)


def _caps(files, chance, everything):
    Path("caps.json").write_bytes(files["input"])
    d3d.plan_blending(d3d.Demand(40, 6, 3), d3d.read_caps("caps.json"))


def _real(pattern):
    """The corpus's small files, each with those beside it whose names start alike."""
    for path in sorted(CORPUS.rglob(pattern, case_sensitive=False)):
        if path.is_file() and path.stat().st_size < _SMALL:
            beside = (each for each in path.parent.iterdir() if each.suffix.lower() in (".skin", ".anim", ".skel"))
            family = [path, *(each for each in beside if each.name.lower().startswith(path.stem.lower()))]
            yield {each.name: each.read_bytes() for each in family}


def _chunked():
    plain, apart = (model_seeds.m2_files(274, ids=FileIds(skeleton=skeleton)) for skeleton in (0, 7))
    return [*plain, *apart, model_seeds.m2_family()]


def _games():
    return [small_game.game_files(client) for client in CLIENTS]


def _x_binaries():
    return [*model_seeds.x_files(binary), *model_seeds.x_files(lambda text: binary(text, 64))]


def _x_texts():
    header = "xof 0302txt 0064\n"
    encodings = {"utf-16": "Coudé", "cp1252": "Coudé", "shift-jis": "右ひじ"}
    return model_seeds.x_files() + [
        model_seeds.x_files(lambda text: (header + text.replace("Elbow", name)).encode(encoding))[0]  # noqa: B023
        for encoding, name in encodings.items()
    ]


def _x_packed():
    plain = [*model_seeds.x_files(), *_x_binaries()]
    return [files | {"Model.x": zipped(files["Model.x"], 300)} for files in plain]


_D3D_WORDS = tuple(d3d_seeds.WORDS)
_LISTFILE = '\ufeff1;a/b.m2\r\n53,"c d.blp"\n200\té.skin\n\n4294967295;z'.encode()
TARGETS = {
    "blp": Target(_alone(image_seeds.blp_files), _image),
    "dds": Target(_alone(image_seeds.dds_files), _image),
    "other-images": Target(_alone(image_seeds.other_files), _image),
    "listfile": Target(_alone(lambda: [_LISTFILE]), _listfile),
    "mpq": Target(_alone(archive_seeds.archives), _archive),
    "caps": Target(_alone(d3d_seeds.caps_files), _caps),
    "declaration-text": Target(d3d_seeds.declaration_texts, _declaration, words=_D3D_WORDS),
    "declaration-binary": Target(_alone(d3d_seeds.declaration_binaries), _declaration),
    "shader-text": Target(_alone(d3d_seeds.shader_texts), _shader, words=_D3D_WORDS),
    "shader-bytecode": Target(_alone(d3d_seeds.shader_binaries), _shader),
    "m2-256-263": Target(lambda: model_seeds.m2_files(256, 257, 260, 263), _model, (".m2",)),
    "m2-264": Target(lambda: model_seeds.m2_files(264), _model, (".m2",)),
    "m2-265-274": Target(lambda: [*model_seeds.m2_files(265, 272), *_chunked()], _model, (".m2", ".csv")),
    "m2-effects": Target(model_seeds.effect_files, _model, (".m2",)),
    "skin": Target(lambda: model_seeds.m2_files(264, 272), _model, (".skin",)),
    "anim": Target(lambda: [*model_seeds.m2_files(264), *_chunked()], _model, (".anim",)),
    "skel": Target(lambda: _chunked()[2:], _model, (".skel",)),
    "dbc": Target(_games, _game, (".dbc",)),
    "game-models": Target(_games, _game, ("Male.m2", "Male00.skin", "Wolf.m2", "Axe.m2", "100.blp", "102.blp")),
    "x-text": Target(_x_texts, _model, (".x",)),
    "x-binary": Target(_x_binaries, _model, (".x",)),
    "x-before-packing": Target(lambda: [*model_seeds.x_files(), *_x_binaries()], _packed_x, ("Model.x",)),
    "x-packed": Target(_x_packed, _model, ("Model.x",)),
}
CORPUS_TARGETS = {
    "real-m2": Target(lambda: list(_real("*.m2")), _model),
    "real-x": Target(lambda: list(_real("*.x")), _model),
}
