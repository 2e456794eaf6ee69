"""Declarations, vertices and a second reading of them that shares no code with the product."""

import struct

import numpy as np

from oldbones.d3d import Element, Method, Type, Usage

DATA_TYPES = [kind for kind in Type if kind is not Type.UNUSED]

# The struct format and the divisor of each type, from the D3DDECLTYPE reference.
_FORMATS = {
    **{f"FLOAT{count}": (f"{count}f", 1) for count in (1, 2, 3, 4)},
    **{f"SHORT{count}": (f"{count}h", 1) for count in (2, 4)},
    **{f"SHORT{count}N": (f"{count}h", 32767) for count in (2, 4)},
    **{f"USHORT{count}": (f"{count}H", 1) for count in (2, 4)},
    **{f"USHORT{count}N": (f"{count}H", 65535) for count in (2, 4)},
    **{f"FLOAT16_{count}": (f"{count}e", 1) for count in (2, 4)},
    "D3DCOLOR": ("4B", 255),
    "UBYTE4": ("4B", 1),
    "UBYTE4N": ("4B", 255),
    "UDEC3": ("I", 1),
    "DEC3N": ("I", 511),
}


def element(offset, kind, usage="POSITION", index=0, stream=0, method="DEFAULT"):
    return Element(stream, offset, Type[kind], Method[method], Usage[usage], index)


def seen(kind, vertices, offset=0):
    """What a shader reads at this offset of each vertex, (V, 4)."""
    code, divisor = _FORMATS[kind.name]
    result = []
    for vertex in vertices:
        numbers = list(struct.unpack_from(f"<{code}", vertex.tobytes(), offset))
        if code == "I":
            numbers = [numbers[0] >> shift & 1023 for shift in (0, 10, 20)]
            numbers = [number - 1024 * (kind is Type.DEC3N and number >= 512) for number in numbers]
        if kind is Type.D3DCOLOR:
            numbers[0], numbers[2] = numbers[2], numbers[0]
        result.append([number / divisor for number in numbers] + [0, 0, 0, 1][len(numbers) :])
    return np.array(result)


def walk(tokens):
    """Each register's (stream, offset, type), and the constants, from D3DVSD tokens."""
    registers, constants, remaining = {}, {}, iter(tokens)
    while (token := next(remaining)) != 0xFFFFFFFF:
        kind, number = token >> 28, token >> 16 & 15
        if kind == 2:
            stream, offset = token & 15, 0
        elif kind == 4:
            assert number <= 7
            registers[token & 31] = stream, offset, Type(number)
            offset += (4, 8, 12, 16, 4, 4, 4, 8)[number]
        elif kind == 5:
            offset += 4 * number
        else:
            assert token >> 29 == 4
            for index in range(token >> 25 & 15):
                words = [next(remaining) for _ in range(4)]
                constants[(token & 127) + index] = struct.unpack("<4f", struct.pack("<4I", *words))
    return registers, constants


def random_bytes(kind, count, random):
    """(count, size) bytes of an element: finite where it is a float, and with the extremes where it is not."""
    code = _FORMATS[kind.name][0]
    if code[-1] in "fe":
        return random.uniform(-9, 9, (count, int(code[0]))).astype(f"<{code[-1]}").view(np.uint8)
    raw = random.integers(0, 256, (count, kind.size), np.uint8)
    raw[:4].view("<u4")[:] = np.array([0, 0xFFFFFFFF, 0x7FFF7FFF, 0x80018001])[:, None]
    return raw
