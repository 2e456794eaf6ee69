"""Materials: what the file says, and what three.js draws from it."""

from dataclasses import replace

import numpy as np
import pytest
from support.corpus import corpus_file
from support.gltf import both_pictures
from support.scenes import SQUARE_UVS, clip, material, model_of, sheet, square, texture, tracks

import oldbones
from oldbones.model import COMBINERS, Blend, Channel, Coordinates, Interpolation, Stage

RANDOM = np.random.default_rng(0)
FIRST, SECOND = (texture(RANDOM.integers(0, 256, (2, 2, 4)).repeat(16, 0).repeat(16, 1), repeat=False) for _ in "ab")
COLOR = "/materials/0/pbrMetallicRoughness/baseColorFactor"
TRANSFORM = "/materials/0/pbrMetallicRoughness/baseColorTexture/extensions/KHR_texture_transform/"


def card(surface, *clips, textures=(FIRST, SECOND), **fields):
    return model_of(sheet(surface, **fields), textures=textures, animations=clips)


def uv_clip(moves=None, turns=None, scales=None):
    channels = {
        Channel.UV_TRANSLATION: tracks(moves or {}, default=(0, 0, 0)),
        Channel.UV_ROTATION: tracks(turns or {}, default=(0, 0, 0, 1), interpolation=Interpolation.NLERP),
        Channel.UV_SCALE: tracks(scales or {}, default=(1, 1, 1)),
    }
    return clip(channels)


def base_pixels(glb):
    return glb.pixels(glb["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"])


@pytest.fixture
def difference(export, play):
    """The mean difference between our picture and three.js's, in 255ths."""

    def call(model, **view):
        ours, theirs = both_pictures(model, export(model, model.animations and model.idle).path, play, **view)
        assert ours.std(axis=(0, 1)).max() > 3
        return np.abs(ours.astype(int) - theirs).mean()

    return call


@pytest.mark.parametrize("name", [name for name, combiner in COMBINERS.items() if combiner.stage_count in (1, 2)])
def test_stages_on_the_same_coordinates_are_baked(difference, name):
    stages = [Stage(0), Stage(1, Coordinates.UV1)][: COMBINERS[name].stage_count]
    assert difference(card(material(name, *stages, blend=Blend.ALPHA, lit=False, depth_write=False))) < 1.5


@pytest.mark.parametrize("blend", Blend)
def test_blend_modes(difference, blend):
    """Untinted, glows are exact over dark grey, and filters over middle grey."""
    is_filter = blend in (Blend.MOD, Blend.MOD2X)
    diffuse = (0.5, 0.5, 0.5, 1) if is_filter else (1, 1, 1, 1) if blend > Blend.ALPHA else (0.8, 0.6, 0.4, 1)
    surface = material("Mod", 0, blend=blend, lit=False, diffuse=diffuse)
    assert difference(card(surface), grey=0.5 if is_filter else 0.25) < 1.5


def test_a_glows_tint_keeps_its_hue_and_dims_through_alpha(export):
    (written,) = export(card(material("Mod", 0, blend=Blend.ADD, diffuse=(0.5, 0.25, 0, 1))))["materials"]
    assert written["pbrMetallicRoughness"]["baseColorFactor"] == pytest.approx([1, 0.214, 0, 0.5], abs=1e-3)


def test_a_glow_is_clear_where_it_adds_nothing(export):
    model = card(material("Mod", 0, blend=Blend.ADD), textures=(texture([[(0, 0, 0, 255), (100, 50, 0, 255)]]),))
    glb = export(model)
    clear, glowing = base_pixels(glb)[0].astype(float)
    assert clear[3] == 0
    np.testing.assert_allclose((glowing[:3] - 64) * glowing[3] / 255, [100, 50, 0], atol=1)
    assert "KHR_materials_unlit" in glb["materials"][0]["extensions"]
    assert "additive" in str(model.warnings)


def test_states_and_the_exact_combiner_are_written(export):
    surface = material("Mod", 0, blend=Blend.ALPHA_KEY, two_sided=True)
    glb = export(model := card(surface, textures=(replace(FIRST, repeat_u=True),)))
    (written,), (sampler,) = glb["materials"], glb["samplers"]
    assert (written["alphaMode"], written["alphaCutoff"], written["doubleSided"]) == ("MASK", 224 / 255, True)
    assert (sampler["wrapS"], sampler["wrapT"]) == (10497, 33071)
    assert [written["extras"][key] for key in ("combiner", "combiner_rgb", "blend")] == ["Mod", "v*a", "alpha_key"]
    np.testing.assert_array_equal(base_pixels(glb), FIRST.image.pixels)
    assert not model.warnings


def test_an_added_stage_stays_bright_in_shadow(export, difference):
    dim = texture(SECOND.image.pixels // 4, repeat=False)
    glb = export(model := card(material("Opaque_AddNA", 0, 1), textures=(FIRST, dim)))
    np.testing.assert_array_equal(
        glb.pixels(glb["materials"][0]["emissiveTexture"])[..., :3], dim.image.pixels[..., :3]
    )
    assert difference(model) < 1.5


@pytest.mark.parametrize("lit", [True, False])
def test_an_emissive_colour_adds_and_saturates_as_in_direct3d(difference, lit):
    assert difference(card(material("Opaque", 0, lit=lit, diffuse=(1, 0.4, 0.3, 1), emissive=(1, 0.4, 0)))) < 1.5


def test_a_shine_becomes_metal_where_its_mask_lets_it_through(export):
    skin, sphere = texture([[(99, 99, 99, 0), (99, 99, 99, 255)]]), texture([[(28, 28, 28, 255), (227, 227, 227, 255)]])
    glb = export(card(material("Opaque_Mod2xNA_Alpha", 0, Stage(1, Coordinates.SPHERE)), textures=(skin, sphere)))
    shiny, dull = glb.pixels(glb["materials"][0]["pbrMetallicRoughness"]["metallicRoughnessTexture"])[0]
    assert shiny[2] > 100 > shiny[1]
    assert dull[2] == 0
    assert dull[1] > 200
    assert (base_pixels(glb)[..., :3] == 99).all()


def test_a_second_stage_at_another_scale_is_resampled(difference):
    surface = material("Opaque_Opaque", 0, Stage(1, Coordinates.UV1), lit=False)
    assert difference(card(surface, uvs1=np.array(SQUARE_UVS)[:, ::-1] * 0.7 + 0.1)) < 1.5


def test_a_smooth_mask_lets_the_first_stage_keep_sliding(export, difference):
    ramp = texture([[(255, 255, 255, alpha) for alpha in range(256)]], repeat=False)
    surface = material("Mod_Mod", Stage(0, transform=0), Stage(1, Coordinates.UV1), blend=Blend.ALPHA, lit=False)
    model = card(surface, uv_clip({0: (0, 0, 0), 1: (1, 0, 0)}), textures=(FIRST, ramp))
    assert TRANSFORM + "offset" in export(model).channels()
    assert difference(model) < 1.5


def test_pixel_art_is_magnified_as_squares(export):
    tile = replace(texture(FIRST.image.pixels[::2, ::2]), pixel_art_side=16)
    assert export(card(material("Mod", 0), textures=(tile,)))["samplers"][0]["magFilter"] == 9728
    assert export(card(material("Mod", 0)))["samplers"][0]["magFilter"] == 9729


def test_a_rough_mask_still_hides_an_edge(export):
    """Its mean colour would show the whole sheet."""
    mask = texture([[(255, 255, 255, alpha) for alpha in (255, 255, 255, 0, 0, 0, 0, 0)]], repeat=False)
    surface = material("Mod_Mod", Stage(0, transform=0), Stage(1, Coordinates.UV1), blend=Blend.ALPHA)
    slide = uv_clip({0: (0, 0, 0), 1: (1, 0, 0)})
    glb = export(card(surface, slide, textures=(FIRST, mask), uvs1=[(0.3, 0), (0, 0), (0.3, 1), (1, 1)]))
    assert glb.array(glb["meshes"][0]["primitives"][0]["attributes"]["COLOR_0"])[:, 3].tolist() == [1, 1, 1, 0]
    assert TRANSFORM + "offset" in glb.channels()


def test_texture_transforms_turn_the_same_way(difference):
    still = uv_clip({0: (0.1, 0.2, 0)}, {0: (0, 0, np.sin(0.3), np.cos(0.3))}, {0: (0.8, 0.8, 1)})
    assert difference(card(material("Opaque", Stage(0, transform=0), lit=False), still)) < 1.5


def test_uv_animation_follows_the_formula(export):
    """uv' = c + R S (uv + t - c) in the client, and T R S in glTF, whose R turns the other way."""
    spin = uv_clip({0: (0, 0, 0), 1: (1, 0, 0)}, {0: (0, 0, 0, 1), 1: (0, 0, 0.5**0.5, 0.5**0.5)}, {0: (2, 3, 1)})
    channels = export(card(material("Opaque", Stage(0, transform=0)), spin)).channels()
    times, offsets = channels[TRANSFORM + "offset"]
    angles = 2 * np.arctan2(times * 0.5**0.5, 1 - times + times * 0.5**0.5)
    turned = np.exp(1j * angles) * (2 * (times - 0.5) - 1.5j) + 0.5 + 0.5j
    assert len(times) > 20
    np.testing.assert_allclose(offsets @ [1, 1j], turned, atol=0.003)
    np.testing.assert_allclose(channels[TRANSFORM + "rotation"][1][:, 0], -angles, atol=0.002)


def test_colour_and_opacity_are_animated_in_every_clip(export):
    fade = {
        Channel.TINT: tracks({0: (1, 0.5, 0)}, default=(1, 1, 1)),
        Channel.OPACITY: tracks({0: 1, 1: 0}, default=[1]),
    }
    glb = export(card(material("Mod", 0, blend=Blend.ALPHA, tint=0, opacities=(0,)), clip(fade), clip({}, name="B")))
    np.testing.assert_allclose(glb.channels(0)[COLOR][1], [(1, 0.214, 0, 1), (1, 0.214, 0, 0)], atol=1e-3)
    assert (glb.channels(1)[COLOR][1] == 1).all()


def test_a_tint_moves_through_stored_colours_not_linear_light(export):
    dimming = clip({Channel.TINT: tracks({0: (1, 1, 1), 1: (0, 0, 0)}, default=(1, 1, 1))})
    times, colors = export(card(material("Opaque", 0, tint=0), dimming)).channels()[COLOR]
    assert np.interp(0.5, times, colors[:, 0]) == pytest.approx(0.214, abs=1e-3)


def test_a_part_that_only_shows_in_another_clip_is_hidden_without_the_extension(export, difference):
    hidden, shown = ({Channel.OPACITY: tracks({0: opacity}, default=[1])} for opacity in (0, 1))
    sheets = sheet(material("Opaque", 0, lit=False), square(1.1)), sheet(material(opacities=(0,)), square(1, 0.5))
    model = model_of(*sheets, textures=(FIRST,), animations=(clip(hidden), clip(shown, name="Death")))
    assert difference(model) < 1.5
    assert export(model).channels(1)[COLOR.replace("0", "1")][1][:, 3].tolist() == [1, 1]


def test_a_spell_that_fades_in_shows_without_the_extension(export):
    swell = clip({Channel.OPACITY: tracks({0: 0, 0.5: 1, 1: 0}, default=[1])})
    glb = export(card(material("Mod", 0, blend=Blend.ADD, opacities=(0,)), swell))
    assert glb["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"][3] == 1


@pytest.mark.parametrize("name", ["Rabbit.m2", "ClockworkHorse.M2", "Hobgoblin.M2", "tiny.x", "car.x"])
def test_real_models_look_as_we_draw_them(difference, name):
    assert difference(oldbones.load(corpus_file(name)), size=256, grey=0) < 4


@pytest.mark.parametrize("name", ["D3AngelWing_White.m2", "D3DemonWing_Blue.m2", "StormwindFountain01.m2"])
def test_real_glows_and_masks_come_near(difference, name):
    """glTF can only mix with what lies behind, never add to it, so a glow over something bright is dimmer."""
    assert difference(oldbones.load(corpus_file(name)), size=256, grey=0.25) < 5
