"""Following a batch's indices through the model's combo tables."""

from typing import NamedTuple

from oldbones.formats.m2.file import M2File
from oldbones.formats.m2.layouts import FINAL_SHADERS, NONE, MaterialFlag
from oldbones.formats.m2.shaders import ShaderBatch
from oldbones.model import Blend
from oldbones.model.formula import MOST_STAGES
from oldbones.notices import Kind

_UNLIT = MaterialFlag.UNLIT.value
_BLENDS = tuple(Blend)


class BatchRecord(NamedTuple):
    """A row of `layouts.BATCH`."""

    flags: int
    priority: int
    shader: int
    section: int
    geoset: int
    color: int
    material: int
    layer: int
    texture_count: int
    texture_combo: int
    coord_combo: int
    weight_combo: int
    transform_combo: int


class Lookups:
    """The client checks none of these indices, and converted models often get them wrong."""

    def __init__(self, m2: M2File) -> None:
        self._m2 = m2
        self._combos: dict[str, list[int]] = {
            name: m2.body.short_table(f"{name}_combos").tolist()
            for name in ("texture", "coord", "weight", "transform", "combiner")
        }
        self._materials: list[tuple[int, int]] = m2.body.short_table("materials").tolist()
        self._counts = {name: m2.body.count(f"{name}s") for name in ("texture", "weight", "transform")}

    @property
    def combiner_combos(self) -> list[int] | None:
        return self._combos["combiner"] if "combiner_combos" in self._m2.body.header else None

    def material(self, index: int) -> tuple[int, Blend]:
        """Its flags and blend mode."""
        if index >= len(self._materials):
            self._m2.warn(Kind.REPAIRED, "batches", "a material is past the table's end, and was taken as opaque")
            return 0, Blend.OPAQUE
        flags, blend = self._materials[index]
        if blend >= len(_BLENDS):
            self._m2.warn(Kind.REPAIRED, "materials", f"blend mode {blend} is unknown, and was taken as alpha")
            return flags, Blend.ALPHA
        return flags, _BLENDS[blend]

    def resolve(self, record: BatchRecord) -> ShaderBatch:
        flags, blend = self.material(record.material)
        is_later = self._m2.version >= FINAL_SHADERS
        stages = min(record.texture_count, MOST_STAGES if is_later else 2)
        if stages < record.texture_count:
            self._m2.warn(Kind.SKIPPED, "batches", f"one has {record.texture_count} textures, but {stages} are drawn")
        coords = [] if is_later else self._entries("coord", record.coord_combo, stages)
        return ShaderBatch(
            record.shader,
            blend,
            stages,
            tuple(coords + [0] * (max(stages, 1) - len(coords))),
            self._indices("texture", record.texture_combo, stages),
            self._indices("transform", record.transform_combo, stages),
            self._indices("weight", record.weight_combo, 1)[0] if stages else None,
            record.material,
            record.layer,
            bool(flags & _UNLIT),
        )

    def check_combiners(self, batch: ShaderBatch) -> None:
        operations = self._entries("combiner", batch.shader, batch.texture_count)
        if max(operations, default=0) > 7:
            self._m2.warn(Kind.REPAIRED, "combiner combos", "an operation is unknown, and was cut to three bits")

    def _entries(self, table: str, first: int, count: int) -> list[int]:
        entries = self._combos[table][first : first + count]
        if len(entries) < count and first != NONE:
            self._m2.warn(Kind.REPAIRED, f"{table} combos", "a batch reads past the table's end, and got a default")
        return entries

    def _indices(self, table: str, first: int, count: int) -> tuple[int | None, ...]:
        """None where there is nothing to point at."""
        indices: list[int | None] = [None] * count
        for stage, entry in enumerate(self._entries(table, first, count)):
            if entry < self._counts[table]:
                indices[stage] = entry
            elif entry != NONE:
                self._m2.warn(Kind.REPAIRED, f"{table} combos", f"an entry is past the last {table}, and was ignored")
        return tuple(indices)
