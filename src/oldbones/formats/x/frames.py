"""The hierarchy of frames, each of which is a bone, and the meshes that hang from them."""

from bisect import bisect_left
from functools import cached_property

import numpy as np

from oldbones import limits
from oldbones.formats.x.document import NUMBERS_PER_OBJECT, Document, Node, loose, some_of
from oldbones.formats.x.kernels import tree
from oldbones.formats.x.kernels.tree import Template
from oldbones.formats.x.matrices import IDENTITY, decompose, matrices_at
from oldbones.notices import Kind

UNDRAWN = (Template.PATCH_MESH, Template.PATCH_MESH9, Template.PROGRESSIVE_MESH)
_FRAME, _MESH, _MATRIX, _REFERENCE = Template.FRAME, Template.MESH, Template.FRAME_TRANSFORM_MATRIX, Template.REFERENCE
_IS_SCENERY = np.array([template in (_FRAME, _MESH, *UNDRAWN) for template in Template])


class Frames:
    """A frame or mesh that is referred to from several frames is placed once for each."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.parents: list[int] = []
        self.meshes: list[tuple[Node, int]] = []  # with its bone, or -1
        self._frames: list[Node] = []  # each bone's

        templates, parents = document.table[tree.TEMPLATE], document.table[tree.PARENT]
        is_placement = (templates == int(_REFERENCE)) & (templates.take(parents) == int(_FRAME))
        self._targets = {reference: self._resolve(reference) for reference in is_placement.nonzero()[0].tolist()}
        self._referred = set(self._targets.values())
        self._scenery: list[Node] = (_IS_SCENERY.take(templates) | is_placement).nonzero()[0].tolist()
        self._scenery.append(len(templates))
        self._walk(0, -1, ())
        limits.BONES.check(len(self.parents), document.origin)

        self.bone_to_parent = matrices_at(document.numbers, self._matrix_places())
        self.rest = decompose(self.bone_to_parent)
        self.mirrored = [*self.rest.mirrors, False]  # in the model's space; the last entry serves bone -1
        for bone, parent in enumerate(self.parents if any(self.mirrored) else ()):
            self.mirrored[bone] ^= self.mirrored[parent]

        names = {frame: document.name(frame) for frame in set(self._frames)}  # once, however often it is placed
        self.names = [names[frame] for frame in self._frames]
        self._bones: dict[str, list[int]] = {}
        self._index_bones()

    def bones_named(self, name: str) -> list[int]:
        """The first frame of this name: one bone, or more if it is placed several times."""
        return self._bones.get(name) or self._loose_bones.get(loose(name), [])

    def has(self, name: str) -> bool:
        return bool(self.bones_named(name.strip("{}")))

    @cached_property
    def _loose_bones(self) -> dict[str, list[int]]:
        """Some exporters animate a mesh by its own name, which then stands for its frame."""
        by_mesh = {loose(self.document.name(mesh)): [bone] for mesh, bone in self.meshes if bone >= 0}
        return by_mesh | {loose(name): bones for name, bones in self._bones.items()}

    def _resolve(self, reference: Node) -> Node:
        """A reference to nothing stands for itself."""
        document, frame = self.document, self.document.parents[reference]
        for template in (_MESH, _FRAME, _MATRIX, Template.MATERIAL):
            if (target := document.find(reference, template)) and target != frame:
                return target
        document.warn(Kind.SKIPPED, frame, f"there is no mesh or frame {some_of([document.name(reference)])}")
        return reference

    def _scenery_from(self, node: Node) -> Node:
        """The next node that matters here. So whatever an exporter wraps around its frames and meshes is searched."""
        return self._scenery[bisect_left(self._scenery, node)]

    def _walk(self, outer: Node, bone: int, path: tuple[Node, ...]) -> None:
        document, after = self.document, self.document.after
        limits.NESTING.check(len(path), document.origin)
        written, stop = self._scenery_from(outer + 1), after[outer]
        while written < stop:
            node = self._targets.get(written, written)
            template, inner = document.templates[node], None
            if node != written and node in path:
                document.warn(Kind.SKIPPED, outer, f"refers to {some_of([document.name(node)])}, which it lies inside")
            elif bone < 0 and node in self._referred:
                pass  # defined here, and placed where it is referred to
            elif template == _FRAME:
                inner = len(self.parents)
                self._frames.append(node)
                self.parents.append(bone)
            elif template == _MESH:
                inner = bone
                self.meshes.append((node, bone))
            elif template in UNDRAWN:
                document.warn(Kind.SKIPPED, node, "is a kind of mesh that oldbones does not read")
            if node != written:
                document.repeat(NUMBERS_PER_OBJECT * (after[node] - node))
            if inner is not None and self._scenery_from(node + 1) < after[node]:
                self._walk(node, inner, (*path, node))
            written = self._scenery_from(after[written])

    def _index_bones(self) -> None:
        for bone, name in enumerate(self.names):
            if name not in self._bones:
                self._bones[name] = [bone]
            elif self._frames[self._bones[name][0]] == self._frames[bone]:
                self._bones[name].append(bone)
        self._bones[""] = []

    def _matrix_places(self) -> list[int]:
        """Where each bone's matrix is among the file's numbers."""
        document, places = self.document, dict[Node, int]()
        for matrix in document.every(_MATRIX):
            document.require_numbers(matrix)
            if (size := document.ends[matrix] - document.firsts[matrix]) != 16:
                raise document.error(matrix, f"has {size:,} numbers for a matrix, not 16")
            places[document.parents[matrix]] = document.firsts[matrix]
        for reference, target in self._targets.items():
            if document.templates[target] == _MATRIX:
                places[document.parents[reference]] = document.firsts[target]
        return [places.get(frame, IDENTITY) for frame in self._frames]
