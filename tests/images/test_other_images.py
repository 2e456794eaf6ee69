import struct
from contextlib import suppress
from io import BytesIO

import numpy as np
import PIL.Image
import pytest

from oldbones import OldbonesError
from oldbones.formats.images import decode_image
from oldbones.sample.blp import write_blp

pytestmark = pytest.mark.filterwarnings("error")
NOISE = np.random.default_rng(0).integers(0, 256, (8, 12, 4), np.uint8)


def saved(pixels, format, mode=None, **options):
    file = BytesIO()
    PIL.Image.fromarray(pixels).convert(mode).save(file, format, **options)
    return file.getvalue()


def read(data):
    return decode_image(data, "t").pixels.tolist()


def bmp32(height, *texels):
    return struct.pack("<2s4I2i2H24x", b"BM", 0, 0, 54, 40, 1, height, 1, 32) + bytes(texels)


def dds(flags, bits, masks, data, width=1, levels=0):
    return struct.pack("<4s7I44x8I20x", b"DDS ", 124, 0, 1, width, 0, 0, levels, 32, flags, 0, bits, *masks) + data


def test_32_bit_bmp_has_alpha_unless_all_of_it_is_zero():
    assert read(bmp32(2, 1, 2, 3, 0, 4, 5, 6, 9)) == [[[6, 5, 4, 9]], [[3, 2, 1, 0]]]
    assert read(bmp32(-2, 1, 2, 3, 0, 4, 5, 6, 9)) == [[[3, 2, 1, 0]], [[6, 5, 4, 9]]]
    assert read(bmp32(2, 1, 2, 3, 0, 4, 5, 6, 0)) == [[[6, 5, 4, 255]], [[3, 2, 1, 255]]]


@pytest.mark.parametrize("format", ["PNG", "PPM"])
def test_16_bit_grey_is_scaled(format):
    data = saved(np.uint16([[0, 0x8080, 0xFFFF]]), format)
    assert read(data) == [[[0, 0, 0, 255], [128, 128, 128, 255], [255, 255, 255, 255]]]


def test_transparent_colours_of_a_png():
    assert read(saved(np.uint16([[0x0101, 0x0102]]), "PNG", transparency=0x0102)) == [[[1, 1, 1, 255], [1, 1, 1, 0]]]
    assert read(saved(np.uint8([[0, 1]]), "PNG", "P", transparency=b"\x10\x20")) == [[[0, 0, 0, 16], [1, 1, 1, 32]]]


def test_tga_with_alpha():
    assert read(saved(NOISE, "TGA", compression="tga_rle")) == NOISE.tolist()


@pytest.mark.parametrize(
    ("flags", "bits", "masks", "data", "expected"),
    [
        (0x41, 32, (0xFF0000, 0xFF00, 0xFF, 0xFF000000), b"\1\2\3\4", [3, 2, 1, 4]),
        (0x40, 32, (0xFF0000, 0xFF00, 0xFF, 0), b"\1\2\3\4", [3, 2, 1, 255]),
        (0x40, 24, (0xFF0000, 0xFF00, 0xFF, 0), b"\1\2\3", [3, 2, 1, 255]),
        (0x40, 16, (0xF800, 0x7E0, 0x1F, 0), b"\x01\xfc", [255, 130, 8, 255]),
        (0x41, 16, (0xF00, 0xF0, 0xF, 0xF000), b"\x21\x43", [51, 34, 17, 68]),
        (0x20001, 16, (0xFF, 0, 0, 0xFF00), b"\7\5", [7, 7, 7, 5]),
        (0x2, 8, (0, 0, 0, 0xFF), b"\7", [0, 0, 0, 7]),
    ],
)
def test_uncompressed_dds(flags, bits, masks, data, expected):
    assert read(dds(flags, bits, masks, data)) == [[expected]]


def test_dds_levels_are_used_as_far_as_they_are_whole():
    image = decode_image(dds(0x20000, 8, (0xFF, 0, 0, 0), b"\1\1\1\1\7\x09", width=4, levels=3), "t")
    assert [level[0, :, 0].tolist() for level in image.levels] == [[1, 1, 1, 1], [7, 9], [8]]


def test_later_dds_formats_are_left_to_pillow():
    data = saved(NOISE, "DDS", pixel_format="BC3")
    assert read(data) == np.asarray(PIL.Image.open(BytesIO(data))).tolist()


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "it is empty"),
        (b"<html>", "it starts with b'<html>'"),
        (b"P6 10000 10000 255\n", "10,000 texels along a texture's side"),
        (b"P6 90000 90000 255\n", "exceeds limit"),
        (b"P6 9 9 255\n", "truncated"),
    ],
)
def test_refusals(data, message):
    with pytest.raises(OldbonesError, match=f"^t: .*{message}"):
        read(data)


SEEDS = {
    **{encoding: write_blp(NOISE, encoding) for encoding in ("palette1", "palette4", "dxt1", "dxt5", "bgra")},
    **{format: saved(NOISE, format) for format in ("PNG", "BMP", "DDS", "TGA", "WEBP", "GIF")},
    **{format: saved(NOISE, format, "RGB") for format in ("JPEG", "PPM")},
    **{kind: saved(NOISE, "DDS", pixel_format=kind) for kind in ("DXT1", "BC3")},
}


@pytest.mark.parametrize("name", SEEDS)
def test_a_damaged_file_is_read_or_refused(name):
    random = np.random.default_rng(1)
    for _ in range(150):
        data = np.frombuffer(SEEDS[name], np.uint8).copy()
        data[random.integers(0, min(len(data), 150), 2)] = random.choice([0, 1, 2, 4, 8, 16, 32, 127, 255], 2)
        with suppress(OldbonesError):
            image = decode_image(data[: random.integers(3 * len(data))].tobytes(), "t")
            assert image.levels[-1].shape == (1, 1, 4)
            assert image.blocks is None or image.blocks.levels
