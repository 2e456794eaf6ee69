"""A mesh for each part, with a primitive for each of its batches."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from oldbones.animate.hierarchy import bones_to_model
from oldbones.arrays import Array, Floats
from oldbones.export.colors import to_linear_rgba
from oldbones.export.gltf.bones import Rig
from oldbones.export.gltf.document import Document, Json, Target, layout, plain_text
from oldbones.export.gltf.skins import Skins, influence_attributes
from oldbones.export.selection import compact
from oldbones.model import Coordinates, Mesh, Model


class Pass(NamedTuple):
    part: int
    material: int
    coordinates: Coordinates  # those that the material's textures use
    shades: Array | None  # (V, 4): more colour for the part's vertices


def add_meshes(document: Document, model: Model, rig: Rig, passes: Sequence[Pass]) -> None:
    by_part: dict[int, list[Pass]] = {}
    for drawn in passes:
        by_part.setdefault(drawn.part, []).append(drawn)
    if not by_part:
        return
    mesh, parts = model.mesh, [model.parts[index] for index in by_part]
    used, triangles = zip(*(compact(mesh.triangles[part.span]) for part in parts), strict=True)
    vertices = np.concatenate(used)
    spans = [slice(*ends) for ends in pairwise(accumulate(map(len, used), initial=0))]
    columns = _columns(mesh, vertices, any(drawn.coordinates is Coordinates.UV1 for drawn in passes))
    joints, weights = mesh.joints.take(vertices, axis=0), mesh.weights.take(vertices, axis=0)

    placements: list[Json]
    if (bones := _rigid_bones(model, rig, joints, weights, spans)) is not None:
        placements = [{"parent": rig.nodes[bone]} for bone in bones]
        # A viewer reverses the winding under a node that mirrors.
        mirrors = _mirrors(model)
        triangles = tuple(own[:, ::-1] if mirrors[bone] else own for own, bone in zip(triangles, bones, strict=True))
    else:
        skins = Skins(model, rig)
        chosen, joints = skins.bind(joints, weights, spans)
        skins.write(document)
        columns |= influence_attributes(model, joints, weights)
        placements = [{"parent": None, "skin": skin} for skin in chosen]

    attributes = _add_attributes(document, columns, spans)
    for index, (part, drawn_by) in enumerate(zip(parts, by_part.values(), strict=True)):
        shape = {"indices": _add_indices(document, triangles[index])}
        primitives = [
            shape
            | {
                "attributes": attributes[index] | _shading(document, mesh, used[index], drawn),
                "material": drawn.material,
            }
            for drawn in drawn_by
        ]
        number = document.add("meshes", {"name": plain_text(part.name), "primitives": primitives})
        document.add_node(
            part.name or f"mesh_{number}", mesh=number, extras={"geoset": part.group}, **placements[index]
        )


def _columns(mesh: Mesh, vertices: Array, second_uvs: bool) -> dict[str, Array]:
    # As complex numbers, pairs of floats are gathered in one step.
    uvs = mesh.uvs.view(np.complex64)[..., 0]
    positions, normals = (rows.take(vertices, axis=0) for rows in (mesh.positions, mesh.normals))
    columns = {"POSITION": positions, "NORMAL": _usable(normals)}
    for index in range(1 + second_uvs):
        columns[f"TEXCOORD_{index}"] = uvs[:, index][vertices].view(np.float32).reshape(-1, 2)
    if mesh.colors is not None:
        columns["COLOR_0"] = to_linear_rgba(mesh.colors.take(vertices, axis=0))
    return columns


def _shading(document: Document, mesh: Mesh, vertices: Array, drawn: Pass) -> Json:
    """Vertex colours for one pass alone."""
    if drawn.shades is None:
        return {}
    colors = drawn.shades if mesh.colors is None else drawn.shades * mesh.colors[vertices]
    return {"COLOR_0": document.add_accessor(to_linear_rgba(colors), target=Target.VERTICES)}


def _usable(normals: Floats) -> Floats:
    """glTF allows no normal of zero length."""
    normals[np.abs(np.einsum("vi,vi->v", normals, normals) - 1) > 1e-3] = 0, 1, 0
    return normals


def _rigid_bones(model: Model, rig: Rig, joints: Array, weights: Floats, spans: list[slice]) -> list[int] | None:
    """The bone that each part hangs from, if all do so in its own space. Such a model needs no skin."""
    own = joints[[span.start for span in spans], 0]
    if not (weights[:, 0] == 1).all() or not (rig.mesh_to_node[own] == np.eye(4)).all():
        return None
    if not (joints[:, 0] == own.repeat([span.stop - span.start for span in spans])).all():
        return None
    bones: list[int] = model.skeleton.joint_bones[own].tolist()
    return bones


def _mirrors(model: Model) -> list[bool]:
    """For each bone at rest, and then for bone -1."""
    skeleton = model.skeleton
    if not (np.linalg.det(skeleton.bone_to_parent.astype(np.float64)) < 0).any():
        return [False] * (len(skeleton) + 1)
    placed = np.nan_to_num(bones_to_model(skeleton, skeleton.bone_to_parent[None])[0]).astype(np.float64)
    return [*(np.linalg.det(placed) < 0).tolist(), False]


def _add_attributes(document: Document, columns: dict[str, Array], spans: list[slice]) -> list[Json]:
    """Each attribute has one view, which the parts' accessors divide."""
    attributes: list[Json] = [{} for _ in spans]
    for name, rows in columns.items():
        stride = rows.shape[1] * rows.itemsize
        shared = {"bufferView": document.add_view(rows, byteStride=stride, target=Target.VERTICES), **layout(rows)}
        accessors = [shared | {"byteOffset": span.start * stride, "count": span.stop - span.start} for span in spans]
        if name == "POSITION":
            axes, firsts = np.ascontiguousarray(rows.T), [span.start for span in spans]
            lows, highs = (bound.reduceat(axes, firsts, axis=1).T.tolist() for bound in (np.minimum, np.maximum))
            for accessor, low, high in zip(accessors, lows, highs, strict=True):
                accessor["min"], accessor["max"] = low, high
        for index, own in enumerate(attributes, document.add("accessors", *accessors)):
            own[name] = index
    return attributes


def _add_indices(document: Document, triangles: Array) -> int:
    dtype = np.uint16 if triangles.max() < 0xFFFF else np.uint32  # the largest index would restart a strip
    return document.add_accessor(triangles.astype(dtype).reshape(-1, 1), target=Target.INDICES)
