"""PNG and APNG, after the W3C's third edition.

Pillow tries every filter on every row, which takes longer than drawing the picture. Here each row is taken from the
one above, and strips of rows are deflated on all cores. The strips are fixed, so the bytes are the same on any number.
"""

import struct
from collections.abc import Iterable
from itertools import count

import numpy as np
from isal import isal_zlib

from oldbones.arrays import Bytes
from oldbones.export.frames import Box, Shot, changed_box, encode_each, timed
from oldbones.threads import in_parallel

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_RGBA = 6
_UP_FILTER = 2
_ZLIB_HEADER = b"\x78\x5e"
_LEVEL = 2
_STRIP_BYTES = 1 << 18
_KEEP_CANVAS, _REPLACE_PIXELS = 0, 0
_FOREVER = 0


def encode_still(pixels: Bytes, threads: int | None) -> bytes:
    height, width, _ = pixels.shape
    return b"".join([_start(width, height), _chunk(b"IDAT", _compress(pixels, threads)), _chunk(b"IEND")])


def encode_movie(frames: Iterable[Bytes], seconds_per_frame: float, threads: int | None) -> bytes:
    patches = encode_each(_patch, timed(frames, seconds_per_frame), threads)
    canvas = patches[0][0]
    chunks = [_start(canvas.width, canvas.height), _chunk(b"acTL", struct.pack(">II", len(patches), _FOREVER))]
    serials = (serial.to_bytes(4) for serial in count())
    for index, (box, milliseconds, data) in enumerate(patches):
        place = struct.pack(">4I", box.width, box.height, box.left, box.top)
        manner = struct.pack(">HHBB", milliseconds, 1000, _KEEP_CANVAS, _REPLACE_PIXELS)
        chunks.append(_chunk(b"fcTL", next(serials) + place + manner))
        chunks.append(_chunk(b"fdAT", next(serials) + data) if index else _chunk(b"IDAT", data))
    return b"".join([*chunks, _chunk(b"IEND")])


def with_comment(png: bytes, comment: bytes) -> bytes:
    start = len(_start(0, 0))
    return b"".join([png[:start], _chunk(b"tEXt", b"Comment\0" + comment), png[start:]])


def _patch(shot: Shot) -> tuple[Box, int, bytes]:
    box = changed_box(shot)
    return box, shot.milliseconds, _compress(box.cut(shot.pixels), threads=1)


def _start(width: int, height: int) -> bytes:
    return _SIGNATURE + _chunk(b"IHDR", struct.pack(">IIBB3x", width, height, 8, _RGBA))


def _chunk(kind: bytes, data: bytes = b"") -> bytes:
    checksum = isal_zlib.crc32(data, isal_zlib.crc32(kind))
    return b"".join([len(data).to_bytes(4), kind, data, checksum.to_bytes(4)])


def _compress(pixels: Bytes, threads: int | None) -> bytes:
    filtered = _filter(pixels.reshape(len(pixels), -1)).data.cast("B")

    def deflate(start: int) -> bytes:
        end = start + _STRIP_BYTES
        deflater = isal_zlib.compressobj(_LEVEL, wbits=-15)
        ending = isal_zlib.Z_SYNC_FLUSH if end < len(filtered) else isal_zlib.Z_FINISH
        return deflater.compress(filtered[start:end]) + deflater.flush(ending)

    strips = in_parallel(deflate, range(0, len(filtered), _STRIP_BYTES), threads)
    return b"".join([_ZLIB_HEADER, *strips, isal_zlib.adler32(filtered).to_bytes(4)])


def _filter(rows: Bytes) -> Bytes:
    filtered = np.empty((len(rows), 1 + rows.shape[1]), np.uint8)
    filtered[:, 0] = _UP_FILTER
    filtered[0, 1:] = rows[0]
    np.subtract(rows[1:], rows[:-1], out=filtered[1:, 1:])
    return filtered
