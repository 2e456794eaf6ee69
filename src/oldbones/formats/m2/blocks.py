"""The two ways in which M2 files hold data: headers of (count, offset) pairs, and tagged chunks."""

import struct
from typing import Any

from oldbones import limits
from oldbones.arrays import Array
from oldbones.binary import Binary
from oldbones.formats.m2.layouts import Layout, Layouts

_CHUNK_HEADER = struct.Struct("<4sI")
_MOST_CHUNKS = 1024


class Block:
    """A header, and the bytes that its offsets count from: an MD20 image, a skin profile, or a chunk of a .skel."""

    def __init__(self, binary: Binary, header: Layout, layouts: Layouts, offset: int = 0) -> None:
        self.binary = binary
        self.layouts = layouts
        values = binary.record("header", header, offset).item()
        self.header: dict[str, Any] = dict(zip(header.names or (), values, strict=True))

    def count(self, name: str) -> int:
        """The length of one of the header's arrays; 0 if this version lacks it."""
        return int(self.header.get(name, (0, 0))[0])

    def table(self, name: str) -> Array:
        """A view of one of the header's arrays."""
        count, offset = self.header.get(name, (0, 0))
        return self.binary.array(name, self.layouts.tables[name], offset, count)

    def short_table(self, name: str) -> Array:
        """The same, for records that have 16-bit indices and that each become a Python object."""
        table = self.table(name)
        limits.TABLE_ROWS.check(len(table), f"{self.binary.origin}: {name}")
        return table


def read_chunks(binary: Binary) -> dict[bytes, Binary]:
    """Each chunk's payload by its tag. Padding after the last chunk is passed over."""
    chunks: dict[bytes, Binary] = {}
    offset = 0
    for _ in range(_MOST_CHUNKS):
        if offset + _CHUNK_HEADER.size > len(binary):
            break
        tag, size = _CHUNK_HEADER.unpack_from(binary.data, offset)
        offset += _CHUNK_HEADER.size
        chunks.setdefault(tag, Binary(binary.span(f"chunk {ascii(tag)[2:-1]}", offset, size), binary.origin))
        offset += size
    return chunks


def chunk_table(chunks: dict[bytes, Binary], tag: bytes, layout: Layout) -> list[Any]:
    """The records that fill a chunk, or none if it is absent."""
    if tag not in chunks:
        return []
    count = len(chunks[tag]) // layout.itemsize
    limits.TABLE_ROWS.check(count, f"{chunks[tag].origin}: {tag.decode()}")
    return list(chunks[tag].array(tag.decode(), layout, 0, count).tolist())
