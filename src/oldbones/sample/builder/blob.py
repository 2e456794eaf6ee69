"""Bytes in the making: a header, then the arrays that it points to."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from oldbones.arrays import Array
from oldbones.formats.m2.layouts import Layout

type Pair = tuple[int, int]  # count, offset
type Row = Mapping[str, Any]

_ALIGNMENT = 16


def records(layout: Layout, rows: Iterable[Row]) -> Array:
    """Fields that are left out are zero. Those that this version's layout lacks are dropped."""
    rows = list(rows)
    table = np.zeros(len(rows), layout)
    for index, row in enumerate(rows):
        for name in row.keys() & set(layout.names or ()):
            table[name][index] = row[name]
    return table


def chunk(tag: bytes, payload: bytes) -> bytes:
    return tag + len(payload).to_bytes(4, "little") + payload


class Blob:
    def __init__(self, header: Layout | None = None) -> None:
        self._header = header
        self._data = bytearray(header.itemsize if header else 0)

    def put(self, items: ArrayLike, layout: Layout | None = None) -> Pair:
        table = np.asarray(items, None if layout is None else layout.base)
        if not len(table):
            return 0, 0
        self._data += bytes(-len(self._data) % _ALIGNMENT)
        offset = len(self._data)
        self._data += table.tobytes()
        return len(table), offset

    def put_records(self, layout: Layout, rows: Iterable[Row]) -> Pair:
        return self.put(records(layout, rows))

    def put_text(self, text: str) -> Pair:
        return self.put(np.frombuffer(text.encode() + b"\0", np.uint8)) if text else (0, 0)

    def finish(self, header: Row | None = None) -> bytes:
        if self._header:
            self._data[: self._header.itemsize] = records(self._header, [header or {}]).tobytes()
        return bytes(self._data)
