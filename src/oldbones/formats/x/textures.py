"""The images that materials name, and those that the caller puts in their place."""

from collections.abc import Iterable
from functools import cached_property, partial
from pathlib import PurePosixPath

from oldbones.errors import OldbonesError
from oldbones.files.finder import Finder
from oldbones.files.source import File, fold
from oldbones.formats.images import GivenFile, ImageFile
from oldbones.formats.options import ReadOptions
from oldbones.model import Texture
from oldbones.model.image import RENDER_MARK
from oldbones.notices import Kind, Notices

IMAGE_SUFFIXES = (".png", ".dds", ".tga", ".bmp", ".jpg", ".jpeg", ".ppm")
_WITHOUT_ALPHA = (".jpg", ".jpeg", ".ppm")
_MARKED_BYTES = 256
_BLOCK_SIDE, _SKIN_SIDE = 16, 128  # the largest of Luanti's usual images


class Textures:
    """Each name once, in the order of first use."""

    def __init__(self, stem: str, finder: Finder, options: ReadOptions, warnings: Notices) -> None:
        self.all: list[Texture] = []
        self._stem, self._finder, self._warnings = stem, finder, warnings
        self._indices: dict[str, int] = {}
        self._file_names: list[str] = []
        self._given: dict[int | str, File] = dict(enumerate(options.skins))
        self._given |= {fold(key) if isinstance(key, str) else key: file for key, file in options.textures.items()}
        self._guesses = not self._given

    def named(self, name: str) -> int:
        key = fold(name)
        if key not in self._indices:
            choices = (len(self.all), key, key.rpartition("/")[2])
            given = [self._given.pop(choice) for choice in choices if choice in self._given]
            self._indices[key] = self._add(name, given[-1] if given else None)
        return self._indices[key]

    def exists(self, names: str) -> bool:
        return any(map(self._finder.find, names.split("*")))

    def spare(self) -> int | None:
        """An image for a material that names none, as in Luanti's models: the caller's next, else a namesake."""
        if given := self._given.pop(len(self.all), None):
            return self._add(given.name, given, _SKIN_SIDE)
        return self._namesake if self._guesses else None

    @cached_property
    def _namesake(self) -> int | None:
        if self.all:
            return None
        name = f"{self._stem}.png"
        if found := _first_texture(folder.find(name) for folder in self._finder.texture_folders()):
            self._warnings.add(Kind.GUESSED, f"no texture is named, so {found.origin} is used; --texture picks another")
            return self._add(found.name, found, _SKIN_SIDE)
        if found := self._finder.home.find(name):  # it may as well be a picture of the model
            self._warnings.add(Kind.SKIPPED, f"no texture is named; if {found.name} is its skin, give it as --texture")
        return None

    def may_have_alpha(self, index: int) -> bool:
        """Judged by the name, so that no image is read at load."""
        return not self._file_names[index].casefold().endswith(_WITHOUT_ALPHA)

    @property
    def unused(self) -> list[File]:
        return list(self._given.values())

    def report_unused(self) -> None:
        for key, file in self._given.items():
            self._warnings.add(Kind.SKIPPED, f"{file.origin} is not used: the model has no texture {key!r}")

    def _add(self, name: str, given: File | None, pixel_art_side: int = _BLOCK_SIDE) -> int:
        absence = f"texture {name} was not found {self._finder.sought(name)}"
        sought = ImageFile(partial(_locate, self._finder, self._warnings, name), absence, self._warnings)
        source = GivenFile(given, self._warnings) if given else sought
        self._file_names.append(given.name if given else name)
        is_png = self._file_names[-1].casefold().endswith(".png")
        self.all.append(Texture(name, source, pixel_art_side=pixel_art_side if is_png else 0))
        return len(self.all) - 1


def _locate(finder: Finder, warnings: Notices, name: str) -> File | None:
    """Games often ship their images in another format than the one that the artist exported with."""
    if found := finder.find(name):
        return found
    stem = name.removesuffix(PurePosixPath(name.replace("\\", "/")).suffix)
    found = _first_texture(finder.find(stem + suffix) for suffix in IMAGE_SUFFIXES)
    if found:
        warnings.add(Kind.GUESSED, f"texture {name} was not found, so {found.origin} is used")
    return found


def _first_texture(guesses: Iterable[File | None]) -> File | None:
    """A model's thumbnail often has the name of its missing texture."""
    return next((file for file in guesses if file and not _is_rendered(file)), None)


def _is_rendered(file: File) -> bool:
    try:
        return RENDER_MARK in file.read()[:_MARKED_BYTES]
    except OldbonesError:  # decoding it will warn
        return False
