"""Image files of any kind, and textures that are sought and read on first use."""

from collections.abc import Callable
from functools import cached_property
from io import BytesIO
from pathlib import Path

import numpy as np

from oldbones import limits
from oldbones.errors import OldbonesError
from oldbones.files.finder import Finder
from oldbones.files.source import File
from oldbones.model import Image
from oldbones.notices import Kind, Notices

_PILLOW_FORMATS = ("PNG", "JPEG", "BMP", "DDS", "PPM", "GIF", "WEBP", "TGA")


def read_image(file: File) -> Image:
    """The content decides the format, since files are often renamed."""
    data = file.read()
    if data.startswith(b"BLP"):
        from oldbones.formats.blp import read_blp

        return read_blp(data, file.origin)
    return _read_with_pillow(data, file.origin)


def _read_with_pillow(data: bytes, origin: str) -> Image:
    import PIL.Image

    try:
        with PIL.Image.open(BytesIO(data), formats=_PILLOW_FORMATS) as picture:
            limits.TEXTURE_SIDE.check(max(picture.size), origin)
            return Image(np.asarray(picture.convert("RGBA")))
    except (OSError, ValueError, SyntaxError, NotImplementedError, PIL.Image.DecompressionBombError) as error:
        raise OldbonesError(f"{origin}: is not an image that can be read: {error}") from error


class ImageFile:
    """An `ImageSource` backed by a file. `locate` runs once; `absence` is the warning if it finds nothing."""

    def __init__(self, locate: Callable[[], File | None], absence: str, warnings: Notices) -> None:
        self._locate = locate
        self._absence = absence
        self._warnings = warnings

    @classmethod
    def named(cls, name: str, finder: Finder, warnings: Notices) -> ImageFile:
        return cls(lambda: finder.find(name), f"texture {name} was not found {finder.sought(name)}", warnings)

    @cached_property
    def file(self) -> File | None:
        return self._locate()

    @property
    def path(self) -> Path | None:
        return self.file.path if self.file else None

    @property
    def origin(self) -> str | None:
        if self.file is None:
            self._warnings.add(Kind.MISSING, self._absence)
            return None
        return self.file.origin

    @cached_property
    def image(self) -> Image | None:
        if self.origin is None or self.file is None:
            return None
        try:
            return read_image(self.file)
        except OldbonesError as error:
            self._warnings.add(Kind.MISSING, f"texture left out: {error}")
            return None
