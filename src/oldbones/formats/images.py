"""Image files of any kind, and textures that are sought and read on first use."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from weakref import WeakKeyDictionary

import numpy as np

from oldbones.arrays import Array, Bytes
from oldbones.binary import Binary
from oldbones.errors import OldbonesError
from oldbones.files.finder import Finder
from oldbones.files.source import File
from oldbones.formats import pillow
from oldbones.formats.blp import read_blp
from oldbones.formats.dds import read_dds
from oldbones.model import Image
from oldbones.notices import Kind, Notices

# TGA has no signature, so it is tried last.
_PILLOW_FORMATS = ("PNG", "JPEG", "BMP", "DIB", "DDS", "PPM", "GIF", "WEBP", "TGA")
_BMP_HEADER = np.dtype(
    {
        "names": ["pixels_offset", "info_length", "height", "bits", "compression"],
        "formats": ["<u4", "<u4", "<i4", "<u2", "<u4"],
        "offsets": [10, 14, 22, 28, 30],
    }
)
_BMP_INFO_LENGTH = 40
# Any number of a model's textures may lead to one file, which is read once. A model's warnings live as long as it does.
_images_by_model = WeakKeyDictionary[Notices, dict[File, Image | None]]()


def read_image(file: File) -> Image:
    return decode_image(file.read(), file.origin)


def decode_image(data: bytes, origin: str) -> Image:
    """The content decides the format, since files are often renamed."""
    if data.startswith(b"BLP"):
        return read_blp(data, origin)
    if data.startswith(b"DDS ") and (image := read_dds(data, origin)):
        return image
    with pillow.opened(data, _PILLOW_FORMATS, origin) as picture:
        if picture.mode.startswith("I"):
            return Image(_from_deep_grey(np.asarray(picture), picture.info.get("transparency", -1)))
        pixels = np.asarray(picture if picture.mode == "RGBA" else picture.convert("RGBA"))
        if picture.format == "BMP" and picture.mode == "RGB":
            pixels = _with_bmp_alpha(pixels, Binary(data, origin))
    return Image(pixels)


def _from_deep_grey(grey: Array, transparent: int) -> Bytes:
    """Pillow's own conversion clips 16-bit grey, where it should scale it."""
    return np.dstack([*[grey >> 8] * 3, np.where(grey == transparent, 0, 255)]).astype(np.uint8)


def _with_bmp_alpha(pixels: Bytes, file: Binary) -> Bytes:
    """The spare byte of a plain 32-bit BMP is alpha to D3DX, unless it is zero throughout."""
    if len(file) < _BMP_HEADER.itemsize:
        return pixels
    header = file.record("header", _BMP_HEADER)
    if header["info_length"] < _BMP_INFO_LENGTH or header["bits"] != 32 or header["compression"]:
        return pixels
    alpha = file.array("pixels", np.uint8, header["pixels_offset"], pixels.size).reshape(pixels.shape)[..., 3]
    if not alpha.any():
        return pixels
    return np.dstack([pixels[..., :3], alpha[::-1] if header["height"] > 0 else alpha])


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
        known = _images_by_model.setdefault(self._warnings, {})
        return known[self.file] if self.file in known else known.setdefault(self.file, self._read(self.file))

    def _read(self, file: File) -> Image | None:
        try:
            return read_image(file)
        except OldbonesError as error:
            self._warnings.add(Kind.MISSING, f"texture left out: {error}")
            return None


class GivenFile(ImageFile):
    """An image that the caller named. It raises where another texture would only warn."""

    def __init__(self, file: File, warnings: Notices) -> None:
        super().__init__(lambda: file, "", warnings)

    def _read(self, file: File) -> Image:
        return read_image(file)
