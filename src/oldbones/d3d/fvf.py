"""Flexible vertex format codes, to and from elements."""

from collections.abc import Sequence
from enum import IntEnum

from oldbones.d3d.elements import Element, Method, Semantic, Type, Usage, packed
from oldbones.errors import OldbonesError

type Field = tuple[Type, Usage, int]


class FVF(IntEnum):
    """D3DFVF. The positions, from XYZ to XYZW, are an enumeration; the rest are flags."""

    XYZ = 0x2
    XYZRHW = 0x4
    XYZB1 = 0x6
    XYZB2 = 0x8
    XYZB3 = 0xA
    XYZB4 = 0xC
    XYZB5 = 0xE
    XYZW = 0x4002  # Direct3D 9 only
    NORMAL = 0x10
    PSIZE = 0x20
    DIFFUSE = 0x40
    SPECULAR = 0x80
    LASTBETA_UBYTE4 = 0x1000
    LASTBETA_D3DCOLOR = 0x8000  # Direct3D 9 only


POSITION_MASK = 0x400E
TEXCOUNT_SHIFT = 8
MOST_TEXTURE_SETS = 8
_RESERVED = 0x2001
_FLOATS_BY_SIZE_CODE = (2, 3, 4, 1)

_POSITIONS: dict[int, Field] = {
    FVF.XYZ: (Type.FLOAT3, Usage.POSITION, 0),
    FVF.XYZRHW: (Type.FLOAT4, Usage.POSITIONT, 0),
    FVF.XYZW: (Type.FLOAT4, Usage.POSITION, 0),
}
_BLENDED = (FVF.XYZB1, FVF.XYZB2, FVF.XYZB3, FVF.XYZB4, FVF.XYZB5)
_INDEX_TYPES = {FVF.LASTBETA_UBYTE4: Type.UBYTE4, FVF.LASTBETA_D3DCOLOR: Type.D3DCOLOR}
_FLAGGED: dict[FVF, Field] = {
    FVF.NORMAL: (Type.FLOAT3, Usage.NORMAL, 0),
    FVF.PSIZE: (Type.FLOAT1, Usage.PSIZE, 0),
    FVF.DIFFUSE: (Type.D3DCOLOR, Usage.COLOR, 0),
    FVF.SPECULAR: (Type.D3DCOLOR, Usage.COLOR, 1),
}


def texcoord_size(floats: int, index: int) -> int:
    """D3DFVF_TEXCOORDSIZEn(index)."""
    return _FLOATS_BY_SIZE_CODE.index(floats) << (16 + 2 * index)


def fvf_elements(code: int, origin: str = "FVF") -> list[Element]:
    """The elements of an FVF, in stream 0. It may lack a position, as those in a .x file's FVFData do."""
    code = int(code)
    if fault := _fault(code):
        raise OldbonesError(f"{origin}: 0x{code:X} is not a valid FVF: {fault}")
    flagged = [field for flag, field in _FLAGGED.items() if code & flag]
    textures = [(Type.floats(floats), Usage.TEXCOORD, index) for index, floats in enumerate(_texture_floats(code))]
    return packed([*_position_fields(code), *flagged, *textures])


def elements_fvf(elements: Sequence[Element]) -> int | None:
    """The FVF with exactly this layout, if there is one."""
    types = {element.semantic: element.type for element in elements if element.method is Method.DEFAULT}
    code = _position_code(types)
    code |= sum(flag for flag, (_, usage, index) in _FLAGGED.items() if (usage, index) in types)
    for index in range(MOST_TEXTURE_SETS):
        if (kind := types.get(Semantic(Usage.TEXCOORD, index))) is not None and kind.components:
            code += (1 << TEXCOUNT_SHIFT) + texcoord_size(kind.components, index)
    return code if elements and not _fault(code) and fvf_elements(code) == sorted(elements) else None


def require_fvf(elements: Sequence[Element], origin: str) -> int:
    """As `elements_fvf`, but refuses with the first element that no FVF has in that place."""
    if (code := elements_fvf(elements)) is not None:
        return code
    ordered = sorted(elements)
    misfit = next(each for count, each in enumerate(ordered, 1) if elements_fvf(ordered[:count]) is None)
    raise OldbonesError(
        f"{origin}: no FVF has {misfit.semantic} as {misfit.type.name} at stream {misfit.stream}, "
        f"offset {misfit.offset}. An FVF is one stream of fixed types in a fixed order, with no gaps and "
        "no texture set left out. --fixed-function repacks the types and order; otherwise use a declaration"
    )


def fvf_source(code: int) -> str:
    """A valid FVF as a C expression."""
    names = [FVF(position).name] if (position := code & POSITION_MASK) else []
    names += [flag.name for flag in (*_INDEX_TYPES, *_FLAGGED) if code & flag]
    if sets := _texture_floats(code):
        names.append(f"TEX{len(sets)}")
        names += [f"TEXCOORDSIZE{floats}({index})" for index, floats in enumerate(sets) if floats != 2]
    return " | ".join(f"D3DFVF_{name}" for name in names) or "0"


def _texture_floats(code: int) -> list[int]:
    return [_FLOATS_BY_SIZE_CODE[code >> (16 + 2 * index) & 3] for index in range(code >> TEXCOUNT_SHIFT & 0xF)]


def _fault(code: int) -> str | None:
    position = code & POSITION_MASK
    index_flags = [flag for flag in _INDEX_TYPES if code & flag]
    if not 0 <= code < 1 << 32:
        return "it does not fit in 32 bits"
    if code & _RESERVED:
        return f"the reserved bits 0x{code & _RESERVED:X} are set"
    if position and position not in (*_POSITIONS, *_BLENDED):
        return "it names more than one kind of position"
    if (sets := len(_texture_floats(code))) > MOST_TEXTURE_SETS:
        return f"it has {sets} texture sets, and the most is {MOST_TEXTURE_SETS}"
    if len(index_flags) > 1:
        return "it has both LASTBETA flags"
    if index_flags and position not in _BLENDED:
        return f"{index_flags[0].name} needs one of XYZB1 to XYZB5"
    return None


def _position_fields(code: int) -> list[Field]:
    position = code & POSITION_MASK
    if position not in _BLENDED:
        return [_POSITIONS[position]] if position else []
    betas = _BLENDED.index(FVF(position)) + 1
    fifth_beta = Type.FLOAT1 if betas == 5 else None  # with no flag it is still an index, held as a float
    index_type = next((kind for flag, kind in _INDEX_TYPES.items() if code & flag), fifth_beta)
    fields = [_POSITIONS[FVF.XYZ]]
    if weights := betas - (index_type is not None):
        fields.append((Type.floats(weights), Usage.BLENDWEIGHT, 0))
    if index_type is not None:
        fields.append((index_type, Usage.BLENDINDICES, 0))
    return fields


def _position_code(types: dict[Semantic, Type]) -> int:
    """The only position bits that these elements could have."""
    weights, indices = types.get(Semantic(Usage.BLENDWEIGHT)), types.get(Semantic(Usage.BLENDINDICES))
    if betas := (0 if weights is None else weights.components) + (indices is not None):
        return _BLENDED[betas - 1] | sum(flag for flag, kind in _INDEX_TYPES.items() if kind is indices)
    plain = (code for code, (kind, usage, _) in _POSITIONS.items() if types.get(Semantic(usage)) is kind)
    return int(next(plain, 0))
