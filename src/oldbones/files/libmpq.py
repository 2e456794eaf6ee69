"""An open MPQ archive, through libmpq's C interface.

libmpq reads the tables, finds members and unpacks the rare kinds. Plain zlib and bzip2 members, which are nearly all
of a game's, are unpacked here: libmpq's own reading takes four or five times as long, refuses a member whose stored
checksum an editor left stale, and shares one file position between threads and forked processes.
"""

import bz2
import os
import struct
import weakref
import zlib
from collections.abc import Callable
from ctypes import byref, c_int64, c_uint8, c_uint32, c_void_p
from functools import cache, lru_cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import mpq

from oldbones import limits
from oldbones.errors import OldbonesError

_native = mpq.libmpq
_IMPLODED, _COMPRESSED, _ENCRYPTED = 0x100, 0x200, 0x1_0000
_DIFFERENCE, _SINGLE_UNIT, _DELETED = 0x10_0000, 0x100_0000, 0x200_0000
_UNPACKERS: dict[int, Callable[[], zlib._Decompress | bz2.BZ2Decompressor]] = {
    0x02: zlib.decompressobj,
    0x10: bz2.BZ2Decompressor,
}
_WORD = 0xFFFF_FFFF


class Member(NamedTuple):
    name: bytes
    number: int
    flags: int

    @property
    def deleted(self) -> bool:
        """A patch's mark that the file of this name in the archives below it is gone."""
        return bool(self.flags & _DELETED)


class OpenArchive:
    """After opening, the handle is only asked about its tables, so threads and forks can share it."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._handle = c_void_p()
        try:
            _native.libmpq__archive_open(byref(self._handle), os.fsencode(path), -1)
        except mpq.Error as error:
            raise OldbonesError(f"{path}: {_why_unopened(path)}") from error
        weakref.finalize(self, _native.libmpq__archive_close, self._handle).atexit = False
        self._start = self._ask("archive_offset")

    def member(self, name: bytes) -> Member | None:
        """`name` has backslashes. Its letter case does not matter."""
        number, flags = c_uint32(), c_uint32()
        try:
            _native.libmpq__file_number_from_hash(self._handle, *_hashes(name), byref(number))
        except mpq.Error:
            return None
        _native.libmpq__file_flags(self._handle, number, byref(flags))
        return Member(name, number.value, flags.value)

    def read(self, member: Member, origin: str) -> bytes:
        size = self._ask("file_size_unpacked", member.number)
        limits.UNPACKED_BYTES.check(size, origin)
        if member.flags & _DIFFERENCE:
            raise OldbonesError(
                f"{origin}: is an incremental patch, as from Cataclysm on, which oldbones does not read"
            )
        if not size:
            return b""
        try:
            return self._read_plain(member, size, origin) or self._read_natively(member, size)
        except (mpq.Error, OSError, zlib.error) as error:
            raise OldbonesError(f"{origin}: cannot be unpacked: {error}") from error

    def _read_plain(self, member: Member, size: int, origin: str) -> bytes | None:
        """None for a member that is stored in any other way, or irregularly."""
        if member.flags & (_IMPLODED | _ENCRYPTED):
            return None
        packed = self._packed_bytes(member, origin)
        if not member.flags & _COMPRESSED:
            return packed[:size] if len(packed) >= size else None
        if member.flags & _SINGLE_UNIT:
            return _unpack(memoryview(packed), size)
        sector = self._ask("block_size_unpacked", member.number, 0)
        table = struct.Struct(f"<{-(-size // sector) + 1}I")
        if table.size > len(packed):
            return None
        view, pieces = memoryview(packed), []
        for done, (start, end) in zip(range(0, size, sector), pairwise(table.unpack_from(packed)), strict=True):
            if start < table.size or (piece := _unpack(view[start:end], min(sector, size - done))) is None:
                return None
            pieces.append(piece)
        return b"".join(pieces)

    def _packed_bytes(self, member: Member, origin: str) -> bytes:
        start, size = (
            self._start + self._ask("file_offset", member.number),
            self._ask("file_size_packed", member.number),
        )
        limits.FILE_BYTES.check(size, origin)
        with self._path.open("rb", buffering=0) as file:
            if start + size > file.seek(0, os.SEEK_END):
                raise OldbonesError(f"{origin}: lies past the end of the archive, which may be cut short")
            file.seek(start)
            return file.read(size)

    def _read_natively(self, member: Member, size: int) -> bytes:
        """Through a stream, which has a file position of its own."""
        stream = c_void_p()
        # libmpq makes the key from the whole name, where it is the last part's. Given no name, it recovers the key.
        if member.name.isascii() and b"\\" not in member.name:
            _native.libmpq__stream_open_name(self._handle, member.name, byref(stream))
        else:
            _native.libmpq__stream_open(self._handle, member.number, byref(stream))
        try:
            content = (c_uint8 * size)()
            _native.libmpq__stream_read(stream, content, size, None)
        finally:
            _native.libmpq__stream_close(stream)
        return bytes(content)

    def _ask(self, question: str, *arguments: int) -> int:
        answer = c_int64()
        getattr(_native, f"libmpq__{question}")(self._handle, *arguments, byref(answer))
        return answer.value


def _unpack(packed: memoryview, size: int) -> bytes | None:
    """A sector that packing did not shrink is stored as it is. Any other starts with its method."""
    if len(packed) == size:
        return packed.tobytes()
    if not packed or packed[0] not in _UNPACKERS:
        return None
    unpacker = _UNPACKERS[packed[0]]()
    content = unpacker.decompress(packed[1:], size + 1)
    return content if len(content) == size and unpacker.eof else None


def _why_unopened(path: Path) -> str:
    try:
        with path.open("rb") as file:
            header = file.read(32)
    except OSError as error:
        return f"cannot be read: {error.strerror}"
    if not header.startswith(b"MPQ\x1a"):
        return f"is not an MPQ archive: it starts with {header[:8]!r}"
    if header[12:14] in (b"\2\0", b"\3\0"):
        return f"is in MPQ format {header[12] + 1}, of Cataclysm and later; oldbones reads formats 1 and 2"
    return "is a damaged MPQ archive, or is cut short: its tables cannot be read"


@lru_cache(maxsize=64)  # one name is sought in each archive in turn
def _hashes(name: bytes) -> tuple[int, ...]:
    name = name.upper()
    if name.isascii() and b"\0" not in name:
        return tuple(mpq.file_hash(name))
    return tuple(_hash(name, kind) for kind in range(3))  # libmpq would read outside its table for such bytes


def _hash(name: bytes, kind: int) -> int:
    table, value, mix = _cipher_table(), 0x7FED7FED, 0xEEEEEEEE
    for letter in name:
        value = table[letter][kind] ^ (value + mix) & _WORD
        mix = (letter + value + mix * 33 + 3) & _WORD
    return value


@cache
def _cipher_table() -> list[list[int]]:
    """Five words for each byte, from the format's own generator."""
    seed, halves = 0x100001, []
    for _ in range(256 * 5 * 2):
        seed = (seed * 125 + 3) % 0x2AAAAB
        halves.append(seed & 0xFFFF)
    words = [high << 16 | low for high, low in zip(halves[::2], halves[1::2], strict=True)]
    return [words[first : first + 5] for first in range(0, len(words), 5)]
