"""Images as DDS files that a device can take."""

import struct

import numpy as np
import PIL.Image

from oldbones.arrays import Bytes
from oldbones.d3d.caps import Caps
from oldbones.export.d3d8 import records
from oldbones.model import Blocks, Image, Model
from oldbones.model.image import BC_NUMBERS, Size, level_count, level_size
from oldbones.notices import Kind

_A8R8G8B8 = 21
_HEADER = struct.Struct("<4s7I44x2I4s5II16x")
_ALWAYS, _PITCH, _LINEAR_SIZE = 0x21007, 0x8, 0x80000  # the fields that are filled in
_FOUR_CC, _RGBA = 0x4, 0x41
_MIPMAPPED_TEXTURE = 0x401008


class Textures:
    """Each image once, numbered in the order of first use."""

    def __init__(self, model: Model, caps: Caps) -> None:
        self._model, self._caps = model, caps
        self._numbers: dict[Image, int] = {}
        self.records: list[records.Texture] = []
        self.files: dict[str, bytes] = {}

    def number(self, image: Image, name: str) -> int:
        if image not in self._numbers:
            self._numbers[image] = len(self.records)
            self._add(image, name)
        return self._numbers[image]

    def _add(self, image: Image, name: str) -> None:
        own = image.pixels.shape[1], image.pixels.shape[0]
        size, file = _allowed_size(own, self._caps), f"texture{len(self.records)}.dds"
        if size != own:
            change = f"from {own[0]}x{own[1]} to {size[0]}x{size[1]}"
            self._model.warnings.add(Kind.APPROXIMATED, f"texture {name or file} is resized {change} for the device")
        sizes = _level_sizes(own)
        if size not in sizes:
            image, sizes = Image(_resized(image.pixels, size)), _level_sizes(size)
        first = sizes.index(size)
        if image.blocks and self._caps.dxt and size[0] % 4 == size[1] % 4 == 0:
            four_cc, levels = image.blocks.kind.encode(), _compressed(image, image.blocks, len(sizes))[first:]
        else:
            four_cc, levels = b"", [PIL.Image.fromarray(level).tobytes("raw", "BGRA") for level in image.levels[first:]]
        self.files[file] = b"".join([_header(size, four_cc, levels), *levels])
        format_number = int.from_bytes(four_cc, "little") or _A8R8G8B8
        self.records.append(records.Texture(name, file, *size, len(levels), format_number))


def _level_sizes(size: Size) -> list[Size]:
    return [level_size(size, level) for level in range(level_count(size))]


def _allowed_size(size: Size, caps: Caps) -> Size:
    """Sides are stretched rather than squeezed where they can be, so that no detail is lost."""
    most = caps.max_texture_width, caps.max_texture_height
    if caps.needs_powers_of_two:
        size = 1 << (size[0] - 1).bit_length(), 1 << (size[1] - 1).bit_length()
    least = -(-max(size) // caps.longest_aspect)
    least = 1 << (least - 1).bit_length() if caps.needs_powers_of_two else least
    width, height = max(size[0], least), max(size[1], least)
    while width > most[0] or height > most[1]:
        width, height = max(width // 2, 1), max(height // 2, 1)
    return width, height


def _resized(pixels: Bytes, size: Size) -> Bytes:
    """Channel by channel, since alpha is often a mask, and must not weight the colour."""
    channels = PIL.Image.fromarray(pixels).split()
    return np.dstack([np.asarray(channel.resize(size, PIL.Image.Resampling.BICUBIC)) for channel in channels])


def _compressed(image: Image, blocks: Blocks, count: int) -> list[bytes]:
    """The file's own blocks, untouched. Only the small levels that it lacks are compressed here."""
    lacking = image.levels[len(blocks.levels) :] if len(blocks.levels) < count else []
    made = [PIL.Image.fromarray(pixels).tobytes("bcn", BC_NUMBERS[blocks.kind]) for pixels in lacking]
    return [*map(bytes, blocks.levels[:count]), *made]


def _header(size: Size, four_cc: bytes, levels: list[bytes]) -> bytes:
    width, height = size
    if four_cc:
        flags, pitch, pixel_format = _LINEAR_SIZE, len(levels[0]), (_FOUR_CC, four_cc, 0, 0, 0, 0, 0)
    else:
        flags, pitch, pixel_format = _PITCH, 4 * width, (_RGBA, b"", 32, 0xFF0000, 0xFF00, 0xFF, 0xFF000000)
    fields = 124, _ALWAYS | flags, height, width, pitch, 0, len(levels), 32, *pixel_format, _MIPMAPPED_TEXTURE
    return _HEADER.pack(b"DDS ", *fields)
