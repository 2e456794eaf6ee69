"""The model's textures: named ones, ones with a file id, replaceable ones, and the caller's overrides."""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from oldbones.errors import OldbonesError
from oldbones.files.source import File, fold
from oldbones.formats.images import GivenFile, ImageFile
from oldbones.formats.m2.companions import Companions
from oldbones.formats.m2.file import M2File
from oldbones.formats.m2.names import BODY, CREATURE_SKINS, EXTRA, HAIR, SLOTS, slot_label
from oldbones.formats.options import ReadOptions
from oldbones.model import ImageSource, Texture
from oldbones.notices import Kind, Notices

_REPEAT_U, _REPEAT_V = 0x1, 0x2
_FILLED_FIRST = (*CREATURE_SKINS, BODY, HAIR, EXTRA)  # the order of `ReadOptions.skins`; other slots follow by number


class TextureEntry(NamedTuple):
    slot: int
    flags: int
    name: str
    file_id: int


class GuessedImage(ImageFile):
    """Says which file was chosen, once it is used."""

    def __init__(self, locate: Callable[[], File | None], absence: str, warnings: Notices, role: str) -> None:
        super().__init__(locate, absence, warnings)
        self._role = role

    @property
    def origin(self) -> str | None:
        if self.file:
            self._warnings.add(Kind.GUESSED, f"chose {self.file.name} for {self._role}; --texture picks another")
        return super().origin


class TextureReader:
    def __init__(self, m2: M2File, options: ReadOptions) -> None:
        self._m2 = m2
        self._entries = self._read_entries()
        # Not a method: a cycle through the textures would keep each model's bytes until a full collection.
        self._guess = cache(partial(_guess_skins, m2.companions, self._entries))
        overrides = self._overrides(options)
        self.textures = tuple(
            Texture(
                entry.name,
                self._given(overrides[index]) if index in overrides else self._source(index, entry),
                bool(entry.flags & _REPEAT_U),
                bool(entry.flags & _REPEAT_V),
                entry.slot,
            )
            for index, entry in enumerate(self._entries)
        )

    def _read_entries(self) -> list[TextureEntry]:
        file_ids = self._m2.file_ids(b"TXID")
        entries = []
        for index, (slot, flags, (length, offset)) in enumerate(self._m2.body.short_table("textures").tolist()):
            name = "" if slot else self._m2.text("textures", length, offset, ending=".blp")
            file_id = file_ids[index] if index < len(file_ids) and not slot else 0
            if file_id and not name:
                name = self._m2.companions.listed_name(file_id) or f"{file_id}.blp"
            entries.append(TextureEntry(slot, flags, name, file_id))
        return entries

    def _source(self, index: int, entry: TextureEntry) -> ImageSource:
        m2, companions, finder = self._m2, self._m2.companions, self._m2.companions.finder
        if entry.slot:
            guess, role = self._guess, f"replaceable texture {slot_label(entry.slot)}"
            absence = f"nothing in {finder.home.origin} fits {role} of {companions.stem}; --texture names an image"
            return GuessedImage(lambda: guess().get(entry.slot), absence, m2.warnings, role)
        if entry.file_id:
            names = companions.sought_by_id(entry.file_id, ".blp")
            absence = f"texture {entry.file_id} was not found {finder.sought(entry.name)}, {names}"
            return ImageFile(
                lambda: companions.by_id(entry.file_id, ".blp") or finder.find(entry.name), absence, m2.warnings
            )
        if entry.name:
            return ImageFile.named(entry.name, finder, m2.warnings)
        return ImageFile(lambda: None, f"textures: texture {index} has no name", m2.warnings)

    def _given(self, file: File) -> ImageSource:
        found = self._by_name(file.path) if file.path and not file.path.exists() else file
        return GivenFile(found, self._m2.warnings)

    def _by_name(self, name: Path) -> File:
        """As the note on a guessed skin spells it, or as a table does."""
        finder = self._m2.companions.finder
        for spelling in () if name.is_absolute() else (str(name), f"{name}.blp"):
            # The finder would settle for the last part of a mistyped path.
            if (file := finder.find(spelling)) and f"/{fold(file.origin)}".endswith(f"/{fold(spelling)}"):
                return file
        places = "" if name.is_absolute() else f" here, nor {finder.sought(f'{name}.blp')}"
        raise OldbonesError(f"{name}: cannot be used as a texture: there is no such file{places}")

    def _overrides(self, options: ReadOptions) -> dict[int, File]:
        """The caller's images, by texture index."""
        if not options.skins and not options.textures:
            return {}
        present = {entry.slot for entry in self._entries} - {0}
        slots = [slot for slot in _FILLED_FIRST if slot in present] + sorted(present - set(_FILLED_FIRST))
        if len(options.skins) > len(slots):
            cause = f"{len(options.skins)} given for {len(slots)} replaceable; NAME=IMAGE replaces a named texture"
            raise self._unmatched(cause, slots)
        overrides: dict[int, File] = {}
        for key, file in [*zip(slots, options.skins, strict=False), *options.textures.items()]:
            matches = [index for index, entry in enumerate(self._entries) if _matches(entry, key)]
            if not matches:
                raise self._unmatched(f"none is called {key!r}", slots)
            overrides |= dict.fromkeys(matches, file)
        return overrides

    def _unmatched(self, cause: str, slots: list[int]) -> OldbonesError:
        keys = [*map(slot_label, slots), *{entry.name: None for entry in self._entries if entry.name}]
        return self._m2.body.binary.error("textures", f"{cause}. It has {', '.join(keys) or 'no textures'}")


def _guess_skins(companions: Companions, entries: list[TextureEntry]) -> dict[int, File]:
    from oldbones.formats.m2.replaceable import skin_sets

    return next(iter(skin_sets(companions.stem, entries, companions.finder)), {})


def _matches(entry: TextureEntry, key: int | str) -> bool:
    """A slot goes by its number or name. A texture goes by its file id, or by its name with or without folders."""
    wanted = fold(str(key))
    if entry.slot:
        return wanted in (str(entry.slot), SLOTS.get(entry.slot))
    name = "/" + fold(entry.name)
    return bool(entry.name) and (name.endswith((f"/{wanted}", f"/{wanted}.blp")) or key == (entry.file_id or None))
