"""Stored texels to RGBA: DXT blocks, palettes and packed channels. BLP and DDS files share these."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from oldbones.arrays import Bytes

type DxtKind = Literal["DXT1", "DXT3", "DXT5"]
type Size = tuple[int, int]  # width, height

BC_NUMBERS = {"DXT1": 1, "DXT3": 2, "DXT5": 3}


def level_size(size: Size, level: int) -> Size:
    return max(size[0] >> level, 1), max(size[1] >> level, 1)


def level_count(size: Size) -> int:
    """The levels in a full chain, down to 1x1."""
    return max(size).bit_length()


def dxt_bytes(kind: DxtKind, size: Size) -> int:
    return -(-size[0] // 4) * -(-size[1] // 4) * (8 if kind == "DXT1" else 16)


def decode_dxt(kind: DxtKind, blocks: memoryview, size: Size) -> Bytes:
    return _decode(blocks, size, "bcn", BC_NUMBERS[kind])


def decode_bgra(data: memoryview, size: Size) -> Bytes:
    return _decode(data, size, "raw", "BGRA")


def decode_indexed(data: memoryview, size: Size, palette: Bytes, alpha_bits: int) -> Bytes:
    """A plane of indices into a (256, 4) BGRX palette, then a plane of alpha with the low bits first."""
    count = size[0] * size[1]
    indices, alpha = np.split(np.frombuffer(data, np.uint8), [count])
    colours = np.full((256, 4), 255, np.uint8)
    colours[:, :3] = palette[:, 2::-1]
    pixels = colours.view(np.uint32).take(indices, mode="clip").view(np.uint8).reshape(-1, 4)
    if alpha_bits:
        pixels[:, 3] = _widen(alpha, alpha_bits)[:count]
    return pixels.reshape(size[1], size[0], 4)


def decode_masked(data: memoryview, size: Size, masks: Sequence[int]) -> Bytes:
    """Little-endian texels of 1 to 4 bytes, with a bit mask for each of red, green, blue and alpha."""
    stored = np.frombuffer(data, np.uint8).reshape(size[1], size[0], -1)
    padded = np.zeros((size[1], size[0], 4), np.uint8)
    padded[..., : stored.shape[2]] = stored
    words = padded.view("<u4")[..., 0]
    pixels = np.full_like(padded, (0, 0, 0, 255))
    for channel, mask in enumerate(masks):
        if mask:
            lowest_bit = mask & -mask
            pixels[..., channel] = np.rint(((words & mask) // lowest_bit) * (255 / (mask // lowest_bit)))
    return pixels


def _widen(packed: Bytes, bits: int) -> Bytes:
    if bits == 1:
        return np.unpackbits(packed, bitorder="little") * np.uint8(255)
    if bits == 4:
        pairs = packed.astype("<u2")
        return (((pairs | pairs << 4) & 0x0F0F) * 17).view(np.uint8)
    return packed


def _decode(data: memoryview, size: Size, decoder: str, argument: int | str) -> Bytes:
    import PIL.Image

    # Pillow decodes straight into the array, as copying its own image out costs as much as the decoding.
    pixels = np.empty((size[1], size[0], 4), np.uint8)
    picture = PIL.Image.frombuffer("RGBA", size, pixels, "raw", "RGBA", 0, 1)
    picture.frombytes(data, decoder, argument)
    shares_memory = picture.readonly  # Pillow clears this if it moves to a copy of its own
    return pixels if shares_memory else np.asarray(picture)
