"""WebP, after Google's container specification: lossy colour and exact alpha.

libwebp's animation encoder works on one core and tries each frame several ways. Here the frames are encoded as
stills, on all cores, and then wrapped.
"""

from collections.abc import Iterable, Iterator
from io import BytesIO

import numpy as np

from oldbones.arrays import Bytes
from oldbones.export.frames import Box, Shot, changed_box, encode_each, timed

_QUALITY = 92
_METHOD = 0  # of 0 to 6: the next saves a fifth of the bytes, for up to twice the time
_RIFF_HEADER_BYTES = 12
_HAS_ALPHA, _IS_ANIMATED = 0x10, 0x02
_REPLACE_PIXELS = 0x02
_CLEAR_BACKGROUND = bytes(4)
_LOOP_FOREVER = bytes(2)


def encode_still(pixels: Bytes) -> bytes:
    import PIL.Image

    file = BytesIO()
    PIL.Image.fromarray(np.ascontiguousarray(pixels)).save(file, "WEBP", quality=_QUALITY, method=_METHOD)
    return file.getvalue()


def encode_movie(frames: Iterable[Bytes], seconds_per_frame: float, threads: int | None) -> bytes:
    boxes, chunks = zip(*encode_each(_frame_chunk, timed(frames, seconds_per_frame), threads), strict=True)
    canvas = boxes[0]
    features = _chunk(b"VP8X", (_HAS_ALPHA | _IS_ANIMATED).to_bytes(4, "little") + _size(canvas))
    playing = _chunk(b"ANIM", _CLEAR_BACKGROUND + _LOOP_FOREVER)
    return _chunk(b"RIFF", b"".join([b"WEBP", features, playing, *chunks]))


def _frame_chunk(shot: Shot) -> tuple[Box, bytes]:
    box = changed_box(shot, grid=2)
    place = _uint24(box.left // 2) + _uint24(box.top // 2) + _size(box)
    image = b"".join(_image_chunks(encode_still(box.cut(shot.pixels))))
    return box, _chunk(b"ANMF", place + _uint24(shot.milliseconds) + bytes([_REPLACE_PIXELS]) + image)


def _image_chunks(still: bytes) -> Iterator[bytes]:
    start = _RIFF_HEADER_BYTES
    while start < len(still):
        length = int.from_bytes(still[start + 4 : start + 8], "little")
        end = start + 8 + length + length % 2
        if still.startswith((b"ALPH", b"VP8 ", b"VP8L"), start):
            yield still[start:end]
        start = end


def _chunk(kind: bytes, data: bytes) -> bytes:
    return b"".join([kind, len(data).to_bytes(4, "little"), data, bytes(len(data) % 2)])


def _size(box: Box) -> bytes:
    return _uint24(box.width - 1) + _uint24(box.height - 1)


def _uint24(value: int) -> bytes:
    return value.to_bytes(3, "little")
