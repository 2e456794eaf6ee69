"""The clock, the camera and the overlays, against values worked out by hand."""

from dataclasses import replace

import numpy as np
import pytest
from support.scenes import CAMERA, FULL_LIGHT, assert_color, clip, material, model_of, sheet, skeleton, square

from oldbones.animate.sampling import Times
from oldbones.rendering.cpu.renderer import CpuRenderer
from oldbones.rendering.scene import Scene
from oldbones.viewer.orbit import Orbit
from oldbones.viewer.overlays import Overlays
from oldbones.viewer.playback import Playback

STAND, WALK = clip({}, 2.0), clip({}, 1.0, "Walk", blend_time=0.2)


def test_the_old_clip_plays_on_as_it_fades():
    playback = Playback(STAND, time=0.5, speed=0.5)
    playback.choose(WALK)
    playback.advance(0.1)
    assert (playback.time, playback.fading) == (0.05, (STAND, 0.55, pytest.approx(0.75)))
    playback.advance(0.4)
    assert playback.fading is None


def test_global_sequences_run_on_through_a_change_of_clip_until_it_is_scrubbed():
    playback = Playback(STAND, time=2.5)
    playback.choose(clip({}, 1.0, loops=False))
    for step, position, clock in ((0.25, 0.25, 2.75), (1.5, 0, 4.25)):
        playback.advance(step)
        assert Times.playing(playback.timed_clip, playback.time) == (position, clock)
    playback.scrub(0.5)
    assert Times.playing(playback.timed_clip, playback.time) == (0.5, 0.5)


def test_nothing_fades_or_moves_while_paused():
    playback = Playback(STAND, playing=False)
    playback.choose(WALK)
    playback.advance(0.1)
    assert (playback.time, playback.fading) == (0, None)


def test_scrubbing_reaches_the_end_and_stepping_wraps():
    playback = Playback(STAND)
    playback.scrub(2.0)
    assert (playback.position, playback.playing) == (pytest.approx(2.0), False)
    playback.step(0.25)
    assert playback.position == pytest.approx(0.25)


def test_a_clip_that_plays_once_holds_its_end_and_then_starts_again():
    playback = Playback(clip({}, 1.0, loops=False))
    playback.advance(1.4)
    assert playback.position == 1
    playback.advance(0.2)
    assert playback.position == 0


@pytest.mark.parametrize("aspect", [0.5, 2])
def test_the_target_follows_a_pan(aspect):
    camera = Orbit((1, 2, 3), 7, yaw=40, pitch=25, zoom=2).panned(0.3, -0.1).camera(aspect)
    x, y, z, _ = camera.model_to_view @ (1, 2, 3, 1)
    np.testing.assert_allclose(camera.focal * np.array([x, y]) / -z / min(aspect, 1), (0.3, -0.1), atol=1e-5)


def overlaid(model, pixel=1 / 40, **overlays):
    scene = Scene(model)
    moment = scene.moment(model.idle, 0.0)
    frame = Overlays(**overlays).added_to(scene.draw_list(moment, CAMERA, FULL_LIGHT), model.skeleton, moment, pixel)
    return CpuRenderer().draw(frame, 40, 40, (0, 0, 0, 1))


BLACK = material(diffuse=(0, 0, 0, 1))


@pytest.mark.parametrize("depth", [1, 500])
def test_wires_are_as_wide_at_any_depth(depth):
    lit = overlaid(model_of(sheet(BLACK, square(depth, 0.5))), pixel=2 / 40, wireframe=True)[..., 2] > 0
    assert np.flatnonzero(lit[14, :20]).tolist() == [9, 10]


def test_wires_behind_a_surface_are_hidden():
    model = model_of(sheet(BLACK, square(2, 0.5)), sheet(BLACK, square(1, 2)))
    assert not overlaid(model, wireframe=True)[:15, :15, :3].any()


def test_bones_show_through_the_model_where_they_are():
    model = model_of(sheet(BLACK), skeleton=skeleton([-1, 0], [(-1, 1, -2), (1, 1, -2)]))
    picture = overlaid(model, bones=True)
    assert picture[10, 10:30, 0].min() > 100
    assert not picture[15:, :, :3].any()


@pytest.mark.parametrize(("bone", "color"), [(0, (1, 0.9, 0)), (1, (0, 0.8, 0.9)), (2, (0.1, 0.15, 0.6))])
def test_a_bones_weight_is_its_heat(bone, color):
    model = model_of(sheet(BLACK), skeleton=skeleton([-1, 0, 0]))
    mesh = replace(model.mesh, weights=[(0.75, 0.25)] * 4, joints=[(0, 1)] * 4)
    assert_color(overlaid(replace(model, mesh=mesh), weights=True, bone=bone), color)
