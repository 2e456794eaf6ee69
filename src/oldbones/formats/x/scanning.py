"""A file as tokens and numbers, whichever way it is stored."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from oldbones import limits
from oldbones.arrays import Array, Doubles
from oldbones.formats.x.container import Container, open_container
from oldbones.formats.x.encoding import Hints, as_utf8
from oldbones.formats.x.kernels import tokens
from oldbones.formats.x.kernels.binary import scan_binary
from oldbones.formats.x.kernels.text import scan_text

_TABLE_ROWS = 2048

# In some countries `printf("%f")` writes 0,500000, which scans as two whole numbers. No index starts with a 0.
_SURE_COMMAS = re.compile(rb",0\d{5}[;,] ?-?\d+,\d{6}[;,]")
_LIKELY_COMMAS = re.compile(rb",\d+; ?-?\d+,\d+;")
_DECIMAL_COMMA = re.compile(rb"\b(\d+),(\d{6})\b")
_FIRST_NUMBERS, _FIRST_BYTES = 256, 1 << 16


@dataclass(frozen=True)
class Scan:
    container: Container
    encoding: str | None  # that text had before it became UTF-8; None for a binary file
    tokens: Array
    numbers: Doubles
    not_finite: int  # how many numbers were read as 0 for that reason

    def place(self, offset: int) -> str:
        """Where a byte is, as its author would look for it."""
        data, unpacked = self.container.data, " once unpacked" if self.container.flavor.endswith("zip") else ""
        if not self.container.is_text:
            return f"offset {offset:,}{unpacked}"
        line_feeds = data.count(b"\n", 0, offset)
        return f"line {1 + (line_feeds or data.count(b'\r', 0, offset))}{unpacked}"

    def may_have_decimal_commas(self) -> bool:
        return self.container.is_text and bool(_LIKELY_COMMAS.search(self.container.data, endpos=_FIRST_BYTES))

    def offset_of_number(self, index: int) -> int | None:
        """Only in text. Offsets are not kept, so this scans again."""
        if not self.container.is_text:
            return None
        text = np.frombuffer(self.container.data, np.uint8)
        state, numbers, table = _start(self.container), np.empty(index), np.empty((_TABLE_ROWS, 4), np.int64)
        while scan_text(text, state, numbers, table):
            pass
        return int(state[tokens.AT])


def scan(data: bytes, origin: str, hints: Hints) -> Scan:
    container = open_container(data, origin)
    if not container.is_text:
        scanner = partial(scan_binary, np.frombuffer(container.data, np.uint8), container.float_bits // 8)
        return Scan(container, None, *_run(scanner, container, len(container.data) // 4, origin))
    text, encoding = as_utf8(container.data, Hints("utf_8") if container.is_utf8 else hints)
    scanned = _scan_text(container._replace(data=text), encoding, origin)
    are_whole = all(map(float.is_integer, scanned.numbers[:_FIRST_NUMBERS]))
    if are_whole and _SURE_COMMAS.search(text, endpos=_FIRST_BYTES):
        text = _DECIMAL_COMMA.sub(rb"\1.\2", text)
        return _scan_text(container._replace(data=text), encoding, origin)
    return scanned


def _scan_text(container: Container, encoding: str, origin: str) -> Scan:
    scanner = partial(scan_text, np.frombuffer(container.data, np.uint8))
    return Scan(container, encoding, *_run(scanner, container, len(container.data) // 2, origin))


def _start(container: Container) -> Array:
    return np.array([container.start, 0, 0, 0], np.int64)


def _run(scanner: Callable[..., int], container: Container, room: int, origin: str) -> tuple[Array, Doubles, int]:
    state, tables = _start(container), list[Array]()
    numbers = np.empty(room)  # the pages that are never written cost nothing
    while not tables or len(tables[-1]) == _TABLE_ROWS:
        limits.OBJECTS.check(len(tables) * _TABLE_ROWS, origin)
        table = np.empty((_TABLE_ROWS, 4), np.int64)
        tables.append(table[: scanner(state, numbers, table)])
    return np.concatenate(tables), numbers[: state[tokens.NUMBERS]], int(state[tokens.NOT_FINITE])
