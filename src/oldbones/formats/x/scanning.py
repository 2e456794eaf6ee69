"""A file as tokens and numbers, whichever way it is stored."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from oldbones import limits
from oldbones.arrays import Array, Doubles
from oldbones.formats.x.container import Container, open_container
from oldbones.formats.x.encoding import guess_encoding, lines_with_names
from oldbones.formats.x.kernels import tokens
from oldbones.formats.x.kernels.binary import scan_binary
from oldbones.formats.x.kernels.text import scan_text

_TABLE_ROWS = 2048


@dataclass(frozen=True)
class Scan:
    container: Container
    encoding: str  # of the names, as they were stored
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

    def offset_of_number(self, index: int) -> int:
        """In text. Offsets are not kept, so this scans again."""
        text = np.frombuffer(self.container.data, np.uint8)
        state, numbers, table = _start(self.container), np.empty(index), np.empty((_TABLE_ROWS, 4), np.int64)
        while scan_text(text, state, numbers, table):
            pass
        return int(state[tokens.AT])


def scan(data: bytes, origin: str, encoding: str | None) -> Scan:
    container = open_container(data, origin)
    if not container.is_text:
        scanner = partial(scan_binary, np.frombuffer(container.data, np.uint8), container.float_bits // 8)
        table, numbers, not_finite = _run(scanner, container, len(container.data) // 4, origin)
        encoding = encoding or guess_encoding(_binary_names(container.data, table))
        return Scan(container, encoding, table, numbers, not_finite)

    encoding = "utf_8" if container.is_utf8 else encoding or guess_encoding(lines_with_names(container.data))
    if encoding not in ("ascii", "utf_8"):  # the second byte of a Japanese letter can be a brace
        header, body = container.data[: container.start], container.data[container.start :]
        container = container._replace(data=header + body.decode(encoding, "replace").encode())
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


def _binary_names(data: bytes, table: Array) -> Iterator[bytes]:
    return (data[start:end] for start, end in table[table[:, 0] <= tokens.STRING, 1:3].tolist())
