"""Ways to make small files that ask for a great deal: counts that multiply, shared bytes and deep chains."""

import struct
import zlib
from itertools import pairwise

import numpy as np
from support.m2 import simple
from support.x_files import HEADER, frame

from oldbones.formats.m2.effect_layouts import effect_layouts
from oldbones.formats.m2.layouts import layouts_for
from oldbones.sample.builder import build

_LAYOUTS = layouts_for(264)
_TABLES = _LAYOUTS.tables | effect_layouts(264, 0)


def m2(blueprint=None, **tables):
    """Each keyword gives a table a new length, by repeating its records, and may go on to set fields of them all."""
    files = build(blueprint or simple())
    for table, wanted in tables.items():
        count, fields = wanted if isinstance(wanted, tuple) else (wanted, {})
        name, layout = ("Model.m2", _LAYOUTS.header)
        if table in _LAYOUTS.profile.names:
            name, layout = "Model00.skin", _LAYOUTS.profile
        data = bytearray(files[name])
        pair = np.frombuffer(data, layout, 1)[table]
        rows = np.resize(np.frombuffer(files[name], _TABLES[table], *pair.item()), count)
        for field, values in fields.items():
            rows[field] = values
        pair[0] = count, len(data)
        files[name] = bytes(data) + rows.tobytes()
    return files


def x(text):
    return {"Model.x": (HEADER + text).encode()}


def copies(name, doublings):
    """Frames that place the object with this name 2 ** `doublings` times."""
    names = [name, *(f"Twice{level}" for level in range(doublings))]
    return "".join(frame(outer, f"{{ {inner} }}" * 2) for inner, outer in pairwise(names))


def packed_x(start, filling, blocks, end):
    """A text .x file in MSZIP, with `blocks` blocks of nothing but `filling` in its middle."""
    middle = filling * (32768 // len(filling))
    size = len(HEADER) - 1 + len(start) + blocks * len(middle) + len(end)
    body = _mszip(start) + _mszip(middle) * blocks + _mszip(end)
    return {"Model.x": b"xof 0303tzip0032" + struct.pack("<I", size) + body}


def _mszip(block):
    packed = b"CK" + zlib.compress(block, wbits=-15)
    return struct.pack("<HH", len(block), len(packed)) + packed


def blank_png(side, rows=None):
    """One bit a texel. With fewer `rows` than it claims, it is found to be broken only at its end."""

    def chunk(tag, payload):
        return struct.pack(">I", len(payload)) + tag + payload + struct.pack(">I", zlib.crc32(tag + payload))

    stream = zlib.compress(bytes((rows or side) * (1 + side // 8)))
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", side, side, 1, 0, 0, 0, 0))
    whole = b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", stream)
    return whole[:-30] if rows else whole + chunk(b"IEND", b"")
