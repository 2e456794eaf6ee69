"""How each element type reaches Direct3D 8: the type that it becomes, the change to its bytes, and to the shader."""

from enum import Enum
from typing import NamedTuple

from oldbones.d3d.elements import Element, Type, Usage
from oldbones.d3d.registers import FIXED_REGISTERS, MEANINGS
from oldbones.d3d.vs.fixups import Fixup

_ZYXW = (2, 1, 0, 3)
# A device's byte / 255 may fall just short, and `mov a0.x` floors, so the product is put a little above the integer.
_BYTE_SCALE = 255 + 1 / 2048


class Recode(Enum):
    """What happens to an element's bytes. The value says it in words."""

    COPY = "the bytes stay as they are"
    FLIP = "32768 is subtracted from each number"
    SWAP = "bytes 0 and 2 are swapped"
    UNPACK = "the 10-bit fields are unpacked, with w = 1"
    FLOATS = "the numbers are stored as floats"
    COLOR = "the numbers are clamped and rounded to 8 bits"
    INDICES = "the numbers are stored as bytes"


class Route(NamedTuple):
    type: Type
    recode: Recode = Recode.COPY
    fixup: Fixup | None = None


def compact_route(kind: Type, ubyte4: bool, has_shader: bool) -> Route:
    """The smallest data, which may need the shader's help."""
    divisor, components = kind.format.divisor, kind.components
    shorts = Type.SHORT2 if components == 2 else Type.SHORT4
    match kind:
        case Type.UBYTE4 if not ubyte4:
            return Route(Type.D3DCOLOR, fixup=Fixup(_ZYXW, _BYTE_SCALE))
        case Type.UBYTE4N if has_shader:
            return Route(Type.D3DCOLOR, fixup=Fixup(_ZYXW))
        case Type.SHORT2N | Type.SHORT4N:
            return Route(shorts, fixup=Fixup(scale=1 / divisor, components=components))
        case Type.USHORT2N | Type.USHORT4N | Type.USHORT2 | Type.USHORT4:
            return Route(shorts, Recode.FLIP, Fixup(scale=1 / divisor, bias=32768 / divisor, components=components))
        case Type.UDEC3:
            return Route(shorts, Recode.UNPACK)
        case Type.DEC3N:
            return Route(shorts, Recode.UNPACK, Fixup(scale=1 / divisor, components=components))
    return wide_route(kind, ubyte4)


def wide_route(kind: Type, ubyte4: bool) -> Route:
    """The exact values, with no help from the shader."""
    if kind is Type.UBYTE4N:
        return Route(Type.D3DCOLOR, Recode.SWAP)
    if kind is Type.UNUSED or (kind <= Type.SHORT4 and (ubyte4 or kind is not Type.UBYTE4)):
        return Route(kind)
    return Route(Type.floats(kind.components), Recode.FLOATS)


def fixed_route(element: Element) -> Route:
    """To a type that fixed function accepts for the element's usage."""
    kind = element.type
    transformed = element.usage is Usage.POSITIONT
    accepted = (Type.FLOAT4,) if transformed else MEANINGS[FIXED_REGISTERS[element.semantic]].types
    if kind in accepted or kind is Type.UNUSED:
        return Route(kind)
    if accepted == (Type.D3DCOLOR,):
        return Route(Type.D3DCOLOR, Recode.SWAP if kind is Type.UBYTE4N else Recode.COLOR)
    if accepted == (Type.UBYTE4,):
        return Route(Type.UBYTE4, {Type.D3DCOLOR: Recode.SWAP, Type.UBYTE4N: Recode.COPY}.get(kind, Recode.INDICES))
    return Route(accepted[0] if len(accepted) == 1 else Type.floats(kind.components), Recode.FLOATS)
