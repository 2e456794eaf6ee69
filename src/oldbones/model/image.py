"""Textures, and the images behind them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple, Protocol

import numpy as np

from oldbones.arrays import Bytes
from oldbones.model.guarantees import require

type DxtKind = Literal["DXT1", "DXT3", "DXT5"]
type Size = tuple[int, int]  # width, height

BC_NUMBERS = {"DXT1": 1, "DXT3": 2, "DXT5": 3}
RENDER_MARK = b"Rendered by oldbones"  # a comment near the start of a picture, which is therefore no texture
_CLEAR, _SOLID, _SOLID_SHARE = 8, 224, 0.9


def level_size(size: Size, level: int) -> Size:
    return max(size[0] >> level, 1), max(size[1] >> level, 1)


def level_count(size: Size) -> int:
    """The levels in a full chain, down to 1x1."""
    return max(size).bit_length()


class Blocks(NamedTuple):
    """An image's compressed levels as they were stored, largest first, for exporters that can keep them."""

    kind: DxtKind
    levels: tuple[bytes | memoryview, ...]


@dataclass(frozen=True, eq=False)
class Image:
    pixels: Bytes = field(repr=False)  # (H, W, 4) RGBA: the largest level
    # The file's own smaller level 1, 2, ... as RGBA, or None where that is absent or broken.
    stored_level: Callable[[int], Bytes | None] = field(default=lambda level: None, repr=False)
    stored_blocks: Callable[[], Blocks | None] = field(default=lambda: None, repr=False)

    def __post_init__(self) -> None:
        is_rgba = self.pixels.dtype == np.uint8 and self.pixels.ndim == 3 and self.pixels.shape[2] == 4
        require(is_rgba and self.pixels.size, "pixels", "must be (H, W, 4) bytes, and not empty")

    @cached_property
    def levels(self) -> list[Bytes]:
        """Every mip level down to 1x1: the file's own where it has them, and averaged where it does not."""
        levels, size = [self.pixels], (self.pixels.shape[1], self.pixels.shape[0])
        for level in range(1, level_count(size)):
            width, height = level_size(size, level)
            stored = self.stored_level(level)
            usable = stored is not None and stored.shape == (height, width, 4)
            levels.append(stored if stored is not None and usable else _shrink(levels[-1], width, height))
        return levels

    @cached_property
    def blocks(self) -> Blocks | None:
        """None unless the file is compressed as DXT."""
        return self.stored_blocks()

    @cached_property
    def opaque(self) -> bool:
        return bool(self.pixels[..., 3].min() == 255)

    @cached_property
    def hard_edged(self) -> bool:
        """Whether nearly all that shows of it is solid, as with leaves or a fence."""
        alpha = np.ascontiguousarray(self.pixels[..., 3])
        return bool(np.count_nonzero(alpha > _SOLID) >= _SOLID_SHARE * np.count_nonzero(alpha > _CLEAR))


def _shrink(pixels: Bytes, width: int, height: int) -> Bytes:
    import PIL.Image

    # As CMYK the four channels are averaged apart. RGBA would weight colour by alpha, which is often a mask.
    larger = PIL.Image.frombytes("CMYK", pixels.shape[1::-1], pixels.tobytes())
    return np.asarray(larger.resize((width, height), PIL.Image.Resampling.BOX))


class ImageSource(Protocol):
    """An image that is sought and decoded on first use."""

    @property
    def path(self) -> Path | None:
        """The file on disk that holds it, if any. Asking gives no warning."""

    @property
    def origin(self) -> str | None:
        """Where it was found. None, with one warning, if it was not."""

    @property
    def image(self) -> Image | None:
        """None, with one warning, if it is missing or cannot be read."""


@dataclass(frozen=True)
class GivenImage:
    """An image source for pixels that are already at hand."""

    image: Image | None
    origin: str | None = "memory"
    path: Path | None = None


@dataclass(frozen=True, eq=False)
class Texture:
    name: str  # as the file gives it; empty for a replaceable texture
    source: ImageSource = field(repr=False)
    repeat_u: bool = True  # otherwise clamped
    repeat_v: bool = True
    slot: int = 0  # an M2's replaceable type (1 body, 2 object skin, 11 creature skin, ...); 0 if fixed
    pixel_art_side: int = 0  # up to this size, it is taken for pixel art. 0 if it never is

    @property
    def image(self) -> Image | None:
        return self.source.image
