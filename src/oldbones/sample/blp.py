"""A small BLP2 writer, for the sample and for tests."""

from itertools import accumulate
from typing import Literal

import numpy as np
import PIL.Image

from oldbones.arrays import Bytes
from oldbones.formats import blp
from oldbones.model import Image
from oldbones.model.image import BC_NUMBERS, DxtKind

type Encoding = Literal["palette0", "palette1", "palette4", "palette8", "dxt1", "dxt3", "dxt5", "bgra"]

_BGRA_FORMAT, _UNSPECIFIED_FORMAT = 2, 8
_DXT_FORMATS = {kind.lower(): number for number, kind in blp.DXT_FORMATS.items()}
_PALETTE_BYTES = 1024


def write_blp(pixels: Bytes, encoding: Encoding = "bgra", mips: bool = True) -> bytes:
    """`pixels` is (H, W, 4) RGBA. The digit after "palette" is the number of bits of alpha."""
    image = Image(np.ascontiguousarray(pixels))
    levels = image.levels if mips else [image.pixels]
    palette = b""
    if encoding == "bgra":
        kind = blp.BGRA_ENCODING, 8, _BGRA_FORMAT
        stored = [level[..., [2, 1, 0, 3]].tobytes() for level in levels]
    elif encoding in _DXT_FORMATS:
        kind = blp.DXT_ENCODING, (int(not image.opaque) if encoding == "dxt1" else 8), _DXT_FORMATS[encoding]
        stored = [_dxt(level, blp.DXT_FORMATS[kind[2]]) for level in levels]
    else:
        alpha_bits = int(encoding.removeprefix("palette"))
        kind = blp.PALETTE_ENCODING, alpha_bits, _UNSPECIFIED_FORMAT
        palette, planes = _index(levels)
        stored = [plane + _pack(level[..., 3], alpha_bits) for plane, level in zip(planes, levels, strict=True)]

    header = np.zeros((), blp.BLP2_HEADER)
    header[()] = (b"BLP2", blp.DIRECT_CONTENT, *kind, mips, pixels.shape[1], pixels.shape[0], 0, 0)
    sizes = [len(level) for level in stored]
    header["sizes"][: len(sizes)] = sizes
    header["offsets"][: len(sizes)] = list(accumulate(sizes[:-1], initial=header.nbytes + _PALETTE_BYTES))
    return b"".join([header.tobytes(), palette.ljust(_PALETTE_BYTES, b"\0"), *stored])


def _dxt(level: Bytes, kind: DxtKind) -> bytes:
    blocks = PIL.Image.fromarray(level).tobytes("bcn", BC_NUMBERS[kind])
    if kind != "DXT3":
        return blocks
    # Pillow 13.1 garbles DXT3's alpha, which is only each block's 16 values at 4 bits.
    alpha = np.pad(level[..., 3], [(0, -side % 4) for side in level.shape[:2]])
    by_block = alpha.reshape(len(alpha) // 4, 4, -1, 4).swapaxes(1, 2)
    halves = np.frombuffer(blocks, np.uint64).copy()
    halves[::2] = np.frombuffer(_pack(by_block, 4), np.uint64)
    return halves.tobytes()


def _index(levels: list[Bytes]) -> tuple[bytes, list[bytes]]:
    """A BGRX palette fitted to the largest level, and each level's indices into it."""
    largest, *smaller = (PIL.Image.fromarray(level).convert("RGB") for level in levels)
    indexed = largest.quantize(256, PIL.Image.Quantize.MEDIANCUT)
    planes = [indexed, *(level.quantize(palette=indexed, dither=PIL.Image.Dither.NONE) for level in smaller)]
    return bytes(indexed.getpalette("BGRX") or []), [plane.tobytes() for plane in planes]


def _pack(alpha: Bytes, bits: int) -> bytes:
    top_bits = np.unpackbits(alpha.reshape(-1, 1), axis=1, bitorder="little")[:, 8 - bits :]
    return np.packbits(top_bits, bitorder="little").tobytes()
