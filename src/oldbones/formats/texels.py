"""Stored texels to RGBA: DXT blocks, palettes and packed channels. BLP and DDS files share these."""

from collections.abc import Sequence

import numpy as np

from oldbones.arrays import Bytes
from oldbones.model.image import BC_NUMBERS, DxtKind, Size
from oldbones.threads import in_parallel

_STRIP_TEXELS = 1 << 17  # a smaller share is not worth a thread


def dxt_bytes(kind: DxtKind, size: Size) -> int:
    return -(-size[0] // 4) * -(-size[1] // 4) * (8 if kind == "DXT1" else 16)


def decode_dxt(kind: DxtKind, blocks: memoryview, size: Size) -> Bytes:
    width, height = size
    pixels = np.empty((height, width, 4), np.uint8)
    rows = 4 * max(_STRIP_TEXELS // (4 * width), 1)

    def decode_strip(top: int) -> None:
        _decode_into(pixels[top : top + rows], blocks[dxt_bytes(kind, (width, top)) :], "bcn", BC_NUMBERS[kind])

    if height <= rows:
        decode_strip(0)
    else:
        in_parallel(decode_strip, range(0, height, rows))
    return pixels


def decode_bgra(data: memoryview, size: Size) -> Bytes:
    pixels = np.empty((size[1], size[0], 4), np.uint8)
    _decode_into(pixels, data, "raw", "BGRA")
    return pixels


def decode_indexed(data: memoryview, size: Size, palette: Bytes, alpha_bits: int) -> Bytes:
    """A plane of indices into a (256, 4) BGRX palette, then a plane of alpha with the low bits first."""
    count = size[0] * size[1]
    planes = np.frombuffer(data, np.uint8)
    indices, alpha = planes[:count], planes[count:]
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
        widened: Bytes = (((pairs | pairs << 4) & 0x0F0F) * 17).view(np.uint8)
        return widened
    return packed


def _decode_into(pixels: Bytes, data: memoryview, decoder: str, argument: int | str) -> None:
    """Pillow shares the array's memory. Copying out an image of its own would cost as much as the decoding."""
    import PIL.Image

    PIL.Image.frombuffer("RGBA", pixels.shape[1::-1], pixels, "raw", "RGBA", 0, 1).frombytes(data, decoder, argument)
