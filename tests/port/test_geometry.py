"""A port's buffers, blended as its manifest says, against `pose`."""

from dataclasses import replace

import numpy as np
import pytest
from support.corpus import corpus_file
from support.ports import assert_same_triangles, left_handed, manifest_of, posed_corners
from support.scenes import material, model_of, sheet, skeleton
from support.skins import cloth, random_matrices

import oldbones
from oldbones.animate.hierarchy import palettes, place_bones
from oldbones.animate.sampling import Times
from oldbones.d3d.caps import PROFILES
from oldbones.d3d.vs.bytecode import from_bytecode
from oldbones.d3d.vs.rules import check_shader
from oldbones.export.d3d8.porting import port
from oldbones.model import Blend, Coordinates, Mesh, Part, Stage
from oldbones.model.surfaces import surfaces


def joints_at(model, clip, time):
    clip = model.animation(clip)
    return left_handed(palettes(model.skeleton, place_bones(model.skeleton, clip, Times.playing(clip, time)))[0])


def corners_at(model, clip, time):
    parts = {surface.batch.part: surface.part for surface in surfaces(model)}.values()
    triangles = np.concatenate([model.mesh.triangles[part.span] for part in parts])
    return np.hstack(oldbones.pose(model, clip, time))[triangles]


def cloth_model(side, bones, influences, **surface):
    triangles, weights, indices, positions = cloth(side, bones, influences)
    normals = np.broadcast_to((0.6, 0, 0.8), positions.shape)
    mesh = Mesh(positions, normals, np.zeros((side**2, 2, 2)), weights, indices, triangles)
    rig = skeleton([-1] * bones)
    rig = replace(rig, bone_to_parent=random_matrices(np.random.default_rng(0), bones).mT)
    plain = model_of(sheet(material(**surface)))
    return replace(plain, mesh=mesh, skeleton=rig, parts=(Part("cloth", 0, len(triangles)),))


@pytest.mark.parametrize("profile", PROFILES)
@pytest.mark.parametrize(("name", "clip"), [("sample", "Fly"), ("tiny.x", 0), ("Hobgoblin.M2", "Run")])
def test_it_poses_as_the_model_does(scarab, name, clip, profile):
    model = oldbones.load(scarab if name == "sample" else corpus_file(name))
    done = port(model, None, profile, animation=clip)
    assert done.lost_weight == 0
    found = posed_corners(done.files, joints_at(model, clip, 0.3))
    assert_same_triangles(found, corners_at(model, clip, 0.3), normal_tolerance=0.01 if profile == "geforce3" else 1e-3)


@pytest.mark.parametrize(
    ("profile", "blending", "palette"),
    [
        ("geforce2", "software", 35),
        ("geforce3", "shader", 26),
        ("indexed", "indexed", 29),
        ("software", "software", 35),
    ],
)
def test_each_profile_blends_tiny_in_its_own_way(profile, blending, palette):
    manifest = manifest_of(port(oldbones.load(corpus_file("tiny.x")), None, profile).files)
    assert manifest["blending"] == blending
    assert manifest["palette_size"] <= palette
    assert (profile == "geforce2") == ("holds 2 bones, but one triangle has 4" in manifest["plan"]["reason"])


@pytest.mark.parametrize("ubyte4", [False, True])
def test_shaders_keep_normals_right_under_uneven_and_mirroring_bones(ubyte4):
    model = cloth_model(12, 70, influences=1)
    caps = replace(PROFILES["geforce3"], vertex_processing_caps=0 if ubyte4 else 0x80, max_vertex_shader_const=256)
    done = port(model, None, caps)
    assert_same_triangles(posed_corners(done.files, joints_at(model, None, 0)), corners_at(model, None, 0))
    types = {word >> 16 & 0xF for word in done.manifest.shaders[0].declaration if word & 0xF000001F == 0x40000002}
    assert types == {5 if ubyte4 else 4}


@pytest.mark.parametrize("influences", [1, 2, 3, 4])
@pytest.mark.parametrize("profile", ["geforce3", "indexed"])
def test_each_number_of_weights(profile, influences):
    model = cloth_model(14, 40, influences)
    found = posed_corners(port(model, None, profile).files, joints_at(model, None, 0))
    assert_same_triangles(found, corners_at(model, None, 0))


def test_the_longest_shader_fits():
    model = cloth_model(8, 12, influences=4)
    stages = Stage(None, transform=0), Stage(None, Coordinates.UV1, 0), Stage(None, Coordinates.SPHERE)
    batch = replace(model.batches[0], material=material("Guild", *stages))
    done = port(replace(model, batches=(batch,)), None, "geforce3")
    assert 100 < from_bytecode(done.files["shader0.vso"]).slots <= 128
    assert check_shader(from_bytecode(done.files["shader0.vso"])) == []


def test_blending_without_indices_uses_up_to_four_matrices():
    model = cloth_model(10, 4, influences=3)
    done = port(model, None, "geforce3", blending="non-indexed")
    assert [draw.vertex_blend for draw in done.manifest.parts[0].draws] == [3]
    assert_same_triangles(posed_corners(done.files, joints_at(model, None, 0)), corners_at(model, None, 0))


def test_a_mesh_past_sixteen_bits_is_cut_to_fit():
    model = cloth_model(260, 2, influences=1)
    done = port(model, None, "geforce2")
    draws = done.manifest.parts[0].draws
    assert max(buffer.vertex_count for buffer in done.manifest.vertex_buffers) <= 0xFFFF < 260**2
    assert max(draw.triangle_count for draw in draws) <= 0xFFFF
    np.testing.assert_allclose(
        posed_corners(done.files, joints_at(model, None, 0)), corners_at(model, None, 0), atol=1e-4
    )


def test_see_through_triangles_keep_their_order():
    model = cloth_model(12, 70, influences=2, blend=Blend.ALPHA, depth_write=False)
    done = port(model, None, "indexed")
    assert len(done.manifest.parts[0].draws) > 1
    np.testing.assert_allclose(
        posed_corners(done.files, joints_at(model, None, 0)), corners_at(model, None, 0), atol=1e-4
    )


def test_dropped_influences_are_reported_with_their_true_error():
    model = cloth_model(8, 5, influences=3)
    done = port(model, None, "geforce2", drop_influences=True)
    assert (done.manifest.blending, done.manifest.palette_size) == ("non-indexed", 2)
    at_rest, moved = (
        posed_corners(done.files, joints)[..., :3].reshape(-1, 3)
        for joints in (np.tile(np.eye(4), (5, 1, 1)), joints_at(model, None, 0))
    )
    vertices = np.linalg.norm(at_rest[:, None] - model.mesh.positions, axis=2).argmin(axis=1)
    error = np.linalg.norm(moved - oldbones.pose(model).positions[vertices], axis=1).max()
    assert done.largest_error == pytest.approx(error, rel=1e-4)
    assert any(f"{error:.3g} units" in notice.message for notice in model.warnings)
