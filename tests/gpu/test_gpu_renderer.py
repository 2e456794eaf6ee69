"""What the GPU renderer alone has to get right. The formulas are in tests/rendering, which runs on both renderers."""

import gc
import os
import subprocess
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from support.corpus import need
from support.gpu import gpu_renderer, mean_difference
from support.scenes import CAMERA, FULL_LIGHT, assert_color, material, model_of, sheet, square, texture

from oldbones.model import Blend, Combiner, Material, Stage, combiners
from oldbones.rendering.cpu.renderer import CpuRenderer
from oldbones.rendering.draw_list import Geometry
from oldbones.rendering.lighting import Light, Lighting
from oldbones.rendering.scene import Scene

BLACK = (0, 0, 0, 1)


@pytest.fixture
def gpu():
    return gpu_renderer()


def frame_of(model, lighting=FULL_LIGHT, camera=CAMERA):
    scene = Scene(model)
    return scene.draw_list(scene.moment(model.idle, 0.0), camera, lighting)


def with_mesh(frame, palette=None, **fields):
    mesh, own_palette = frame.geometries[0]
    return frame._replace(geometries=[Geometry(replace(mesh, **fields), own_palette if palette is None else palette)])


def clutter(seed, camera=CAMERA):
    random = np.random.default_rng(seed)
    blends = Blend.OPAQUE, Blend.ALPHA, Blend.ADD
    sheets = [
        sheet(material(diffuse=random.random(4), blend=blends[index % 3], two_sided=True), corners)
        for index, corners in enumerate(random.normal((0, 0, -2), 1, (12, 3, 3)))
    ]
    return frame_of(model_of(*sheets), camera=camera)


@pytest.mark.parametrize("influences", [1, 2, 4, 5, 64])
def test_every_influence_counts_in_a_palette_of_thousands(gpu, influences):
    random = np.random.default_rng(influences)
    palette = np.tile(np.eye(4, dtype=np.float32), (70_000, 1, 1))
    palette[:, :2, 3] = random.normal(0, 50, (len(palette), 2))
    weights, joints = random.dirichlet(np.ones(influences), 4), random.integers(0, len(palette), (4, influences))
    # Each corner starts as far from its place as its joints will move it.
    positions = square(1, 0.5) - (weights[..., None] * palette[joints, :3, 3]).sum(axis=1)
    frame = with_mesh(
        frame_of(model_of(sheet(material()))), palette, positions=positions, weights=weights, joints=joints
    )
    np.testing.assert_array_equal(gpu.draw(frame, 16, 16)[..., 3], np.pad(np.full((8, 8), 255), 4))


def test_normals_go_through_the_inverse_transpose(gpu):
    sun = Lighting((0, 0, 0), (Light((1, 1, 1), (0, 0, 1, 0)),))
    frame = frame_of(model_of(sheet(material(), normal=(0.8, 0, 0.6))), sun)
    stretched = with_mesh(frame, np.diag(np.float32([4, 1, 1, 1]))[None])
    assert_color(gpu.draw(stretched, 8, 8), [0.6 / np.hypot(0.8 / 4, 0.6)] * 3)


def test_a_new_combiner_of_four_stages_needs_no_shader_code(gpu):
    v, a, b, c, d = combiners.v, combiners.a, combiners.b, combiners.c, combiners.d
    combiner = Combiner("Test", v * a - 0.5 * b * c.alpha + d * (1 - a.alpha), v.alpha)
    texels = np.random.default_rng(2).integers(60, 200, (4, 4))
    model = model_of(sheet(Material(combiner, tuple(map(Stage, range(4))))), textures=tuple(map(texture, texels)))
    a, b, c, d = texels / 255
    assert_color(gpu.draw(frame_of(model), 8, 8), (a - 0.5 * b * c[3] + d * (1 - a[3]))[:3])


def test_each_geometry_has_its_own_mesh_and_palette(gpu):
    frame = frame_of(model_of(sheet(material(), square(1, 0.5), colors=[(1, 0, 0, 1)] * 4)))
    left, right = np.tile(np.eye(4, dtype=np.float32), (2, 1, 1, 1))
    left[0, 0, 3], right[0, 0, 3] = -0.5, 0.5
    geometries = with_mesh(frame, left).geometries + with_mesh(frame, right, colors=[(0, 1, 0, 1)] * 4).geometries
    both = frame._replace(geometries=geometries, draws=[frame.draws[0], frame.draws[0]._replace(geometry=1)])
    picture = gpu.draw(both, 8, 8)
    assert_color(picture[2:6, :4], (1, 0, 0))
    assert_color(picture[2:6, 4:], (0, 1, 0))


def spy_on(monkeypatch, owner, *names):
    calls = []
    for name in names:
        real = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *a, name=name, real=real, **k: calls.append(name) or real(*a, **k))
    return calls


def test_a_second_frame_sends_only_constants(gpu, monkeypatch):
    frame = frame_of(model_of(sheet(material("Opaque", 0)), textures=(texture((255, 0, 0, 255)),)))
    gpu.draw(frame, 8, 8)
    made = spy_on(monkeypatch, gpu.device, "create_buffer", "create_texture", "create_render_pipeline")
    recorded = spy_on(monkeypatch, gpu.device, "create_render_bundle_encoder", "create_bind_group")
    sent = spy_on(monkeypatch, gpu.device.queue, "write_buffer", "write_texture")
    assert_color(gpu.draw(frame._replace(lighting=Lighting((0.4, 0.4, 0.4))), 8, 8), (0.4, 0, 0))
    assert made == recorded == []
    assert sent == ["write_buffer"] * 3


def test_meshes_that_last_one_frame_share_a_buffer(gpu, monkeypatch):
    frame = frame_of(model_of(sheet(material())))
    gpu.draw(frame, 8, 8)
    made = spy_on(monkeypatch, gpu.device, "create_buffer")
    for red in np.linspace(0, 1, 20):
        assert_color(gpu.draw(with_mesh(frame, colors=[(red, 0, 0, 1)] * 4), 8, 8), (red, 0, 0))
    assert len(made) <= 1


def test_nothing_of_a_model_is_kept_alive(gpu):
    model = model_of(sheet(material("Opaque", 0)), textures=(texture((255, 0, 0, 255)),))
    gpu.draw(frame_of(model), 8, 8)
    references = weakref.ref(model.mesh), weakref.ref(model.textures[0].image)
    del model
    gc.collect()
    assert [reference() for reference in references] == [None, None]


def test_more_draws_and_lights_than_the_first_buffers_hold(gpu):
    glow = material(diffuse=(1 / 255, 0, 0, 1), blend=Blend.ADD, depth_write=False)
    suns = Lighting((0, 0, 0), (Light((1 / 400,) * 3, (0, 0, 1, 0)),) * 400)
    assert_color(gpu.draw(frame_of(model_of(*[sheet(glow)] * 200), suns), 4, 4, BLACK), (200 / 255, 0, 0), 0)


def test_a_frame_with_nothing_to_draw_is_its_background(gpu):
    frame = frame_of(model_of(sheet(material())))
    for draws in ([], [frame.draws[0]._replace(triangles=slice(0, 0))]):
        assert_color(gpu.draw(frame._replace(draws=draws), 3, 5, (1, 0.5, 0, 0.6)), (1, 0.5, 0, 0.6), 1.5)


@pytest.mark.parametrize("size", [(1, 1), (65, 33), (4101, 30), (30, 2051)])
def test_any_size_even_one_drawn_in_pieces(gpu, size):
    frame = clutter(3, replace(CAMERA, shift=(0.01, -0.2), focal=max(size[0] / size[1] / 4, 1)))
    picture = gpu.draw(frame, *size, (0.1, 0.2, 0.3, 0.5))
    assert picture.shape == (size[1], size[0], 4)
    assert mean_difference(picture, CpuRenderer().draw(frame, *size, (0.1, 0.2, 0.3, 0.5))) < 1


def test_drawn_larger_and_scaled_down(gpu):
    picture = type(gpu)(supersample=True).draw(frame_of(model_of(sheet(material(), square(1, 0.625)))), 8, 8)
    across = np.array([0, 0.5, 1, 1, 1, 1, 0.5, 0])
    assert_color(picture[..., 3:], np.outer(across, across)[..., None])


def test_threads_may_share_it(gpu):
    frames = [clutter(seed) for seed in range(8)]
    alone = [gpu.draw(frame, 32, 32) for frame in frames]
    with ThreadPoolExecutor(4) as pool:
        np.testing.assert_array_equal(list(pool.map(lambda frame: gpu.draw(frame, 32, 32), frames)), alone)


def failure_of(setup, **environment):
    script = f"""{setup}
import oldbones
try:
    from oldbones.rendering.gpu.renderer import GpuRenderer
    GpuRenderer()
except oldbones.OldbonesError as error:
    print(error)
"""
    done = subprocess.run([sys.executable, "-c", script], env=os.environ | environment, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_cut_outs_are_drawn_through_opengl_too(gpu):
    import wgpu

    need(any("OpenGL" in adapter.summary for adapter in wgpu.gpu.enumerate_adapters_sync()), "an OpenGL adapter")
    test = Path(__file__).parents[1] / "rendering" / "test_materials.py"
    command = [sys.executable, "-m", "pytest", test, "-k", "gpu and (alpha_key or blend_mode)"]
    done = subprocess.run(
        command, env=os.environ | {"WGPUPY_WGPU_ADAPTER_NAME": "OpenGL"}, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout


def test_without_the_extra_the_error_says_what_to_install():
    assert "pip install 'oldbones[gpu]'" in failure_of("import sys; sys.modules['wgpu'] = None")


@pytest.mark.skipif(sys.platform != "linux", reason="only there can the drivers be hidden")
@pytest.mark.usefixtures("gpu")
def test_without_an_adapter_the_error_says_what_to_install():
    hidden = dict.fromkeys(("VK_ICD_FILENAMES", "VK_DRIVER_FILES", "__EGL_VENDOR_LIBRARY_FILENAMES"), os.devnull)
    assert "mesa-vulkan-drivers" in failure_of("", **hidden)
