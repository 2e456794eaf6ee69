"""Decoding BLP textures beside @wowserhq/format, and encoding pictures beside Pillow's own writers."""

from functools import partial
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import PIL.Image
from harness import Row, best, corpus_file, main, node

import oldbones
from oldbones.export.pictures import encode_movie, encode_still
from oldbones.formats.blp import read_blp
from oldbones.sample.blp import write_blp
from oldbones.sample.writing import write_sample

ENCODINGS = ("palette0", "palette1", "palette4", "palette8", "dxt1", "dxt3", "dxt5", "bgra")
FRAMES = 25


def decoding(folder):
    for side in (256, 1024):
        painting = PIL.Image.open(corpus_file("dwarf.jpg")).resize((side, side))
        pixels = np.dstack([painting, painting.convert("L")])
        for encoding in ENCODINGS:
            path = folder / f"{encoding}.blp"
            path.write_bytes(write_blp(pixels, encoding))
            ours, [theirs] = best(partial(read_blp, path.read_bytes(), path.name)), node("images.mjs", path)
            yield Row(f"Decode a {side}² BLP, {encoding}", ours, "@wowserhq/format", theirs, floor=2)


def save_with_pillow(frames, format, **options):
    first, *others = map(PIL.Image.fromarray, frames)
    first.save(BytesIO(), format, save_all=bool(others), append_images=others, duration=1000 / FRAMES, **options)


def encoding(folder):
    model = oldbones.load(write_sample(folder))
    frames = [oldbones.render(model, animation="Walk", time=index / FRAMES) for index in range(FRAMES)]
    ours = best(partial(encode_still, frames[0], "png"))
    theirs = best(partial(save_with_pillow, frames[:1], "png", compress_level=1))
    yield Row("Encode a 512² PNG", ours, "Pillow, level 1", theirs, floor=2)
    for format in ("jpeg", "webp"):
        yield Row(f"Encode a 512² {format.upper()}", best(partial(encode_still, frames[0], format)))
    for format, options in [("png", {"compress_level": 1}), ("webp", {"quality": 92}), ("gif", {"disposal": 2})]:
        ours = best(partial(encode_movie, frames, format, 1 / FRAMES))
        theirs = best(partial(save_with_pillow, frames, format, **options))
        yield Row(f"Encode {FRAMES} frames of 512² as {format.upper()}", ours, "Pillow", theirs)


def rows():
    with TemporaryDirectory() as folder:
        yield from decoding(Path(folder))
        yield from encoding(Path(folder))


if __name__ == "__main__":
    main(rows)
