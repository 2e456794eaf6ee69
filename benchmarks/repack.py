"""Repacking a million vertices for Direct3D 8, beside a plain copy of the input buffer.

The C library reuses blocks of up to 32 MiB. A larger result is fresh pages, and clearing those alone takes longer than
the copy, which weighs on the rows that grow past that size.
"""

import numpy as np
from harness import Row, best, main

from oldbones import d3d
from oldbones.d3d import Type, Usage
from oldbones.d3d.elements import packed

VERTICES = 1_000_000
FLOOR = 1 / 3  # within three times a copy

INTEGER_TYPES = (Type.UBYTE4N, Type.USHORT2N, Type.USHORT4N, Type.UDEC3, Type.DEC3N)
SKINNED = [
    (Type.FLOAT3, Usage.POSITION, 0),
    (Type.UBYTE4N, Usage.BLENDWEIGHT, 0),
    (Type.UBYTE4, Usage.BLENDINDICES, 0),
    (Type.DEC3N, Usage.NORMAL, 0),
    (Type.DEC3N, Usage.TANGENT, 0),
    (Type.USHORT2N, Usage.TEXCOORD, 0),
]


def with_position_and_normal(kind):
    return [(Type.FLOAT3, Usage.POSITION, 0), (Type.FLOAT3, Usage.NORMAL, 0), (kind, Usage.TEXCOORD, 0)]


def row(job, fields, floor=FLOOR, **options):
    conversion = d3d.convert(packed(fields), **options)
    old, new = conversion.original_strides[0], conversion.strides[0]
    vertices = np.random.default_rng(0).integers(0, 256, VERTICES * old, np.uint8)
    job = f"Repack a million vertices, {job} ({old} to {new} bytes)"
    return Row(job, best(lambda: conversion.repack(vertices)), "a plain copy of the input", best(vertices.copy), floor)


def rows():
    for kind in INTEGER_TYPES:
        yield row(kind.name, with_position_and_normal(kind))
    yield row("USHORT2N alone", [(Type.USHORT2N, Usage.POSITION, 0)])
    yield row("five packed types", SKINNED)
    yield row("five packed types, widened", SKINNED, strategy="widen")
    yield row("SHORT4N, widened", with_position_and_normal(Type.SHORT4N), strategy="widen")
    yield row("FLOAT16_4", with_position_and_normal(Type.FLOAT16_4), floor=None)


if __name__ == "__main__":
    main(rows)
