"""Device states, with the numbers of d3d8types.h."""

from enum import IntEnum

from oldbones.errors import UsageError

WORLD_MATRICES = 256
MOST_INFLUENCES = 4


def world_matrix(index: int) -> int:
    """D3DTS_WORLDMATRIX(index). The first is D3DTS_WORLD."""
    if not 0 <= index < WORLD_MATRICES:
        raise UsageError(f"there is no world matrix {index}: they run from 0 to {WORLD_MATRICES - 1}")
    return 256 + index


class VertexBlend(IntEnum):
    """D3DVERTEXBLENDFLAGS. It counts stored weights: the last matrix gets what they leave of 1."""

    DISABLE = 0
    WEIGHTS1 = 1
    WEIGHTS2 = 2
    WEIGHTS3 = 3
    TWEENING = 255
    WEIGHTS0 = 256

    @staticmethod
    def of(matrices: int, indexed: bool) -> VertexBlend:
        return VertexBlend.WEIGHTS0 if indexed and matrices == 1 else VertexBlend(matrices - 1)

    @property
    def matrices(self) -> int:
        """On each vertex."""
        return self + 1 if self < MOST_INFLUENCES else 1

    @property
    def constant(self) -> str:
        return f"D3DVBF_{self.name[-1]}WEIGHTS" if self.name[-1].isdigit() else f"D3DVBF_{self.name}"


class RenderState(IntEnum):
    """Some of D3DRENDERSTATETYPE."""

    ZENABLE = 7
    ZWRITEENABLE = 14
    ALPHATESTENABLE = 15
    SRCBLEND = 19
    DESTBLEND = 20
    CULLMODE = 22
    ZFUNC = 23
    ALPHAFUNC = 25
    ALPHABLENDENABLE = 27
    TEXTUREFACTOR = 60
    LIGHTING = 137
    COLORVERTEX = 141
    NORMALIZENORMALS = 143
    DIFFUSEMATERIALSOURCE = 145
    AMBIENTMATERIALSOURCE = 147
    INDEXEDVERTEXBLENDENABLE = 167


class StageState(IntEnum):
    """Some of D3DTEXTURESTAGESTATETYPE."""

    COLOROP = 1
    COLORARG1 = 2
    COLORARG2 = 3
    ALPHAOP = 4
    ALPHAARG1 = 5
    ALPHAARG2 = 6
    TEXCOORDINDEX = 11
    ADDRESSU = 13
    ADDRESSV = 14
    MAGFILTER = 16
    MINFILTER = 17
    MIPFILTER = 18
    TEXTURETRANSFORMFLAGS = 24


class TextureOp(IntEnum):
    """Some of D3DTEXTUREOP."""

    DISABLE = 1
    SELECTARG1 = 2
    MODULATE = 4
    MODULATE2X = 5
    MODULATE4X = 6
    ADD = 7
    BLENDDIFFUSEALPHA = 12
    BLENDTEXTUREALPHA = 13
    MODULATEALPHA_ADDCOLOR = 18
    MODULATEINVALPHA_ADDCOLOR = 20

    @property
    def cap(self) -> int:
        """Its bit in `TextureOpCaps`."""
        return 1 << (self - 1)


class Argument(IntEnum):
    """D3DTA: a source, to which the last two may be added."""

    DIFFUSE = 0
    CURRENT = 1
    TEXTURE = 2
    TFACTOR = 3
    COMPLEMENT = 0x10
    ALPHAREPLICATE = 0x20
