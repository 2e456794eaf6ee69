"""Vertex and index buffers."""

from typing import NamedTuple

import numpy as np

from oldbones.animate.splitting.draws import PaletteDraw
from oldbones.arrays import Array, Floats
from oldbones.d3d.caps import Caps
from oldbones.d3d.elements import Element, Type, Usage, packed, vertex_size
from oldbones.d3d.fvf import elements_fvf
from oldbones.d3d.planning import Blending
from oldbones.d3d.registers import FIXED_REGISTERS
from oldbones.d3d.states import VertexBlend
from oldbones.d3d.tokens import Tokens
from oldbones.export.d3d8 import records
from oldbones.export.d3d8.motion import MIRROR
from oldbones.model import Mesh

_MOST_IN_16_BITS = 0xFFFF


class Layout(NamedTuple):
    """What a vertex holds. Shaders use the registers that fixed function would."""

    matrices: int  # that it blends
    index_type: Type | None
    has_color: bool
    uv_sets: int

    @property
    def elements(self) -> list[Element]:
        fields = [(Type.FLOAT3, Usage.POSITION, 0)]
        if self.matrices > 1:
            fields.append((Type.floats(self.matrices - 1), Usage.BLENDWEIGHT, 0))
        if self.index_type is not None:
            fields.append((self.index_type, Usage.BLENDINDICES, 0))
        fields.append((Type.FLOAT3, Usage.NORMAL, 0))
        if self.has_color:
            fields.append((Type.D3DCOLOR, Usage.COLOR, 0))
        return packed([*fields, *((Type.FLOAT2, Usage.TEXCOORD, number) for number in range(self.uv_sets))])

    @property
    def registers(self) -> dict[int, Element]:
        return {FIXED_REGISTERS[element.semantic]: element for element in self.elements}


def index_type(blending: Blending, caps: Caps) -> Type | None:
    if blending is Blending.NON_INDEXED:
        return None
    return Type.D3DCOLOR if blending is Blending.SHADER and not caps.reads_ubyte4 else Type.UBYTE4


def most_vertices(caps: Caps) -> int:
    return min(caps.max_vertex_index, _MOST_IN_16_BITS)


class _Buffer(NamedTuple):
    layout: Layout
    data: bytearray

    @property
    def stride(self) -> int:
        return vertex_size(self.layout.elements)

    @property
    def vertex_count(self) -> int:
        return len(self.data) // self.stride


class Buffers:
    """Draws of one layout share a vertex buffer, for as long as the device can index it."""

    def __init__(self, mesh: Mesh, blending: Blending, caps: Caps) -> None:
        self._mesh, self._blending, self._most_vertices = mesh, blending, most_vertices(caps)
        self._buffers: list[_Buffer] = []
        self._open: dict[Layout, int] = {}
        self.indices = bytearray()

    @property
    def vertices(self) -> bytes:
        return b"".join(buffer.data for buffer in self._buffers)

    def listed(self) -> list[records.VertexBuffer]:
        listed, offset = [], 0
        for buffer in self._buffers:
            fvf = None if self._blending is Blending.SHADER else elements_fvf(buffer.layout.elements)
            declaration = records.Words(Tokens(buffer.layout.registers).words())
            listed.append(records.VertexBuffer(offset, buffer.vertex_count, buffer.stride, fvf or 0, declaration))
            offset += len(buffer.data)
        return listed

    def add(self, draw: PaletteDraw, layout: Layout, tint: Floats) -> records.Draw:
        """`tint` multiplies any vertex colours."""
        if layout.index_type is None:
            layout = layout._replace(matrices=len(draw.joints))
        number = self._room_for(layout, len(draw.vertices))
        buffer = self._buffers[number]
        mode = VertexBlend.of(layout.matrices, indexed=layout.index_type is not None)
        spans = buffer.vertex_count, len(draw.vertices), len(self.indices) // 2, len(draw.triangles)
        buffer.data.extend(self._vertices(draw, layout, tint).tobytes())
        self.indices += draw.triangles[:, ::-1].astype("<u2").tobytes()  # front faces become clockwise
        return records.Draw(number, *spans, mode, draw.joints.tolist())

    def _room_for(self, layout: Layout, count: int) -> int:
        if layout not in self._open or self._buffers[self._open[layout]].vertex_count + count > self._most_vertices:
            self._open[layout] = len(self._buffers)
            self._buffers.append(_Buffer(layout, bytearray()))
        return self._open[layout]

    def _vertices(self, draw: PaletteDraw, layout: Layout, tint: Floats) -> Array:
        rows = np.zeros((len(draw.vertices), vertex_size(layout.elements)), np.uint8)
        for element in layout.elements:
            # A draw with fewer influences than its layout leaves the later ones at 0.
            values = self._values(draw, layout, element, tint)[:, : element.type.components]
            stored = np.ascontiguousarray(values, element.type.format.storage).view(np.uint8)
            rows[:, element.offset : element.offset + stored.shape[1]] = stored
        return rows

    def _values(self, draw: PaletteDraw, layout: Layout, element: Element, tint: Floats) -> Array:
        mesh, chosen = self._mesh, draw.vertices
        match element.usage:
            case Usage.POSITION | Usage.NORMAL:
                return (mesh.normals if element.usage is Usage.NORMAL else mesh.positions)[chosen] * MIRROR
            case Usage.BLENDWEIGHT:
                return draw.slot_weights() if layout.index_type is None else draw.weights
            case Usage.BLENDINDICES:
                return draw.indices
            case Usage.COLOR if mesh.colors is not None:
                colors: Array = np.rint((mesh.colors[chosen] * tint).clip(0, 1) * 255)[:, [2, 1, 0, 3]]
                return colors
        uvs: Array = mesh.uvs[chosen, element.usage_index]
        return uvs
