"""A game's files and tables, as one load sees them."""

import os
import re
from dataclasses import replace
from functools import partial
from pathlib import Path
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
        self._table_source = data

    def adopt_tree(self, home: str) -> bool:
        """If a model's real folder is in an extracted tree, that tree's tables come first."""
        # A few spellings are tried, as listing every folder above would take longer than reading a small model.
        while not any(os.access(f"{home}/{name}", os.F_OK) for name in _TREE_MARKS):
            home, name = os.path.split(home)
            if not name:
                return False
        self._table_source = Data([Folder(Path(home)), *self.data.layers], self.data.origin or home)
        self._table_source.served = self.data.served
        return True

    def table[Row](self, schema: Schema[Row]) -> Table[Row]:
        if table := self.table_if_present(schema):
            return table
        if not self._table_source:
            raise UsageError("display ids and characters need the game's files: name them with --data or OLDBONES_DATA")
        raise OldbonesError(f"the table {schema.name}.dbc was not found in {self._table_source.origin}")

    def table_if_present[Row](self, schema: Schema[Row]) -> Table[Row] | None:
        file = self._table_source.find_any([f"{folder}{schema.name}.dbc" for folder in _TABLE_FOLDERS])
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
        if file := finder.find(name):
            self.data.served["/".join([*split_name(name)[:-1], file.name])] = file
        return file

    def with_files(self, model: Model) -> Model:
        """The model, naming all that was consulted for it."""
        listfile = self.options.listfile.file.path if self.options.listfile else None
        paths = [*model.files, *self.data.paths, *filter(None, [listfile])]
        return replace(model, files=tuple(dict.fromkeys(paths))) if len(paths) > len(model.files) else model
