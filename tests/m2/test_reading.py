"""Built models of every version. M2's (x, y, z) is the model's (y, z, x)."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from support.m2 import CORNERS, busy, messages, read_built, read_files, simple, triangle

import oldbones
from oldbones.formats.m2.animation_names import animation_name
from oldbones.formats.m2.layouts import layouts_for
from oldbones.formats.m2.windows import within
from oldbones.model import Billboard, Channel, Ignore, Interpolation, Tracks
from oldbones.notices import Kind
from oldbones.sample.builder import RUN, STAND, Batch, Bone, Color, FileIds, Sequence, Texture, Track, build

FORMS = [(version, None) for version in (256, 257, 260, 263, 264, 265, 272)]
FORMS += [(272, FileIds()), (274, FileIds()), (274, FileIds(skeleton=77))]
each_form = pytest.mark.parametrize(("version", "ids"), FORMS)


@pytest.mark.parametrize(
    ("version", "sizes"), [(256, (324, 28, 68, 108, 32)), (260, (324, 28, 68, 112, 48)), (264, (304, 20, 64, 88, 48))]
)
def test_record_sizes(version, sizes):
    layouts = layouts_for(version)
    records = layouts.header, layouts.track, *(layouts.tables[name] for name in ("sequences", "bones", "sections"))
    assert tuple(record.itemsize for record in records) == sizes


@each_form
def test_shape(version, ids):
    model = read_built(busy(), version, ids)
    assert model.version == version
    assert model.mesh.positions[:3].tolist() == [[0, 0, 1], [2, 0, 0], [0, 3, 0]]
    assert model.mesh.triangles.tolist() == [[0, 1, 2], [3, 4, 5]]
    assert model.mesh.joints[3].tolist() == [2, 1]
    assert_allclose(model.mesh.weights[3], [191 / 255, 64 / 255])
    assert model.skeleton.names == ("", "Head", "")
    assert [vars(point) for point in model.attachments] == [{"id": 11, "name": "Helm", "bone": 1, "offset": (2, 5, 1)}]
    assert [(texture.repeat_u, texture.slot) for texture in model.textures] == [(True, 0), (False, 0), (True, 11)]
    assert_allclose(oldbones.pose(model).positions, model.mesh.positions, atol=1e-6)
    assert not messages(model)


@each_form
@pytest.mark.parametrize("clip", ["Run", "Walk"])
def test_motion(version, ids, clip):
    model = read_built(busy(), version, ids)
    positions = oldbones.pose(model, clip, 1.25).positions
    # The root has gone 2.5 forward. Bone 1 has turned a quarter about M2's (0, 1, 0), and its child has doubled.
    assert_allclose(positions[[0, 2]], [[0, 0, 3.5], [1, 3, 3.5]], atol=1e-3)
    assert_allclose(positions[5], [1, 3 * (64 + 2 * 191) / 255, 3.5], atol=1e-3)


@each_form
def test_material_tracks(version, ids):
    model = read_built(busy(), version, ids)
    run, material = model.animation("Run"), model.batches[0].material
    assert (material.tint, material.opacities) == (0, (0, 1))
    assert run.tracks(Channel.TINT).values.tolist() == [[0, 0, 1]]
    assert_allclose(run.tracks(Channel.OPACITY).values.ravel(), [0.5, 0.25, 1], atol=1e-4)
    scrolling = run.tracks(Channel.UV_TRANSLATION)
    assert (scrolling.periods.tolist(), scrolling.times.tolist()) == ([0.5], [0, 0.5])
    assert scrolling.values[1].tolist() == [1, 2, 0]
    assert model.rest.tracks(Channel.TINT).values.tolist() == [[1, 0.5, 0]]
    assert model.rest.tracks(Channel.ROTATION) is None


def test_a_colour_is_black_only_where_it_has_keys_for_other_sequences():
    colors = [Color(Track({0: {0: (1, 0, 0)}})), Color(None)]
    model = read_built(simple(colors=colors, sequences=[Sequence(STAND), Sequence(RUN)]))
    assert model.animation("Run").tracks(Channel.TINT).defaults.tolist() == [[0, 0, 0], [1, 1, 1]]


def test_tracks_need_the_bones_flag():
    model = read_built(simple(bones=[Bone(translation=(5, 0, 0), animated=False)]))
    assert_allclose(oldbones.pose(model, 0).positions, model.mesh.positions)


def test_steps():
    model = read_built(simple(bones=[Bone(translation=Track({0: {0: (0, 0, 0), 500: (0, 0, 1)}}, interpolation=0))]))
    assert [oldbones.pose(model, 0, time).positions[0, 1] for time in (0.49, 0.5)] == [0, 1]


def test_bone_flags():
    bones = [Bone(flags=0x7), *(Bone(0, flags=flags) for flags in (0x8, 0x10, 0x20, 0x40, 0x48, 0x1, 0x6))]
    skeleton = read_built(simple(bones=bones)).skeleton
    kinds = [Billboard.SPHERICAL, Billboard.KEEP_Z, Billboard.KEEP_X, Billboard.KEEP_Y, Billboard.NONE]
    assert skeleton.billboards[1:6].tolist() == kinds
    assert skeleton.ignores[[0, 6, 7]].tolist() == [0, Ignore.TRANSLATION, Ignore.SCALE | Ignore.ROTATION]


def test_clip_names_and_looping():
    sequences = [Sequence(0, variation=1), Sequence(0, once=True), Sequence(1, once=True), Sequence(9999), Sequence(0)]
    clips = read_built(simple(sequences=sequences)).animations
    assert [clip.name for clip in clips] == ["Stand_2", "Stand", "Death", "Animation9999", "Stand_1"]
    assert [clip.loops for clip in clips] == [True, True, False, True, True]
    assert [animation_name(number) for number in (69, 229, 234, 505)] == [
        "EmoteDance",
        "FlyStand",
        "FlyRun",
        "FlyCarried2H",
    ]


def test_a_missing_anim_warns_once_when_it_is_used():
    files = build(busy())
    del files["Model0005-00.anim"]
    model = read_files(files)
    assert [clip.missing_file for clip in model.animations] == [None, *["Model0005-00.anim"] * 2]
    oldbones.pose(model, "Stand")
    assert not messages(model)
    assert_allclose(oldbones.pose(model, "Run", 1.0).positions, model.mesh.positions, atol=1e-6)
    assert model.animation("Walk").tracks(Channel.SCALE).key_counts.tolist() == [0, 0, 2]
    assert model.animation("Run").tracks(Channel.TINT).values.tolist() == [[1, 0.5, 0]]
    [warning] = messages(model, Kind.MISSING)
    assert "Model0005-00.anim was not found in memory" in warning


def test_no_bones_and_no_sequences():
    model = read_built(simple(bones=[], sequences=[], weights=[0.5]))
    assert_allclose(oldbones.pose(model, model.idle).positions, model.mesh.positions)
    assert model.rest.tracks(Channel.OPACITY).values[0, 0] == pytest.approx(0.5, abs=1e-4)


def test_more_bones_than_a_byte_can_name():
    model = read_built(simple(bones=[Bone()] * 300, sections=[triangle(bones=[[299], [3], [257]])]))
    assert model.mesh.joints.ravel().tolist() == [299, 3, 257]


def test_more_indices_than_sixteen_bits_can_name():
    sections = [triangle(triangles=[(0, 1, 2)] * 15_000)] * 3
    assert [part.first_triangle for part in read_built(simple(sections=sections), 272).parts] == [0, 15_000, 30_000]


def shown(geosets, slots, more=()):
    """The last slot's texture is on geosets 200 to 299."""
    sections = [*(triangle(geoset=geoset) for geoset in geosets), *more]
    batches = [Batch(index, [(len(slots) - 1) * (geoset // 100 == 2)]) for index, geoset in enumerate(geosets)]
    model = read_built(simple(sections=sections, batches=batches, textures=[Texture(slot=slot) for slot in slots]))
    return [part.name for part in model.parts if part.visible]


def test_a_character_shows_one_hairstyle_and_no_armour():
    geosets = [0, 0, 3, 2, 401, 402, 701, 702, 802, 1301, 1302, 1502, 1703]
    assert shown(geosets, [1]) == ["Body", "Body_1", "Hair2", "Gloves1", "Ears2", "Trousers1"]


def test_a_character_has_its_nose_and_ears_but_no_beard():
    assert shown([101, 102, 103, 202, 203, 303], [1, 6]) == ["FacialA2", "FacialC3"]


def test_a_creature_shows_variants_that_are_in_different_places():
    assert shown([401], [11], [triangle(geoset=402, positions=np.add(CORNERS, (0, 0, 2.9)))]) == [
        "Geoset401",
        "Geoset402",
    ]


def test_a_creature_shows_one_variant_of_each_group():
    assert shown([0, 1, 2, 102, 101, 202, 203], [11]) == ["Body", "Geoset1", "Geoset2", "Geoset101", "Geoset202"]


@pytest.mark.parametrize(
    ("kind", "times", "kept_times", "kept_values"),
    [
        (Interpolation.LINEAR, [-3, -1, 3, 9], [0, 2], [0, 2]),
        (Interpolation.LINEAR, [-1, 0, 2, 3], [0, 2], [0, 2]),
        (Interpolation.STEP, [-3, -1, 1, 3], [0, 1], [-1, 1]),
        (Interpolation.LINEAR, [-5, -4], [0], [-4]),
        (Interpolation.LINEAR, [4, 5], [2], [4]),
        (Interpolation.STEP, [4, 5], [2], [4]),
    ],
)
def test_keys_outside_a_sequence_are_cut_away(kind, times, kept_times, kept_values):
    values = np.array(times)[:, None]
    whole = Tracks([0, 0, len(times), len(times)], times, values, [kind] * 3, [-1] * 3, np.zeros((3, 1)))
    tracks = within(whole, np.array([9.0, 2.0, 9.0]))
    assert (tracks.times.tolist(), tracks.values.ravel().tolist()) == (kept_times, kept_values)
