"""Meshes, frames and skins, against the row-vector arithmetic that Direct3D documents."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from support.x_files import POINTS, frame, mesh, numbers, read, said

import oldbones

FLIP = np.array([1, 1, -1])
SQUARE = [(0, 0, 0), (0, 1, 0), (1, 1, 0), (1, 0, 0)]  # clockwise, to a Direct3D camera that looks along +z


def affine(seed):
    matrix = np.eye(4)
    matrix[:, :3] = np.random.default_rng(seed).normal(size=(4, 3))
    return matrix


def moved(matrix, points=POINTS):
    return (np.column_stack([points, np.ones(len(points))]) @ matrix)[:, :3] * FLIP


def facings(model):
    corners = oldbones.pose(model).positions[model.mesh.triangles]
    return np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])


def weights(bone, by_vertex, offset):
    vertices, shares = ",".join(map(str, by_vertex)), numbers(by_vertex.values())
    return f'SkinWeights {{ "{bone}"; {len(by_vertex)}; {vertices}; {shares}; {numbers(offset.flat)};; }}'


def dwords(*floats):
    return ",".join(map(str, np.array(floats, np.float32).view(np.uint32)))


def test_frames_compose_child_first():
    model = read(frame("A", frame("B", mesh(), affine(1)), affine(2)))
    assert_allclose(oldbones.pose(model).positions, moved(affine(1) @ affine(2)), atol=1e-5)


def test_meshes_and_frames_are_placed_where_they_are_referred_to():
    parts = mesh(name="Leaf") + frame("Twig", "{ Leaf }", affine(1))
    model = read(parts + frame("A", "{ Twig }", affine(2)) + frame("B", "{ Twig }", affine(3)))
    expected = [moved(affine(1) @ affine(2)), moved(affine(1) @ affine(3))]
    assert_allclose(oldbones.pose(model).positions, np.concatenate(expected), atol=1e-5)


def test_a_matrix_by_reference():
    model = read(f"FrameTransformMatrix M {{ {numbers(affine(1).flat)} }}" + frame("A", "{ M }" + mesh()))
    assert_allclose(oldbones.pose(model).positions, moved(affine(1)), atol=1e-5)


def test_a_frame_inside_itself_is_placed_once():
    model = read(frame("Root", frame("A", frame("B", mesh() + "{ A }"))))
    assert len(model.mesh.triangles) == 1
    assert "which it lies inside" in said(model)


def test_a_clockwise_face_turns_to_the_viewer():
    model = read(mesh(points=SQUARE, faces=[range(4)]))
    assert_allclose(facings(model), [[0, 0, 1]] * 2)
    assert_allclose(model.mesh.normals, [[0, 0, 1]] * 4)


def test_missing_normals_follow_the_winding_on_the_screen_under_a_mirror():
    model = read(frame("Mirror", mesh(points=SQUARE, faces=[range(4)]), np.diag([-1, 1, 1, 1])))
    assert_allclose(oldbones.pose(model).normals, [facings(model)[0]] * 4, atol=1e-6)


def test_missing_normals_are_smooth_however_faces_are_cut():
    corner = [(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 1, 0)]
    model = read(mesh(points=corner, faces=[(0, 2, 4, 1), (0, 1, 3), (0, 3, 2)]))
    assert_allclose(model.mesh.normals[0], np.array([-1, -1, 1]) / np.sqrt(3), atol=1e-6)


def test_two_sides_that_share_positions_keep_their_own_normals():
    model = read(mesh(points=SQUARE, faces=[(0, 1, 2), (2, 1, 0)]))
    assert_allclose(model.mesh.normals[model.mesh.triangles][..., 2], [[1] * 3, [-1] * 3])


@given(st.lists(st.floats(0.2, 5), min_size=4, max_size=24), st.integers(0, 99))
def test_the_triangles_of_a_concave_polygon_cover_just_its_area(radii, seed):
    angles = np.linspace(0, 2 * np.pi, len(radii), endpoint=False)
    star = np.column_stack([np.cos(angles) * radii, np.sin(angles) * radii, np.zeros(len(radii))])
    turn, _ = np.linalg.qr(affine(seed)[:3, :3])
    model = read(mesh(points=star @ turn, faces=[range(len(star))]))
    area = np.dot(radii, np.roll(radii, 1)) * np.sin(angles[1]) / 2
    assert len(model.mesh.triangles) == len(star) - 2
    assert np.linalg.norm(facings(model), axis=1).sum() / 2 == pytest.approx(area, rel=1e-4)


def test_points_lines_and_unused_vertices_are_left_out():
    model = read(mesh(points=[(9, 9, 9), *POINTS], faces=[(0,), (0, 1), (1, 2, 3), ()]))
    assert_allclose(model.mesh.positions, POINTS * FLIP)
    assert "points or lines" in said(model)


def test_vertices_split_only_where_normals_differ_and_take_their_data_along():
    normals = "MeshNormals { 3; 0;0;-2;, 0;0;-2;, 0;1;0;; 2; 3;0,0,0;, 3;1,2,2;; }"
    uvs = "MeshTextureCoords { 4; 0;0;, 0;1;, 1;1;, 1;0;; }"
    skin = weights("B", {2: 1}, affine(1))
    model = read(frame("B") + mesh(normals + uvs + skin, SQUARE, [(0, 1, 2), (0, 2, 3)]))
    order = [0, 1, 2, 3, 2]
    assert_allclose(model.mesh.uvs[:, 0], np.array(SQUARE)[order, :2])
    assert_allclose(model.mesh.normals, [[0, 0, 1]] * 3 + [[0, 1, 0]] * 2)
    assert_allclose(oldbones.pose(model).positions[[2, 4]], moved(affine(1), [SQUARE[2]] * 2), atol=1e-5)


@pytest.mark.parametrize("body", ["1; 1;0;0;; 1; 3;0,0,7;;", "1; 1;0;0;; 0;", "9; 1;0;0;;", "1; 0;0;0;; 1; 3;0,0,0;;"])
def test_unfit_normals_are_worked_out_again(body):
    assert_allclose(read(mesh(f"MeshNormals {{ {body} }}", SQUARE)).mesh.normals, [[0, 0, 1]] * 3)


@given(st.integers(1, 9), st.integers(0, 99))
def test_any_number_of_weights(count, seed):
    shares = np.random.default_rng(seed).dirichlet(np.ones(count), 3).T
    bones = "".join(frame(f"B{bone}", matrix=affine(bone)) for bone in range(count))
    skin = "".join(weights(f"B{bone}", dict(enumerate(shares[bone])), affine(20 + bone)) for bone in range(count))
    model = read(frame("Root", bones + frame("Holder", mesh(skin), affine(50)), affine(40)))
    expected = sum(shares[b, :, None] * moved(affine(20 + b) @ affine(b) @ affine(40)) for b in range(count))
    assert_allclose(oldbones.pose(model).positions, expected, atol=1e-4)
    assert (np.diff(model.mesh.weights) <= 0).all()


def test_vertices_with_no_weight_or_no_bone_stay_with_their_frame():
    skin = weights("Gone", {0: 1}, affine(2)) + weights("A", {1: 0, 7: 1}, affine(3))
    model = read(frame("A", mesh(skin), affine(1)))
    assert_allclose(oldbones.pose(model).positions, moved(affine(1)), atol=1e-5)
    assert "no frame for 'Gone'" in said(model)
    assert "vertices that do not exist" in said(model)


def test_weights_are_scaled_to_one_and_find_a_frame_whose_name_was_made_fit():
    model = read(frame("Bip01_L", matrix=affine(1)) + mesh(weights("Bip01 L", {0: 0.5, 1: 2, 2: 1}, np.eye(4))))
    assert_allclose(oldbones.pose(model).positions, moved(affine(1)), atol=1e-5)
    assert "do not sum to 1" in said(model)


def test_vertex_colours_go_by_their_index():
    model = read(mesh("MeshVertexColors { 2; 2;1;0;0;0.5;;, 0;0;1;0;1;;; }"))
    assert model.mesh.colors.tolist() == [[0, 1, 0, 1], [1, 1, 1, 1], [1, 0, 0, 0.5]]


@pytest.mark.parametrize(("color", "kept"), [("1;1;1;1", None), ("0;0;0;0", None), ("1;0;0;0", [[1, 0, 0, 1]] * 3)])
def test_colours_that_were_never_painted_hide_nothing(color, kept):
    colors = read(mesh(f"MeshVertexColors {{ 3; 0;{color};;, 1;{color};;, 2;{color};;; }}")).mesh.colors
    assert (colors if colors is None else colors.tolist()) == kept


def test_decl_data():
    vertex = f"{dwords(9, 9, 9)},{dwords(0, 0.6, 0.8)},{dwords(0.25, -0.5)},{0x80FF0033},{dwords(3, 4)}"
    elements = "5; 2;0;6;0;, 2;0;3;0;, 1;0;5;0;, 4;0;10;0;, 1;0;5;1;;"  # tangent, normal, UV, colour, second UV
    found = read(mesh(f"DeclData {{ {elements} 33; {vertex},{vertex},{vertex}; }}")).mesh
    assert_allclose(found.normals, [[0, 0.6, -0.8]] * 3)
    assert_allclose(found.uvs, [[[0.25, -0.5], [3, 4]]] * 3)
    assert_allclose(found.colors * 255, [[0xFF, 0, 0x33, 0x80]] * 3, atol=1e-4)


@pytest.mark.parametrize("code", [0x100, 0x102])
def test_fvf_data_follows_the_mesh_s_own_coordinates(code):
    members = f"FVFData {{ {code}; 6; {dwords(1, 2, 3, 4, 5, 6)}; }} MeshTextureCoords {{ 3; 7;7;, 7;7;, 7;7;; }}"
    assert read(mesh(members)).mesh.uvs.tolist() == [[[7, 7], [1, 2]], [[7, 7], [3, 4]], [[7, 7], [5, 6]]]


@pytest.mark.parametrize(
    "member",
    ["FVFData { 256; 1; 0; }", "FVFData { 1; 0; }", "DeclData { 1; 99;0;5;0;; 0; }", "MeshVertexColors { 5; }"],
)
def test_unfit_vertex_data_is_left_out_with_a_warning(member):
    assert said(read(mesh(member))).startswith("skipped: test.x: line 2: ")
