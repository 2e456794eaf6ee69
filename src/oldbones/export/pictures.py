"""Pictures and animations as files. Pixels are (H, W, 4) uint8 RGBA with straight alpha."""

import math
from collections.abc import Iterable, Iterator
from enum import StrEnum, auto
from io import BytesIO
from pathlib import PurePath

import numpy as np

from oldbones.arrays import Bytes
from oldbones.errors import UsageError
from oldbones.export import gif, png, webp
from oldbones.model.image import RENDER_MARK

_JPEG_QUALITY = 92
_JPEG_COMMENT = b"\xff\xfe"
_LONGEST_FRAME_SECONDS = 60


class PictureFormat(StrEnum):
    PNG = auto()
    APNG = auto()
    JPEG = auto()
    WEBP = auto()
    GIF = auto()

    @property
    def can_move(self) -> bool:
        """A PNG that moves is an APNG."""
        return self is not PictureFormat.JPEG


SUFFIXES = {
    ".png": PictureFormat.PNG,
    ".apng": PictureFormat.APNG,
    ".jpg": PictureFormat.JPEG,
    ".jpeg": PictureFormat.JPEG,
    ".webp": PictureFormat.WEBP,
    ".gif": PictureFormat.GIF,
}


def picture_format(name: str | PurePath) -> PictureFormat:
    """The format that a path, or a string such as "out.png", ".png" or "png", stands for."""
    suffix = name.suffix if isinstance(name, PurePath) else "." + name.rpartition(".")[2]
    if suffix.lower() not in SUFFIXES:
        raise UsageError(f"{name}: is not a kind of picture that can be written; use one of {' '.join(SUFFIXES)}")
    return SUFFIXES[suffix.lower()]


def encode_still(pixels: Bytes, format: PictureFormat | str, threads: int | None = None) -> bytes:
    """A JPEG is laid over black, where glows look as they were drawn."""
    pixels = _checked(pixels)
    match picture_format(format):
        case PictureFormat.PNG | PictureFormat.APNG:
            return png.encode_still(pixels, threads)
        case PictureFormat.JPEG:
            return _encode_jpeg(pixels)
        case PictureFormat.WEBP:
            return webp.encode_still(pixels)
        case PictureFormat.GIF:
            return gif.encode_movie([pixels], 0, threads)


def encode_movie(
    frames: Iterable[Bytes],
    format: PictureFormat | str,
    seconds_per_frame: float,
    threads: int | None = None,
) -> bytes:
    """A loop, as long as its frames add up to. Frames too brief for browsers to honour are dropped."""
    chosen = picture_format(format)
    if not chosen.can_move:
        raise UsageError("a JPEG cannot hold an animation; use one of .webp .gif .apng .png")
    if not (math.isfinite(seconds_per_frame) and 0 < seconds_per_frame <= _LONGEST_FRAME_SECONDS):
        raise UsageError(f"a frame must last above 0 and up to {_LONGEST_FRAME_SECONDS} s, not {seconds_per_frame:g}")
    encode = {PictureFormat.WEBP: webp.encode_movie, PictureFormat.GIF: gif.encode_movie}.get(chosen, png.encode_movie)
    return encode(_checked_frames(frames), seconds_per_frame, threads)


def marked(content: bytes, format: PictureFormat) -> bytes:
    """With a comment that it is a picture of a model, in the formats that could be taken for a texture."""
    if format is PictureFormat.JPEG:
        end = 4 + int.from_bytes(content[4:6])  # of the JFIF segment, which must come first
        return b"".join([content[:end], _JPEG_COMMENT, (2 + len(RENDER_MARK)).to_bytes(2), RENDER_MARK, content[end:]])
    return png.with_comment(content, RENDER_MARK) if format is PictureFormat.PNG else content


def _checked(pixels: Bytes) -> Bytes:
    pixels = np.ascontiguousarray(pixels)
    if pixels.dtype != np.uint8 or pixels.ndim != 3 or pixels.shape[2] != 4 or not pixels.size:
        raise UsageError(f"pixels must be (H, W, 4) uint8 and not empty, not {pixels.shape} {pixels.dtype}")
    return pixels


def _checked_frames(frames: Iterable[Bytes]) -> Iterator[Bytes]:
    shape = None
    for frame in map(_checked, frames):
        shape = shape or frame.shape
        if frame.shape != shape:
            raise UsageError(f"frames must be of one size, but {frame.shape} follows {shape}")
        yield frame.copy()  # the caller may draw the next frame into the same array
    if shape is None:
        raise UsageError("an animation needs at least one frame")


def _encode_jpeg(pixels: Bytes) -> bytes:
    import PIL.Image

    over_black = PIL.Image.fromarray(pixels).convert("RGBa")
    file = BytesIO()
    picture = PIL.Image.merge("RGB", over_black.split()[:3])
    picture.save(file, "JPEG", quality=_JPEG_QUALITY, subsampling="4:4:4")
    return file.getvalue()
