"""DDS textures in the formats of Direct3D 8 and 9, with their mip levels. A cube or volume gives its first image."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from oldbones import limits
from oldbones.arrays import Bytes
from oldbones.binary import Binary
from oldbones.formats import texels
from oldbones.model import Blocks, Image
from oldbones.model.image import DxtKind, Size, level_count, level_size

HEADER = np.dtype(
    [
        *[(name, "<u4") for name in ("magic", "length", "flags", "height", "width", "pitch", "depth", "levels")],
        ("reserved", "V44"),
        ("format_length", "<u4"),
        ("format_flags", "<u4"),
        ("four_cc", "S4"),
        ("bits", "<u4"),
        ("masks", "<u4", 4),
        ("caps", "<u4", 4),
        ("unused", "V4"),
    ]
)
_ALPHA_PIXELS, _ALPHA_ONLY, _FOUR_CC, _RGB, _LUMINANCE = 0x1, 0x2, 0x4, 0x40, 0x20000
_VOLUME = 0x200000
# DXT2 and DXT4 only declare that their colours are premultiplied: hardware samples them alike.
_DXT_KINDS: dict[bytes, DxtKind] = {b"DXT1": "DXT1", b"DXT2": "DXT3", b"DXT3": "DXT3", b"DXT4": "DXT5", b"DXT5": "DXT5"}


def read_dds(data: bytes, origin: str) -> Image | None:
    """None for the rarer and later formats, which are left to Pillow."""
    file = Binary(data, origin)
    header = file.record("header", HEADER)
    size = int(header["width"]), int(header["height"])
    if not all(size):
        raise file.error("size", f"is {size[0]} by {size[1]} texels")
    limits.TEXTURE_SIDE.check(max(size), origin)

    flags, bits = int(header["format_flags"]), int(header["bits"])
    if flags & _FOUR_CC and (kind := _DXT_KINDS.get(header["four_cc"])):
        levels = _stored_levels(file, header, size, partial(texels.dxt_bytes, kind))
        return _image(levels, size, partial(texels.decode_dxt, kind), Blocks(kind, tuple(levels)))
    if not flags & _FOUR_CC and flags & (_RGB | _LUMINANCE | _ALPHA_ONLY) and bits in (8, 16, 24, 32):
        levels = _stored_levels(file, header, size, lambda size: size[0] * size[1] * bits // 8)
        return _image(levels, size, partial(texels.decode_masked, masks=_masks(header)))
    return None


def _masks(header: Any) -> list[int]:
    red, green, blue, alpha = header["masks"].tolist()
    flags = header["format_flags"]
    colour = [red] * 3 if flags & _LUMINANCE else [red, green, blue] if flags & _RGB else [0] * 3
    return [*colour, alpha if flags & (_ALPHA_PIXELS | _ALPHA_ONLY) else 0]


def _stored_levels(file: Binary, header: Any, size: Size, length: Callable[[Size], int]) -> list[memoryview]:
    """The largest level, and as many of the others as are whole."""
    levels = [file.span("mip level 0", HEADER.itemsize, length(size))]
    rest = file.data[HEADER.itemsize + len(levels[0]) :]
    count = 1 if header["caps"][1] & _VOLUME else min(int(header["levels"]), level_count(size))
    for level in range(1, count):
        needed = length(level_size(size, level))
        if needed > len(rest):
            break
        levels.append(rest[:needed])
        rest = rest[needed:]
    return levels


def _image(
    levels: list[memoryview], size: Size, decode: Callable[[memoryview, Size], Bytes], blocks: Blocks | None = None
) -> Image:
    def stored_level(level: int) -> Bytes | None:
        return decode(levels[level], level_size(size, level)) if level < len(levels) else None

    return Image(decode(levels[0], size), stored_level, lambda: blocks)
