"""The hierarchy of frames, each of which is a bone, and the meshes that hang from them."""

from collections import defaultdict
from functools import cached_property

import numpy as np

from oldbones import limits
from oldbones.formats.x.document import REFERENCE, Document, Node, loose
from oldbones.formats.x.fields import Fields
from oldbones.formats.x.matrices import IDENTITY, Parts, decompose, mirrors, to_model
from oldbones.formats.x.scanning import OBJECTS
from oldbones.notices import Kind

_UNDRAWN = ("patchmesh", "patchmesh9", "progressivemesh")
_MATRIX = "frametransformmatrix"


class Frames:
    """A frame or mesh that is referred to from several frames is placed once for each."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.names: list[str] = []
        self.parents: list[int] = []
        self.meshes: list[tuple[Node, int]] = []  # with its bone, or -1
        self._nodes: list[Node] = []
        self._visits = 0
        self._targets = {
            child: self._resolve(child, frame)
            for frame in document.by_kind["frame"]
            for child in frame.children
            if child.kind == REFERENCE
        }
        self._referred = set(self._targets.values())
        self._walk(document.root, -1, [])
        stored = {frame: self._stored_matrix(frame) for frame in dict.fromkeys(self._nodes)}
        self.bone_to_parent = to_model(np.array([stored[frame] for frame in self._nodes]))

    def bones_named(self, name: str) -> list[int]:
        """The first frame of this name: one bone, or more if it is placed several times."""
        return self._bones.get(name) or self._loose_bones.get(loose(name), [])

    @cached_property
    def mirrored(self) -> list[bool]:
        """Whether each bone's rest matrix mirrors the model's space. One more entry serves bone -1."""
        flags = [*mirrors(self.bone_to_parent), False]
        for bone, parent in enumerate(self.parents):
            flags[bone] ^= flags[parent]
        return flags

    @cached_property
    def rest(self) -> Parts:
        return decompose(self.bone_to_parent)

    @cached_property
    def _bones(self) -> dict[str, list[int]]:
        copies = defaultdict(list)
        for bone, frame in enumerate(self._nodes):
            copies[frame].append(bone)
        return {frame.name: bones for frame, bones in reversed(copies.items()) if frame.name}

    @cached_property
    def _loose_bones(self) -> dict[str, list[int]]:
        """Some exporters animate a mesh by its own name, which then stands for its frame."""
        by_mesh = {loose(mesh.name): [bone] for mesh, bone in self.meshes if mesh.name and bone >= 0}
        return by_mesh | {loose(name): bones for name, bones in self._bones.items()}

    def _resolve(self, reference: Node, frame: Node) -> Node | None:
        for kind in ("mesh", "frame", _MATRIX, "material"):
            if (target := self.document.find(reference, kind)) and target is not frame:
                return target
        self.document.warn(Kind.SKIPPED, frame, f"refers to {reference.name!r}, which is no mesh or frame in the file")
        return None

    def _walk(self, node: Node, bone: int, path: list[Node]) -> None:
        """Unknown templates are searched too, since some exporters wrap everything in their own."""
        self._visits += len(node.children)
        OBJECTS.check(self._visits, self.document.origin)
        limits.NESTING.check(len(path), self.document.origin)
        path.append(node)
        for written in node.children:
            child = self._targets.get(written) or written
            if child is not written and child in path:
                self.document.warn(Kind.SKIPPED, node, f"refers to {child.name!r}, which it lies inside")
            elif bone < 0 and child in self._referred:
                continue
            elif child.kind == "frame":
                self._walk(child, self._add_bone(child, bone), path)
            elif child.kind == "mesh":
                self.meshes.append((child, bone))
                if any(inner.kind in ("mesh", "frame") for inner in child.children):
                    self._walk(child, bone, path)
            elif child.kind in _UNDRAWN:
                self.document.warn(Kind.SKIPPED, child, "is a kind of mesh that oldbones does not read")
            elif child.children:
                self._walk(child, bone, path)
        path.pop()

    def _add_bone(self, frame: Node, parent: int) -> int:
        self._nodes.append(frame)
        self.names.append(frame.name)
        self.parents.append(parent)
        limits.BONES.check(len(self.names), self.document.origin)
        return len(self.names) - 1

    def _stored_matrix(self, frame: Node) -> np.ndarray:
        found = self.document.member(frame, _MATRIX)
        return Fields(self.document, found).matrix() if found else IDENTITY
