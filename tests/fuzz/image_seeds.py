"""A small image in each encoding."""

import struct
from io import BytesIO
from typing import get_args

import PIL.Image

from fuzz.model_seeds import PIXELS
from oldbones.sample.blp import Encoding, write_blp


def saved(mode, kind, **options):
    stream = BytesIO()
    PIL.Image.fromarray(PIXELS[..., : 3 if mode == "P" else 4]).convert(mode).save(stream, kind, **options)
    return stream.getvalue()


def blp1(content, body, levels, alpha_bits=8):
    """`levels` are (offset, size) in `body`."""
    offsets, sizes = zip(*[(156 + at, size) for at, size in levels], *[(0, 0)] * (16 - len(levels)), strict=True)
    return struct.pack("<4s38I", b"BLP1", content, alpha_bits, 12, 8, 4, 1, *offsets, *sizes) + body


def blp_files():
    jpegs = [saved(mode, "JPEG") for mode in ("CMYK", "RGB")]
    return [
        *(write_blp(PIXELS, encoding) for encoding in get_args(Encoding.__value__)),
        blp1(1, PIXELS.tobytes() * 4, [(1024, 192), (1216, 48)]),
        *(blp1(0, struct.pack("<I", 20) + jpeg + jpeg[20:], _twice(len(jpeg) - 20)) for jpeg in jpegs),
    ]


def _twice(size):
    return [(24, size), (24 + size, size)]


def dds_files():
    plain = [saved(mode, "DDS") for mode in ("RGBA", "RGB", "L", "LA")]
    packed = [saved("RGBA", "DDS", pixel_format=kind) for kind in ("DXT1", "DXT3", "DXT5", "BC3")]
    return [data[:28] + struct.pack("<I", 4) + data[32:] + data[128:] for data in (*plain, *packed)]


def other_files():
    kinds = {"PNG": "RGBA P I;16", "BMP": "RGBA P", "TGA": "RGBA P", "JPEG": "RGB", "GIF": "P", "PPM": "RGB F"}
    stills = [saved(mode, kind) for kind, modes in kinds.items() for mode in modes.split()]
    return [*stills, saved("RGB", "TGA", rle=True), saved("RGBA", "WEBP"), saved("RGB", "DIB")]
