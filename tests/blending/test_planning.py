import json
import random

import numpy as np
import pytest

from oldbones import OldbonesError, UsageError
from oldbones.d3d.caps import PROFILES, VS_1_1, Caps, read_caps
from oldbones.d3d.planning import Demand, plan_blending

CREATURE = Demand(bones=40, per_triangle=6, per_vertex=3)


def card(matrices=0, index=0, **more):
    return Caps(max_vertex_blend_matrices=matrices, max_vertex_blend_matrix_index=index, **more)


def test_demand_counts_each_weighted_bone_once():
    weights = [[0.5, 0.5], [1, 0], [0.5, 0.5], [0.5, 0.5], [0.5, 0.5]]
    indices = [[0, 1], [1, 9], [2, 2], [3, 4], [7, 8]]
    assert Demand.of([[0, 1, 2], [1, 2, 3]], weights, indices) == Demand(5, 4, 2)
    assert Demand.of([[0, 1, 2]], np.array(weights)[:, :1], indices) == Demand(3, 3, 2)
    assert Demand.of([[0, 0, 0]], [[0.1, 0.2, 0.2, 0.2, 0.3]], [range(5)]) == Demand(4, 4, 5)
    with pytest.raises(UsageError, match="among 5 vertices"):
        Demand.of([[0, 1, 5]], weights, indices)


@pytest.mark.parametrize(
    ("demand", "caps", "blending", "palette", "reason"),
    [
        (Demand(2, 2, 2), card(2), "non-indexed", 2, "MaxVertexBlendMatrices is 2"),
        (Demand(2, 2, 2), card(1), "software", 256, "holds 1 bone, but one triangle has 2"),
        (Demand(30, 1, 1), card(0), "non-indexed", 1, "holds 1 bone"),
        (Demand(1, 1, 1), PROFILES["software"], "software", 256, "no hardware vertex processing"),
        (CREATURE, card(4), "software", 256, "MaxVertexBlendMatrixIndex is 0"),
        (CREATURE, card(4, 11), "indexed", 6, "halved for normals"),
        (CREATURE, card(4, 9), "software", 256, "holds 5 bones, but one triangle has 6"),
        (CREATURE._replace(normals=False), card(4, 9), "indexed", 10, "MaxVertexBlendMatrixIndex is 9"),
        (CREATURE, card(2, 255), "software", 256, "only 2 on a vertex"),
        (CREATURE, PROFILES["geforce3"], "shader", 26, "96 constants"),
        (CREATURE, card(vertex_shader_version=VS_1_1 - 1, max_vertex_shader_const=96), "software", 256, "no vs_1_1"),
        (CREATURE, card(vertex_shader_version=0xFFFE0300, max_vertex_shader_const=256), "shader", 79, "256 constants"),
        (Demand(40, 14, 6), "indexed", "indexed", 29, "at most 12 on a triangle; a vertex has 6 bones"),
    ],
)
def test_the_plan_and_its_reason(demand, caps, blending, palette, reason):
    plan = plan_blending(demand, caps)
    assert (plan.chosen.blending, plan.chosen.palette, plan.chosen.fits) == (blending, palette, True)
    assert reason in plan.reason


def test_dropping_influences_keeps_a_mesh_in_hardware_where_there_is_any_blending():
    chosen = plan_blending(CREATURE, card(2), drop_influences=True).chosen
    assert (chosen.blending, chosen.fits) == ("non-indexed", False)
    assert plan_blending(CREATURE, card(1), drop_influences=True).chosen.blending == "software"


def test_a_method_can_be_asked_for_only_if_it_works():
    assert plan_blending(Demand(9, 3, 2), PROFILES["geforce3"], blending="non-indexed").chosen.palette == 4
    with pytest.raises(OldbonesError, match="cannot use shader blending: the device has no vs_1_1"):
        plan_blending(CREATURE, PROFILES["geforce2"], blending="shader", drop_influences=True)
    with pytest.raises(UsageError, match="must be one of"):
        plan_blending(CREATURE, PROFILES["geforce2"], blending="fast")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_caps_are_read_as_a_caps_viewer_prints_them(tmp_path, encoding):
    given = {
        "base": "GeForce3",
        "VertexShaderVersion": 1.1,
        "VertexProcessingCaps": "0x3B",
        "max_vertex_shader_const": 192,
    }
    others = {
        "MaxActiveLights": 8,
        "PixelShaderVersion": 1.4,
        "TextureFilterCaps": 0,
        "MaxTextureRepeat": 8,
        "MaxVertexW": 1e10,
    }
    (path := tmp_path / "radeon.json").write_text(json.dumps(given | others), encoding)
    caps = read_caps(path)
    assert (caps.name, caps.max_vertex_shader_const, caps.max_simultaneous_textures) == ("radeon", 192, 4)
    assert caps.runs_shaders
    assert caps.reads_ubyte4


@pytest.mark.parametrize("name", PROFILES)
def test_a_profile_survives_json(tmp_path, name):
    (path := tmp_path / f"{name}.json").write_text(json.dumps(PROFILES[name].as_json()))
    assert read_caps(str(path)) == read_caps(name.upper())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"MaxVertexBlendMatrics": 4}', "is it MaxVertexBlendMatrices"),
        ('{"MaxVertexBlendMatrices": -1}', "whole number from 0 up"),
        ('{"MaxTextureBlendStages": true}', "whole number from 1 up"),
        ('{"base": "voodoo"}', "base must be one of"),
        ('{"name": "package"}', "no field of D3DCAPS8"),
        ("[4]", "one object"),
        ('{"DXT": 1', "is not JSON"),
        pytest.param("[" * 100_000, "is not JSON", id="deep"),
    ],
)
def test_faulty_caps_name_the_file_and_the_cause(tmp_path, text, message):
    (path := tmp_path / "card.json").write_text(text)
    with pytest.raises(OldbonesError, match=rf"card\.json: .*{message}") as caught:
        read_caps(path)
    assert not isinstance(caught.value, UsageError)


def test_an_unknown_profile_lists_the_known_ones():
    with pytest.raises(UsageError, match="geforce2, geforce3, indexed, software"):
        read_caps("voodoo")


def test_mutated_caps_are_read_or_refused(tmp_path):
    whole, dice, path = json.dumps(PROFILES["geforce3"].as_json()).encode(), random.Random(0), tmp_path / "c.json"
    outcomes = set()
    for _ in range(300):
        changed = bytearray(whole)
        changed[dice.randrange(len(whole))] = dice.choice(b'019-.e"{[,x\xff')
        path.write_bytes(changed)
        try:
            outcomes.add(plan_blending(CREATURE, read_caps(path)).chosen.fits)
        except OldbonesError:
            outcomes.add("refused")
    assert outcomes == {True, "refused"}
