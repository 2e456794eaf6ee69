"""Runs of little-endian DWORDs, which both declarations and shaders are."""

import math
import struct
from collections.abc import Buffer, Iterable, Sequence

from oldbones import limits
from oldbones.errors import OldbonesError, UsageError


def pack(words: Sequence[int]) -> bytes:
    return struct.pack(f"<{len(words)}I", *words)


def float_words(values: Sequence[float]) -> tuple[int, ...]:
    """The bits of each value as a 32-bit float."""
    return struct.unpack(f"<{len(values)}I", struct.pack(f"<{len(values)}f", *values))


def c_array(kind: str, name: str, lines: Iterable[str]) -> str:
    if not (name.isascii() and name.isidentifier()):
        raise UsageError(f"{name!r} is not a C name")
    body = "".join(f"    {line}\n" for line in lines)
    return f"{kind} {name}[] =\n{{\n{body}}};\n"


class Words:
    """Reads DWORDs in order. Errors name the last one read."""

    def __init__(self, data: Buffer, origin: str) -> None:
        self._data = bytes(data)
        limits.SOURCE_BYTES.check(len(self._data), origin)
        self.origin = origin
        self._taken = 0

    @property
    def where(self) -> str:
        return f"{self.origin}: token {max(self._taken - 1, 0)}"

    def error(self, cause: str) -> OldbonesError:
        return OldbonesError(f"{self.where}: {cause}")

    def take(self) -> int:
        return self.take_many(1)[0]

    def take_many(self, count: int) -> tuple[int, ...]:
        if 4 * (self._taken + count) > len(self._data):
            raise self.error("the tokens are cut short here")
        self._taken += count
        return struct.unpack_from(f"<{count}I", self._data, 4 * (self._taken - count))

    def take_vector(self) -> tuple[float, ...]:
        values = struct.unpack("<4f", pack(self.take_many(4)))
        if not all(map(math.isfinite, values)):
            raise self.error("a constant is infinite or not a number")
        return values
