"""Coverage, clipping and texturing, against rays cast in float64."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support.scenes import CAMERA, assert_color, clip, draw, material, model_of, sheet, square, texture, tracks

from oldbones.model import Blend, Channel, Coordinates, Stage

pytestmark = pytest.mark.usefixtures("each_renderer")

SAMPLES = np.array([(3, 1), (7, 3), (1, 5), (5, 7)]) / 8  # Direct3D's standard pattern
CENTER = np.array([(0.5, 0.5)])


def cast_rays(corners, size, offsets):
    """For each pixel and offset: the weights of the three corners where its ray meets their plane, and the depth."""
    pixels = np.stack(np.meshgrid(np.arange(size), np.arange(size)), axis=-1)[:, :, None] + offsets
    x, y = np.moveaxis(2 * pixels / size - 1, -1, 0)
    weights = np.stack([x, -y, -np.ones_like(x)], axis=-1) @ np.linalg.inv(corners)
    depth = 1 / weights.sum(axis=-1)
    return weights * depth[..., None], depth


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(0, 10_000), st.sampled_from([1, 30, 3000]))
def test_coverage_of_any_triangle_even_one_behind_the_eye(seed, spread):
    corners = np.random.default_rng(seed).normal((0, 0, -1), (spread, spread, 1), (3, 3)).astype(np.float32)
    weights, depth = cast_rays(corners.astype(float), 70, SAMPLES)
    covered = ((weights >= 0).all(axis=-1) & (depth >= CAMERA.near)).mean(axis=-1)
    drawn = draw(model_of(sheet(material(two_sided=True), corners)), 70)[..., 0] / 255
    error = np.abs(drawn - covered)
    # Corners snap to 1/256 of a pixel, which may move an edge across a sample here and there.
    assert error.max() < 0.26
    assert (error > 0.01).sum() <= 6


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(0, 10_000))
def test_triangles_that_share_edges_cover_each_sample_once(seed):
    hub = (*np.random.default_rng(seed).integers(-128, 128, 2) / 256, -1)  # exactly on samples and their lines
    rim = square(1, 300)
    glow = material(diffuse=(0.4, 0.4, 0.4, 1), blend=Blend.ADD, depth_write=False)
    fan = [sheet(glow, [hub, rim[index - 1], rim[index]]) for index in range(4)]
    assert_color(draw(model_of(*fan), 64), [0.4] * 3, 0)


def test_the_nearer_surface_wins_at_each_sample():
    leaning = [(-1, -1, -1), (3, -3, -3), (3, 3, -3), (-1, 1, -1)]
    model = model_of(sheet(material(), leaning), sheet(material(diffuse=(0, 0, 0, 1)), square(1.9)))
    _, depth = cast_rays(np.array(leaning[:3], float), 50, SAMPLES)
    assert_color(draw(model, 50)[..., :1], (depth < 1.9).mean(axis=-1, keepdims=True))


def test_textures_are_perspective_correct_through_the_near_plane():
    corners = np.array([(-9, -1, 2), (9, -1, 2), (0, -1, -9)], float)
    uvs = np.array([(0.25, 0.25), (0.75, 0.25), (0.5, 0.75)])
    ramp = texture([[(0, 0, 0, 255), (255, 0, 0, 255)], [(0, 255, 0, 255), (255, 255, 0, 255)]])
    drawn = draw(model_of(sheet(material("Opaque", 0), corners, uvs), textures=(ramp,)), 64)
    weights, _ = cast_rays(corners, 64, CENTER)
    inside = (cast_rays(corners, 64, SAMPLES)[0] > 0.01).all(axis=(2, 3)) & (np.arange(64) > 32)[:, None]
    assert inside.sum() > 1000
    assert_color(drawn[inside], (2 * weights[:, :, 0] @ uvs - 0.5)[inside], 1.5)


STRIPES = [[(value, 0, 0, 255) for value in (0, 60, 120)]]


@pytest.mark.parametrize(("repeat", "reds"), [(True, [0, 60, 120] * 3), (False, [0, 0, 0, 0, 60, 120, 120, 120, 120])])
def test_wrap_and_clamp(repeat, reds):
    uvs = [(-1, 1), (2, 1), (2, 0), (-1, 0)]
    model = model_of(sheet(material("Opaque", 0), uvs=uvs), textures=(texture(STRIPES, repeat),))
    np.testing.assert_allclose(draw(model, 9)[4, :, 0], reds, atol=1)


@pytest.mark.parametrize(("repeat", "red"), [(True, 60), (False, 0)])
def test_filtering_across_the_border(repeat, red):
    model = model_of(sheet(material("Opaque", 0), uvs=[(0, 0)]), textures=(texture(STRIPES, repeat),))
    assert_color(draw(model), [red / 255])


@pytest.mark.parametrize(("repeats", "red"), [(1, 0), (2, 0), (4, 100), (2**2.5, 150), (8, 200), (500, 250)])
def test_mip_level_is_the_log_of_the_texels_in_a_pixel(repeats, red):
    sides = {8: 0, 4: 100, 2: 200, 1: 250}
    largest, *smaller = (np.full((side, side, 4), value) for side, value in sides.items())
    uvs = np.array([(0, 1), (1, 1), (1, 0), (0, 0)]) * repeats
    model = model_of(sheet(material("Opaque", 0), uvs=uvs), textures=(texture(largest, levels=smaller),))
    assert_color(draw(model, 16), [red / 255])


COORDINATES_AS_COLOR = texture([[(u, v, 0, 255) for u in range(256)] for v in range(256)], repeat=False)


def sampled_at(stage, corners=None, animations=(), **fields):
    model = model_of(sheet(material("Opaque", stage), corners, **fields), textures=(COORDINATES_AS_COLOR,))
    return (draw(replace(model, animations=animations), 4, camera=replace(CAMERA, focal=1e3))[2, 2, :2] + 0.5) / 256


@pytest.mark.parametrize(
    ("normal", "uv"), [((0, 0, 1), (0.5, 0.5)), ((0.6, 0, 0.8), (0.2, 0.5)), ((0, 0.6, 0.8), (0.5, 0.2))]
)
def test_sphere_map(normal, uv):
    np.testing.assert_allclose(sampled_at(Stage(0, Coordinates.SPHERE), square(1, 1e-3), normal=normal), uv, atol=0.005)


def test_second_uv_set():
    found = sampled_at(Stage(0, Coordinates.UV1), uvs=[(0.1, 0.2)], uvs1=[(0.7, 0.4)])
    np.testing.assert_allclose(found, (0.7, 0.4), atol=0.005)


def test_texture_transform_translates_then_scales_then_rotates_about_the_center():
    quarter_turn = (0, 0, 0.5**0.5, 0.5**0.5)
    channels = {
        Channel.UV_TRANSLATION: tracks({0: (0.1, 0, 0)}, default=(0, 0, 0)),
        Channel.UV_ROTATION: tracks({0: quarter_turn}, default=(0, 0, 0, 1)),
        Channel.UV_SCALE: tracks({0: (2, 0.5, 1)}, default=(1, 1, 1)),
    }
    # (0.55, 0.7) + t - c = (0.15, 0.2); scaled, (0.3, 0.1); turned, (-0.1, 0.3).
    found = sampled_at(Stage(0, transform=0), animations=(clip(channels),), uvs=[(0.55, 0.7)])
    np.testing.assert_allclose(found, (0.4, 0.8), atol=0.005)


def test_the_largest_picture():
    drawn = draw(model_of(sheet(material(), [(-9e3, -9e3, -1), (9e3, -9e3, -1), (0, 9e3, -1)])), (8192, 40))
    assert drawn.min() == 255


def test_absurd_vertices_draw_nothing_wrong_elsewhere():
    absurd = sheet(
        material("Opaque", 0), [(3e38, 0, -9), (0, 3e38, -9), (-3e38, -3e38, -9)], uvs=[(3e38, -3e38), (0, 1)]
    )
    model = model_of(absurd, sheet(material()), textures=(texture(STRIPES),))
    assert draw(model, 40).min() == 255


def test_many_layers_overflow_the_queue_in_order():
    glow = material(diffuse=(2 / 255, 0, 0, 1), blend=Blend.ADD, depth_write=False)
    assert_color(draw(model_of(*[sheet(glow)] * 50), 64), [100 / 255], 0)


def test_any_number_of_threads_gives_the_same_bytes():
    random = np.random.default_rng(5)
    noise = texture(random.integers(0, 256, (64, 64, 4)))
    sheets = [
        sheet(material("Mod", 0, blend=Blend(index % 8), two_sided=True), random.normal((0, 0, -2), 1, (3, 3)))
        for index in range(200)
    ]
    model = model_of(*sheets, textures=(noise,))
    alone = draw(model, (301, 203), threads=1)
    assert len(np.unique(alone)) > 200
    for threads in (2, 3, 8):
        np.testing.assert_array_equal(draw(model, (301, 203), threads=threads), alone)


def test_a_cut_out_has_a_smooth_edge():
    ramp = texture([[(255, 255, 255, 0), (255, 255, 255, 255)]], repeat=False)
    # Alpha rises from 0 to 1 across the 8 pixels, starting half a pixel early, so it passes 224/255 at x = 6.53.
    uvs = [(u + 0.5 / 16, 0) for u in (0.25, 0.75, 0.75, 0.25)]
    model = model_of(sheet(material("Mod", 0, blend=Blend.ALPHA_KEY), uvs=uvs), textures=(ramp,))
    assert_color(draw(model)[3, :, :1], np.array([0, 0, 0, 0, 0, 0, 0.5, 1])[:, None])
