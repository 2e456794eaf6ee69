"""Bones, skins and clips, played by three.js."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support.gltf import worst_stray
from support.m2 import busy, read_built
from support.scenes import clip, material, model_of, sheet, skeleton, square, tracks

import oldbones
from oldbones.animate.transforms import compose, unit
from oldbones.model import Animation, Attachment, Channel, Ignore, Interpolation

STILL = (0, 0, 0, 1)


def turn(degrees, axis=(0, 0, 1)):
    return (*np.multiply(axis, np.sin(np.radians(degrees) / 2)), np.cos(np.radians(degrees) / 2))


def limb(*clips, bones=None):
    """A square for each bone."""
    bones = bones or skeleton([-1, 0], [(0, 0, 0), (1, 1, -1)])
    count = len(bones.joint_bones)
    model = model_of(*(sheet(material(), square(1 + joint)) for joint in range(count)), skeleton=bones)
    return replace(model, mesh=replace(model.mesh, joints=np.arange(count).repeat(4)[:, None]), animations=clips)


def bone_clip(moves=({}, {}), turns=({}, {}), scales=({}, {}), kind=Interpolation.LINEAR, period=-1, **fields):
    spin = Interpolation.STEP if kind is Interpolation.STEP else Interpolation.NLERP
    channels = {
        Channel.TRANSLATION: tracks(*moves, default=[(0, 0, 0), (1, 1, -1)], interpolation=kind, period=period),
        Channel.ROTATION: tracks(*turns, default=STILL, interpolation=spin, period=period),
        Channel.SCALE: tracks(*scales, default=(1, 1, 1)),
    }
    return clip(channels, **fields)


@pytest.fixture
def stray(export, play):
    """Exports a model and plays all of it. Gives the worst error, as a share of its size."""

    def call(model):
        shares = np.arange(0.0037, 1, 0.0371)
        moments = [(None, 0), *((each.name, each.duration * share) for each in model.animations for share in shares)]
        return worst_stray(model, moments, play(export(model).path, moments)["poses"])

    return call


@pytest.mark.parametrize("degrees", [30, 90, 179, 300])
def test_wide_turns_keep_the_clients_pace_and_way(stray, degrees):
    assert stray(limb(bone_clip(turns=({0: STILL, 1: turn(degrees)}, {})))) < 0.001


def test_no_clip_inherits_a_pose(stray):
    bent, moved = (
        bone_clip(turns=({}, {0: turn(90)}), name="A"),
        bone_clip(({0: (0, 0, 0), 1: (5, 0, 0)}, {}), name="B"),
    )
    assert stray(limb(bent, moved, Animation("C", 1.0, lambda channel: None))) < 1e-5


def test_a_global_loop_is_repeated_through_the_clip(export):
    glb = export(limb(bone_clip(({0: (0, 0, 0), 0.5: (4, 0, 0)}, {}), period=0.5, duration=1.25)))
    times, values = glb.channels()["bone_0", "translation"]
    np.testing.assert_allclose(times, [0, 0.5, 0.5, 1, 1, 1.25], atol=1e-6)
    assert values[:, 0].tolist() == [0, 4, 0, 4, 0, 2]


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    ticks=st.lists(st.integers(-3, 14), min_size=1, max_size=7).map(sorted),
    kind=st.sampled_from([Interpolation.STEP, Interpolation.LINEAR, Interpolation.HERMITE, Interpolation.BEZIER]),
    period=st.sampled_from([-1, 0, 0.3, 0.5, 2]),
    duration=st.sampled_from([0, 0.5, 1]),
)
def test_any_keys_play_as_ours(stray, ticks, kind, period, duration):
    """Keys may share a time, or lie outside the clip or the loop."""
    random = np.random.default_rng(len(ticks))
    still = bone_clip()
    moves = replace(
        tracks({}, {}, default=[(0, 0, 0), (1, 1, -1)], interpolation=kind, period=period),
        starts=[0, len(ticks), len(ticks)],
        times=np.divide(ticks, 10),
        values=random.random((len(ticks), 3)),
        tangents=random.random((len(ticks), 2, 3)) if kind > Interpolation.LINEAR else None,
    )
    channels = {channel: still.tracks(channel) for channel in Channel} | {Channel.TRANSLATION: moves}
    assert stray(limb(clip(channels, duration))) < (0.005 if kind > Interpolation.LINEAR else 1e-5)


@pytest.mark.parametrize("ignored", range(1, 8))
@pytest.mark.parametrize("kind", [Interpolation.LINEAR, Interpolation.STEP])
def test_parent_flags_are_baked(stray, ignored, kind):
    bones = skeleton([-1, 0], [(0, 0, 0), (1, 1, -1)], ignores=[0, Ignore(ignored)])
    moves, scales = ({0: (0, 0, 0), 0.6: (2, 0, 1)}, {}), ({0: (1, 1, 1), 1: (2, 2, 2)}, {})
    turns = {0: STILL, 0.5: turn(100), 1: turn(40, (1, 0, 0))}, {0: STILL, 1: turn(50, (0, 1, 0))}
    clips = bone_clip(moves, turns, scales, kind), bone_clip(turns=turns, kind=kind, duration=0.7, name="B")
    assert stray(limb(*clips, bones=bones)) < 0.002


def test_rest_matrices_may_shear_mirror_and_flatten(stray):
    bones, random = skeleton([-1, 0, 1, 0, 0]), np.random.default_rng(1)
    rest = compose(random.random((5, 3)), unit(random.normal(size=(5, 4))), np.ones((5, 3)))
    rest[1, 0, 1] += 0.7
    rest[3, :3, 0] *= -2
    rest[4, :3, 1] = 0
    assert stray(limb(bones=replace(bones, bone_to_parent=rest))) < 1e-5


def test_one_bone_may_be_bound_in_two_ways(export, stray):
    bones = skeleton([-1, 0], [(0, 0, 0), (1, 1, -1)])
    binds = compose(
        np.float32([(1, 0, 0), (0, 2, 0), (0, 0, 3)]), np.float32([STILL, turn(40), STILL]), np.ones((3, 3))
    )
    model = limb(
        bone_clip(turns=({}, {0: STILL, 1: turn(30)})), bones=replace(bones, joint_bones=[1, 1, -1], mesh_to_bone=binds)
    )
    assert stray(model) < 0.001
    assert len(export(model)["nodes"]) == 1 + 2 + 3  # the model, its bones and its parts: no helpers


def test_rigid_parts_need_no_skin(export):
    mirrored = skeleton([-1, 0])
    glb = export(limb(bones=replace(mirrored, bone_to_parent=[np.eye(4), np.diag([-1, 1, 1, 1])])))
    assert "skins" not in glb
    first, second = (glb.array(mesh["primitives"][0]["indices"])[:3, 0].tolist() for mesh in glb["meshes"])
    assert (first, second) == ([0, 1, 2], [2, 1, 0])


def test_eight_influences_are_kept_and_repeats_merged(export):
    model = model_of(sheet(material()), skeleton=skeleton([-1] * 9))
    weights, joints = np.tile(np.arange(10, 0, -1) / 55, (4, 1)), np.tile([0, 1, 2, 3, 4, 5, 6, 7, 8, 0], (4, 1))
    glb = export(model := replace(model, mesh=replace(model.mesh, weights=weights, joints=joints)))
    attributes = glb["meshes"][0]["primitives"][0]["attributes"]
    found = [np.hstack([glb.array(attributes[f"{name}_{set}"])[0] for set in (0, 1)]) for name in ("JOINTS", "WEIGHTS")]
    assert found[0].tolist() == list(range(8))
    np.testing.assert_allclose(found[1], np.divide([11, 9, 8, 7, 6, 5, 4, 3], 53), rtol=1e-6)
    assert "8 heaviest" in str(model.warnings)


def test_attachments_are_named_nodes(export):
    nodes = export(replace(limb(), attachments=(Attachment(11, "Helm", 1, (0, 2, 0)),)))["nodes"]
    point = nodes[nodes[2]["children"][0]]
    assert point == {"name": "attach_Helm", "translation": [0, 2, 0], "extras": {"attachment": 11}}


def test_aliases_and_external_keys(export, stray):
    model = read_built(busy())
    assert stray(model) < 0.002
    walk, run = export(model, ["walk", "Run"])["animations"]
    assert (walk["name"], run["name"]) == ("Walk", "Run")
    assert walk["samplers"] == run["samplers"]


def test_clips_without_their_files_are_left_out(export):
    model = limb(bone_clip(), bone_clip(name="Dance", missing_file="a.anim"))
    assert [each["name"] for each in export(model)["animations"]] == ["Stand"]
    assert "Dance" in str(model.warnings)
    with pytest.raises(oldbones.OldbonesError, match=r"Dance.*a\.anim"):
        export(model, "Dance")


def test_an_absurd_loop_is_refused_at_once(export):
    with pytest.raises(oldbones.OldbonesError, match="past the limit"):
        export(limb(bone_clip(({0: (0, 0, 0), 0.001: (4, 0, 0)}, {}), period=0.001, duration=4e6)))
