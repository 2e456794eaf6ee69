"""Vertex elements: the one table of their types, their usages, and what a shader reads from their bytes."""

from collections.abc import Buffer, Iterable
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from oldbones.arrays import Bytes, Floats, Ints


class Type(IntEnum):
    """D3DDECLTYPE. The first eight are also Direct3D 8's D3DVSDT."""

    FLOAT1 = 0
    FLOAT2 = 1
    FLOAT3 = 2
    FLOAT4 = 3
    D3DCOLOR = 4
    UBYTE4 = 5
    SHORT2 = 6
    SHORT4 = 7
    UBYTE4N = 8
    SHORT2N = 9
    SHORT4N = 10
    USHORT2N = 11
    USHORT4N = 12
    UDEC3 = 13
    DEC3N = 14
    FLOAT16_2 = 15
    FLOAT16_4 = 16
    UNUSED = 17
    # No Direct3D has plain unsigned shorts, so they get numbers that no element's type byte can hold.
    USHORT2 = 256
    USHORT4 = 257

    @property
    def format(self) -> Format:
        return _FORMATS[self]

    @property
    def size(self) -> int:
        """Bytes in a vertex."""
        return self.format.size

    @property
    def components(self) -> int:
        return self.format.components

    @classmethod
    def floats(cls, components: int) -> Type:
        return cls(components - 1)


class Format(NamedTuple):
    size: int
    components: int
    storage: str  # the NumPy type of one stored number
    divisor: int = 1
    ten_bit: bool = False  # three fields in one word, x lowest


_FORMATS = {
    Type.FLOAT1: Format(4, 1, "<f4"),
    Type.FLOAT2: Format(8, 2, "<f4"),
    Type.FLOAT3: Format(12, 3, "<f4"),
    Type.FLOAT4: Format(16, 4, "<f4"),
    Type.D3DCOLOR: Format(4, 4, "u1", 255),
    Type.UBYTE4: Format(4, 4, "u1"),
    Type.SHORT2: Format(4, 2, "<i2"),
    Type.SHORT4: Format(8, 4, "<i2"),
    Type.UBYTE4N: Format(4, 4, "u1", 255),
    Type.SHORT2N: Format(4, 2, "<i2", 32767),
    Type.SHORT4N: Format(8, 4, "<i2", 32767),
    Type.USHORT2N: Format(4, 2, "<u2", 65535),
    Type.USHORT4N: Format(8, 4, "<u2", 65535),
    Type.UDEC3: Format(4, 3, "<u4", ten_bit=True),
    Type.DEC3N: Format(4, 3, "<i4", 511, ten_bit=True),
    Type.FLOAT16_2: Format(4, 2, "<f2"),
    Type.FLOAT16_4: Format(8, 4, "<f2"),
    Type.UNUSED: Format(0, 0, "u1"),
    Type.USHORT2: Format(4, 2, "<u2"),
    Type.USHORT4: Format(8, 4, "<u2"),
}


class Usage(IntEnum):
    """D3DDECLUSAGE."""

    POSITION = 0
    BLENDWEIGHT = 1
    BLENDINDICES = 2
    NORMAL = 3
    PSIZE = 4
    TEXCOORD = 5
    TANGENT = 6
    BINORMAL = 7
    TESSFACTOR = 8
    POSITIONT = 9
    COLOR = 10
    FOG = 11
    DEPTH = 12
    SAMPLE = 13


class Method(IntEnum):
    """D3DDECLMETHOD: what the tessellator makes of an element."""

    DEFAULT = 0
    PARTIALU = 1
    PARTIALV = 2
    CROSSUV = 3
    UV = 4
    LOOKUP = 5
    LOOKUPPRESAMPLED = 6


class Semantic(NamedTuple):
    """What an element is for, which is how a Direct3D 9 shader finds it."""

    usage: Usage
    number: int = 0

    def __str__(self) -> str:
        return f"{self.usage.name}{self.number}"


class Element(NamedTuple):
    """D3DVERTEXELEMENT9, with its fields in the same order."""

    stream: int
    offset: int
    type: Type
    method: Method = Method.DEFAULT
    usage: Usage = Usage.POSITION
    usage_index: int = 0

    @property
    def semantic(self) -> Semantic:
        return Semantic(self.usage, self.usage_index)

    @property
    def end(self) -> int:
        return self.offset + self.type.size

    def read(self, vertices: Bytes) -> Floats:
        """What a shader sees of this element, (V, 4), given its stream as (V, stride) bytes."""
        return decode(self.type, vertices[:, self.offset : self.end])


def packed(fields: Iterable[tuple[Type, Usage, int]], stream: int = 0) -> list[Element]:
    """Elements one after another with no gaps, from each one's type, usage and usage index."""
    elements, offset = [], 0
    for kind, usage, index in fields:
        elements.append(Element(stream, offset, kind, Method.DEFAULT, usage, index))
        offset += kind.size
    return elements


def vertex_size(elements: Iterable[Element], stream: int = 0) -> int:
    """The bytes that the elements span in one stream: the least stride that it can have."""
    return max((element.end for element in elements if element.stream == stream), default=0)


def rows(data: Buffer, stride: int) -> Bytes:
    """A buffer that holds a whole number of vertices, as (V, stride) bytes, with no copy."""
    return np.frombuffer(data, np.uint8).reshape(-1, stride)


def decode(kind: Type, raw: Bytes) -> Floats:
    """(V, kind.size) bytes as the (V, 4) floats that a shader sees. Missing components read as y = z = 0, w = 1."""
    layout = kind.format
    stored = np.ascontiguousarray(raw).view(layout.storage)
    if layout.ten_bit:
        stored = ten_bit_fields(stored)
    elif kind is Type.D3DCOLOR:
        stored = stored[:, [2, 1, 0, 3]]
    values = np.zeros((len(raw), 4), np.float32)
    values[:, 3] = 1
    with np.errstate(invalid="ignore"):  # a signalling NaN among halves
        values[:, : layout.components] = stored if layout.divisor == 1 else stored / np.float32(layout.divisor)
    return values


def ten_bit_fields(words: Ints) -> Ints:
    """Each field goes to the top of the word and back, which extends its sign where the word has one."""
    return (words << np.array([22, 12, 2], words.dtype)) >> 22
