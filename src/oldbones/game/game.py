"""A game's files and tables, as one load sees them."""

import os
import re
from dataclasses import replace
from functools import partial
from typing import Any

from oldbones.errors import OldbonesError, UsageError
from oldbones.files.data import Data
from oldbones.files.finder import Finder
from oldbones.files.folder import Folder
from oldbones.files.keeping import Kept
from oldbones.files.source import File, split_name
from oldbones.formats.dbc import Schema, Table
from oldbones.formats.options import ReadOptions
from oldbones.formats.reading import read_model
from oldbones.model import Model

_TABLE_FOLDERS = ("DBFilesClient/", "dbc/", "")  # a client's, a server's, and a folder of nothing else
_TREE_MARKS = ("DBFilesClient", "dbfilesclient", "DBFILESCLIENT")
_tables = Kept[Table[Any]](most=64)


def model_name(name: str) -> str:
    """A model's name as its file has it. Tables keep the suffixes of earlier formats."""
    name = "/".join(split_name(name))
    if re.search(r"(?i)\.(m2|x|wmo)$", name):
        return name
    return re.sub(r"(?i)\.md[xl]$", "", name) + ".m2"


class Game:
    def __init__(self, data: Data, options: ReadOptions | None = None) -> None:
        self.data = data
        self.options = options or ReadOptions()
        self.without_overrides = ReadOptions(listfile=self.options.listfile)
        self._tree: Folder | None = None

    def adopt_tree(self, home: str) -> bool:
        """If a model's real folder is in an extracted tree, the tables in that tree's DBFilesClient come first.

        Nothing else is read from the tree: a texture that a table names is sought as if the model had named it.
        """
        # A few spellings are tried, as listing every folder above would take longer than reading a small model.
        more = os.sep
        while more:
            for mark in _TREE_MARKS:
                if os.access(f"{home}/{mark}", os.F_OK):
                    self._tree = Folder(os.path.normpath(home + os.sep))
                    return True
            home, more, _ = home.rpartition(os.sep)
        return False

    def table[Row](self, schema: Schema[Row]) -> Table[Row]:
        if table := self.table_if_present(schema):
            return table
        if places := ", ".join(source.origin for source in (self._tree, self.data) if source):
            raise OldbonesError(f"the table {schema.name}.dbc was not found in {places}")
        raise UsageError("display ids and characters need the game's files: name them with --data or OLDBONES_DATA")

    def table_if_present[Row](self, schema: Schema[Row]) -> Table[Row] | None:
        names = [f"{folder}{schema.name}.dbc" for folder in _TABLE_FOLDERS]
        own = self._tree.find(names[0]) if self._tree else None
        file = self.data.serve(names[0], own) if own else self.data.find_any(names)
        return _tables.get(file.path, partial(Table, schema, file), schema.name) if file else None

    def row[Row](self, schema: Schema[Row], row_id: int) -> Row:
        table = self.table(schema)
        if (row := table.get(row_id)) is None:
            raise OldbonesError(f"{table.origin}: has no id {row_id}")
        return row

    def read(self, name: str, wanted_as: str, *, attached: bool = False) -> tuple[Model, Finder]:
        """A model by its name in the data. The caller's options are not for one that is `attached` to another."""
        name = model_name(name)
        if name.casefold().endswith(".wmo"):
            raise OldbonesError(f"{wanted_as}: {name} is a WMO, which oldbones does not read")
        if (file := self.data.find(name)) is None:
            raise OldbonesError(
                f"{wanted_as}: {name} was not found in {self.data.origin or 'the data, as none is given'}"
            )
        finder = Finder.inside(self.data, name)
        return read_model(file, finder, self.without_overrides if attached else self.options), finder

    def texture(self, name: str, finder: Finder) -> File | None:
        """A texture that a table names, for the model that `finder` is for."""
        file = finder.find(name)
        return file and self.data.serve(name, file)

    def with_files(self, model: Model) -> Model:
        """The model, naming all that was consulted for it."""
        listfile = self.options.listfile.file.path if self.options.listfile else None
        paths = [*model.files, *self.data.paths, *filter(None, [listfile])]
        return replace(model, files=tuple(dict.fromkeys(paths))) if len(paths) > len(model.files) else model
