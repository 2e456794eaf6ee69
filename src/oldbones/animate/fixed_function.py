"""Direct3D's fixed-function vertex blending, in its own terms: render states, world matrices and raw buffers."""

import re
from collections.abc import Buffer, Mapping, Sequence
from contextlib import suppress
from math import isfinite
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from oldbones.animate.blending import blend
from oldbones.arrays import Array, Bytes, Floats
from oldbones.d3d.elements import Element, Method, Semantic, Type, Usage, packed, rows, vertex_size
from oldbones.d3d.fvf import elements_fvf, fvf_elements
from oldbones.d3d.states import WORLD_MATRICES, VertexBlend, world_matrix
from oldbones.errors import OldbonesError, UsageError

type Transforms = Mapping[int, ArrayLike] | ArrayLike

_POSITION, _NORMAL = Semantic(Usage.POSITION), Semantic(Usage.NORMAL)
_WEIGHTS, _INDICES = Semantic(Usage.BLENDWEIGHT), Semantic(Usage.BLENDINDICES)
_SECOND_POSITION, _SECOND_NORMAL = Semantic(Usage.POSITION, 1), Semantic(Usage.NORMAL, 1)
_CONSUMED = (_WEIGHTS, _INDICES, _SECOND_POSITION, _SECOND_NORMAL)
_ROUNDING = 1e-4


class Processed(NamedTuple):
    """Vertices in world space."""

    positions: Floats  # (V, 3)
    normals: Floats | None  # (V, 3), of unit length
    vertices: Bytes  # (V, stride): a buffer of both, with every element that blending does not use up
    elements: list[Element]  # its layout

    @property
    def fvf(self) -> int | None:
        """The layout as an FVF, if it is one."""
        return elements_fvf(self.elements)


def process_vertices(
    streams: Buffer | Sequence[Buffer],
    layout: int | Sequence[Element],
    transforms: Transforms,
    mode: VertexBlend | int | None = None,
    *,
    indexed: bool | None = None,
    tween_factor: float = 0.0,
    stride: int | Sequence[int] | None = None,
    threads: int | None = None,
) -> Processed:
    """Blend a vertex buffer, or one for each stream, as `ProcessVertices` does before the view matrix.

    layout: an FVF, or a declaration's elements.
    transforms: matrices for row vectors, as Direct3D has them: (N, 4, 4) from D3DTS_WORLDMATRIX(0) up, or a mapping
        from `world_matrix(n)`. Those not given are the identity, as on a new device.
    mode: D3DRS_VERTEXBLEND. By default it uses every weight that the layout has, up to three.
    indexed: D3DRS_INDEXEDVERTEXBLENDENABLE. By default, whether the layout has indices.
    stride: where a vertex is larger than its elements.
    """
    source = _Source(streams, _elements(layout), stride)
    indexed = _INDICES in source.elements if indexed is None else indexed
    mode = _usual_mode(source, indexed) if mode is None else _mode(mode)
    positions = source.floats(_POSITION, 3, "blending")
    normals = source.floats(_NORMAL, 3, "blending") if _NORMAL in source.elements else None
    if mode is VertexBlend.TWEENING:
        positions = _tween(positions, source.floats(_SECOND_POSITION, 3, "tweening"), tween_factor)
        if normals is not None and _SECOND_NORMAL in source.elements:
            normals = _tween(normals, source.floats(_SECOND_NORMAL, 3, "tweening"), tween_factor)

    stored = mode.matrices - 1
    weights = source.floats(_WEIGHTS, stored, mode.constant) if stored else positions[:, :0]
    if indexed and mode not in (VertexBlend.DISABLE, VertexBlend.TWEENING):
        indices = source.index_bytes(mode.matrices)
    else:
        indices = np.broadcast_to(np.arange(mode.matrices, dtype=np.uint8), (len(positions), mode.matrices))
    posed = blend(positions, weights, indices, _palette(transforms), normals, threads=threads)
    return Processed(*posed, *source.repacked({_POSITION: posed.positions, _NORMAL: posed.normals}))


def _elements(layout: int | Sequence[Element]) -> Sequence[Element]:
    elements = fvf_elements(layout) if isinstance(layout, int | np.integer) else layout
    if not isinstance(elements, Sequence) or not all(isinstance(element, Element) for element in elements):
        raise UsageError("layout must be an FVF as a number, or a list of Elements, which read_declaration can give")
    if any(element.usage is Usage.POSITIONT for element in elements):
        raise UsageError("XYZRHW vertices are already transformed, so they cannot be blended")
    return elements


class _Source:
    """Streams of vertices, read by semantic."""

    def __init__(
        self, streams: Buffer | Sequence[Buffer], elements: Sequence[Element], stride: int | Sequence[int] | None
    ) -> None:
        self.elements = {element.semantic: element for element in elements if element.method is Method.DEFAULT}
        buffers = [streams] if isinstance(streams, Buffer) else list(streams)
        strides = list(stride) if isinstance(stride, Sequence) else [stride] * len(buffers)
        self._streams: dict[int, Bytes] = {}
        for number in sorted({element.stream for element in self.elements.values()}):
            if number >= min(len(buffers), len(strides)):
                raise UsageError(f"the layout reads stream {number}, which has no buffer or no stride")
            least = vertex_size(self.elements.values(), number)
            self._streams[number] = _rows(buffers[number], strides[number], least, f"stream {number}")
        if len(counts := {len(stream) for stream in self._streams.values()}) > 1:
            raise OldbonesError(f"the streams hold different numbers of vertices: {sorted(counts)}")

    def floats(self, semantic: Semantic, count: int, needed_by: str) -> Floats:
        element = self.elements.get(semantic)
        if element is None or element.type.components < count:
            raise UsageError(f"{needed_by} needs {count} of {semantic} in each vertex, and the layout has fewer")
        if element.type > Type.FLOAT4:
            return element.read(self._streams[element.stream])[:, :count]
        return _gathered(self._bytes(element)[:, : 4 * count]).view(np.float32)

    def index_bytes(self, count: int) -> Bytes:
        """Whatever type the DWORD is declared as, its lowest byte is the first index."""
        element = self.elements.get(_INDICES)
        if element is None or element.type not in (Type.UBYTE4, Type.D3DCOLOR, Type.FLOAT1):
            raise UsageError("indexed blending needs a DWORD of indices in each vertex: add a D3DFVF_LASTBETA flag")
        return _gathered(self._bytes(element)[:, :count])

    def repacked(self, blended: Mapping[Semantic, Floats | None]) -> tuple[Bytes, list[Element]]:
        kept = {semantic: element for semantic, element in self.elements.items() if semantic not in _CONSUMED}
        layout = packed((Type.FLOAT3 if key in blended else old.type, *key) for key, old in kept.items())
        vertices = np.empty((len(next(iter(self._streams.values()))), vertex_size(layout)), np.uint8)
        for old, new in zip(kept.values(), layout, strict=True):
            values = blended.get(new.semantic)
            field = self._bytes(old) if values is None else values.view(np.uint8)
            _whole(vertices[:, new.offset : new.end])[:] = _whole(field)
        return vertices, layout

    def _bytes(self, element: Element) -> Bytes:
        return self._streams[element.stream][:, element.offset : element.end]


def _whole(field: Bytes) -> Array:
    """Each vertex's bytes as one item, which NumPy copies several times faster than it does short rows."""
    return field.view(f"V{field.shape[1]}")


def _gathered(field: Bytes) -> Bytes:
    return _whole(field).copy().view(np.uint8)


def _rows(buffer: Buffer, stride: int | None, least: int, where: str) -> Bytes:
    if not isinstance(buffer, Buffer):
        raise UsageError(f"{where}: must be bytes or an array, not {type(buffer).__name__}")
    view = memoryview(buffer)
    if "d" in re.sub(":[^:]*:", "", view.format):  # less the names of any fields
        raise UsageError(f"{where}: holds 64-bit floats, which no vertex does: convert it to float32")
    stride = least if stride is None else stride
    if stride < least:
        raise UsageError(f"{where}: a stride of {stride} is less than the {least} bytes of its elements")
    if view.nbytes % stride:
        raise OldbonesError(f"{where}: {view.nbytes:,} bytes is not a whole number of {stride}-byte vertices")
    return rows(view if view.c_contiguous else view.tobytes(), stride)


def _mode(value: int) -> VertexBlend:
    if value not in VertexBlend:
        raise UsageError(f"{value!r} is not a D3DVERTEXBLENDFLAGS value: those are 0 to 3, 255 and 256")
    return VertexBlend(value)


def _usual_mode(source: _Source, indexed: bool) -> VertexBlend:
    if _WEIGHTS in source.elements:
        return VertexBlend.of(min(source.elements[_WEIGHTS].type.components + 1, 4), indexed)
    return VertexBlend.TWEENING if _SECOND_POSITION in source.elements else VertexBlend.of(1, indexed)


def _tween(start: Floats, end: Floats, factor: float) -> Floats:
    if not isfinite(factor):
        raise UsageError(f"tween_factor must be finite, not {factor}")
    return start * np.float32(1 - factor) + end * np.float32(factor)


def _palette(transforms: Transforms) -> Floats:
    """All 256 world matrices, for column vectors."""
    states = range(world_matrix(0), world_matrix(0) + WORLD_MATRICES)
    if isinstance(transforms, Mapping):
        for state in (state for state in transforms if state not in states):
            raise UsageError(f"transforms: {state!r} is not a world matrix: use world_matrix(n), which is 256 + n")
        given = _matrices([*transforms.values()])
        slots = [state - states.start for state in transforms]
    else:
        given = _matrices(transforms)
        slots = list(range(len(given)))
    if len(given) != len(slots) or len(given) > WORLD_MATRICES:
        raise UsageError(f"transforms must be up to {WORLD_MATRICES} matrices, one for each state")
    if (np.abs(given[:, :3, 3]) > _ROUNDING).any():
        raise UsageError("transforms must be for row vectors, with the translation in the last row: transpose them")
    palette = np.tile(np.eye(4, dtype=np.float32), (WORLD_MATRICES, 1, 1))
    palette[slots] = given.mT
    return palette


def _matrices(given: ArrayLike | list[ArrayLike]) -> Floats:
    with suppress(ValueError, TypeError):
        numbers = np.array(given, np.float32)
        if not numbers.size or numbers.shape[-2:] == (4, 4) or numbers.shape[-1:] == (16,):
            return numbers.reshape(-1, 4, 4)
    raise UsageError("transforms must be matrices, each (4, 4) or 16 numbers in a row")
