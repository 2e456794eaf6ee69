import numpy as np
import PIL.Image
import pytest
from support.corpus import corpus_file, each_file, each_row

from oldbones import OldbonesError
from oldbones.formats.images import decode_image

pytestmark = pytest.mark.filterwarnings("error")


def read(path):
    return decode_image(path.read_bytes(), path.name)


@each_row("blp")
def test_blp_matches_an_independent_decoder(row):
    image = read(row["path"])
    samples = np.array(row["samples"])
    assert image.pixels.shape == (row["height"], row["width"], 4)
    assert np.abs(image.pixels[samples[:, 1], samples[:, 0]] - samples[:, 2:]).max() <= 1
    assert (image.blocks.kind.lower() if image.blocks else None) == (
        row["encoding"] if "dxt" in row["encoding"] else None
    )


@each_file("*.blp")
def test_every_blp_is_read_or_clearly_refused(path):
    if path.name == "blp1_jpeg2.blp":  # its JPEG stream is damaged
        with pytest.raises(OldbonesError, match="JPEG data: 64,512 texels"):
            read(path)
    else:
        assert read(path).levels[-1].shape == (1, 1, 4)


@pytest.mark.parametrize(
    ("blp", "source", "mean_error"),
    [
        ("blp1_jpeg.blp", "blp1_jpeg.png", 0.5),
        ("map101.blp", "map101.png", 1),
        ("colorPalettedMip8Blp1.blp", "color.png", 1),
        ("colorJpg75Mip8Blp1.blp", "color.png", 4),
        ("test_simple_with_alpha.blp", "test_image_source.png", 1),
        ("test_rect_with_alpha.blp", "test_image_source_rect.png", 1),
    ],
)
def test_blp1_matches_the_picture_beside_it(blp, source, mean_error):
    expected = np.asarray(PIL.Image.open(corpus_file(source)).convert("RGBA"), int)
    assert np.abs(read(corpus_file(blp)).pixels - expected).mean() <= mean_error


@each_file("*.dds")
def test_dds_matches_pillow_or_its_own_bytes(path):
    image = read(path)
    if image.blocks:
        with PIL.Image.open(path) as expected:
            assert np.array_equal(image.pixels, expected.convert("RGBA"))
    else:  # X8R8G8B8, which Pillow 13.1 misreads as three bytes a texel
        bgrx = np.frombuffer(path.read_bytes(), np.uint8, offset=128).reshape(image.pixels.shape)
        assert np.array_equal(image.pixels[..., :3], bgrx[..., 2::-1])
        assert image.opaque


def test_dds_keeps_its_levels_and_blocks():
    image = read(corpus_file("Armor.dds"))
    assert image.blocks.kind == "DXT1"
    assert [len(level) for level in image.blocks.levels] == [131072, 32768, 8192, 2048, 512, 128, 32, 8, 8, 8]
    assert image.stored_level(9).shape == (1, 1, 4)


@each_file("*.[bjpt][mpng][pgma]")
def test_everyday_formats_are_read(path):
    with PIL.Image.open(path) as expected:
        assert read(path).pixels.shape == (expected.height, expected.width, 4)
