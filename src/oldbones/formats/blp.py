"""BLP textures: BLP2 (World of Warcraft) and BLP1 (Warcraft III, and the game's alpha)."""

from abc import ABC, abstractmethod
from collections.abc import Buffer
from itertools import takewhile
from typing import Any

import numpy as np

from oldbones import limits
from oldbones.arrays import Bytes
from oldbones.binary import Binary
from oldbones.errors import OldbonesError
from oldbones.formats import pillow, texels
from oldbones.model import Blocks, Image
from oldbones.model.image import DxtKind, Size, level_count, level_size

_MOST_LEVELS = 16
_SIZE = [("width", "<u4"), ("height", "<u4")]
_LEVELS = [("offsets", "<u4", _MOST_LEVELS), ("sizes", "<u4", _MOST_LEVELS)]
_START = [("magic", "S4"), ("content", "<u4")]
BLP1_HEADER = np.dtype([*_START, ("alpha_bits", "<u4"), *_SIZE, ("team_colour", "<u4"), ("mips", "<u4"), *_LEVELS])
BLP2_HEADER = np.dtype(
    [*_START, ("encoding", "u1"), ("alpha_bits", "u1"), ("format", "u1"), ("mips", "u1"), *_SIZE, *_LEVELS]
)
_HEADERS = {b"BLP1": BLP1_HEADER, b"BLP2": BLP2_HEADER}

JPEG_CONTENT, DIRECT_CONTENT = 0, 1
PALETTE_ENCODING, DXT_ENCODING, BGRA_ENCODING, OTHER_BGRA_ENCODING = 1, 2, 3, 4
DXT_FORMATS: dict[int, DxtKind] = {0: "DXT1", 1: "DXT3", 7: "DXT5"}


def read_blp(data: Buffer, origin: str) -> Image:
    """The largest level is decoded now, and the others when they are asked for."""
    file = Binary(data, origin)
    magic = bytes(file.data[:4])
    if magic not in _HEADERS:
        raise file.error("magic", f"is {magic!r}, but only BLP1 and BLP2 are read")
    header = file.record("header", _HEADERS[magic])
    levels = _choose_levels(file, header)(file, header)
    return Image(levels.largest(), levels.smaller, levels.blocks)


class _Levels(ABC):
    """The mip levels of one file. Each encoding says how long a level is, and decodes it."""

    def __init__(self, file: Binary, header: Any) -> None:
        self.file = file
        self.header = header
        self.size: Size = int(header["width"]), int(header["height"])
        if not all(self.size):
            raise file.error("size", f"is {self.size[0]} by {self.size[1]} texels")
        limits.TEXTURE_SIDE.check(max(self.size), file.origin)
        self.offsets: list[int] = header["offsets"].tolist()
        self.sizes: list[int] = header["sizes"].tolist()
        self.count = level_count(self.size) if header["mips"] else 1
        depth = int(header["alpha_bits"]) & 0xF  # some tools leave junk in the high bits
        self.alpha_bits = depth if depth in (1, 4, 8) else 0

    @abstractmethod
    def length(self, level: int) -> int: ...

    @abstractmethod
    def decode(self, data: memoryview, size: Size) -> Bytes: ...

    def blocks(self) -> Blocks | None:
        return None

    def largest(self) -> Bytes:
        if self.offsets[0] < self.header.nbytes:
            raise self.file.error("mip level 0", f"its offset, {self.offsets[0]}, lies inside the header")
        return self.decode(self.stored(0), self.size)

    def smaller(self, level: int) -> Bytes | None:
        if not self.is_whole(level):
            return None
        try:
            return self.decode(self.stored(level), level_size(self.size, level))
        except OldbonesError:
            return None

    def stored(self, level: int) -> memoryview:
        return self.file.span(f"mip level {level}", self.offsets[level], self.length(level))

    def is_whole(self, level: int) -> bool:
        """Stated sizes are often too small, so a level is whole if it fits before whatever follows it."""
        if not 0 < level < self.count or not self.sizes[level]:
            return False
        start = self.offsets[level]
        end = min([len(self.file), *(offset for offset in self.offsets[: self.count] if offset > start)])
        is_its_own = start >= self.header.nbytes and start not in self.offsets[:level]
        return is_its_own and start + self.length(level) <= end

    def texel_count(self, level: int) -> int:
        width, height = level_size(self.size, level)
        return width * height


class _Indexed(_Levels):
    def length(self, level: int) -> int:
        count = self.texel_count(level)
        return count + -(-count * self.alpha_bits // 8)

    def decode(self, data: memoryview, size: Size) -> Bytes:
        palette = self.file.array("palette", np.uint8, self.header.nbytes, 1024).reshape(256, 4)
        return texels.decode_indexed(data, size, palette, self.alpha_bits)


class _Bgra(_Levels):
    def length(self, level: int) -> int:
        return 4 * self.texel_count(level)

    def decode(self, data: memoryview, size: Size) -> Bytes:
        return texels.decode_bgra(data, size)


class _Dxt(_Levels):
    def __init__(self, file: Binary, header: Any) -> None:
        super().__init__(file, header)
        number = int(header["format"])
        if number not in DXT_FORMATS:
            raise file.error("format", f"is {number}, but only 0 (DXT1), 1 (DXT3) and 7 (DXT5) are read")
        self.kind = DXT_FORMATS[number]

    def length(self, level: int) -> int:
        return texels.dxt_bytes(self.kind, level_size(self.size, level))

    def decode(self, data: memoryview, size: Size) -> Bytes:
        return texels.decode_dxt(self.kind, data, size)

    def blocks(self) -> Blocks:
        levels = [0, *takewhile(self.is_whole, range(1, self.count))]
        return Blocks(self.kind, tuple(map(self.stored, levels)))


class _Jpeg(_Levels):
    """The levels share the first bytes of their JPEG streams. The channels are blue, green, red and alpha."""

    def length(self, level: int) -> int:
        return self.sizes[level]

    def decode(self, data: memoryview, size: Size) -> Bytes:
        shared_length = self.file.record("JPEG header length", "<u4", self.header.nbytes)
        shared = self.file.span("JPEG header", self.header.nbytes + 4, shared_length)
        with pillow.opened(bytes(shared) + data, ["JPEG"], f"{self.file.origin}: JPEG data") as picture:
            # Pillow takes any four channels for Adobe's CMYK, and inverts them.
            bgra = ~np.asarray(picture) if picture.mode == "CMYK" else np.asarray(picture.convert("RGBA"))
        pixels = bgra[: size[1], : size[0]].take([2, 1, 0, 3], axis=2)
        if not self.alpha_bits:
            pixels[..., 3] = 255
        return pixels


_ENCODINGS: dict[int, type[_Levels]] = {
    PALETTE_ENCODING: _Indexed,
    DXT_ENCODING: _Dxt,
    BGRA_ENCODING: _Bgra,
    OTHER_BGRA_ENCODING: _Bgra,
}


def _choose_levels(file: Binary, header: Any) -> type[_Levels]:
    content = int(header["content"])
    if content == JPEG_CONTENT:
        return _Jpeg
    if content != DIRECT_CONTENT:
        raise file.error("content", f"is {content}, which is neither 0 (JPEG) nor 1 (direct)")
    if file.data[:4].tobytes() == b"BLP1":
        return _Indexed
    encoding = int(header["encoding"])
    if encoding not in _ENCODINGS:
        raise file.error("encoding", f"is {encoding}, but only 1 (palette), 2 (DXT) and 3 (BGRA) are read")
    return _ENCODINGS[encoding]
