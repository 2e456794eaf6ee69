"""One Mesh object as vertices and triangles, grouped by material."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from oldbones import limits
from oldbones.arrays import Floats, Ints
from oldbones.formats.x.attributes import Attributes, read_attributes
from oldbones.formats.x.document import Document, Node, some_of
from oldbones.formats.x.fields import Faces, Fields, Misfit
from oldbones.formats.x.frames import Frames
from oldbones.formats.x.kernels.faces import MOST_CLIPPED_CORNERS, group_triangles, look_up, triangulate
from oldbones.formats.x.kernels.tree import Template
from oldbones.formats.x.kernels.vertices import NORMAL, SOURCE, normalize, supply_normals, uses_every, weld
from oldbones.formats.x.matrices import decompose, matrices_at
from oldbones.formats.x.skin import Skin, read_skin
from oldbones.notices import Kind


class Run(NamedTuple):
    material: Node | None
    triangle_count: int


class Shape(NamedTuple):
    positions: Floats  # (V, 3)
    normals: Floats  # (V, 3)
    uvs: dict[int, Floats]  # (V, 2), by set
    colors: Floats | None  # (V, 4)
    skin: Skin | None
    triangles: Ints  # (T, 3), in the order of `runs`
    runs: list[Run]


def read_shape(frames: Frames, mesh: Node, mirrored: bool) -> Shape | None:
    """None if it has no triangle. `mirrored` says whether the frame that it hangs from is."""
    document = frames.document
    fields = Fields(document, mesh)
    if not fields.left:
        return None
    positions = fields.vectors("vertices")
    faces = _read_faces(fields, len(positions))
    if not faces or not faces.triangle_count:
        return None
    limits.TRIANGLES.check(faces.triangle_count, document.origin)
    attributes = read_attributes(document, mesh, len(positions))
    skin = read_skin(document, mesh, len(positions), frames)

    picks = np.empty((faces.triangle_count, 3), np.int32)  # the corner of a face that each triangle's corner is
    triangulate(positions, faces.sizes, faces.corners, np.empty(MOST_CLIPPED_CORNERS, np.int32), picks)
    picks, runs = _group_by_material(document, mesh, faces, picks)
    triangles = _picked(faces.corners, picks)

    normals, normal_corners = _read_normals(document, mesh, faces, attributes)
    shape = Shape(positions, normals, attributes.uvs, attributes.colors, skin, triangles, runs)
    if not normalize(normals):
        # Under a mirror, exporters wind faces backwards so that they come out right on the screen.
        outward = -1.0 if _is_mirrored(shape, frames, mirrored) else 1.0
        normals = normals.take(_picked(normal_corners, picks).ravel(), axis=0)
        supply_normals(positions, triangles, outward, np.zeros_like(positions), normals)
        return _welded(shape, normals, np.arange(triangles.size, dtype=np.int32))
    if normal_corners is faces.corners and uses_every(triangles.ravel(), np.zeros(len(positions), np.int32)):
        return shape
    return _welded(shape, normals, _picked(normal_corners, picks).ravel())


def _picked(corners: Ints, picks: Ints) -> Ints:
    found = np.empty_like(picks)
    look_up(corners, picks.ravel(), found.ravel())
    return found


def _welded(shape: Shape, normals: Floats, normal_ids: Ints) -> Shape:
    """With a vertex for each pair of a position and a normal that its triangles use."""
    table = np.empty((3, shape.triangles.size), np.int32)
    count = weld(shape.triangles.ravel(), normal_ids, normals, np.zeros(len(shape.positions), np.int32), table)
    sources = table[SOURCE, :count].copy()
    return shape._replace(
        positions=shape.positions.take(sources, axis=0),
        normals=normals.take(table[NORMAL, :count], axis=0),
        uvs={index: uvs.take(sources, axis=0) for index, uvs in shape.uvs.items()},
        colors=None if shape.colors is None else shape.colors.take(sources, axis=0),
        skin=shape.skin and shape.skin._replace(rows=sources),
    )


def _read_faces(fields: Fields, position_count: int) -> Faces | None:
    if not position_count and not fields.left:
        return None
    faces = fields.faces(position_count, "vertex")
    if fields.left:
        raise Misfit(fields, f"has {fields.left:,} numbers after its last face, so a count is wrong", fields.at)
    if len(faces.corners) != faces.triangle_count + 2 * len(faces.sizes):
        fields.document.warn(Kind.SKIPPED, fields.node, "some faces are points or lines, which are not drawn")
    return faces


def _read_normals(document: Document, mesh: Node, faces: Faces, attributes: Attributes) -> tuple[Floats, Ints]:
    """The normals, and which of them each corner has. Where there are none, they are zeros."""
    if node := document.member(mesh, Template.MESH_NORMALS):
        fields = Fields(document, node)
        try:
            normals = fields.vectors("normals")
            own = fields.faces(len(normals), "normal") if fields.left else None
            if own and own.sizes.tobytes() == faces.sizes.tobytes():
                is_shared = len(normals) == attributes.count and own.corners.tobytes() == faces.corners.tobytes()
                return normals, faces.corners if is_shared else own.corners
            if len(normals) == attributes.count:
                return normals, faces.corners
            if len(normals):
                raise Misfit(fields, "its faces are not those of the mesh")
        except Misfit as misfit:
            document.warn(Kind.REPAIRED, node, f"{misfit.cause}, so the normals are worked out from the faces")
    if attributes.normals is None:
        return np.zeros((attributes.count, 3), np.float32), faces.corners
    return attributes.normals, faces.corners


def _is_mirrored(shape: Shape, frames: Frames, frame_is_mirrored: bool) -> bool:
    if not (skin := shape.skin):
        return frame_is_mirrored
    joint = skin.heaviest_joint(shape.triangles[0, 0])
    if (bone := skin.bones[joint]) is None:
        return frame_is_mirrored
    offset = decompose(matrices_at(frames.document.numbers, [skin.offsets[joint]]))
    return frames.mirrored[bone] ^ offset.mirrors[0]


def _group_by_material(document: Document, mesh: Node, faces: Faces, triangles: Ints) -> tuple[Ints, list[Run]]:
    listing = document.member(mesh, Template.MESH_MATERIAL_LIST)
    if listing is None:
        return triangles, [Run(document.member(mesh, Template.MATERIAL), len(triangles))]
    materials, numbers = _listed_materials(document, listing), Fields(document, listing).rest()
    choices = numbers[2:]  # past the counts of materials and of faces, which people who edit by hand get wrong
    if len(materials) > 1 and len(choices) not in (len(faces.sizes), *numbers[1:2]):
        cause = f"chooses materials for {len(choices):,} of {len(faces.sizes):,} faces, against its count"
        document.warn(Kind.REPAIRED, listing, cause)
    if not len(choices) or not materials or (len(materials) == 1 and not np.count_nonzero(choices)):
        return triangles, [Run(materials[0] if materials else None, len(triangles))]
    ends, grouped = np.zeros(len(materials) + 1, np.int32), np.empty_like(triangles)
    if (stray := group_triangles(choices, faces.sizes, triangles, ends, grouped)) >= 0:
        cause = f"face {stray:,} uses material {choices[stray]:.10g} of {len(materials):,}; a plain one stands in"
        document.warn(Kind.REPAIRED, listing, cause)
    spans = zip([*materials, None], pairwise([0, *ends.tolist()]), strict=True)
    return grouped, [Run(material, end - start) for material, (start, end) in spans if end > start]


def _listed_materials(document: Document, listing: Node) -> list[Node | None]:
    materials: list[Node | None] = []
    for child in document.children(listing):
        if document.templates[child] == Template.MATERIAL:
            materials.append(child)
        elif document.templates[child] == Template.REFERENCE:
            materials.append(document.find(child, Template.MATERIAL))
            if materials[-1] is None:
                cause = f"there is no material {some_of([document.name(child)])}; a plain one stands in"
                document.warn(Kind.REPAIRED, listing, cause)
    return materials
