"""Expected values are worked out from the rules in docs/shaders.md."""

import numpy as np
import pytest
from support.m2 import messages, read_built, simple, triangle

from oldbones.formats.m2.later_shaders import EFFECTS, select_later_effect
from oldbones.formats.m2.shaders import ShaderBatch, bit_fields, merge_layers, select_effect, substitute
from oldbones.model import COMBINERS, Blend, Coordinates, Stage
from oldbones.model.formula import Input
from oldbones.notices import Kind
from oldbones.sample.builder import Batch, Color, Texture, Transform

E = 0xFFFF


def short(effect):
    return (
        effect and f"{effect.vertex_shader.removeprefix('Diffuse_')} {effect.pixel_shader.removeprefix('Combiners_')}"
    )


@pytest.mark.parametrize(
    ("disk", "blend", "count", "coords", "combos", "value", "names"),
    [
        (0, 0, 1, (0,), None, 0x0000, "T1 Opaque"),
        (0, 2, 1, (0,), None, 0x0010, "T1 Mod"),
        (0, 0, 1, (E,), None, 0x0080, "Env Opaque"),
        (0, 4, 1, (E,), None, 0x0090, "Env Mod"),
        (0, 1, 1, (1,), None, 0x4010, "T2 Mod"),
        (5, 2, 2, (0, E), None, 0x0010, "T1_T2 Mod_Opaque"),
        (0, 0, 1, (2,), None, 0x0000, "T2 Opaque"),
        (0x8002, 0, 2, (0, E), None, 0x8002, "T1_Env Opaque_AddAlpha"),
        (0x8002, 0, 2, (0, E), [], 0x8002, "T1_Env Opaque_AddAlpha"),
        (0, 2, 1, (0,), [3], 0x0030, "T1 Add"),
        (0, 0, 1, (1,), [4], 0x4000, "T2 Opaque"),
        (0, 0, 2, (0, E), [1, 4], 0x000C, "T1_Env Opaque_Mod2x"),
        (2, 2, 2, (0, 1), [1, 4, 1, 6], 0x4016, "T1_T2 Mod_Mod2xNA"),
        (0, 2, 2, (1, 0), [1, 1], 0x0011, "T1_T2 Mod_Mod"),
        (0, 4, 2, (E, E), [4, 4], 0x00CC, "Env_Env Mod2x_Mod2x"),
        (0, 2, 2, (E, 1), [3, 1], 0x40B1, "Env_T2 Add_Mod"),
        (0, 2, 2, (0, 1), [4, 1], 0x4041, "T1_T2 Mod_Mod2x"),
        (0, 2, 2, (0, E), [2, 3], 0x002B, "T1_T2 Mod_Mod"),
        (0, 2, 0, (E,), [1], 0x0000, "T1_T2 Opaque_Opaque"),
    ],
)
def test_simple_pass(disk, blend, count, coords, combos, value, names):
    assert substitute(ShaderBatch(disk, blend, count, coords), combos) == value
    assert short(select_effect(value, count, coords[0])) == names


PLAIN = ShaderBatch(0x0000, textures=(3,), transforms=(1,))
DUAL = ShaderBatch(0x000C, texture_count=2, coords=(0, E), textures=(3, 7), transforms=(None, None))
ADDED = ShaderBatch(0x0090, Blend.ADD, coords=(E,), textures=(7,), transforms=(2,), layer=1)
DOUBLED = ADDED._replace(blend=Blend.MOD2X)
COVER = ShaderBatch(0x0010, Blend.ALPHA, textures=(3,), layer=2)


def merged(*batches):
    return merge_layers([batch._replace(material=index) for index, batch in enumerate(batches)])


@pytest.mark.parametrize(
    ("batches", "values"),
    [
        ([DUAL, COVER], [0x8001, 0x8000]),
        ([DUAL._replace(shader=0x000E), COVER._replace(blend=Blend.ALPHA_KEY)], [0x8001, 0x8000]),
        ([PLAIN, ADDED], [0x8002, 0x8000]),
        ([PLAIN, DOUBLED], [0x000E, 0x8000]),
        ([PLAIN, ADDED, COVER], [0x8003, 0x8000, 0x8000]),
        ([PLAIN, DOUBLED, COVER], [0x8001, 0x8000, 0x8000]),
        ([PLAIN, ADDED, COVER, COVER], [0x8003, 0x8000, 0x8000, 0x0010]),
        ([PLAIN, ADDED, ADDED, COVER], [0x8002, 0x8000, 0x0090, 0x0010]),
        ([PLAIN, ADDED, PLAIN, DOUBLED], [0x8002, 0x8000, 0x000E, 0x8000]),
        # A later layer may open a pattern, but the rewrite goes to the base.
        ([COVER._replace(layer=0), PLAIN._replace(layer=1), ADDED], [0x8002, 0x0000, 0x8000]),
    ],
)
def test_merges(batches, values):
    assert [batch.shader for batch in merged(*batches)] == values


@pytest.mark.parametrize(
    "batches",
    [
        [PLAIN, COVER],
        [PLAIN, ADDED._replace(layer=0)],
        [PLAIN, ADDED._replace(weight=1)],
        [PLAIN, ADDED._replace(coords=(0,))],
        [PLAIN, ADDED._replace(blend=Blend.NO_ALPHA_ADD)],
        [PLAIN._replace(blend=Blend.ALPHA_KEY), ADDED],
        [PLAIN._replace(coords=(1,)), ADDED],
        [PLAIN._replace(layer=1), ADDED],
        [DUAL, COVER._replace(textures=(4,))],
        [DUAL, COVER._replace(unlit=True)],
        [DUAL._replace(shader=0x0009), COVER],
    ],
)
def test_near_misses_do_not_merge(batches):
    assert [batch.shader for batch in merged(*batches)] == [batch.shader for batch in batches]


def test_repeats_copy_the_merge():
    shine = ADDED._replace(material=1)
    batches = merge_layers([PLAIN, PLAIN, shine, shine])
    assert [batch.shader for batch in batches] == [0x8002, 0x8002, 0x8000, 0x8000]
    assert {(batch.texture_count, batch.textures, batch.transforms) for batch in batches[:2]} == {(2, (3, 7), (1, 2))}


def test_bit_fields():
    assert bit_fields(0x40B1) == {"op0": "Add", "env0": True, "op1": "Mod", "env1": False, "second_uv": True}
    assert bit_fields(0x8002) == {"effect": 2}


@pytest.mark.parametrize(
    ("value", "count", "names"),
    [
        (0x0000, 1, "T1 Opaque"),
        (0x4030, 1, "T2 Mod"),
        (0x4090, 1, "Env Mod"),
        (0x0010, 2, "T1_T1 Mod_Opaque"),
        (0x4014, 2, "T1_T2 Mod_Mod2x"),
        (0x000B, 2, "T1_Env Opaque_AddAlpha"),
        (0x4087, 2, "Env_T1 Opaque_AddAlpha"),
        (0x00CD, 2, "Env_Env Mod_Mod"),
        (0x8000, 2, "T1_Env Opaque_Mod2xNA_Alpha"),
        (0x8003, 3, "T1_Env_T1 Opaque_Mod2xNA_Alpha_Add"),
        (0x8FFF, 2, None),
    ],
)
def test_later_selection(value, count, names):
    assert short(select_later_effect(value, count)) == names


def test_every_selectable_shader_has_a_combiner():
    values = [*range(0x100), *range(0x8000, 0x8004)]
    effects = {select_effect(value, count) for value in values for count in (1, 2)} - {None}
    assert len({effect.pixel_shader for effect in effects}) == 23
    effects |= {select_later_effect(value, count) for value in values for count in (1, 2)} | set(EFFECTS)
    assert {effect.pixel_shader.removeprefix("Combiners_") for effect in effects} <= COMBINERS.keys()


@pytest.mark.parametrize(
    ("name", "rgb", "alpha"),
    [
        ("Opaque_Alpha", 0.5 * (0.8 * 0.5 + 0.4 * 0.5), 0.9),
        ("Opaque_ModNA_Alpha", 0.5 * 0.8 * (0.4 * 0.75 + 0.25), 0.9),
        ("Opaque_Mod2xNA_Alpha_Add", 0.5 * (0.64 * 0.75 + 0.8 * 0.25) + 0.2 * 0.1, 0.9),
        ("Opaque_Mod2xNA_Alpha_3s", 0.5 * (0.64 * 0.9 + 0.2 * 0.1), 0.9),
        ("Opaque_Mod2xNA_Alpha_UnshAlpha", 0.5 * 0.68 * 0.9 + 0.2 * 0.1, 0.9),
        ("Mod_Add_Alpha", 0.5 * 0.8 + 0.4 * 0.75, 0.9 * 0.75),
        ("Mod_Mod_Mod_Const", 0.5 * 0.8 * 0.4 * 0.2, 0.9 * 0.25 * 0.5 * 0.1),
        ("Mod_Masked_Dual_Crossfade", 0.5 * 0.8, 0.9 * 0.25 * 0.3),
    ],
)
def test_later_combiners(name, rgb, alpha):
    inputs = dict(zip(Input, [0.5, 0.9, 0.8, 0.25, 0.4, 0.5, 0.2, 0.1, 0.7, 0.3], strict=True))
    np.testing.assert_allclose(
        [COMBINERS[name].rgb.evaluate(inputs), COMBINERS[name].alpha.evaluate(inputs)], [rgb, alpha]
    )


def with_batches(*batches, version=264):
    textures = [Texture(f"{index}.blp") for index in range(4)]
    parts = {"colors": [Color()], "weights": [0.5], "transforms": [Transform(), Transform()]}
    return read_built(simple(batches=batches, textures=textures, sections=[triangle()] * 2, **parts), version)


@pytest.mark.parametrize("number", range(len(EFFECTS)))
def test_each_later_effect_makes_a_material(number):
    material = with_batches(Batch(0, [0, 1, 2, 3], shader=0x8000 + number), version=272).batches[0].material
    assert [stage.texture for stage in material.stages] == list(range(material.combiner.stage_count))


def test_merged_material():
    base, shine = with_batches(Batch(transforms=[1]), Batch(0, [2], coords=[E], blend=Blend.ADD, layer=1)).batches
    assert base.material.combiner.name == "Opaque_AddAlpha"
    assert base.material.stages == (Stage(0, Coordinates.UV0, 1), Stage(2, Coordinates.SPHERE))
    assert shine.material is None
    assert not shine.transparent


def test_early_versions_neither_merge_nor_know_special_values():
    layers = Batch(shader=0x8000), Batch(0, [2], coords=[E], blend=Blend.ADD, layer=1)
    assert [batch.details["shader"] for batch in with_batches(*layers, version=256).batches] == [0x0000, 0x0090]


def test_env_t2_reads_the_first_uv_set_untransformed():
    batch = Batch(0, [0, 1], coords=[E, 1], operations=[1, 1], transforms=[0, 1])
    assert with_batches(batch).batches[0].material.stages[1] == Stage(1, Coordinates.UV0, None)


@pytest.mark.parametrize(("blend", "grey"), [(Blend.MOD, 1), (Blend.MOD2X, 0.5)])
def test_filters_ignore_light_and_tint(blend, grey):
    material = with_batches(Batch(blend=blend, color=0, weight=0)).batches[0].material
    assert (material.lit, material.diffuse, material.tint, material.opacities) == (
        False,
        (grey, grey, grey, 1),
        None,
        (0, 1),
    )


def test_flags_and_order():
    batch = with_batches(Batch(blend=2, material_flags=0x15, priority=-3, flags=2)).batches[0]
    material = batch.material
    assert (batch.transparent, batch.priority, batch.sort_shift) == (True, -3, 1)
    assert [material.lit, material.fogged, material.two_sided, material.depth_test, material.depth_write] == [
        0,
        1,
        1,
        1,
        0,
    ]


def test_undefined_values_are_reported():
    model = with_batches(Batch(shader=0x8004))
    assert model.batches[0].material is None
    assert "0x8004" in messages(model, Kind.SKIPPED)[0]
    later = with_batches(Batch(shader=0x8F00), version=272)
    assert later.batches[0].material.combiner.name == "Opaque"
    assert "0x8f00" in messages(later, Kind.APPROXIMATED)[0]
