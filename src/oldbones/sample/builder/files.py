"""Joining the tables into a model's files."""

from dataclasses import dataclass

import numpy as np

from oldbones.formats.m2.layouts import (
    ANIMATION_FILE_ID,
    PARENT_SKELETON,
    SEPARATE_FILES,
    SKELETON_HEADERS,
    U32,
    ModelFlag,
    layouts_for,
)
from oldbones.formats.m2.sequences import anim_ending
from oldbones.sample.builder.blob import Blob, chunk, records
from oldbones.sample.builder.blueprint import Blueprint
from oldbones.sample.builder.effects import effect_tables
from oldbones.sample.builder.surfaces import Surfaces
from oldbones.sample.builder.tables import Tables


@dataclass(frozen=True)
class FileIds:
    """Makes a model chunked (MD21)."""

    skin: int = 1000
    first_animation: int = 2000  # the sequence with index n has this id plus n
    skeleton: int = 0  # if not 0, the bones, attachments and sequences move to a .skel
    parent_skeleton: int = 0


def build(blueprint: Blueprint, version: int = SEPARATE_FILES, ids: FileIds | None = None) -> dict[str, bytes]:
    """The model's files by name: its .m2 and, as the version has them, its .skin, .anim and .skel files."""
    return _Build(blueprint, version, ids).files()


class _Build:
    def __init__(self, blueprint: Blueprint, version: int, ids: FileIds | None) -> None:
        self._blueprint, self._version, self._ids = blueprint, version, ids
        self._surfaces = Surfaces(blueprint, version)
        self._flags = blueprint.flags | ModelFlag.COMBINER_COMBOS * self._surfaces.uses_combiners
        self._flags |= ModelFlag.LEGION_FILES * bool(ids)
        self._layouts = layouts_for(version, bool(self._flags & ModelFlag.COMBINER_COMBOS))
        self._body = self._tables(Blob(self._layouts.header))
        self._key_holders = {b"AFM2": self._body}  # by the .anim chunk that takes their keys
        self._external = [index for index in range(len(blueprint.sequences)) if self._body.keys.is_external(index)]

    def files(self) -> dict[str, bytes]:
        endings = {".m2": self._model()}
        if self._version >= SEPARATE_FILES:
            skin = Blob(self._layouts.profile)
            endings["00.skin"] = skin.finish(self._surfaces.profile(skin, self._layouts))
        if self._ids and self._ids.skeleton:
            endings[".skel"] = self._skeleton(self._ids)
        for index in self._external:
            sequence = self._blueprint.sequences[index]
            endings[anim_ending(sequence.id, sequence.variation)] = self._animation(index)
        return {self._blueprint.name + ending: data for ending, data in endings.items()}

    def _tables(self, blob: Blob) -> Tables:
        return Tables(self._blueprint, self._version, self._surfaces, blob)

    def _model(self) -> bytes:
        body, ids = self._body, self._ids
        header: dict[str, object] = {"magic": b"MD20", "version": self._version, "flags": self._flags}
        header |= {"name": body.blob.put_text(self._blueprint.name), "profile_count": 1}
        if not (ids and ids.skeleton):
            header |= body.sequences() | body.bones() | body.attachments()
        header |= body.appearance(by_id=bool(ids)) | effect_tables(self._blueprint, self._version, body.keys)
        if self._version < SEPARATE_FILES:
            profile = self._surfaces.profile(body.blob, self._layouts)
            header["profiles"] = body.blob.put_records(self._layouts.profile, [profile])
        image = body.blob.finish(header)
        if ids is None:
            return image
        rig = _id_chunk(b"SKID", [ids.skeleton]) if ids.skeleton else self._animation_ids(ids)
        textures = _id_chunk(b"TXID", [texture.file_id for texture in self._blueprint.textures])
        return chunk(b"MD21", image) + _id_chunk(b"SFID", [ids.skin]) + textures + rig

    def _skeleton(self, ids: FileIds) -> bytes:
        sequences, bones, attachments = (self._tables(Blob(header)) for header in SKELETON_HEADERS.values())
        self._key_holders |= {b"AFSA": attachments, b"AFSB": bones}
        parent = records(PARENT_SKELETON, [{"file": ids.parent_skeleton}]).tobytes()
        chunks = [
            _id_chunk(b"SKL1", [0x100, 0, 0, 0]),
            chunk(b"SKS1", sequences.blob.finish(sequences.sequences())),
            chunk(b"SKB1", bones.blob.finish(bones.bones())),
            chunk(b"SKA1", attachments.blob.finish(attachments.attachments())),
            chunk(b"SKPD", parent) if ids.parent_skeleton else b"",
            self._animation_ids(ids),
        ]
        return b"".join(chunks)

    def _animation_ids(self, ids: FileIds) -> bytes:
        rows = (
            vars(self._blueprint.sequences[index]) | {"file": ids.first_animation + index} for index in self._external
        )
        return chunk(b"AFID", records(ANIMATION_FILE_ID, rows).tobytes())

    def _animation(self, index: int) -> bytes:
        payloads = {tag: tables.keys.external[index].finish() for tag, tables in self._key_holders.items()}
        return b"".join(chunk(*tagged) for tagged in payloads.items()) if self._ids else payloads[b"AFM2"]


def _id_chunk(tag: bytes, ids: list[int]) -> bytes:
    return chunk(tag, np.array(ids, U32).tobytes())
