"""Writing vertices, sections and batches, and the combo tables that batches index."""

from typing import Any

import numpy as np

from oldbones.arrays import Array
from oldbones.errors import UsageError
from oldbones.formats.m2 import shaders
from oldbones.formats.m2.layouts import BATCH, FINAL_SHADERS, NONE, U16, VERTEX, Layouts
from oldbones.sample.builder.blob import Blob, Row
from oldbones.sample.builder.blueprint import Batch, Blueprint, Section

_BONE_BUDGET = 256


class Surfaces:
    def __init__(self, blueprint: Blueprint, version: int) -> None:
        self._blueprint = blueprint
        self._version = version
        self.uses_combiners = version < FINAL_SHADERS and any(batch.operations for batch in blueprint.batches)
        self.combos: dict[str, list[int]] = {
            name: [] for name in ("bone", "texture", "coord", "weight", "transform", "combiner")
        }
        self.materials: list[Row] = []
        self.vertices = np.zeros(0, VERTEX)
        self._slots = np.zeros((0, 4), np.uint8)
        self._indices = np.zeros(0, U16)
        self._sections = [self._add_section(section) for section in blueprint.sections]
        self._batches = [self._add_batch(batch) for batch in blueprint.batches]

    def profile(self, blob: Blob, layouts: Layouts) -> Row:
        """Puts the skin profile's arrays, and gives its header."""
        return {
            "magic": b"SKIN",
            "vertex_lookup": blob.put(np.arange(len(self.vertices)), U16),
            "indices": blob.put(self._indices),
            "vertex_bones": blob.put(self._slots),
            "sections": blob.put_records(layouts.tables["sections"], self._sections),
            "batches": blob.put_records(BATCH, self._batches),
            "bone_budget": _BONE_BUDGET,
        }

    def _add_section(self, section: Section) -> Row:
        vertices, bones = _vertices(section)
        if len(self.vertices) + len(vertices) > NONE:
            raise UsageError(f"a skin holds at most {NONE:,} vertices")
        indices = np.ravel(section.triangles) + len(self.vertices)
        weighted = vertices["weights"] > 0
        palette = np.unique(bones[weighted])
        low, high, radius = bounds_of(vertices["position"])
        row = {
            "id": section.geoset,
            "level": len(self._indices) >> 16,
            "first_vertex": len(self.vertices),
            "vertex_count": len(vertices),
            "first_index": len(self._indices) & 0xFFFF,
            "index_count": len(indices),
            "bone_count": len(palette),
            "bone_combo": self._add_combos("bone", palette.tolist()),
            "influences": weighted.sum(axis=1).max(initial=0),
            "center_bone": np.bincount(bones[:, 0], minlength=1).argmax(),
            "center": (low + high) / 2,
            "sort_center": (low + high) / 2,
            "sort_radius": radius,
        }
        self.vertices = np.concatenate([self.vertices, vertices])
        self._slots = np.concatenate([self._slots, (palette.searchsorted(bones) * weighted).astype(np.uint8)])
        self._indices = np.concatenate([self._indices, indices.astype(U16)])
        return row

    def _add_batch(self, batch: Batch) -> Row:
        if not batch.same_material:
            self.materials.append({"flags": batch.material_flags, "blend": batch.blend})
        count = len(batch.textures)
        coords = _filled(batch.coords, max(count, 1), 0)
        transforms = [NONE if index is None else index for index in _filled(batch.transforms, count, None)]
        weight = len(self._blueprint.weights) if batch.weight is None else batch.weight
        return {
            "flags": batch.flags,
            "priority": batch.priority,
            "shader": self._shader(batch, coords),
            "section": batch.section,
            "geoset": batch.section,
            "color": NONE if batch.color is None else batch.color,
            "material": len(self.materials) - 1,
            "layer": batch.layer,
            "texture_count": count,
            "texture_combo": self._add_combos("texture", list(batch.textures)),
            "coord_combo": self._add_combos("coord", coords),
            "weight_combo": self._add_combos("weight", [weight]),
            "transform_combo": self._add_combos("transform", transforms),
        }

    def _shader(self, batch: Batch, coords: list[int]) -> int:
        if batch.shader is not None:
            return batch.shader
        operations = _filled(batch.operations, len(batch.textures), shaders.MOD)
        if self._version >= FINAL_SHADERS:
            return shaders.substitute(shaders.ShaderBatch(0, batch.blend, len(operations), tuple(coords)), operations)
        return self._add_combos("combiner", operations) if self.uses_combiners else 0

    def _add_combos(self, table: str, entries: list[int]) -> int:
        self.combos[table] += entries
        return len(self.combos[table]) - len(entries)


def bounds_of(positions: Array) -> tuple[Array, Array, float]:
    low, high = (positions.min(axis=0), positions.max(axis=0)) if len(positions) else np.zeros((2, 3))
    return low, high, float(np.linalg.norm(high - low)) / 2


def _filled(entries: Any, count: int, default: Any) -> list[Any]:
    return [*entries, *[default] * count][:count]


def _vertices(section: Section) -> tuple[Array, Array]:
    """The records, and each one's four bones in full, as a record has only a byte for each."""
    positions = np.reshape(section.positions, (-1, 3))
    vertices = np.zeros(len(positions), VERTEX)
    vertices["position"], vertices["normal"] = positions, section.normals
    vertices["uvs"][:, 0], vertices["uvs"][:, 1] = section.uvs, section.second_uvs
    bones, weights = np.zeros((len(positions), 4), np.int64), np.zeros((len(positions), 4))
    bones[:, : np.shape(section.bones)[-1]] = section.bones
    weights[:, : np.shape(section.weights)[-1]] = section.weights
    # Rounding the running total makes the bytes sum to exactly 255.
    shares = weights.cumsum(axis=1) / np.maximum(weights.sum(axis=1, keepdims=True), 1e-30)
    vertices["weights"] = np.diff(np.rint(shares * 255), axis=1, prepend=0)
    vertices["bones"] = bones & 0xFF
    return vertices, bones
