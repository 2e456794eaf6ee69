"""From a model's name back to the rows that use it, and lists of what a game holds."""

import re
from collections.abc import Iterable, Iterator
from fnmatch import translate
from functools import cached_property
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from oldbones.errors import OldbonesError, UsageError
from oldbones.files.patterns import has_wildcard
from oldbones.files.source import fold, split_name
from oldbones.formats.dbc import Schema, Table
from oldbones.formats.dbc_layouts import CREATURE_DISPLAYS, CREATURE_MODELS, ITEM_DISPLAYS, OBJECT_DISPLAYS
from oldbones.game.game import Game, model_name
from oldbones.game.items import COMPONENTS, FOLDERS, USUAL_HEAD
from oldbones.game.slots import blp_name
from oldbones.notices import Kind, Notices

type Uses = dict[str, dict[str, list[int]]]  # by file name in lower case, then by the name as the table has it: rows

MODEL_SUFFIXES, TEXTURE_SUFFIXES = (".m2", ".x"), (".blp",)
_DISPLAYS: dict[str, Schema[Any]] = {"creature": CREATURE_DISPLAYS, "item": ITEM_DISPLAYS, "object": OBJECT_DISPLAYS}
_HEAD_ENDING = re.compile(r"(?i)_[a-z]{2}[mf]\.m2$")
_uses: WeakKeyDictionary[Table[Any], Uses] = WeakKeyDictionary()


class Found(NamedTuple):
    """A model, and the display ids that use it."""

    name: str
    creatures: list[int]
    items: list[int]
    objects: list[int]


def uses(table: Table[Any], field: str) -> Uses:
    """Every model that a table names. Indexed once for as long as the table is kept."""
    if table not in _uses:
        _uses[table] = _index(table.texts(field))
    return _uses[table]


def uses_of(table: Table[Any], field: str, file_name: str) -> Uses:
    """Enough of `uses` for one file, which is much quicker to make."""
    return _index(table.texts(field, _HEAD_ENDING.sub(".m2", file_name).rpartition(".")[0]))


def _index(texts: dict[str, list[int]]) -> Uses:
    index: Uses = {}
    for text, rows in texts.items():
        name = model_name(text)
        index.setdefault(name.rpartition("/")[2].casefold(), {}).setdefault(name, []).extend(rows)
    return index


def item_rows(index: Uses, file_name: str) -> list[int]:
    """The rows that use this file, which may be one race's shape of a helm."""
    name = file_name.casefold()
    named = index.get(name) or index.get(_HEAD_ENDING.sub(".m2", name), {})
    return sorted({row for rows in named.values() for row in rows})


def display_table(game: Game, kind: str) -> Table[Any]:
    if kind not in _DISPLAYS:
        raise UsageError(f"displays are of kind creature, item or object, not {kind!r}")
    return game.table(_DISPLAYS[kind])


def display_ids(game: Game, kind: str) -> list[int]:
    """Those that have an M2 of their own: no armour that is only painted on, and no WMO."""
    table = display_table(game, kind)
    if kind == "creature":
        return table.distinct("id")
    field = "models" if kind == "item" else "name"
    models = (named for file, named in uses(table, field).items() if file.endswith(".m2"))
    return _ids(table, [row for named in models for rows in named.values() for row in rows])


class Catalog:
    """Archives need no listfile for the models that the tables name. A table that cannot be read is a warning."""

    def __init__(self, game: Game, suffixes: tuple[str, ...] = MODEL_SUFFIXES) -> None:
        if not game.data:
            raise UsageError("there is nothing to search: name the game's files with --data or OLDBONES_DATA")
        self.data = game.data
        self.warnings = Notices()
        self._game = game
        self._suffixes = suffixes
        self._tables: dict[str, Table[Any] | None] = {}

    def file_name(self, name: str) -> str:
        """With the suffix that a table or a user may have left off."""
        return model_name(name) if self._suffixes == MODEL_SUFFIXES else blp_name("", "/".join(split_name(name)))

    def names(self, pattern: str) -> list[str]:
        matches = _matcher(pattern, self._suffixes[0]).search
        return self._present(filter(matches, [self.file_name(pattern), *self._listed]))

    def below(self, folder: str) -> list[str]:
        start = fold(folder) + "/"
        return self._present(name for name in self._listed if name.casefold().startswith(start))

    def found(self, name: str) -> Found:
        creatures: list[int] = []
        items: list[int] = []
        objects: list[int] = []
        if (models := self._table(CREATURE_MODELS)) and (displays := self._table(CREATURE_DISPLAYS)):
            own = _ids(models, _rows(models, name))
            creatures = sorted(display for model in own for display in displays.distinct("id", model=model))
        if name.casefold().startswith(COMPONENTS.casefold()) and (item_table := self._table(ITEM_DISPLAYS)):
            items = _ids(item_table, item_rows(uses(item_table, "models"), name.rpartition("/")[2]))
        if object_table := self._table(OBJECT_DISPLAYS):
            objects = _ids(object_table, _rows(object_table, name))
        return Found(name, creatures, items, objects)

    def _present(self, names: Iterable[str]) -> list[str]:
        merged = {name.casefold(): name for name in names}
        return [merged[key] for key in sorted(merged) if self.data.holds(merged[key])]

    @cached_property
    def _listed(self) -> list[str]:
        """All that may be there."""
        unlisted = [archive for archive in self.data.archives if not archive.has_listfile]
        for archive in unlisted:
            self.warnings.add(Kind.SKIPPED, f"{archive.origin}: has no listfile, so a search may miss its files")
        by_tables = self._named_by_tables() if unlisted and self._suffixes == MODEL_SUFFIXES else ()
        return [*by_tables, *self.data.walk(self._suffixes)]

    def _named_by_tables(self) -> Iterator[str]:
        for table in filter(None, (self._table(CREATURE_MODELS), self._table(OBJECT_DISPLAYS))):
            yield from (name for file, named in uses(table, "name").items() if file.endswith(".m2") for name in named)
        items = self._table(ITEM_DISPLAYS)
        for named in uses(items, "models").values() if items else ():
            name = min(named)
            yield from (f"{COMPONENTS}/{folder}/{name}" for folder in FOLDERS)
            yield f"{COMPONENTS}/Head/{name.rpartition('.')[0]}_{USUAL_HEAD}.m2"

    def _table[Row](self, schema: Schema[Row]) -> Table[Row] | None:
        if schema.name not in self._tables:
            try:
                self._tables[schema.name] = self._game.table_if_present(schema)
            except OldbonesError as error:
                self._tables[schema.name] = None
                self.warnings.add(Kind.MISSING, f"table left out: {error}")
        return self._tables[schema.name]


def _rows(table: Table[Any], name: str) -> list[int]:
    named = uses(table, "name").get(name.rpartition("/")[2].casefold(), {})
    return [row for other, rows in named.items() if other.casefold() == name.casefold() for row in rows]


def _ids(table: Table[Any], rows: list[int]) -> list[int]:
    return sorted(set(table.column("id")[np.array(rows, np.intp)].tolist()))


def _matcher(pattern: str, suffix: str) -> re.Pattern[str]:
    """Plain text matches any part of a name. Wildcards match its end, from the start of any of its parts."""
    text = re.sub(r"(?i)\.md[xl]$", ".m2", pattern.strip().replace("\\", "/"))
    if not has_wildcard(text):
        return re.compile(re.escape(text.removeprefix("./").lstrip("/")), re.IGNORECASE)
    glob = "/".join(split_name(text)).replace("**/", "*")
    return re.compile(f"(?:^|/)(?:{translate(glob)}|{translate(glob + suffix)})", re.IGNORECASE)
