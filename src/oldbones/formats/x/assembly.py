"""Every placed mesh of a file, joined into the model's one mesh and palette."""

from dataclasses import replace

import numpy as np

from oldbones import limits
from oldbones.arrays import Floats, Ints
from oldbones.formats.x.document import Node
from oldbones.formats.x.frames import Frames
from oldbones.formats.x.kernels.faces import count_facings
from oldbones.formats.x.kernels.influences import copy_influences
from oldbones.formats.x.kernels.vertices import bounding_sphere
from oldbones.formats.x.materials import Materials, Traits
from oldbones.formats.x.matrices import IDENTITY, matrices_at
from oldbones.formats.x.shape import Shape, read_shape
from oldbones.model import Batch, Blend, Mesh, Part, Skeleton
from oldbones.notices import Kind


class Assembly:
    def __init__(self, frames: Frames, materials: Materials) -> None:
        self.parts: list[Part] = []
        self.batches: list[Batch] = []
        self._origin, self._frames, self._materials = frames.document.origin, frames, materials
        self._shapes: list[tuple[Shape, list[int]]] = []  # with the model's joint for each of its own
        self._joint_bones: list[int] = []
        self._offsets: list[int] = []
        self._frame_joints: dict[int, int] = {}
        self._vertex_count = self._triangle_count = self._weighted_count = 0
        self._influences = 1

        limits.BATCHES.check(len(frames.meshes), self._origin)
        shapes: dict[tuple[Node, bool], Shape | None] = {}
        for mesh, bone in frames.meshes:
            key = mesh, frames.mirrored[bone]
            if key not in shapes:
                shapes[key] = read_shape(frames, *key)
            if shape := shapes[key]:
                self._place(shape, mesh, bone)

    def mesh(self) -> Mesh:
        count, influences = self._vertex_count, self._influences
        uvs, triangles = np.zeros((count, 2, 2), np.float32), np.empty((self._triangle_count, 3), np.int32)
        weights, joints = np.zeros((count, influences), np.float32), np.zeros((count, influences), np.int32)
        has_colors = any(shape.colors is not None for shape, _ in self._shapes)
        colors = np.ones((count, 4), np.float32) if has_colors else None

        own = faces = slice(0, 0)
        for shape, palette in self._shapes:
            own = slice(own.stop, own.stop + len(shape.positions))
            faces = slice(faces.stop, faces.stop + len(shape.triangles))
            np.add(shape.triangles, own.start, out=triangles[faces])
            for index, coordinates in shape.uvs.items():
                uvs[own, index, 0], uvs[own, index, 1] = coordinates.T  # by column, which NumPy copies faster
            if skin := shape.skin:
                copy_influences(
                    skin.weights, skin.joints, skin.rows, np.array(palette, np.int32), weights[own], joints[own]
                )
            else:
                weights[own, 0], joints[own, 0] = 1, palette[0]
            if colors is not None and shape.colors is not None:
                colors[own] = shape.colors
        positions = _joined([shape.positions for shape, _ in self._shapes])
        normals = _joined([shape.normals for shape, _ in self._shapes])
        return Mesh(positions, normals, uvs, weights, joints, triangles, colors)

    def skeleton(self) -> Skeleton:
        frames, plain = self._frames, np.zeros(len(self._frames.names), np.uint8)
        bones = np.array(self._joint_bones, np.int32)
        offsets = matrices_at(frames.document.numbers, self._offsets)
        parents = np.array(frames.parents, np.int32)
        return Skeleton(tuple(frames.names), parents, frames.bone_to_parent, plain, plain, bones, offsets)

    def _place(self, shape: Shape, mesh: Node, bone: int) -> None:
        joints = zip(shape.skin.bones, shape.skin.offsets, strict=True) if shape.skin else [(None, IDENTITY)]
        palette = [self._frame_joint(bone) if own is None else self._add_joint(own, offset) for own, offset in joints]
        self._shapes.append((shape, palette))
        frame_name = self._frames.names[bone] if bone >= 0 else ""
        name = self._frames.document.name(mesh) or frame_name or f"mesh {len(self._shapes) - 1}"
        self._add_parts(shape, name, palette, self._traits(shape, mesh))
        self._vertex_count += len(shape.positions)
        self._triangle_count += len(shape.triangles)
        positions, influences = shape.skin.weights.shape if shape.skin else (0, 1)
        self._weighted_count += max(len(shape.positions), positions)  # one that no face uses has weights too
        self._influences = max(self._influences, influences)
        limits.VERTICES.check(self._vertex_count, self._origin)
        limits.WEIGHTS.check(self._weighted_count * self._influences, self._origin)
        limits.TRIANGLES.check(self._triangle_count, self._origin)
        limits.BONES.check(len(self._offsets), self._origin)
        limits.BATCHES.check(len(self.batches), self._origin)

    def _add_joint(self, bone: int, offset: int) -> int:
        self._joint_bones.append(bone)
        self._offsets.append(offset)
        return len(self._offsets) - 1

    def _frame_joint(self, bone: int) -> int:
        if bone not in self._frame_joints:
            self._frame_joints[bone] = self._add_joint(bone, IDENTITY)
        return self._frame_joints[bone]

    def _traits(self, shape: Shape, mesh: Node) -> Traits:
        has_alpha = shape.colors is not None and bool(shape.colors[:, 3].min() < 1)
        facings = count_facings(shape.positions, shape.triangles) if len(self._frames.meshes) == 1 else None
        if facings == 0:
            self._frames.document.warn(Kind.SKIPPED, mesh, "no triangle has any area, so there is nothing to see")
        return Traits(0 in shape.uvs, shape.colors is not None, has_alpha, is_lone_sheet=facings == 1)

    def _add_parts(self, shape: Shape, mesh_name: str, palette: list[int], traits: Traits) -> None:
        first = 0
        for number, run in enumerate(shape.runs):
            material = self._materials.get(run.material, traits)
            name = f"{mesh_name} {material.name or number}" if len(shape.runs) > 1 else mesh_name
            part, blends = Part(name, self._triangle_count + first, run.triangle_count), material.blend is Blend.ALPHA
            corners = shape.triangles[first : first + run.triangle_count].ravel()
            self.batches.append(Batch(len(self.parts), material, transparent=blends))
            self.parts.append(_sortable(part, shape, corners, palette) if blends else part)
            first += run.triangle_count


def _joined(arrays: list[Floats]) -> Floats:
    return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)


def _sortable(part: Part, shape: Shape, corners: Ints, palette: list[int]) -> Part:
    center, radius = bounding_sphere(shape.positions, corners)
    joint = palette[shape.skin.heaviest_joint(corners[0]) if shape.skin else 0]
    return replace(part, sort_center=center, sort_radius=radius, sort_joint=joint)
