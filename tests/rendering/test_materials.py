"""Combiners, blend modes, flags and light, against their formulas."""

import numpy as np
import pytest
from support.scenes import assert_color, clip, draw, material, model_of, sheet, square, texture, tracks

from oldbones.model import Blend, Channel, Coordinates, Stage
from oldbones.rendering.lighting import Fog, Light, Lighting

pytestmark = pytest.mark.usefixtures("each_renderer")

A_BYTES, B_BYTES = (200, 90, 40, 110), (60, 130, 170, 80)
v, va = np.array([0.5, 0.7, 0.3]), 0.4
a, aa = np.array(A_BYTES[:3]) / 255, A_BYTES[3] / 255
b, ba = np.array(B_BYTES[:3]) / 255, B_BYTES[3] / 255

FORMULAS = {
    "Opaque": (v * a, va),
    "Mod": (v * a, va * aa),
    "Add": (v + a, va + aa),
    "Mod2x": (2 * v * a, 2 * va * aa),
    "Decal": (a + (v - a) * va, va),
    "Fade": (v + (a - v) * va, va),
    "Opaque_Opaque": (v * a * b, va),
    "Opaque_Mod": (v * a * b, va * ba),
    "Opaque_Add": (v * a + b, va + ba),
    "Opaque_AddNA": (v * a + b, va),
    "Opaque_Mod2x": (2 * v * a * b, 2 * va * ba),
    "Opaque_Mod2xNA": (2 * v * a * b, va),
    "Mod_Opaque": (v * a * b, va * aa),
    "Mod_Mod": (v * a * b, va * aa * ba),
    "Mod_Add": (v * a + b, va * aa + ba),
    "Mod_AddNA": (v * a + b, va * aa),
    "Mod_Mod2x": (2 * v * a * b, 2 * va * aa * ba),
    "Mod_Mod2xNA": (2 * v * a * b, va * aa),
    "Add_Mod": ((v + a) * b, (va + aa) * ba),
    "Mod2x_Mod2x": (4 * v * a * b, 4 * va * aa * ba),
    "Opaque_Mod2xNA_Alpha": (v * a * (2 * b + (1 - 2 * b) * aa), va),
    "Opaque_AddAlpha": (v * a + b * ba, va),
    "Opaque_AddAlpha_Alpha": (v * (a + (1 - aa) * b * ba), va),
}


@pytest.mark.parametrize("name", FORMULAS)
def test_combiner(name):
    rgb, alpha = FORMULAS[name]
    stages = (0, 1) if "_" in name else (0,)
    textures = texture(A_BYTES), texture(B_BYTES)

    def drawn(blend):
        surface = material(name, *stages, diffuse=(*v, va), blend=blend)
        return draw(model_of(sheet(surface), textures=textures), background=(0, 0, 0, 0))

    added = drawn(Blend.NO_ALPHA_ADD).astype(float)
    assert_color(added[..., :3] * added[..., 3:] / 255, rgb)
    blended = drawn(Blend.BLEND_ADD).astype(float)
    assert_color(blended[..., 3:], [max(min(alpha, 1), *np.minimum(rgb, 1))])
    over_white = draw(
        model_of(sheet(material(name, *stages, diffuse=(*v, va), blend=Blend.ALPHA)), textures=textures),
        background=(1, 1, 1, 1),
    )
    assert_color(over_white, np.minimum(rgb, 1) * min(alpha, 1) + 1 - min(alpha, 1), 1.5)


BEHIND = np.array([0.2, 0.6, 0.8])
BLENDS = {
    Blend.OPAQUE: a,
    Blend.ALPHA_KEY: BEHIND,
    Blend.ALPHA: a * aa + BEHIND * (1 - aa),
    Blend.NO_ALPHA_ADD: a + BEHIND,
    Blend.ADD: a * aa + BEHIND,
    Blend.MOD: a * BEHIND,
    Blend.MOD2X: 2 * a * BEHIND,
    Blend.BLEND_ADD: a + BEHIND * (1 - aa),
}


@pytest.mark.parametrize("blend", Blend, ids=lambda blend: blend.name)
def test_blend_mode(blend):
    model = model_of(sheet(material("Mod", 0, blend=blend)), textures=(texture(A_BYTES),))
    assert_color(draw(model, background=(*BEHIND, 1)), [*BLENDS[blend], 1], 1.5)


@pytest.mark.parametrize("blend", Blend, ids=lambda blend: blend.name)
def test_transparent_picture_over_black_is_the_picture_on_black(blend):
    noise = texture(np.random.default_rng(1).integers(0, 256, (8, 8, 4)))
    model = model_of(
        sheet(material(diffuse=(0.3, 0.2, 0.9, 1)), square(2, 0.43)),
        sheet(material("Mod", 0, blend=blend), square(1, 0.77)),
        textures=(noise,),
    )
    clear = draw(model, 40, background=(0, 0, 0, 0)).astype(float)
    np.testing.assert_array_equal(np.rint(clear[..., :3] * clear[..., 3:] / 255), draw(model, 40)[..., :3])
    assert clear[0, 0, 3] == 0


@pytest.mark.parametrize(("alpha", "opacity", "shown"), [(225, 1, 1), (223, 1, 0), (255, 0.5, 0.5), (223, 0.5, 0)])
def test_alpha_key_cuts_at_224_times_the_opacity(alpha, opacity, shown):
    surface = material("Mod", 0, blend=Blend.ALPHA_KEY, diffuse=(1, 1, 1, opacity))
    assert_color(draw(model_of(sheet(surface), textures=(texture((255, 255, 255, alpha)),))), [shown] * 3)


RED, GREEN, BLUE = (1, 0, 0, 1), (0, 1, 0, 1), (0, 0, 1, 1)


@pytest.mark.parametrize(
    ("near", "far", "seen"),
    [({}, {}, RED), ({"depth_write": False}, {}, GREEN), ({}, {"depth_test": False}, GREEN)],
)
def test_depth_flags(near, far, seen):
    model = model_of(sheet(material(diffuse=RED, **near), square(1)), sheet(material(diffuse=GREEN, **far), square(2)))
    assert_color(draw(model), seen)


def test_a_batch_with_no_depth_test_still_writes_its_depth():
    model = model_of(
        sheet(material(diffuse=RED), square(1)),
        sheet(material(diffuse=GREEN, depth_test=False), square(3)),
        sheet(material(diffuse=BLUE), square(2)),
    )
    assert_color(draw(model), BLUE)


def test_equal_depth_passes():
    assert_color(draw(model_of(sheet(material(diffuse=RED)), sheet(material(diffuse=GREEN)))), GREEN)


@pytest.mark.parametrize(("two_sided", "seen"), [(False, (0, 0, 0)), (True, RED)])
def test_back_faces(two_sided, seen):
    assert_color(draw(model_of(sheet(material(diffuse=RED, two_sided=two_sided), square()[::-1]))), seen)


def test_light_enters_before_the_combiner():
    lighting = Lighting((0.1, 0.2, 0.3), (Light((0.5, 0.5, 0.25), (0, 0.6, 0.8, 0)), Light((1, 1, 1), (0, 0, -1, 0))))
    surface = material("Opaque_AddNA", 0, 1, diffuse=(*v, 1), emissive=(0.1, 0, 0))
    lit = v * (np.array([0.1, 0.2, 0.3]) + 0.8 * np.array([0.5, 0.5, 0.25])) + [0.1, 0, 0]
    model = model_of(sheet(surface), textures=(texture(A_BYTES), texture(B_BYTES)))
    assert_color(draw(model, lighting=lighting), lit * a + b)


def test_light_saturates_at_the_vertex():
    model = model_of(sheet(material("Opaque", 0)), textures=(texture(A_BYTES),))
    assert_color(draw(model, lighting=Lighting((3, 3, 3))), a)


def test_point_light():
    lighting = Lighting((0, 0, 0), (Light((1, 1, 1), (0, 0, 0, 1), (0.2, 0.3, 0.1)),))
    distance = np.sqrt(3)  # to each corner
    assert_color(
        draw(model_of(sheet(material())), lighting=lighting), [1 / distance / (0.2 + 0.3 * distance + 0.3)] * 3
    )


def test_unlit_and_vertex_colors():
    model = model_of(sheet(material(diffuse=(*v, 1), lit=False), colors=[(0.5, 1, 0.2, 1)] * 4))
    assert_color(draw(model, lighting=Lighting((0, 0, 0))), v * [0.5, 1, 0.2])


@pytest.mark.parametrize(
    ("fields", "seen"),
    [({}, (0.75, 0, 0.25)), ({"fogged": False}, (1, 0, 0)), ({"blend": Blend.ADD}, (0.75, 0, 0))],
)
def test_fog(fields, seen):
    lighting = Lighting((1, 1, 1), fog=Fog((0, 0, 1), start=1, end=5))
    assert_color(draw(model_of(sheet(material(diffuse=RED, **fields), square(2))), lighting=lighting), seen)


def test_tint_and_opacity_tracks():
    channels = {
        Channel.TINT: tracks({0: (1, 0, 0), 1: (0, 0, 1)}, default=(0, 0, 0)),
        Channel.OPACITY: tracks({0: 1, 1: 0}, {0: 0.5}, default=[1]),
    }
    model = model_of(sheet(material(tint=0, opacities=(0, 1))), animations=(clip(channels),))
    assert_color(draw(model, time=0.25), np.array([0.75, 0, 0.25]) * 0.75 * 0.5)


@pytest.mark.parametrize(
    "combiner", ["Opaque_Mod2x", "Opaque_Add", "Opaque_Mod2xNA_Alpha", "Opaque_AddAlpha", "Mod_Mod"]
)
def test_a_missing_second_stage_is_left_out(combiner):
    surface = material(combiner, 0, Stage(1, Coordinates.SPHERE))
    assert_color(draw(model_of(sheet(surface), textures=(texture(A_BYTES), texture(None)))), a, 2)


def test_a_missing_glow_is_left_out():
    glow = sheet(material("Mod", 0, blend=Blend.ADD))
    assert_color(draw(model_of(sheet(material(diffuse=RED), square(2)), glow, textures=(texture(None),))), RED)
