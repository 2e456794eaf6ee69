import runpy
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import PIL.Image
import pytest
from support.corpus import corpus_file

import oldbones
from oldbones.animate.fixed_function import process_vertices
from oldbones.d3d.fvf import FVF

EXAMPLE = Path(__file__).parents[2] / "examples" / "vertex_blend.py"
MIRROR = np.array([1, 1, -1])


def rotation_axis(axis, angle):
    """D3DXMatrixRotationAxis."""
    x, y, z = unit = axis / np.linalg.norm(axis)
    matrix = np.eye(4)
    matrix[:3, :3] = np.cos(angle) * np.eye(3) + (1 - np.cos(angle)) * np.outer(unit, unit)
    matrix[:3, :3] += np.sin(angle) * np.array([[0, z, -y], [-z, 0, x], [y, -x, 0]])
    return matrix


@pytest.mark.parametrize("name", ["plank.x", "mslogo.x"])
def test_it_moves_as_the_device_would_with_the_same_buffer_and_matrices(name):
    model = oldbones.load(EXAMPLE.with_name(name) if name == "plank.x" else corpus_file(name))
    rigged = runpy.run_path(EXAMPLE)["rigged"](model, seconds=2)
    positions, normals = (vectors * MIRROR for vectors in oldbones.pose(model))
    x = positions[:, :1]
    buffer = np.hstack([positions, 1 - np.sin(np.pi * (x - x.min()) / np.ptp(x)), normals], dtype=np.float32)
    for t in (0.4, 1.5):
        twist = rotation_axis(np.array([2 + np.sin(3.1 * t), 2 + np.sin(3.3 * t), np.sin(3.5 * t)]), np.sin(3 * t))
        wanted = process_vertices(buffer, FVF.XYZB1 | FVF.NORMAL, [np.eye(4), twist])
        found = oldbones.pose(rigged, 0, t)
        np.testing.assert_allclose(found.positions * MIRROR, wanted.positions, atol=1e-5 * np.ptp(x))
        np.testing.assert_allclose(found.normals * MIRROR, wanted.normals, atol=1e-4)


def test_a_mesh_with_no_width_stays_still():
    model = oldbones.load(EXAMPLE.with_name("plank.x"))
    flat = replace(model, mesh=replace(model.mesh, positions=model.mesh.positions * (0, 1, 1)))
    rigged = runpy.run_path(EXAMPLE)["rigged"](flat)
    np.testing.assert_allclose(oldbones.pose(rigged, 0, 0.5).positions, flat.mesh.positions, atol=1e-6)


def test_it_writes_an_animation(tmp_path):
    subprocess.run([sys.executable, EXAMPLE, "-o", tmp_path / "twist.gif"], check=True)
    with PIL.Image.open(tmp_path / "twist.gif") as film:
        assert film.n_frames > 40
