"""DBC tables: a header, rows of 32-bit cells, then the strings that cells point into."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from oldbones import limits
from oldbones.arrays import Array
from oldbones.binary import Binary
from oldbones.files.source import File

_HEADER = np.dtype([("magic", "S4"), ("rows", "<u4"), ("columns", "<u4"), ("row_bytes", "<u4"), ("text_bytes", "<u4")])
_TEXTS = (str, tuple[str, ...])
_LONGEST_TEXT = 1024  # the client's paths end at 260

type Columns = Mapping[str, int | range]


class Layout(NamedTuple):
    width: int
    columns: Columns  # where each field of the row is. One that is left out keeps its default


class Schema[Row](NamedTuple):
    name: str
    row: type[Row]  # a NamedTuple, whose annotations say how each cell is read
    layouts: Sequence[Layout]


class Table[Row]:
    """The file does not say which client it is for, so its layout is told from its width and its cells."""

    def __init__(self, schema: Schema[Row], file: File) -> None:
        self.origin = file.origin
        self._row = schema.row
        self._kinds = schema.row.__annotations__
        binary = Binary(file.read(), file.origin)
        limits.TABLE_BYTES.check(len(binary), file.origin)
        header = _read_header(binary)
        rows, width = int(header["rows"]), int(header["columns"])
        fitting = [layout.columns for layout in schema.layouts if layout.width == width]
        if not fitting:
            known = " or ".join(map(str, sorted({layout.width for layout in schema.layouts})))
            raise binary.error("header", f"has {width} columns, where 1.12, 2.4.3 and 3.3.5a have {known}")
        self._cells = binary.array("rows", "<i4", _HEADER.itemsize, rows * width).reshape(rows, width)
        self._text = binary.span("strings", _HEADER.itemsize + self._cells.nbytes, header["text_bytes"]).tobytes()
        self._error = binary.error
        self._columns = max(fitting, key=self._fit) if len(fitting) > 1 else fitting[0]
        self._copies: dict[str, Array] = {}

    def column(self, field: str) -> Array:
        """The cells of one field, as integers. For a text, 0 is the empty one."""
        if field not in self._copies:
            self._copies[field] = self._cells[:, self._columns[field]].copy()
        return self._copies[field]

    def get(self, row_id: int) -> Row | None:
        """Where an id is repeated, the last row has it."""
        rows = np.flatnonzero(self.column("id") == row_id)
        return self.row(rows[-1]) if len(rows) else None

    def where(self, **wanted: int) -> Iterator[Row]:
        """The rows with these numbers in these fields, in the file's order."""
        return map(self.row, np.flatnonzero(self._matching(wanted)).tolist())

    def distinct(self, field: str, **wanted: int) -> list[int]:
        """The numbers that those rows have in one field, in order."""
        return sorted(set(self.column(field)[self._matching(wanted)].tolist()))

    def texts(self, field: str, containing: str = "") -> dict[str, list[int]]:
        """Each text of a field that has `containing` in any letter case, with the places of the rows that have it."""
        cells = self.column(field)
        places = np.nonzero(self._contains(cells, containing) if containing else cells)
        by_offset: dict[int, list[int]] = {}
        for place, offset in zip(places[0].tolist(), cells[places].tolist(), strict=True):
            by_offset.setdefault(offset, []).append(place)
        found: dict[str, list[int]] = {}
        for offset, rows in by_offset.items():
            if 0 < offset < len(self._text) and (text := self._string(field, offset)):
                found.setdefault(text, []).extend(rows)
        return found

    def row(self, place: int) -> Row:
        cells = self._cells[place]
        return self._row(**{field: self._value(field, cells[column]) for field, column in self._columns.items()})

    def _contains(self, offsets: Array, fragment: str) -> Array:
        """By one search of the strings, with none of them decoded."""
        text, wanted = self._lower_text, fragment.encode(errors="replace").lower()
        hits = [hit.start() for hit in re.finditer(re.escape(wanted), text)]
        starts = [text.rfind(b"\0", max(hit - _LONGEST_TEXT, 0), hit) + 1 for hit in hits]
        within: Array = np.array([*starts, 1 << 32])[np.searchsorted(hits, offsets)] <= offsets
        return within

    @cached_property
    def _lower_text(self) -> bytes:
        return self._text.lower()

    def _matching(self, wanted: Mapping[str, int]) -> Array:
        chosen = np.ones(len(self._cells), bool)
        for field, value in wanted.items():
            chosen &= self.column(field) == value
        return chosen

    def _value(self, field: str, cells: Any) -> object:
        kind = self._kinds[field]
        if kind is float:
            return cells.view("<f4").item()
        if kind is str:
            return self._string(field, int(cells))
        if kind in _TEXTS:
            return tuple(self._string(field, offset) for offset in cells.tolist())
        return int(cells) if kind is int else tuple(cells.tolist())

    def _string(self, field: str, offset: int) -> str:
        if not offset:
            return ""
        if not 0 < offset < len(self._text):
            raise self._error(field, f"a text starts at {offset:,}, outside the {len(self._text):,} bytes of strings")
        text = self._text[offset : offset + _LONGEST_TEXT].partition(b"\0")[0]
        return text.decode(errors="surrogateescape").strip()

    def _fit(self, columns: Columns) -> tuple[int, int]:
        """Best is the layout with the fewest texts that start where no string does, then the most first texts."""
        texts = np.column_stack([self._cells[:, at] for field, at in columns.items() if self._kinds[field] in _TEXTS])
        letters_before = np.frombuffer(b"\0" + self._text[:-1] + b"?", np.uint8)  # the last is for what lies outside
        strays = np.count_nonzero(letters_before.take(texts.view("<u4"), mode="clip"))
        return -int(strays), int(np.count_nonzero(texts[:, 0]))


def _read_header(binary: Binary) -> Any:
    magic = binary.data[:4].tobytes()
    if magic != b"WDBC":
        later = magic.startswith((b"WDB", b"WDC"))
        raise binary.error("header", f"starts with {magic!r}, not WDBC" + later * ": it is a later client's DB2 table")
    header = binary.record("header", _HEADER)
    if header["row_bytes"] != 4 * int(header["columns"]):
        raise binary.error("header", f"{header['columns']} columns do not make a row of {header['row_bytes']} bytes")
    return header
