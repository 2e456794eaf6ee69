"""Each combiner's stages and passes, run as the Direct3D 8 reference describes, against its formula."""

import numpy as np
import pytest

from oldbones.d3d.caps import PROFILES, Caps
from oldbones.export.d3d8.passes import find_recipe
from oldbones.model import COMBINERS, Blend
from oldbones.model.formula import Input

DEVICES = {
    "one stage": Caps(max_texture_blend_stages=1, max_simultaneous_textures=1),
    "few operations": Caps(texture_op_caps=0x4F),  # DISABLE, SELECTARG1 and 2, MODULATE and ADD
    "geforce2": PROFILES["geforce2"],
    "geforce3": PROFILES["geforce3"],
}
CLASSIC = list(COMBINERS)[: list(COMBINERS).index("Opaque_AddAlpha_Alpha") + 1]


def operate(operation, diffuse, current, texture):
    def argument(code):
        value = [diffuse, current, texture, np.array([[0.5, 1.0]])][code & 0xF]
        value = value[:, [1, 1]] if code & 0x20 else value
        return 1 - value if code & 0x10 else value

    x, y = argument(operation.first), argument(operation.second)
    results = {
        2: lambda: x,
        4: lambda: x * y,
        5: lambda: 2 * x * y,
        6: lambda: 4 * x * y,
        7: lambda: x + y,
        12: lambda: x * diffuse[:, 1:] + y * (1 - diffuse[:, 1:]),
        13: lambda: x * texture[:, 1:] + y * (1 - texture[:, 1:]),
        18: lambda: x + x[:, 1:] * y,
        20: lambda: x + (1 - x[:, 1:]) * y,
    }
    return np.broadcast_to(results[operation.op](), diffuse.shape).clip(0, 1)


def shade(steps, diffuse, textures):
    """Each value is (N, 2): one colour channel, and alpha."""
    current = diffuse
    for step in steps:
        sources = diffuse, current, None if step.texture is None else textures[step.texture]
        current = np.stack([operate(step.color, *sources)[:, 0], operate(step.alpha, *sources)[:, 1]], axis=1)
    return current.T


def merge(color, alpha, behind, source, destination):
    factors = {1: 0, 2: 1, 3: color, 5: alpha, 6: 1 - alpha, 9: behind}
    return (color * factors[source] + behind * factors[destination]).clip(0, 1)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("name", COMBINERS)
def test_the_passes_give_the_combiner_or_say_that_they_do_not(name, device):
    combiner, caps = COMBINERS[name], DEVICES[device]
    for blend in Blend:
        recipe = find_recipe(combiner, blend, caps)
        for layer in recipe.layers:
            assert len(layer.steps) <= caps.max_texture_blend_stages
            assert sum(step.texture is not None for step in layer.steps) <= caps.max_simultaneous_textures
            assert {each.op for step in layer.steps for each in (step.color, step.alpha)} <= caps.texture_ops
        if recipe.left_out:
            continue
        # A recipe that clamps must still be right wherever nothing reaches 1.
        inputs = np.random.default_rng(0).random((6, 500, 2)) * (1 if recipe.exact else 0.3)
        diffuse, *textures, behind = inputs
        values = {each: inputs[each // 2, :, each % 2] for each in Input}
        color, alpha = (np.clip(formula.evaluate(values), 0, 1) for formula in (combiner.rgb, combiner.alpha))
        picture = behind[:, 0]
        for layer in recipe.layers:
            picture = merge(*shade(layer.steps, diffuse, textures), picture, layer.source, layer.destination)
        np.testing.assert_allclose(
            picture, merge(color, alpha, behind[:, 0], *blend.state[:2]), atol=1e-9, err_msg=blend.name
        )
        if blend is not Blend.OPAQUE:
            np.testing.assert_allclose(shade(recipe.layers[0].steps, diffuse, textures)[1], alpha, atol=1e-9)


@pytest.mark.parametrize("name", CLASSIC)
def test_two_stages_draw_every_classic_combiner_and_exactly_where_it_is_opaque(name):
    for blend in (Blend.OPAQUE, Blend.ALPHA_KEY, Blend.ALPHA, Blend.ADD):
        assert not find_recipe(COMBINERS[name], blend, PROFILES["geforce2"]).left_out
    assert find_recipe(COMBINERS[name], Blend.OPAQUE, PROFILES["geforce2"]).exact


@pytest.mark.parametrize(
    ("name", "device", "stages"),
    [
        ("Mod", "geforce3", [1]),
        ("Mod_Mod2x", "geforce2", [2]),
        ("Opaque_Mod2xNA", "one stage", [1, 1]),
        ("Opaque_Mod2xNA_Alpha", "geforce3", [4]),
    ],
)
def test_extra_passes_come_only_where_stages_run_out(name, device, stages):
    recipe = find_recipe(COMBINERS[name], Blend.OPAQUE, DEVICES[device])
    assert [len(layer.steps) for layer in recipe.layers] == stages
