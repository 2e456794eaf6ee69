"""A loaded model, with the parts and the skin that the user has chosen."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from oldbones.files.data import Data
from oldbones.files.finder import Finder
from oldbones.files.source import File
from oldbones.formats.images import read_image
from oldbones.formats.m2.names import BODY
from oldbones.formats.m2.replaceable import skin_sets
from oldbones.game.body import Body, Region
from oldbones.game.underwear import underwear_for
from oldbones.model import Model, Texture
from oldbones.model.image import GivenImage, ImageSource
from oldbones.rendering.cpu.renderer import CpuRenderer
from oldbones.rendering.scene import Scene


class Skin(NamedTuple):
    name: str
    files: dict[int, File]  # by replaceable slot
    underwear: list[tuple[Region, File]]  # to paint over a character's body


def skins_of(model: Model, path: Path | None, data: Data) -> list[Skin]:
    """Those that lie beside the model, on disk or in the game's data."""
    if path is None or model.format != "m2":
        return []
    finder = Finder.on_disk(path, data) if path.is_file() else Finder.inside(data, str(path))
    skins = []
    for files in skin_sets(path.stem, model.textures, finder):
        name = " + ".join(Path(file.name).stem for file in files.values())
        skins.append(Skin(name, files, underwear_for(files[BODY], finder) if BODY in files else []))
    return skins


class Exhibit:
    """A change that fails, as when a skin cannot be read, leaves it as it was."""

    def __init__(self, model: Model, skins: Sequence[Skin] = ()) -> None:
        self.loaded = self.model = model
        self.skins = skins
        self.chosen_skin: Skin | None = None
        self.effects = True
        self._show(model)

    @property
    def skin(self) -> Skin | None:
        """The one that was chosen, or else the one that the model came with."""
        worn = {texture.slot: texture.source.origin for texture in self._replaceable_in_use()}
        fitting = (skin for skin in self.skins if all(worn.get(s, f.origin) == f.origin for s, f in skin.files.items()))
        return self.chosen_skin or next(fitting, None)

    def show_parts(self, visible: Sequence[bool]) -> None:
        parts = tuple(replace(part, visible=shown) for part, shown in zip(self.model.parts, visible, strict=True))
        self._show(replace(self.model, parts=parts))

    def toggle_effects(self) -> None:
        self.scene = Scene(self.model, not self.effects)
        self.effects = not self.effects

    def wear(self, skin: Skin) -> None:
        images: dict[int, ImageSource] = {
            slot: GivenImage(read_image(file), file.origin, file.path) for slot, file in skin.files.items()
        }
        if skin.underwear:
            images[BODY] = Body(skin.files[BODY], skin.underwear, self.loaded.warnings)
        textures = tuple(replace(own, source=images.get(own.slot, own.source)) for own in self.loaded.textures)
        self._show(replace(self.model, textures=textures))
        self.chosen_skin = skin

    def dress_like(self, earlier: Exhibit) -> None:
        """Make the choices that were made for an earlier version of the file."""
        if not earlier.effects:
            self.toggle_effects()
        pairs = enumerate(zip(earlier.model.parts, earlier.loaded.parts, strict=True))
        toggled = {(index, part.name): part.visible for index, (part, default) in pairs if part != default}
        if toggled:
            self.show_parts(
                [toggled.get((index, part.name), part.visible) for index, part in enumerate(self.model.parts)]
            )
        for skin in self.skins:
            if earlier.chosen_skin and skin.name == earlier.chosen_skin.name:
                self.wear(skin)

    def _replaceable_in_use(self) -> list[Texture]:
        used = {stage.texture for _, material in self.model.drawn_batches() for stage in material.stages}
        return [texture for index, texture in enumerate(self.model.textures) if texture.slot and index in used]

    def _show(self, model: Model) -> None:
        # A CPU renderer keeps every texture that it has drawn, so each look gets its own.
        self.scene, self.model, self.renderer = Scene(model, self.effects), model, CpuRenderer()
