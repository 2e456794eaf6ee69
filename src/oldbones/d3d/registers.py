"""D3DVSDE: what each input register means to Direct3D 8's fixed-function pipeline."""

from typing import NamedTuple

from oldbones.d3d.elements import Semantic, Type, Usage

_FLOATS = (Type.FLOAT1, Type.FLOAT2, Type.FLOAT3, Type.FLOAT4)


class Meaning(NamedTuple):
    name: str  # after D3DVSDE_
    semantic: Semantic
    types: tuple[Type, ...]  # those that fixed function accepts


MEANINGS = (
    Meaning("POSITION", Semantic(Usage.POSITION), (Type.FLOAT3,)),
    Meaning("BLENDWEIGHT", Semantic(Usage.BLENDWEIGHT), _FLOATS),
    Meaning("BLENDINDICES", Semantic(Usage.BLENDINDICES), (Type.UBYTE4,)),
    Meaning("NORMAL", Semantic(Usage.NORMAL), (Type.FLOAT3,)),
    Meaning("PSIZE", Semantic(Usage.PSIZE), (Type.FLOAT1,)),
    Meaning("DIFFUSE", Semantic(Usage.COLOR), (Type.D3DCOLOR,)),
    Meaning("SPECULAR", Semantic(Usage.COLOR, 1), (Type.D3DCOLOR,)),
    *(Meaning(f"TEXCOORD{index}", Semantic(Usage.TEXCOORD, index), _FLOATS) for index in range(8)),
    Meaning("POSITION2", Semantic(Usage.POSITION, 1), (Type.FLOAT3,)),
    Meaning("NORMAL2", Semantic(Usage.NORMAL, 1), (Type.FLOAT3,)),
)
FIXED_REGISTERS = {meaning.semantic: register for register, meaning in enumerate(MEANINGS)}
