"""Models and images that take the readers' less usual turns."""

import json

import numpy as np
import pytest
from support.effects import emitter, model_of
from support.m2 import busy, messages, read_built, read_files, simple, triangle
from support.x_files import clip, frame, keys, mesh, read, said

import oldbones
from fuzz.costly import copies, m2
from fuzz.image_seeds import dds_files
from oldbones import OldbonesError
from oldbones.formats.images import decode_image
from oldbones.model import Channel, Shape
from oldbones.sample.builder import Batch, Blueprint, FileIds, Texture, build

CHUNKED = build(busy(), 274, FileIds(skeleton=7))
ANIMATION = "Model0005-00.anim"


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (CHUNKED | {"Model.m2": CHUNKED["Model.m2"].replace(b"MD20", b"MD30")}, "starts with b'MD30', not MD20"),
        (CHUNKED | {"Model.skel": b"junk"}, "Model.skel: header: is not that of a .skel"),
        (CHUNKED | {ANIMATION: b"AFSA\0\0\0\0"}, "chunk AFSB: is absent"),
    ],
    ids=["inner magic", "skel", "anim"],
)
def test_faults_of_a_chunked_m2(files, message):
    with pytest.raises(OldbonesError, match=message):
        read_files(files).animation("Run").tracks(Channel.TRANSLATION)


def test_a_section_that_ends_inside_a_triangle_loses_only_that():
    model = read_files(m2(simple(sections=[triangle(triangles=[(0, 1, 2)] * 2)]), sections=(1, {"index_count": 5})))
    assert model.parts[0].triangle_count == 1
    assert "ends inside a triangle" in messages(model)[0]


def test_an_unknown_combiner_operation_is_named():
    model = read_built(simple(batches=[Batch(0, [0, 0], operations=[1, 9], blend=2)]))
    assert any("operation is unknown" in message for message in messages(model))


def test_a_model_without_vertices_needs_no_skin():
    model = read_files({"Model.m2": build(Blueprint(particles=[emitter()]))["Model.m2"]})
    assert (len(model.parts), len(model.effects.emitters)) == (0, 1)


def test_an_unknown_shape_of_emitter_is_a_plane():
    model = model_of(particles=[emitter(shape=9)])
    assert model.effects.emitters[0].shape is Shape.PLANE
    assert "shape 9" in messages(model)[0]


@pytest.mark.parametrize(("flags", "drawn", "warning"), [(0x10000000, 1, "three textures"), (0x100000, 0, "bend")])
def test_later_kinds_of_particle(flags, drawn, warning):
    model = model_of(272, particles=[emitter(flags=flags)])
    assert sum(len(each.materials) for each in model.effects.emitters) == drawn
    assert warning in messages(model)[0]


def test_textures_that_lead_to_one_file_share_its_image():
    files = build(simple(textures=[Texture("a.dds"), Texture("Old\\Path\\A.DDS")])) | {"a.dds": dds_files()[0]}
    first, second = read_files(files).textures
    assert first.image is second.image is not None


def test_a_dds_with_no_width():
    data = dds_files()[0]
    with pytest.raises(OldbonesError, match="size: is 0 by 8 texels"):
        decode_image(data[:16] + bytes(4) + data[20:], "a.dds")


@pytest.mark.parametrize(
    ("members", "warning"),
    [
        ("MeshVertexColors { 2; 0;1;0;0;1;, 7;0;1;0;1;; }", "vertices that do not exist"),
        (f"DeclData {{ 65; {'0;0;5;0;' * 65} 0; }}", "has 65 elements"),
        ("MeshTextureCoords { 2.5; }", "must be a whole number, not 2.5"),
    ],
    ids=["colours", "elements", "count"],
)
def test_what_does_not_fit_a_mesh_is_left_out(members, warning):
    assert warning in said(read(mesh(members)))


@pytest.mark.parametrize(
    ("members", "normal"),
    [("MeshNormals { 3; 0;1;0;, 0;1;0;, 0;1;0;; }", (0, 1, 0)), ("MeshNormals { 0; }", (6 / 7, 3 / 7, 2 / 7))],
)
def test_normals_without_faces(members, normal):
    np.testing.assert_allclose(np.abs(read(mesh(members)).mesh.normals), [normal] * 3, atol=1e-6)


def test_empty_objects_are_passed_over():
    model = read("Mesh { } Mesh { 0; }" + mesh("MeshTextureCoords { 0; }"))
    assert len(model.parts) == 1


def test_colours_that_all_have_an_alpha():
    material = "Material { 1;1;1;1;; 8; 0.25;0.25;0.25;1;; 0.5;0.5;0.5;1;; }"
    found = read(mesh(f"MeshMaterialList {{ 1; 1; 0;; {material} }}")).batches[0].material
    assert (found.specular, found.emissive) == ((0.25,) * 3, (0.5,) * 3)


def test_a_clip_moves_every_copy_of_a_frame():
    model = read(frame("A", mesh()) + copies("A", 1) + clip("A", keys(2, {0: (0, 0, 0), 5: (1, 0, 0)})))
    counts = model.animations[0].tracks(Channel.TRANSLATION).key_counts
    assert counts.tolist() == [2 * (name == "A") for name in model.skeleton.names] == [0, 2, 2]


def test_a_tick_past_32_bits():
    with pytest.raises(OldbonesError, match="does not fit in 32 bits"):
        read(frame("A", mesh()) + clip("A", keys(2, {1 << 33: (0, 0, 0)})))


def test_a_list_of_keys_that_ends_after_its_first_tick():
    with pytest.raises(OldbonesError, match="ends before the number of values"):
        read(frame("A", mesh()) + clip("A", "AnimationKey { 2; 1; 0; }"))


def test_the_hub_of_a_large_fan_has_a_vertex_for_each_normal():
    count = 40
    rim = [(np.cos(at / 7), np.sin(at / 7), 0) for at in range(count + 1)]
    listed = (
        "".join(f"{at};1;0;" for at in range(count))
        + f"{count};"
        + "".join(f"3;{at},{at},{at};" for at in range(count))
    )
    faces = [(0, at + 1, at + 2) for at in range(count)]
    made = read(mesh(f"MeshNormals {{ {count}; {listed} }}", [(0, 0, 0), *rim], faces)).mesh
    slopes = made.normals[made.triangles, 0] / made.normals[made.triangles, 1]
    np.testing.assert_allclose(slopes, np.arange(count).repeat(3).reshape(-1, 3), rtol=1e-5)


def test_a_long_text_in_an_effect_does_not_hide_its_texture():
    parameters = f'EffectParamString {{ "notes"; "{"a" * 9000}"; }} EffectParamString {{ "map"; "a.png"; }}'
    members = f'TextureFilename {{ ""; }} EffectInstance {{ "a.fx"; {parameters} }}'
    material = f"Material {{ 1;1;1;1;; 0; 0;0;0;; 0;0;0;; {members} }}"
    model = read(mesh(f"MeshTextureCoords {{ 3; 0;0; 0;1; 1;0; }} MeshMaterialList {{ 1; 1; 0; {material} }}"))
    assert [texture.name for texture in model.textures] == ["a.png"]


def test_a_tick_rate_past_64_bits_is_exported(tmp_path):
    model = read("AnimTicksPerSecond { 1e30; }" + frame("A", mesh()) + clip("A", keys(2, {0: (0, 0, 0), 5: (1, 1, 1)})))
    oldbones.save(model, tmp_path / "a.gltf")
    (animation,) = json.loads((tmp_path / "a.gltf").read_bytes())["animations"]
    assert animation["extras"]["ticks_per_second"] == pytest.approx(1e30)
