"""The names that the Windows and Direct3D headers define, as far as declarations use them."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from oldbones.d3d import tokens
from oldbones.d3d.elements import Method, Type, Usage
from oldbones.d3d.fvf import FVF, MOST_TEXTURE_SETS, POSITION_MASK, TEXCOUNT_SHIFT, texcoord_size
from oldbones.d3d.registers import MEANINGS

MACROS = {"D3DDECL_END()": "{0xFF, 0, D3DDECLTYPE_UNUSED, 0, 0, 0}", "WIN32": "1", "_WIN32": "1"}

CONSTANTS: dict[str, int] = {
    **{f"D3DDECLTYPE_{kind.name}": kind for kind in Type},
    **{kind.name: kind for kind in (Type.USHORT2, Type.USHORT4)},
    **{f"D3DDECLMETHOD_{method.name}": method for method in Method},
    **{f"D3DDECLUSAGE_{usage.name}": usage for usage in Usage},
    **{f"D3DVSDT_{kind.name}": kind for kind in Type if kind <= Type.SHORT4},
    **{f"D3DVSDE_{meaning.name}": register for register, meaning in enumerate(MEANINGS)},
    **{f"D3DFVF_{flag.name}": flag for flag in FVF},
    **{f"D3DFVF_TEX{count}": count << TEXCOUNT_SHIFT for count in range(MOST_TEXTURE_SETS + 1)},
    **{f"D3DFVF_TEXTUREFORMAT{floats}": texcoord_size(floats, 0) >> 16 for floats in (1, 2, 3, 4)},
    "D3DFVF_POSITION_MASK": POSITION_MASK,
    "D3DFVF_TEXCOUNT_MASK": 0xF << TEXCOUNT_SHIFT,
    "D3DFVF_TEXCOUNT_SHIFT": TEXCOUNT_SHIFT,
    "NULL": 0,
}


class Function(NamedTuple):
    """A macro with arguments. The real ones do not mask, so a number past its field would spoil another."""

    apply: Callable[..., int]
    most: tuple[int, ...] = ()  # the largest value of each argument


_LAST_REGISTER = len(MEANINGS) - 1
FUNCTIONS = {
    "D3DVSD_STREAM": Function(lambda stream: tokens.STREAM | stream, (tokens.STREAMS - 1,)),
    "D3DVSD_STREAM_TESS": Function(lambda: tokens.STREAM_TESS),
    "D3DVSD_REG": Function(tokens.reg, (_LAST_REGISTER, int(Type.SHORT4))),
    "D3DVSD_SKIP": Function(tokens.skip, (tokens.MOST_IN_A_TOKEN,)),
    "D3DVSD_CONST": Function(tokens.const, (tokens.CONST_REGISTERS - 1, tokens.MOST_IN_A_TOKEN)),
    "D3DVSD_TESSNORMAL": Function(tokens.tessnormal, (15, _LAST_REGISTER)),
    "D3DVSD_TESSUV": Function(lambda register: tokens.TESSUV | register, (_LAST_REGISTER,)),
    "D3DVSD_NOP": Function(lambda: tokens.NOP),
    "D3DVSD_END": Function(lambda: tokens.END),
    **{
        f"D3DFVF_TEXCOORDSIZE{floats}": Function(partial(texcoord_size, floats), (MOST_TEXTURE_SETS - 1,))
        for floats in (1, 2, 3, 4)
    },
}

# The SDK's samples pass a float's bits through a helper with one of these names.
FLOAT_TO_DWORD = ("FtoDW", "F2DW")


class Shape(NamedTuple):
    size: int
    alignment: int


_NAMES_BY_SHAPE = {
    Shape(1, 1): "char bool BYTE CHAR UCHAR INT8 UINT8 int8_t uint8_t",
    Shape(2, 2): "short WORD SHORT USHORT INT16 UINT16 int16_t uint16_t D3DXFLOAT16 HALF",
    Shape(4, 4): "int long signed unsigned float FLOAT INT UINT LONG ULONG DWORD BOOL INT32 UINT32 int32_t uint32_t "
    "D3DCOLOR D3DVALUE XMCOLOR",
    Shape(8, 8): "double int64_t uint64_t",
    Shape(4, 2): "D3DXVECTOR2_16F",
    Shape(6, 2): "D3DXVECTOR3_16F",
    Shape(8, 2): "D3DXVECTOR4_16F",
    Shape(8, 4): "D3DXVECTOR2 XMFLOAT2",
    Shape(12, 4): "D3DXVECTOR3 D3DVECTOR XMFLOAT3",
    Shape(16, 4): "D3DXVECTOR4 D3DXCOLOR D3DCOLORVALUE D3DXQUATERNION D3DXPLANE XMFLOAT4",
    Shape(64, 4): "D3DXMATRIX D3DMATRIX XMFLOAT4X4",
}
SHAPES = {name: shape for shape, names in _NAMES_BY_SHAPE.items() for name in names.split()}
CASTS = {*SHAPES, "size_t", "const", "D3DDECLTYPE", "D3DDECLMETHOD", "D3DDECLUSAGE"}
