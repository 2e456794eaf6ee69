"""The 16-byte header, and the MSZIP blocks that may follow it."""

import re
import struct
import zlib
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from typing import NamedTuple

from oldbones import limits
from oldbones.errors import OldbonesError

# Editors add a byte-order mark or blank lines, and authors who type the header get its spaces wrong.
_HEADER = re.compile(rb"\s*xof\s*(\d{4})\s*(txt|bin|tzip|bzip)\s*(0032|0064)", re.IGNORECASE)
_HEADER_SIZE = 16
_BLOCK = struct.Struct("<HH2s")  # unpacked size, packed size counting the signature, signature
_WINDOW = 32768


class Container(NamedTuple):
    data: bytes  # unpacked, with the header in front, so that offsets and lines are the file's own
    start: int  # past the header
    version: int  # 302 or 303
    flavor: str  # txt, bin, tzip or bzip
    float_bits: int
    is_utf8: bool  # it had a byte-order mark

    @property
    def is_text(self) -> bool:
        return self.flavor.startswith("t")


def open_container(data: bytes, origin: str) -> Container:
    if data.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        data = data.decode("utf-16", "replace").encode("utf-8-sig")
    is_utf8, data = data.startswith(BOM_UTF8), data.removeprefix(BOM_UTF8)
    header = _HEADER.match(data)
    if not header:
        found = data[:_HEADER_SIZE]
        raise OldbonesError(f"{origin}: offset 0: header: a .x file starts like 'xof 0303txt 0032', not {found!r}")
    version, flavor, float_bits = header.groups()
    if flavor.lower().endswith(b"zip"):
        data = b"".join([header[0], *_inflate(data, header.end(), origin)])
    return Container(data, header.end(), int(version), flavor.decode().lower(), int(float_bits), is_utf8)


def _inflate(data: bytes, start: int, origin: str) -> list[bytes]:
    """Each block is a deflate stream that may refer back to the blocks before it."""
    pieces, window = [], b""
    for at, size, end in _blocks(data, start, origin):
        try:
            piece = zlib.decompressobj(-zlib.MAX_WBITS, window).decompress(data[at + _BLOCK.size : end], size + 1)
        except zlib.error as error:
            raise OldbonesError(f"{origin}: offset {at:,}: compressed block: {error}") from error
        if len(piece) != size:
            raise OldbonesError(f"{origin}: offset {at:,}: compressed block: does not unpack to its {size:,} bytes")
        pieces.append(piece)
        window = piece if size == _WINDOW else (window + piece)[-_WINDOW:]
    return pieces


def _blocks(data: bytes, start: int, origin: str) -> list[tuple[int, int, int]]:
    """Each block's offset, unpacked size and end, all checked before anything is unpacked."""
    declared = int.from_bytes(data[start : start + 4], "little")
    limits.UNPACKED_BYTES.check(declared, origin)
    blocks, at, total = [], start + 4, _HEADER_SIZE
    while at + _BLOCK.size <= len(data):
        size, packed, signature = _BLOCK.unpack_from(data, at)
        end = at + 4 + packed
        if signature != b"CK" or packed < 2 or end > len(data):
            break
        blocks.append((at, size, end))
        at, total = end, total + size
        limits.UNPACKED_BYTES.check(total, origin)
    if total < declared or not blocks:
        raise OldbonesError(
            f"{origin}: offset {at:,}: compressed block: is cut short or damaged, "
            f"after {total:,} of {declared:,} unpacked bytes"
        )
    return blocks
