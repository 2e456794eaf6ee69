import json
from math import radians, tan

import numpy as np
import PIL.Image
import pytest
from support import effects as e
from support.corpus import corpus_file, each_file
from support.effects import blueprint, emitter, model_of, ribbon
from support.m2 import messages, triangle, write_built

import oldbones
from oldbones.errors import OldbonesError, UsageError
from oldbones.rendering.lighting import Lighting
from oldbones.rendering.looping import closed
from oldbones.rendering.pictures import showing_best
from oldbones.rendering.staging import own_camera
from oldbones.sample.builder import STAND, WALK, Batch, Bone, Sequence, Track

HOLD = 158
SPARKS = emitter(rate=60, speed=1, latitude=1, longitude=3, sizes={0: (0.05, 0.05)}, alphas={0: 0, 0.5: 1, 1: 0})
# A square of side 2 that faces forward, and a camera 5 in front of it.
WALL = {
    "sections": [
        triangle(positions=[(0, -1, -1), (0, 1, -1), (0, 1, 1), (0, -1, 1)], triangles=[(0, 1, 2), (0, 2, 3)])
    ],
    "batches": [Batch()],
}
CAMERA = {"kind": -1, "field_of_view": 1.0, "eye_base": (5, 0, 0)}
TIPPED_FORWARD = (0, 0.5**0.5, 0, 0.5**0.5)  # a bone's up becomes the model's front


def covered(picture):
    return (picture[..., 3] > 16).mean()


def test_a_spell_is_caught_while_it_shows():
    flash = SPARKS | {"enabled": Track({0: {0: 0, 2000: 1, 2300: 0}})}
    model = model_of(particles=[flash])
    assert 2.2 < showing_best(model)[1] < 3.1
    assert covered(oldbones.render(model, size=64)) > 0.02


@pytest.mark.parametrize(("rate", "clip"), [(30, "Hold"), (0, "Stand")])
def test_a_spell_is_shown_holding_if_it_shows_then(rate, clip):
    rates = Track({0: {0: 60}, 1: {0: rate}})
    model = model_of(particles=[SPARKS | {"rate": rates}], sequences=[Sequence(STAND), Sequence(HOLD)])
    assert showing_best(model)[0].name == clip


def test_a_missile_flies():
    assert oldbones.load(corpus_file("Druid_Starsurge_Missile.M2")).idle.speed > 0


def test_far_flung_sparks_do_not_shrink_a_creature():
    fountain = SPARKS | {"speed": 100, "colors": {0: (255, 0, 0)}, "sizes": {0: (1, 1)}}
    model = model_of(**WALL, particles=[fountain], sequences=[Sequence(STAND), Sequence(WALK)])
    picture = oldbones.render(model, size=64, yaw=0, pitch=0)
    assert (picture[..., 1] > 100).mean() > 0.4
    assert ((picture[..., 0] > 100) & (picture[..., 1] < 50)).any()


@pytest.mark.parametrize("seconds", [None, 1.3])
def test_a_film_has_no_jump(seconds):
    model = model_of(particles=[SPARKS], sequences=[Sequence(duration=700)])
    frames = np.array(list(oldbones.film(model, size=64, seconds=seconds, fps=60).frames))[..., 3].astype(int)
    changes = np.abs(frames - np.roll(frames, 1, axis=0)).mean(axis=(1, 2))
    assert 0 < changes[0] < 1.3 * np.median(changes)


SWAYING = Bone(translation=Track.looping(0, {0: (0, 0, 0), 1500: (0, 3, 0), 3000: (0, 0, 0)}))


@pytest.mark.parametrize(("seconds", "heights"), [(2, [0, 1.5, 3, 1.5]), (7, [0, 3, 0, 3]), (0.5, [0, 0, 0, 0])])
def test_a_global_loop_fits_a_film_or_stands_still(seconds, heights):
    model = model_of(**WALL, bones=[SWAYING], loops=[3000])
    clip = closed(model.idle, seconds)
    moved = [oldbones.pose(model, clip, seconds * quarter / 4).positions[0, 0] + 1 for quarter in range(5)]
    assert moved == pytest.approx([*heights, 0], abs=1e-5)
    frames = np.array(list(oldbones.film(model, size=32, seconds=seconds, fps=20 / seconds).frames), int)
    changes = np.abs(frames - np.roll(frames, 1, axis=0)).mean(axis=(1, 2, 3))
    assert changes[0] <= 1.1 * changes[1:].max()


def test_a_film_lasts_as_long_as_something_happens():
    swaying = model_of(**WALL, bones=[SWAYING], loops=[3000], sequences=[Sequence(duration=200)])
    assert oldbones.film(swaying, size=8, fps=10).frame_count == 30
    flash = model_of(particles=[SPARKS | {"enabled": Track({0: {0: 1, 500: 0}})}])
    assert 15 < oldbones.film(flash, size=8, fps=10).frame_count < 20  # the last spark dies at 1.5 of 4 seconds


def test_a_clip_of_minutes_is_filmed_in_part():
    model = model_of(**WALL, sequences=[Sequence(duration=666_000)])
    assert oldbones.film(model, size=8).frame_count == 200
    assert any("--seconds" in message for message in messages(model))


def test_both_renderers_draw_the_same():
    from support.gpu import gpu_renderer

    gpu_renderer()
    model = model_of(
        **WALL, particles=[SPARKS | {"position": (1, 0, 0)}], ribbons=[ribbon(gravity=5, position=(2, 0, 0))]
    )
    cpu, gpu = (oldbones.render(model, size=96, background="black", device=device) for device in ("cpu", "gpu"))
    assert np.abs(cpu.astype(int) - gpu).mean() < 0.5


def test_the_command_can_leave_them_out_or_reseed_them(cli, tmp_path):
    path = write_built(tmp_path, blueprint(**WALL, particles=[SPARKS | {"position": (0, 0, 1)}]))
    (tmp_path / "bare").mkdir()
    bare = write_built(tmp_path / "bare", blueprint(**WALL))

    def picture(model, *options):
        assert cli("render", model, "-o", tmp_path / "out.png", "--size", "48", *options)[0] == 0
        return PIL.Image.open(tmp_path / "out.png").tobytes()

    assert (
        picture(path, "--no-effects") == picture(bare) != picture(path) == picture(path) != picture(path, "--seed", "1")
    )


@pytest.mark.parametrize("version", [256, 264, 272])
def test_a_scene_is_seen_through_its_camera(version):
    """At 4:3 the vertical field of view is 3/5 of the file's."""
    model = model_of(version, **WALL, cameras=[CAMERA | {"zoom": 1.0}])
    side = 120 * (1 / 5) / tan(0.3)
    for width in (160, 120):
        assert oldbones.render(model, size=(width, 120))[..., 3].sum() / 255 == pytest.approx(side**2, rel=0.01)
    for orbiting in ({"camera": "orbit"}, {"yaw": 35}):
        assert (oldbones.render(model, size=32, **orbiting) == oldbones.render(model_of(**WALL), size=32)).all()


def test_a_portrait_is_given_when_it_is_asked_for():
    model = model_of(**WALL, cameras=[CAMERA | {"kind": 1}, CAMERA | {"kind": 0, "field_of_view": 2**0.5}])
    assert oldbones.render(model, size=100, camera="Portrait")[..., 3].sum() / 255 == pytest.approx(
        (20 / tan(0.5)) ** 2, rel=0.01
    )
    assert covered(oldbones.render(model, size=100)) > 0.5
    with pytest.raises(OldbonesError, match=r"no camera 'scene': it has character \(0\), portrait \(1\), orbit"):
        oldbones.render(model, camera="scene")
    with pytest.raises(UsageError, match="cannot be given a yaw"):
        oldbones.render(model, camera=1, yaw=10)


@pytest.mark.parametrize(("interpolation", "height"), [(1, 4), (2, 3 / 8 * (1 + 2) + 8 / 8), (3, 4 + (1 - 2) / 8)])
def test_a_camera_moves_along_splines(interpolation, height):
    keys = {0: (0, 0, 0, 0, 0, 9, 0, 0, 1), 4000: (0, 0, 8, 0, 0, 2, 0, 0, 9)}
    model = model_of(cameras=[CAMERA | {"eye": Track({0: keys}, interpolation=interpolation)}])
    view = own_camera(model, 0, model.idle, 2.0, 1.0).model_to_view
    assert np.linalg.inv(view)[:3, 3] == pytest.approx([0, height, 5], abs=1e-4)
    assert view[:2, 3] == pytest.approx([0, 0], abs=1e-4)


def test_a_camera_rolls_clockwise():
    model = model_of(cameras=[CAMERA | {"roll": radians(90)}])
    assert own_camera(model, 0, model.idle, 0, 1).model_to_view[1, :3] == pytest.approx([1, 0, 0], abs=1e-6)


def wall_color(lights, **view):
    model = model_of(**WALL, cameras=[CAMERA], bones=[Bone(), Bone(rotation=TIPPED_FORWARD)], lights=lights)
    return oldbones.render(model, size=32, **view)[16, 16, :3] / 255


def test_directional_lights_replace_the_studios():
    sun = {
        "bone": 1,
        "diffuse_color": (1, 0.5, 0),
        "diffuse_level": 0.5,
        "ambient_color": (0, 0, 1),
        "ambient_level": 0.2,
    }
    assert wall_color([sun]) == pytest.approx([0.5, 0.25, 0.2], abs=0.01)
    assert wall_color([sun, sun | {"enabled": 0}]) == pytest.approx([0.5, 0.25, 0.2], abs=0.01)
    assert wall_color([sun], light=Lighting.studio(0.4, 0)) == pytest.approx([0.4] * 3, abs=0.01)


def test_a_point_light_falls_off():
    """Each corner is 3 from it, and faces it at a cosine of sqrt(7) / 3."""
    night = {"ambient_color": (0, 0.1, 0)}
    lamp = {"kind": 1, "position": (7**0.5, 0, 0), "diffuse_color": (1, 0, 0), "diffuse_level": 2}
    assert wall_color([night, lamp]) == pytest.approx([2 * 7**0.5 / 3 / (0.7 * 3 + 0.03 * 9), 0.1, 0], abs=0.01)


def test_info_lists_them(cli, tmp_path):
    rate = Track({0: {0: 5, 4000: 50}})
    plan = blueprint(**WALL, particles=[emitter(rate=rate)], ribbons=[ribbon()], lights=[{"kind": 1}], cameras=[CAMERA])
    path = write_built(tmp_path, plan)
    text = cli("info", path)[1]
    assert all(words in text for words in ("Particle emitters", "5 to 50", "Ribbons", "point", "scene"))
    facts = json.loads(cli("info", path, "--json")[1])
    assert facts["emitters"][0]["rate"] == {"times": [0, 4], "values": [5, 50]}
    assert (facts["ribbons"][0]["below"], facts["cameras"][0]["eye"]) == (2, [0, 0, 5])


@each_file("**/wow-spells/**/*.m2")
def test_every_spell_shows(path):
    model = oldbones.load(path)
    picture = oldbones.render(model, size=96)
    rows, columns = (picture[..., 3] > 5).nonzero()
    assert covered(picture) > 0.01
    assert max(np.ptp(rows), np.ptp(columns)) > 64
    assert not [message for message in messages(model) if "cannot be read" in message]


@pytest.mark.parametrize("name", ["UI_Orc.m2", "UI_NightElf.m2", "UI_Scourge.m2", "ui_worgen.m2"])
def test_a_login_scene_fills_the_picture(name):
    assert covered(oldbones.render(oldbones.load(corpus_file(name)), size=64)) > 0.95


def test_unlit_is_flag_one():
    dim = {"light": Lighting.studio(0.5, 0), "size": 16, "background": "black", "yaw": 0, "pitch": 0}
    lit, unlit = (
        oldbones.render(model_of(particles=[emitter(flags=e.HEAD | flag)]), **dim)[8, 8, 0] for flag in (0, 1)
    )
    assert (lit, unlit) == pytest.approx((128, 255), abs=1)
