"""Materials, and the textures that they name."""

import io

import numpy as np
import PIL.Image
import pytest
from support.mpq_files import write_tree
from support.x_files import ARM, HEADER, material, mesh, painted, read, said

import oldbones
from oldbones.files.source import Memory
from oldbones.model import Blend, Coordinates
from oldbones.model.surfaces import surfaces

RED, GREEN, BLUE = (1, 0, 0, 1), (0, 1, 0, 1), (0, 0, 1, 1)


def materials(model):
    return [batch.material for batch in model.batches]


def picture(color, kind="PNG"):
    PIL.Image.new("RGB", (4, 4), color).save(out := io.BytesIO(), kind)
    return out.getvalue()


def test_every_member_by_reference_and_by_value():
    sleeve, hand = materials(read(ARM))
    assert (sleeve.name, sleeve.diffuse, sleeve.specular_power) == ("Sleeve", (0.5, 0.25, 1, 1), 8)
    assert (sleeve.specular, sleeve.emissive, sleeve.combiner.name) == ((0.125,) * 3, (0, 0, 0.25), "Mod")
    assert (hand.diffuse, hand.combiner.name, hand.blend) == ((1, 0.75, 0.5, 0.5), "Diffuse", Blend.ALPHA)


@pytest.mark.parametrize(
    ("choices", "by_face"),
    [("3; 1,0,1", [GREEN, RED, GREEN]), ("1; 1", [GREEN] * 3), ("2; 0,1", [RED, GREEN, GREEN]), ("0", [RED] * 3)],
)
def test_each_face_gets_its_material(choices, by_face):
    points = [(face, x, y) for face in range(3) for x, y in ((0, 0), (0, 1), (1, 1), (1, 0))]
    listing = f"MeshMaterialList {{ 2; {choices};; {material(color=RED)} {material(color=GREEN)} }}"
    model = read(mesh(listing, points, [(0, 1, 2), (4, 5, 6, 7), (8, 9, 10)]))
    for batch in model.batches:
        faces = model.mesh.positions[model.mesh.triangles[model.parts[batch.part].span], 0]
        assert {by_face[int(face)] for face in faces.flat} == {batch.material.diffuse}
    assert sum(part.triangle_count for part in model.parts) == 4


def test_a_reference_means_the_last_material_of_its_name_so_far():
    text = painted("{ M }") + "".join(material(color=color, name="M") + painted("{ M }") for color in (RED, BLUE))
    assert [found.diffuse for found in materials(read(text))] == [RED, RED, BLUE]


def test_a_material_that_is_not_there():
    model = read(painted("{ Gone }", material(color=RED)))
    assert materials(model)[1].diffuse == RED
    assert "there is no material 'Gone'" in said(model)


def test_a_face_that_chooses_a_material_past_the_last():
    model = read(painted(material(color=RED), material(color=BLUE)).replace("0,1;;", "1,7;;"))
    assert [found.diffuse for found in materials(model)] == [BLUE, (0.8, 0.8, 0.8, 1)]
    assert "face 1 uses material 7 of 2" in said(model)


def test_a_list_that_lacks_a_count_is_reported():
    model = read(painted(material(), material()).replace("2; 2; 0,1;;", "2; 0,1;;"))
    assert "chooses materials for 1 of 2 faces" in said(model)


@pytest.mark.parametrize(("alpha", "two_sided"), [(1, False), (0.999, True), (0.99, False)])
def test_an_alpha_just_under_one_shows_both_sides(alpha, two_sided):
    assert materials(read(painted(material(color=(1, 1, 1, alpha))) * 2))[0].two_sided == two_sided


def test_an_alpha_of_zero_is_kept_only_beside_other_alphas():
    clear = material(color=(1, 0, 0, 0))
    assert materials(read(painted(clear)))[0].blend is Blend.OPAQUE
    assert materials(read(painted(clear, material())))[0].diffuse[3] == 0


def test_black_does_not_hide_a_texture():
    assert materials(read(painted(material("a.png", (0, 0, 0, 1)))))[0].diffuse == (1, 1, 1, 1)


def test_only_images_that_can_have_alpha_blend():
    model = read(painted(material("a.JPG"), material("b.png")))
    assert [(batch.material.blend, batch.transparent) for batch in model.batches] == [(0, False), (Blend.ALPHA, True)]
    assert model.parts[1].sort_center == (0.5, 1, -1.5)


def test_only_a_lone_sheet_is_two_sided():
    assert materials(read(mesh()))[0].two_sided
    assert not materials(read(mesh(faces=[(0, 1, 2), (2, 1, 0)])))[0].two_sided


@pytest.mark.parametrize("kind", ["BMP", "DDS", "TGA", "PNG", "JPEG", "PPM"])
def test_each_kind_of_image_by_a_path_from_the_author_s_disk(kind, tmp_path):
    (tmp_path / f"wood.{kind.lower()}").write_bytes(picture((200, 100, 0), kind))
    (tmp_path / "a.x").write_text(HEADER + painted(material(f"D:\\\\My Art\\\\#1\\\\WOOD.{kind}")))
    pixels = oldbones.load(tmp_path / "a.x").textures[0].image.pixels
    np.testing.assert_allclose(pixels[0, 0], [200, 100, 0, 255], atol=3)


def test_an_image_that_was_converted_is_found():
    model = read(painted(material("maps\\wood.bmp"), material("MAPS/Wood.bmp")), {"wood.dds": b""})
    assert [texture.source.origin for texture in model.textures] == ["wood.dds"]
    assert "guessed: texture maps\\wood.bmp was not found" in said(model)


@pytest.mark.parametrize(("suffix", "combiner"), [("sph", "Mod_Opaque"), ("spa", "Mod_AddNA")])
def test_sphere_maps(suffix, combiner):
    model = read(painted(material(f"hair.bmp*shine.{suffix}")))
    assert [texture.name for texture in model.textures] == ["hair.bmp", f"shine.{suffix}"]
    assert materials(model)[0].combiner.name == combiner
    assert [stage.coordinates for stage in materials(model)[0].stages] == [Coordinates.UV0, Coordinates.SPHERE]


def test_an_effect_s_colour_map():
    parameters = 'EffectParamString { "NormalMap"; "n.dds"; } EffectParamString { "g_txScene"; "d.dds"; }'
    model = read(painted(material().removesuffix("}") + f'EffectInstance {{ "a.fx"; {parameters} }} }}'))
    assert [texture.name for texture in model.textures] == ["d.dds"]


def test_given_images_replace_textures_and_dress_materials_that_name_none():
    one, two = map(Memory({"one.png": b"", "two.png": b""}).find, ("one.png", "two.png"))
    text = painted(material("maps\\a.jpg"), material())
    assert [texture.source.origin for texture in read(text, skins=[one, two]).textures] == ["one.png", "two.png"]
    named = read(text, textures={"A.JPG": two, "nothing.png": one})
    assert [texture.source.origin for texture in named.textures] == ["two.png"]
    assert "one.png is not used" in said(named)


@pytest.mark.parametrize(("edge", "blend"), [(0, Blend.ALPHA_KEY), (128, Blend.ALPHA)])
def test_hard_edges_are_cut_out_and_soft_ones_blend(edge, blend):
    leaf = np.full((4, 4, 4), 255, np.uint8)
    leaf[:2, :, 3] = edge
    PIL.Image.fromarray(leaf).save(out := io.BytesIO(), "PNG")
    [surface] = surfaces(read(painted(material("leaf.png")), {"leaf.png": out.getvalue()}))
    assert (surface.material.blend, surface.batch.transparent) == (blend, blend is Blend.ALPHA)


@pytest.mark.parametrize(("folder", "count"), [("textures", 1), ("models", 0)])
def test_a_namesake_is_a_skin_only_in_a_textures_folder(folder, count, tmp_path):
    write_tree(
        tmp_path, {"models/sheep.x": (HEADER + painted(material())).encode(), f"{folder}/sheep.png": picture("red")}
    )
    model = oldbones.load(tmp_path / "models/sheep.x")
    assert len(model.textures) == said(model).count("sheep.png is used") == count


def test_an_image_that_the_caller_names_must_be_readable():
    model = read(ARM, skins=[Memory({"typo.png": b"junk"}).find("typo.png")])
    with pytest.raises(oldbones.OldbonesError, match=r"typo\.png: is not an image"):
        oldbones.render(model, size=8)
