"""What a mesh may hold for each position: texture coordinates, colours, and whatever DeclData or FVFData packs.

A mesh can be drawn without any of these, so one that does not fit is left out with a warning.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from oldbones.arrays import Doubles, Floats
from oldbones.d3d.elements import Element, Type, Usage, packed, rows, vertex_size
from oldbones.d3d.fvf import POSITION_MASK, fvf_elements
from oldbones.errors import OldbonesError
from oldbones.formats.x.document import Document, Node
from oldbones.formats.x.fields import Fields, Misfit, right_handed
from oldbones.formats.x.kernels.tree import Template
from oldbones.notices import Kind

_MOST_ELEMENTS = 64
_UV_SETS = 2


@dataclass
class Attributes:
    count: int  # of positions
    uvs: dict[int, Floats] = field(default_factory=dict)  # (count, 2), by set
    normals: Floats | None = None
    colors: Floats | None = None


def read_attributes(document: Document, mesh: Node, count: int) -> Attributes:
    attributes = Attributes(count)
    for template, read in _READERS.items():
        for node in document.members(mesh, template):
            try:
                read(Fields(document, node), attributes)
            except Misfit as misfit:
                document.warn(Kind.SKIPPED, node, f"{misfit.cause}, so it is left out")
    if attributes.colors is not None:
        attributes.colors = _meaningful(attributes.colors, document, mesh)
    return attributes


def _read_uvs(fields: Fields, attributes: Attributes) -> None:
    count = fields.count("the number of coordinates")
    present = min(count, fields.left // 2, attributes.count)
    if not count or len(attributes.uvs) == _UV_SETS:
        return
    if count != attributes.count or fields.left != 2 * count:
        cause = f"has {fields.left // 2:,} coordinates for {attributes.count:,} vertices"
        fields.document.warn(Kind.REPAIRED, fields.node, cause)
    uvs = np.zeros((attributes.count, 2), np.float32)
    uvs[:present] = fields.take(2 * present, "coordinates").reshape(-1, 2)
    attributes.uvs[len(attributes.uvs)] = uvs


def _read_colors(fields: Fields, attributes: Attributes) -> None:
    entries = fields.rows(5, "colours")
    exists = (entries[:, 0] >= 0) & (entries[:, 0] < attributes.count)
    if not exists.all():
        fields.document.warn(Kind.SKIPPED, fields.node, "some colours are for vertices that do not exist")
        entries = entries[exists]
    if attributes.colors is None:
        attributes.colors = np.ones((attributes.count, 4), np.float32)
        attributes.colors[entries[:, 0].astype(np.intp)] = entries[:, 1:]


def _read_declared(fields: Fields, attributes: Attributes) -> None:
    declared = fields.rows(4, "elements")
    if len(declared) > _MOST_ELEMENTS:
        raise Misfit(fields, f"has {len(declared):,} elements, and the most is {_MOST_ELEMENTS}")
    try:
        elements = packed((Type(kind), Usage(usage), int(index)) for kind, _, usage, index in declared.tolist())
    except ValueError as error:
        raise Misfit(fields, str(error)) from error
    _unpack(fields, elements, attributes)


def _read_flexible(fields: Fields, attributes: Attributes) -> None:
    code = fields.count("the FVF")
    try:
        elements = fvf_elements(code & ~POSITION_MASK)  # D3DX may flag a position, but it stores none here
    except OldbonesError as error:
        raise Misfit(fields, str(error)) from error
    # Its sets of coordinates are numbered after those of MeshTextureCoords.
    known = len(attributes.uvs)
    _unpack(fields, [_renumbered(element, known) for element in elements], attributes)


def _renumbered(element: Element, by: int) -> Element:
    return element._replace(usage_index=element.usage_index + by) if element.usage is Usage.TEXCOORD else element


def _unpack(fields: Fields, elements: list[Element], attributes: Attributes) -> None:
    words, stride = fields.rows(1, "DWORDs"), vertex_size(elements)
    if 4 * len(words) != stride * attributes.count:
        raise Misfit(fields, f"has {len(words):,} DWORDs for {attributes.count:,} vertices of {stride} bytes")
    wanted = [element for element in elements if element.type.size and _is_wanted(element, attributes)]
    if not wanted:
        return
    vertices = rows(_bits(words), stride)
    for element in wanted:
        values = np.nan_to_num(element.read(vertices), posinf=0, neginf=0)
        if element.usage is Usage.TEXCOORD:
            attributes.uvs[element.usage_index] = values[:, :2]
        elif element.usage is Usage.COLOR:
            attributes.colors = values
        else:
            is_biased = element.type in (Type.D3DCOLOR, Type.UBYTE4N, Type.USHORT4N)
            normals = values[:, :3].astype(np.float64)
            attributes.normals = right_handed(normals * 2 - 1 if is_biased else normals)


def _is_wanted(element: Element, attributes: Attributes) -> bool:
    if element.usage is Usage.TEXCOORD:
        return 0 <= element.usage_index < _UV_SETS and element.usage_index not in attributes.uvs
    is_first = element.usage_index == 0
    return is_first and (element.usage is Usage.NORMAL or (element.usage is Usage.COLOR and attributes.colors is None))


def _bits(words: Doubles) -> bytes:
    """Some exporters print a DWORD as a signed number."""
    return words.clip(-(1 << 31), 1 << 32).astype(np.int64).astype("<u4").tobytes()


def _meaningful(colors: Floats, document: Document, mesh: Node) -> Floats | None:
    """Exporters fill colours that were never painted with white, or with zeros."""
    colors = colors.clip(0, 1)
    if colors.min() == 1:
        return None
    if not colors[:, :3].any():
        document.warn(Kind.GUESSED, mesh, "every vertex colour is black, so they are taken to be unused")
        return None
    if not colors[:, 3].any():
        document.warn(Kind.GUESSED, mesh, "every vertex colour has an alpha of 0, which is taken to be unused")
        colors[:, 3] = 1
    return colors


_READERS: dict[Template, Callable[[Fields, Attributes], None]] = {
    Template.MESH_TEXTURE_COORDS: _read_uvs,
    Template.MESH_VERTEX_COLORS: _read_colors,
    Template.DECL_DATA: _read_declared,
    Template.FVF_DATA: _read_flexible,
}
