"""Small skins whose faces meet between texels are magnified as squares."""

from dataclasses import replace

import numpy as np
import pytest
from support.scenes import SQUARE_UVS, assert_color, draw, material, model_of, sheet, square, texture

from oldbones.model.surfaces import surfaces


def noise(side):
    pixels = np.random.default_rng(side).integers(0, 256, (side, side, 4))
    pixels[..., 3] = 255
    return pixels


def painted(pixels, corners=None, uvs=SQUARE_UVS, allowed=True):
    skin = replace(texture(pixels), pixel_art_side=16 * allowed)
    return model_of(sheet(material("Mod", 0), corners, uvs), textures=(skin,))


@pytest.mark.usefixtures("each_renderer")
def test_each_texel_is_a_square():
    pixels = noise(16)
    assert_color(draw(painted(pixels), 64), pixels.repeat(4, axis=0).repeat(4, axis=1) / 255, 0)


@pytest.mark.usefixtures("each_renderer")
def test_an_edge_shows_no_texel_from_beyond_its_face():
    pixels = np.full((16, 16, 4), 255)
    pixels[4:8, 4:8] = 0, 0, 0, 255
    face = painted(pixels, square(half=0.51), np.divide(SQUARE_UVS, 4) + 0.25)  # it ends a third into a pixel
    assert draw(face, 64)[..., :3].max() == 0


@pytest.mark.parametrize(
    ("side", "columns", "allowed", "smooth"),
    [
        (64, [0, 8, 16, 24, 32], True, False),
        (64, [0, 8, 16, 24, 32], False, True),
        (64, [0, 8, 16.5, 24, 32], True, True),
        (64, [0, 32, 64, 32, 0], True, True),
        (512, [0, 8, 16, 24, 32], True, True),
    ],
)
def test_other_textures_stay_smooth(side, columns, allowed, smooth):
    corners, uvs = [*square(), (-1, 0, -1)], [(column / side, 0) for column in columns]
    [surface] = surfaces(painted(noise(side), corners, uvs, allowed))
    assert surface.samplers[0].smooth == smooth
