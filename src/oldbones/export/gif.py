"""GIF89a with one palette for all frames, so that nothing flickers.

A pixel is either clear or solid. Glows and translucent parts are dithered with a pattern fixed to the screen,
which holds still from frame to frame and, seen from afar, lets the right share of any background through.
"""

import struct
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from oldbones.arrays import Bools, Bytes
from oldbones.export.frames import Box, Shot, bounding_box, changed_box, encode_each, is_opaque, timed, words
from oldbones.threads import in_parallel

if TYPE_CHECKING:
    import PIL.Image

_TICK_MS = 10
_BACKDROP = 255  # the palette's last entry: clear, or the exact colour of a plain background
_PALETTE_SAMPLES = 1 << 15
_GLOBAL_PALETTE_OF_256 = 0xF7
_LOOP_FOREVER = b"\x21\xff\x0bNETSCAPE2.0\x03\x01\x00\x00\x00"
_KEEP_CANVAS, _CLEAR_CANVAS = 1, 2
_BAYER = np.array([[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]], np.uint8)
_ALPHA_THRESHOLDS = _BAYER * 16 + 8


class _Patch(NamedTuple):
    box: Box
    pixels: Bytes
    drawn: Bools  # where it is not backdrop
    milliseconds: int


def encode_movie(frames: Iterable[Bytes], seconds_per_frame: float, threads: int | None) -> bytes:
    shots = list(timed(frames, seconds_per_frame, _TICK_MS))
    height, width, _ = shots[0].pixels.shape
    solid = all(is_opaque(shot.pixels) for shot in shots)
    backdrop = shots[0].pixels[:1, :1] if solid else np.zeros((1, 1, 4), np.uint8)
    patches = encode_each((lambda shot: _solid_patch(shot, backdrop)) if solid else _cut_out_patch, shots, threads)
    palette = _choose_palette(patches)
    colours = bytes(palette.getpalette() or []).ljust(3 * _BACKDROP, b"\0") + backdrop[0, 0, :3].tobytes()
    return b"".join(
        [
            struct.pack("<6sHHBBx", b"GIF89a", width, height, _GLOBAL_PALETTE_OF_256, _BACKDROP),
            colours,
            _LOOP_FOREVER if len(shots) > 1 else b"",
            *in_parallel(lambda patch: _encode_patch(patch, palette, solid), patches, threads),
            b";",
        ]
    )


def _solid_patch(shot: Shot, backdrop: Bytes) -> _Patch:
    """What changed, to be drawn over the frame before."""
    box = changed_box(shot)
    pixels = box.cut(shot.pixels)
    return _Patch(box, pixels, words(pixels) != words(backdrop), shot.milliseconds)


def _cut_out_patch(shot: Shot) -> _Patch:
    """What is visible, to be drawn on a cleared canvas."""
    visible = _one_bit_alpha(np.ascontiguousarray(shot.pixels[..., 3]))
    box = changed_box(shot) if shot.before is None else bounding_box(visible)
    return _Patch(box, box.cut(shot.pixels), box.cut(visible), shot.milliseconds)


def _one_bit_alpha(alpha: Bytes) -> Bools:
    """The antialiased edge of something solid is cut at half, as dithering would fray it."""
    height, width = alpha.shape
    thresholds = np.tile(_ALPHA_THRESHOLDS, (height // 4 + 1, width // 4 + 1))[:height, :width]
    thresholds[_grown(alpha == 255) & _grown(alpha == 0)] = 128
    return alpha >= thresholds


def _grown(mask: Bools) -> Bools:
    """By one pixel, in all eight directions."""
    padded = np.pad(mask, 1)
    rows = padded[:-2] | padded[1:-1] | padded[2:]
    return rows[:, :-2] | rows[:, 1:-1] | rows[:, 2:]


def _choose_palette(patches: Sequence[_Patch]) -> PIL.Image.Image:
    import PIL.Image

    step = sum(np.count_nonzero(patch.drawn) for patch in patches) // _PALETTE_SAMPLES + 1
    samples = np.concatenate([words(patch.pixels)[patch.drawn][::step].copy() for patch in patches])
    colours = samples.view(np.uint8).reshape(1, -1, 4)[..., :3] if samples.size else np.zeros((1, 1, 3), np.uint8)
    return PIL.Image.fromarray(colours).quantize(_BACKDROP, PIL.Image.Quantize.MEDIANCUT, kmeans=0)


def _encode_patch(patch: _Patch, palette: PIL.Image.Image, solid: bool) -> bytes:
    import PIL.GifImagePlugin
    import PIL.Image

    picture = PIL.Image.fromarray(np.ascontiguousarray(patch.pixels)).convert("RGB")
    nearest = picture.quantize(palette=palette, dither=PIL.Image.Dither.NONE)
    indices = PIL.Image.fromarray(np.where(patch.drawn, np.asarray(nearest), np.uint8(_BACKDROP)))
    manner = {"disposal": _KEEP_CANVAS} if solid else {"disposal": _CLEAR_CANVAS, "transparency": _BACKDROP}
    return b"".join(PIL.GifImagePlugin.getdata(indices, patch.box[:2], duration=patch.milliseconds, **manner))
