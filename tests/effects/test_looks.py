from math import pi

import numpy as np
import pytest
from support import effects as e
from support.effects import emitter, model_of, particles_of, quads_of, ribbon
from support.m2 import messages, triangle

import oldbones
from oldbones.model import Blend
from oldbones.rendering.camera import Camera, orbit
from oldbones.rendering.lighting import Lighting
from oldbones.rendering.scene import Scene
from oldbones.sample.builder import Batch, Bone, Track

OBLONG = {0: (2, 1)}
FORWARD = Bone(translation=Track({0: {0: (0, 0, 0), 4000: (8, 0, 0)}}))  # 2 a second, along the model's Z
DRAWN = {"sections": [triangle()], "batches": [Batch(blend=Blend.ADD)]}


def quad(version=264, view=e.FROM_THE_FRONT, bones=None, **settings):
    """Of a particle three quarters through its life."""
    model = model_of(version, particles=[emitter(**settings)], bones=bones or [Bone()])
    [corners], [uvs], [colors] = quads_of(model, 1.25, view)
    return corners, uvs, colors[0]


@pytest.mark.parametrize("version", [264, 272])
def test_ramps(version):
    corners, _, color = quad(
        version,
        colors={0: (255, 0, 0), 0.5: (0, 255, 0), 1: (0, 0, 255)},
        alphas={0: 0, 0.25: 1, 0.5: 1, 1: 0.5},
        sizes={0: (0, 4), 1: (4, 0)},
    )
    assert color == pytest.approx([0, 0.5, 0.5, 0.75], abs=1e-3)
    assert corners == pytest.approx(np.array([(-3, 1, 0), (-3, -1, 0), (3, 1, 0), (3, -1, 0)]))


@pytest.mark.parametrize("version", [256, 260])
@pytest.mark.parametrize("header", [{"shape": 1}, {"shape": 0, "color_slot": 1}])
def test_the_three_stages_of_early_versions(version, header):
    stages = {"middle": 0.5, "colors": [(0, 0, 255, 0), (0, 255, 0, 255), (255, 0, 0, 51)], "sizes": (9, 1, 3)}
    corners, uvs, color = quad(
        version, **header, **stages, flags=0, rows=4, columns=4, head_cells=[(0, 3, 1), (4, 8, 1)]
    )
    assert color == pytest.approx([0, 0.5, 0.5, 0.6], abs=1e-3)
    assert corners[2] == pytest.approx([2, 2, 0])
    assert uvs[0] == pytest.approx([0.5, 0.25])  # the middle one of cells 4 to 8


def test_a_flipbook_counts_along_its_rows():
    _, uvs, _ = quad(rows=2, columns=4, head_cells={0: 0, 1: 7})
    assert uvs.tolist() == [[0.25, 0.5], [0.25, 1], [0.5, 0.5], [0.5, 1]]


def test_random_cells_sizes_and_twinkling():
    settings = {"rows": 2, "columns": 2, "size_variation": (0.5, 0), "twinkle_share": 0.25, "twinkle_scale": (2, 2)}
    found = particles_of(model_of(particles=[emitter(flags=e.HEAD | e.RANDOM_CELL, rate=4000, **settings)]), 1)
    assert np.bincount(found["head_cell"]) == pytest.approx([250] * 4, rel=0.2)
    assert (found["size"].min(), found["size"].max()) == pytest.approx((1, 3), abs=0.02)


def test_a_head_faces_the_camera():
    corners, _, _ = quad(view=orbit(90, 0), sizes=OBLONG)
    assert corners[2] == pytest.approx([0, 1, -2], abs=1e-6)


def test_spin_is_anticlockwise_and_the_first_angle_needs_it():
    assert quad(sizes=OBLONG, angle=pi / 4, spin=pi / 3)[0][2] == pytest.approx([-1, 2, 0], abs=1e-6)
    assert quad(sizes=OBLONG, angle=pi / 4)[0][2] == pytest.approx([2, 1, 0])


def test_a_flat_head_lies_on_the_ground():
    assert quad(flags=e.HEAD | e.FLAT, sizes=OBLONG, view=orbit(40, 30))[0][2] == pytest.approx([2, 0, -1])


def test_a_head_may_turn_along_its_velocity():
    corners, _, _ = quad(flags=e.HEAD | e.ALONG_VELOCITY, sizes=OBLONG, speed=4)
    assert corners[2] == pytest.approx([1, 3 - 2, 0])


@pytest.mark.parametrize(("flags", "width"), [(0, 2), (e.SIZED_BY_BONE, 6)])
def test_a_bones_scale_may_apply_to_sizes(flags, width):
    assert quad(flags=e.HEAD | flags, sizes=OBLONG, bones=[Bone(scale=(3, 3, 3))])[0][2, 0] == pytest.approx(width)


@pytest.mark.parametrize(("flags", "end"), [(0, 3 - 4 * 2), (e.TAIL_GROWS, 0)])
def test_a_tail_reaches_back_along_the_velocity(flags, end):
    corners, uvs, _ = quad(flags=e.TAIL | flags, sizes={0: (0.5, 0.5)}, speed=4, tail_length=2)
    assert corners == pytest.approx(np.array([(0.5, 3, 0), (-0.5, 3, 0), (0.5, end, 0), (-0.5, end, 0)]))
    assert uvs[:, 0].tolist() == [0, 0, 1, 1]


def test_sorted_particles_are_drawn_far_to_near():
    corners, _, _ = quads_of(model_of(particles=[emitter(flags=e.HEAD | e.SORTED, rate=50, length=5)]), 1)
    assert (np.diff(corners[:, 0, 2]) > 0).all()


@pytest.mark.parametrize("version", [256, 264])
def test_ribbon_edges(version):
    fading = Track({0: {0: 1, 4000: 0}})
    model = model_of(version, ribbons=[ribbon(gravity=-4, color=(1, 0.5, 0), alpha=fading)], bones=[FORWARD], **DRAWN)
    corners, uvs, colors = quads_of(model, 2.04)
    ages = np.array([0, 0.04, 0.14, 0.24, 0.34, 0.44, 0.5])
    for pair, own in ((slice(0, 2), ages[:-1]), (slice(2, 4), ages[1:])):
        expected = [[(x, -4 * age**2, 2 * (2.04 - age)) for x in (-2, 1)] for age in own]
        assert corners[:, pair] == pytest.approx(np.array(expected), abs=1e-4)
        assert uvs[:, pair] == pytest.approx(np.array([[(age / 0.5, v) for v in (0, 1)] for age in own]), abs=1e-5)
        assert colors[:, pair.start] == pytest.approx(
            np.array([(1, 0.5, 0, 1 - (2.04 - age) / 4) for age in own]), abs=1e-3
        )


def test_a_ribbon_keeps_the_height_and_the_gaps_that_it_was_laid_with():
    settings = ribbon(above=Track({0: {0: 0, 4000: 4}}), enabled=Track({0: {0: 1, 1750: 0}}), columns=2, cell=1)
    corners, uvs, _ = quads_of(model_of(ribbons=[settings], bones=[FORWARD], **DRAWN), 2.04)
    assert corners[:, 1, 0] == pytest.approx([1.7, 1.6], abs=1e-4)
    assert uvs[-1, 3] == pytest.approx([1, 1])
    assert uvs[0, 0] == pytest.approx([0.5 + 0.34, 0], abs=1e-5)


@pytest.mark.parametrize(
    ("flags", "order"), [(0, ["Emitter1", "Geoset", "Emitter0"]), (0x10, ["Emitter0", "Geoset", "Emitter1"])]
)
def test_they_are_sorted_with_the_batches(flags, order):
    near, far = emitter(position=(5, 0, 0), priority=-1), emitter(position=(-5, 0, 0), priority=1)
    glow = Batch(blend=Blend.ADD, material_flags=0x10)
    model = model_of(particles=[near, far], sections=[triangle()], batches=[glow], flags=flags)
    scene, view = Scene(model), np.eye(4, dtype=np.float32)
    view[2, 3] = -20
    frames = [
        scene.draw_list(scene.moment(model.idle, time), Camera(view, 1, 0.1), Lighting.studio()) for time in (1, 2)
    ]
    assert [draw.surface.part.name.replace(model.parts[0].name, "Geoset") for draw in frames[0].draws] == order
    assert [draw.surface for draw in frames[0].draws] == [draw.surface for draw in frames[1].draws]


@pytest.mark.parametrize(
    ("blend", "expected"), [(2, (114, 64, 32)), (3, (228, 128, 64)), (4, (164, 96, 48)), (5, (50, 16, 4))]
)
def test_blend_modes(blend, expected):
    model = model_of(particles=[emitter(blend=blend, colors={0: (128, 64, 32)}, alphas={0: 0.5})])
    picture = oldbones.render(model, time=1, size=32, yaw=0, pitch=0, background="rgb(100, 64, 32)")
    assert picture[16, 16, :3] == pytest.approx(expected, abs=1.5)


@pytest.mark.parametrize("blend", range(8))
def test_a_missing_texture_is_a_soft_dot(blend):
    model = model_of(texture=None, particles=[emitter(blend=blend, rows=4, columns=4, head_cells={0: 5})])
    alphas = oldbones.render(model, size=33, yaw=0, pitch=0)[16, :17, 3].astype(int)
    assert alphas[0] < 6
    assert alphas[-1] > 200
    assert 0 <= np.diff(alphas).min() <= np.diff(alphas).max() < 40
    assert any("a.blp was not found" in message for message in messages(model))
