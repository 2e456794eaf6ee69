"""From a model's name back to the rows that use it, and lists of what a game holds."""

import re
from collections.abc import Iterator
from fnmatch import translate
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from oldbones.errors import OldbonesError, UsageError
from oldbones.files.patterns import has_wildcard
from oldbones.files.source import split_name
from oldbones.formats.dbc import Schema, Table
from oldbones.formats.dbc_layouts import CREATURE_DISPLAYS, CREATURE_MODELS, ITEM_DISPLAYS, OBJECT_DISPLAYS
from oldbones.game.game import Game, model_name
from oldbones.game.items import COMPONENTS, FOLDERS, USUAL_HEAD
from oldbones.notices import Kind, Notices

type Uses = dict[str, dict[str, list[int]]]  # by file name in lower case, then by the name as the table has it: rows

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


def display_ids(game: Game, kind: str) -> list[int]:
    """Those that have an M2 of their own: no armour that is only painted on, and no WMO."""
    if kind == "creature":
        return game.table(CREATURE_DISPLAYS).distinct("id")
    if kind not in ("item", "object"):
        raise UsageError(f"displays are of kind creature, item or object, not {kind!r}")
    table, field = (game.table(ITEM_DISPLAYS), "models") if kind == "item" else (game.table(OBJECT_DISPLAYS), "name")
    models = (named for file, named in uses(table, field).items() if file.endswith(".m2"))
    return _ids(table, [row for named in models for rows in named.values() for row in rows])


class Catalog:
    """Archives need no listfile for the models that the tables name. A table that cannot be read is a warning."""

    def __init__(self, game: Game) -> None:
        if not game.data:
            raise UsageError("there is nothing to search: name the game's files with --data or OLDBONES_DATA")
        self.warnings = Notices()
        self._game = game
        self._models, self._displays = self._table(CREATURE_MODELS), self._table(CREATURE_DISPLAYS)
        self._items, self._objects = self._table(ITEM_DISPLAYS), self._table(OBJECT_DISPLAYS)
        for archive in game.data.archives:
            if not archive.has_listfile:
                self.warnings.add(Kind.SKIPPED, f"{archive.origin}: has no listfile, so only tables name its models")

    def names(self, pattern: str) -> list[str]:
        matches = _matcher(pattern).search
        candidates = [model_name(pattern), *self._named_by_tables(), *self._game.data.walk((".m2", ".x"))]
        merged = {name.casefold(): name for name in candidates if matches(name)}
        return [merged[key] for key in sorted(merged) if self._game.data.holds(merged[key])]

    def found(self, name: str) -> Found:
        creatures: list[int] = []
        items: list[int] = []
        if self._models and self._displays:
            models = _ids(self._models, _rows(self._models, name))
            creatures = sorted(display for model in models for display in self._displays.distinct("id", model=model))
        if self._items and name.casefold().startswith(COMPONENTS.casefold()):
            items = _ids(self._items, item_rows(uses(self._items, "models"), name.rpartition("/")[2]))
        return Found(name, creatures, items, _ids(self._objects, _rows(self._objects, name)) if self._objects else [])

    def _named_by_tables(self) -> Iterator[str]:
        if all(archive.has_listfile for archive in self._game.data.archives):
            return
        for table in filter(None, (self._models, self._objects)):
            yield from (name for file, named in uses(table, "name").items() if file.endswith(".m2") for name in named)
        for named in uses(self._items, "models").values() if self._items else ():
            name = min(named)
            yield from (f"{COMPONENTS}/{folder}/{name}" for folder in FOLDERS)
            yield f"{COMPONENTS}/Head/{name.rpartition('.')[0]}_{USUAL_HEAD}.m2"

    def _table[Row](self, schema: Schema[Row]) -> Table[Row] | None:
        try:
            return self._game.table_if_present(schema)
        except OldbonesError as error:
            self.warnings.add(Kind.MISSING, f"table left out: {error}")
            return None


def _rows(table: Table[Any], name: str) -> list[int]:
    named = uses(table, "name").get(name.rpartition("/")[2].casefold(), {})
    return [row for other, rows in named.items() if other.casefold() == name.casefold() for row in rows]


def _ids(table: Table[Any], rows: list[int]) -> list[int]:
    return sorted(set(table.column("id")[np.array(rows, np.intp)].tolist()))


def _matcher(pattern: str) -> re.Pattern[str]:
    """Plain text matches any part of a name. Wildcards match its end, from the start of any of its parts."""
    text = re.sub(r"(?i)\.md[xl]$", ".m2", pattern.strip().replace("\\", "/"))
    if not has_wildcard(text):
        return re.compile(re.escape(text.removeprefix("./").lstrip("/")), re.IGNORECASE)
    glob = "/".join(split_name(text)).replace("**/", "*")
    return re.compile(f"(?:^|/)(?:{translate(glob)}|{translate(glob + '.m2')})", re.IGNORECASE)
