"""Emitters, ribbons, lights and cameras, read on first use.

Converters often write these records wrongly, and a model is worth seeing without them: a table that cannot be read is
left out, with a warning.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from math import ceil
from typing import Any

import numpy as np

from oldbones import limits
from oldbones.arrays import Array
from oldbones.errors import OldbonesError
from oldbones.formats.m2.effect_layouts import EXTRAS, LATER_EXTRAS, effect_layouts
from oldbones.formats.m2.emitters import read_emitter, texture_stage
from oldbones.formats.m2.file import M2File
from oldbones.formats.m2.layouts import ARRAY, U16, MaterialFlag
from oldbones.formats.m2.lookups import Lookups
from oldbones.model import COMBINERS, Effects, Emitter, Lamp, Material, Ramp, Ribbon, Skeleton, Viewpoint
from oldbones.model.effects import Triple
from oldbones.notices import Kind

_POINT_LIGHT = 1
_POINT_FALLOFF = (0.0, 0.7, 0.03)  # the 3.3.5a client's, whatever distances the file gives
_CAMERA_NAMES = {0: "portrait", 1: "character"}
_SHORTEST_RIBBON = 0.25  # seconds
_MOST_RIBBON_PASSES = 8
_MOST_GAINED = 1000.0


class EffectReader:
    def __init__(self, m2: M2File, skeleton: Skeleton) -> None:
        self._m2 = m2
        self._skeleton = skeleton
        self._read: dict[str, tuple[Array, tuple[Any, ...]]] = {}

    def effects(self) -> Effects:
        return Effects(*(self._table(name)[1] for name in ("particles", "ribbons", "lights", "cameras")))

    def records(self, table: str) -> Array:
        """One for each item of `effects`."""
        return self._table(table)[0]

    @cached_property
    def extras(self) -> Array:
        """A record for each of the first emitters, or for none."""
        chunks = self._m2.chunks
        if b"EXP2" in chunks:
            count, offset = chunks[b"EXP2"].record("EXP2", ARRAY).item()
            found = chunks[b"EXP2"].array("EXP2", LATER_EXTRAS, offset, count)
        elif b"EXPT" in chunks:
            found = chunks[b"EXPT"].array("EXPT", EXTRAS, 0, len(chunks[b"EXPT"]) // EXTRAS.itemsize)
        else:
            return np.empty(0, EXTRAS)
        return self._finite("particles", found[: self._m2.body.count("particles")])

    def _table(self, name: str) -> tuple[Array, tuple[Any, ...]]:
        if name not in self._read:
            layout = effect_layouts(self._m2.version, self._m2.flags)[name]
            try:
                self._read[name] = self._read_table(name, layout)
            except OldbonesError as error:
                cause = str(error).removeprefix(f"{self._m2.origin}: ")
                self._m2.warn(Kind.SKIPPED, name, f"they are left out, as they cannot be read ({cause})")
                self._read[name] = np.empty(0, layout), ()
        return self._read[name]

    def _read_table(self, name: str, layout: Any) -> tuple[Array, tuple[Any, ...]]:
        count, offset = self._m2.body.header[name]
        limits.EFFECTS.check(count, self._m2.origin)
        records = self._finite(name, self._m2.body.binary.array(name, layout, offset, count))
        readers: dict[str, Callable[[int, Any], Any]] = {
            "particles": self._emitter,
            "ribbons": self._ribbon,
            "lights": self._light,
            "cameras": self._camera,
        }
        return records, tuple(readers[name](index, record) for index, record in enumerate(records))

    def _finite(self, table: str, records: Array) -> Array:
        floats = [name for name in records.dtype.names or () if len(records) and records.dtype[name].base.kind == "f"]
        if broken := [name for name in floats if not np.isfinite(records[name]).all()]:
            self._m2.warn(Kind.REPAIRED, table, f"{broken[0].replace('_', ' ')} is not a number, and was taken as 0")
            records = records.copy()
            for name in broken:
                records[name] = np.nan_to_num(records[name], posinf=0, neginf=0)
        return records

    def _mount(self, table: str, record: Any) -> dict[str, Any]:
        bone, position = int(record["bone"]), _point(record["position"])
        if 0 <= bone < len(self._skeleton):
            offset = self._skeleton.mesh_to_bone[bone, :3, 3].astype(float) + position
            return {"bone": bone, "offset": tuple(offset.tolist())}
        if bone != -1:
            self._m2.warn(Kind.REPAIRED, table, "one has no bone, and stays with the model")
        return {"offset": position}

    def _source(self, table: str, record: Any) -> dict[str, Any]:
        cells = {name: max(int(record[name]), 1) for name in ("rows", "columns")}
        priority = int(record["priority"]) if "priority" in record.dtype.names else 0
        return self._mount(table, record) | cells | {"priority": priority}

    def _emitter(self, index: int, record: Any) -> Emitter:
        emitter = read_emitter(self._m2, record, name=f"Emitter{index}", **self._source("particles", record))
        if index >= len(self.extras):
            return emitter
        extras = self.extras[index]
        colors, alphas = _gained(emitter.colors, extras["color_gain"]), _gained(emitter.alphas, extras["alpha_gain"])
        return replace(emitter, colors=colors, alphas=alphas)

    def _ribbon(self, index: int, record: Any) -> Ribbon:
        textures, materials = (
            self._m2.body.binary.array(f"ribbon {name}", U16, record[name]["offset"], record[name]["count"])
            for name in ("textures", "materials")
        )
        passes = zip(textures[:_MOST_RIBBON_PASSES].tolist(), materials[:_MOST_RIBBON_PASSES].tolist(), strict=False)
        return Ribbon(
            name=f"Ribbon{index}",
            **self._source("ribbons", record),
            materials=tuple(self._ribbon_material(texture, material) for texture, material in passes),
            rate=float(max(ceil(record["rate"]), 1)),
            lifespan=max(float(record["lifespan"]), _SHORTEST_RIBBON),
            lift=float(record["gravity"]),
        )

    def _ribbon_material(self, texture: int, material: int) -> Material:
        flags, blend = self._lookups.material(material)
        return Material(
            COMBINERS["Mod"],
            (texture_stage(self._m2, "ribbons", texture),),
            blend,
            lit=False,
            fogged=not flags & MaterialFlag.UNFOGGED,
            two_sided=True,
            depth_test=not flags & MaterialFlag.NO_DEPTH_TEST,
            depth_write=not flags & MaterialFlag.NO_DEPTH_WRITE,
        )

    @cached_property
    def _lookups(self) -> Lookups:
        return Lookups(self._m2)

    def _light(self, index: int, record: Any) -> Lamp:
        mount = self._mount("lights", record)
        if record["kind"] == _POINT_LIGHT:
            return Lamp(name=f"Light{index}", **mount, directional=False, falloff=_POINT_FALLOFF)
        return Lamp(name=f"Light{index}", **mount, directional=True)

    def _camera(self, index: int, record: Any) -> Viewpoint:
        return Viewpoint(
            name=_CAMERA_NAMES.get(int(record["kind"]), "scene"),
            eye=_point(record["eye_base"]),
            target=_point(record["target_base"]),
            near=float(record["near"]),
            far=float(record["far"]),
        )


def _gained(ramp: Ramp, gain: float) -> Ramp:
    return Ramp(ramp.times, (ramp.values.astype(float) * gain).clip(0, _MOST_GAINED).astype(np.float32))


def _point(position: Array) -> Triple:
    x, y, z = position.tolist()
    return y, z, x
