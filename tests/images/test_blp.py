import struct
from io import BytesIO

import numpy as np
import PIL.Image
import pytest

from oldbones import OldbonesError
from oldbones.formats.blp import BLP1_HEADER, BLP2_HEADER, read_blp
from oldbones.sample.blp import write_blp

OFFSETS, SIZES = 20, 84
RED, BLUE = 0xF800, 0x001F


def blp2(encoding, alpha_bits, format, width, height, *levels, palette=b""):
    offsets = 1172 + np.cumsum([0, *map(len, levels[:-1])])
    padding = [0] * (16 - len(levels))
    fields = (encoding, alpha_bits, format, len(levels) > 1, width, height, *offsets, *padding)
    header = struct.pack("<4sI4B34I", b"BLP2", 1, *fields, *map(len, levels), *padding)
    return header + palette.ljust(1024, b"\0") + b"".join(levels)


def patched(data, offset, value):
    return data[:offset] + struct.pack("<I", value) + data[offset + 4 :]


def noise(height, width):
    return np.random.default_rng(0).integers(0, 256, (height, width, 4), np.uint8)


def test_header_sizes():
    assert (BLP1_HEADER.itemsize, BLP2_HEADER.itemsize) == (156, 148)


@pytest.mark.parametrize(
    ("bits", "plane", "alpha"),
    [
        (0, b"", [255, 255, 255]),
        (1, b"\x06", [0, 255, 255]),
        (4, b"\xf1\x08", [17, 255, 136]),
        (8, b"\x01\x02\x03", [1, 2, 3]),
        (0x88, b"\x01\x02\x03", [1, 2, 3]),
    ],
)
def test_palette_and_its_plane_of_alpha(bits, plane, alpha):
    data = blp2(1, bits, 8, 3, 1, b"\x01\x00\x01" + plane, palette=bytes([1, 2, 3, 9, 4, 5, 6, 9]))
    assert read_blp(data, "t").pixels.tolist() == [[[6, 5, 4, alpha[0]], [3, 2, 1, alpha[1]], [6, 5, 4, alpha[2]]]]


def test_bgra():
    assert read_blp(blp2(3, 8, 2, 1, 1, bytes([1, 2, 3, 4])), "t").pixels.tolist() == [[[3, 2, 1, 4]]]


@pytest.mark.parametrize(
    ("format", "alpha_block", "alpha"),
    [
        (0, b"", [255] * 4),
        (1, b"\x10\xf8" * 4, [0, 17, 136, 255]),
        (7, bytes([210, 70]) + (0o7210_7210_7210_7210).to_bytes(6, "little"), [210, 70, 190, 90]),
    ],
)
def test_dxt_by_its_formula(format, alpha_block, alpha):
    block = alpha_block + struct.pack("<HH", RED, BLUE) + bytes([0b11_10_01_00] * 4)
    row = read_blp(blp2(2, 8, format, 4, 4, block), "t").pixels[2]
    assert row[:, :3].tolist() == [[255, 0, 0], [0, 0, 255], [170, 0, 85], [85, 0, 170]]
    assert row[:, 3].tolist() == alpha


def test_dxt1_with_a_hole():
    block = struct.pack("<HH", BLUE, RED) + bytes([0b11_00] * 4)
    assert read_blp(blp2(2, 1, 0, 2, 1, block), "t").pixels.tolist() == [[[0, 0, 255, 255], [0, 0, 0, 0]]]


@pytest.mark.parametrize("size", [(513, 1022), (8192, 70), (3, 5)])
def test_dxt_in_strips_equals_dxt_in_one_piece(size):
    blocks = np.random.default_rng(0).bytes(-(-size[0] // 4) * -(-size[1] // 4) * 16)
    expected = PIL.Image.frombytes("RGBA", size, blocks, "bcn", 3)
    assert np.array_equal(read_blp(blp2(2, 8, 7, *size, blocks), "t").pixels, expected)


def test_the_files_own_levels_are_used():
    levels = [bytes([shade] * 4) * count for shade, count in [(10, 8), (20, 2), (30, 1)]]
    image = read_blp(blp2(3, 8, 2, 4, 2, *levels), "t")
    assert [(level.shape, level.max()) for level in image.levels] == [((2, 4, 4), 10), ((1, 2, 4), 20), ((1, 1, 4), 30)]


@pytest.mark.parametrize("offset", [0, 5, 1172, 1 << 20, 0xFFFFFFFF])
def test_a_broken_small_level_spoils_nothing_else(offset):
    whole = write_blp(noise(16, 16), "dxt5")
    image, expected = read_blp(patched(whole, OFFSETS + 8, offset), "t"), read_blp(whole, "t")
    assert image.stored_level(2) is None
    assert all(np.array_equal(image.levels[level], expected.levels[level]) for level in (0, 1, 3, 4))
    assert [len(level) for level in image.blocks.levels] == [256, 64]


def test_an_understated_size_is_harmless_but_a_short_level_is_not_used():
    assert read_blp(patched(write_blp(noise(8, 8), "dxt1"), SIZES + 4, 1), "t").stored_level(1) is not None
    short = read_blp(blp2(2, 0, 0, 16, 4, bytes(32), bytes(8), bytes(8), bytes(8), bytes(8)), "t")
    assert short.stored_level(1) is None  # 8x2 needs two blocks
    assert short.stored_level(2) is not None


@pytest.mark.parametrize(("bits", "alpha"), [(8, 100), (0, 255)])
def test_blp1_jpeg_holds_bgra(bits, alpha):
    stream = BytesIO()
    PIL.Image.new("CMYK", (8, 8), (255 - 10, 255 - 50, 255 - 200, 255 - 100)).save(stream, "JPEG", quality=100)
    jpeg, rest = stream.getvalue(), [0] * 15
    header = struct.pack("<4s39I", b"BLP1", 0, bits, 8, 8, 5, 0, 180, *rest, len(jpeg) - 20, *rest, 20)
    assert (read_blp(header + jpeg, "t").pixels == (200, 50, 10, alpha)).all()


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"BLP0" + bytes(200), "magic: is b'BLP0'"),
        (b"BLP2\x01", "header: needs 148 bytes"),
        (blp2(3, 8, 2, 0, 4, b"x"), "size: is 0 by 4"),
        (blp2(3, 8, 2, 1 << 20, 1, b"x"), "past the limit"),
        (blp2(3, 8, 2, 8192, 8192, b"x"), "mip level 0: needs 268,435,456 bytes"),
        (blp2(9, 8, 2, 1, 1, b"xxxx"), "encoding: is 9"),
        (blp2(2, 8, 11, 4, 4, bytes(16)), "format: is 11"),
        (patched(blp2(3, 8, 2, 1, 1, b"xxxx"), OFFSETS, 0), "inside the header"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals(data, message):
    with pytest.raises(OldbonesError, match=f"^Skin.blp: .*{message}"):
        read_blp(data, "Skin.blp")


@pytest.mark.parametrize(
    ("encoding", "colour_error", "alpha_error"),
    [("bgra", 0, 0), ("palette8", 0, 0), ("palette4", 0, 15), ("palette1", 0, 127), ("dxt3", 16, 16), ("dxt5", 16, 8)],
)
def test_the_writer(encoding, colour_error, alpha_error):
    pixels = np.arange(15 * 9, dtype=np.uint8).reshape(15, 9, 1) + np.uint8([0, 40, 80, 120])
    image = read_blp(write_blp(pixels, encoding), "t")
    errors = np.abs(image.pixels.astype(int) - pixels)
    assert errors[..., :3].max() <= colour_error
    assert errors[..., 3].max() <= alpha_error
    assert image.stored_level(3).shape == (1, 1, 4)


def test_an_unknown_content_is_named():
    with pytest.raises(OldbonesError, match="content: is 2"):
        read_blp(patched(write_blp(noise(4, 4), "dxt1"), 4, 2), "a.blp")
