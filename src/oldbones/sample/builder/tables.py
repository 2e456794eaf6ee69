"""The arrays of an MD20 header, in the groups that a .skel file can take over. Each gives the header's fields."""

from collections.abc import Iterable

from oldbones.formats.m2.layouts import I16, MATERIAL, PACKED_ROTATIONS, TEXTURE, U16, U32, layouts_for
from oldbones.sample.builder.blob import Blob, Pair, Row
from oldbones.sample.builder.blueprint import Blueprint
from oldbones.sample.builder.keys import KeyWriter, floats, fractions, packed_rotations
from oldbones.sample.builder.surfaces import Surfaces, bounds_of

_ANIMATED = 0x200


class Tables:
    """Writes into one blob."""

    def __init__(self, blueprint: Blueprint, version: int, surfaces: Surfaces, blob: Blob) -> None:
        self.blob = blob
        self.keys = KeyWriter(blueprint, version, blob)
        self._blueprint = blueprint
        self._version = version
        self._surfaces = surfaces
        self._bounds = bounds_of(surfaces.vertices["position"])

    def sequences(self) -> dict[str, Pair]:
        sequences = self._blueprint.sequences
        return {
            "loops": self.blob.put(self._blueprint.loops, U32),
            "sequences": self._put("sequences", self.keys.sequence_rows(self._bounds)),
            # A hash table with a bucket for every id, so none collide.
            "sequence_lookup": self._lookup(-1 if sequence.variation else sequence.id for sequence in sequences),
        }

    def bones(self) -> dict[str, Pair]:
        rotations = packed_rotations if self._version >= PACKED_ROTATIONS else floats
        rows = (
            {
                "key": bone.key,
                "flags": bone.flags | _ANIMATED * bone.animated,
                "parent": bone.parent,
                "translation": self.keys.track(bone.translation),
                "rotation": self.keys.track(bone.rotation, rotations),
                "scale": self.keys.track(bone.scale),
                "pivot": bone.pivot,
            }
            for bone in self._blueprint.bones
        )
        lookup = self._lookup(bone.key for bone in self._blueprint.bones)
        return {"bones": self._put("bones", rows), "key_bone_lookup": lookup}

    def attachments(self) -> dict[str, Pair]:
        points = self._blueprint.attachments
        rows = (vars(point) | {"visible": self.keys.track(None)} for point in points)
        lookup = self._lookup(point.id for point in points)
        return {"attachments": self._put("attachments", rows), "attachment_lookup": lookup}

    def appearance(self, by_id: bool) -> dict[str, object]:
        """With `by_id`, a texture that has a file id gets no name."""
        blueprint, track = self._blueprint, self.keys.track
        colors = ({"tint": track(color.tint), "alpha": track(color.alpha, fractions)} for color in blueprint.colors)
        weights = ({"weight": track(weight, fractions)} for weight in [*blueprint.weights, 1])
        transforms = ({part: track(keys) for part, keys in vars(moves).items()} for moves in blueprint.transforms)
        textures = (
            {
                "slot": texture.slot,
                "flags": texture.repeat_u | texture.repeat_v << 1,
                "name": self.blob.put_text("" if by_id and texture.file_id else texture.name),
            }
            for texture in blueprint.textures
        )
        return {
            "vertices": self.blob.put(self._surfaces.vertices),
            "bounds": self._bounds,
            "colors": self._put("colors", colors),
            "weights": self._put("weights", weights),
            "transforms": self._put("transforms", transforms),
            "textures": self.blob.put_records(TEXTURE, textures),
            "slot_lookup": self._lookup(texture.slot for texture in blueprint.textures),
            "materials": self.blob.put_records(MATERIAL, self._surfaces.materials),
            **{f"{name}_combos": self.blob.put(entries, U16) for name, entries in self._surfaces.combos.items()},
        }

    def _put(self, table: str, rows: Iterable[Row]) -> Pair:
        return self.blob.put_records(layouts_for(self._version).tables[table], rows)

    def _lookup(self, ids: Iterable[int]) -> Pair:
        """From id to index, with -1 for the ids that nothing has."""
        places = {found: index for index, found in enumerate(ids) if found >= 0}
        return self.blob.put([places.get(wanted, -1) for wanted in range(max(places, default=-1) + 1)], I16)
