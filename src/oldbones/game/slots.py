"""Filling a model's replaceable textures and choosing its geosets."""

import re
from collections.abc import Mapping
from dataclasses import replace

from oldbones.files.finder import Finder
from oldbones.formats.images import ImageFile
from oldbones.formats.m2.textures import GuessedImage
from oldbones.game.game import Game
from oldbones.model import ImageSource, Model


def open_slots(model: Model) -> set[int]:
    """The replaceable textures that neither the caller nor a table has filled."""
    return {texture.slot for texture in model.textures if isinstance(texture.source, GuessedImage)}


def blp_name(folder: str, name: str) -> str:
    """Tables mostly leave the suffix off. A few have another, or just its dot."""
    return f"{folder}/{re.sub(r'(?i)\.(blp|tga)?$', '', name)}.blp".lstrip("/")


def fill_slots(game: Game, model: Model, finder: Finder, names: Mapping[int, str]) -> Model:
    wanted = open_slots(model) & names.keys()
    return with_images(model, {slot: _image(game, model, finder, names[slot]) for slot in wanted})


def _image(game: Game, model: Model, finder: Finder, name: str) -> ImageSource:
    file = game.texture(name, finder)
    return ImageFile(lambda: file, f"texture {name} was not found {finder.sought(name)}", model.warnings)


def with_images(model: Model, images: Mapping[int, ImageSource]) -> Model:
    textures = (replace(texture, source=images.get(texture.slot, texture.source)) for texture in model.textures)
    return replace(model, textures=tuple(textures))


def with_variants(model: Model, variants: Mapping[int, int]) -> Model:
    """In each of these geoset groups, only that variant is shown. Geoset 0, the body, always is."""
    parts = []
    for part in model.parts:
        group, variant = divmod(part.group, 100)
        shown = variant == variants[group] if part.group and group in variants else part.visible
        parts.append(part if shown == part.visible else replace(part, visible=shown))
    return replace(model, parts=tuple(parts))
