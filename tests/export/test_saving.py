"""The formats, the options, the command, and bad input."""

import ctypes.util
import json
import subprocess
import sys
from base64 import b64decode
from dataclasses import replace

import numpy as np
import PIL.Image
import pytest
from support.corpus import need, worst_miss
from support.gltf import exported_vertices
from support.m2 import busy, read_files
from support.scenes import clip, material, model_of, sheet, square, texture, tracks

import oldbones
from oldbones.model import Blend, Channel
from oldbones.sample.builder import build

FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attributes", "<u2")])
CHECKS = texture([[(255, 0, 0, 255), (0, 255, 0, 0)]])
ROUNDS = 150
SUFFIXES = [".glb", ".gltf", ".obj", ".stl"]


def facets(path):
    return np.frombuffer(path.read_bytes(), FACET, offset=84)


def rows(path, keyword):
    return [line.split()[1:] for line in path.read_text("utf-8").splitlines() if line.split()[:1] == [keyword]]


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_the_same_input_gives_the_same_bytes(tmp_path, scarab, suffix):
    written = [
        oldbones.save(oldbones.load(scarab), tmp_path / f"{threads}/a{suffix}", threads=threads) for threads in (1, 3)
    ]
    assert [path.read_bytes() for path in written[0]] == [path.read_bytes() for path in written[1]]
    assert sorted(written[0]) == sorted((tmp_path / "1").iterdir())


def test_gltf_is_the_glb_as_one_text_file(tmp_path, scarab, export, validate):
    model = oldbones.load(scarab)
    (path,), glb = oldbones.save(model, tmp_path / "a.GLTF"), export(model)
    assert validate(path) == []
    text = json.loads(path.read_bytes())
    assert b64decode(text["buffers"][0].pop("uri").partition(",")[2]) == glb.buffer
    assert text == glb


def test_scale_applies_to_skinned_vertices(scarab, export, play):
    model = oldbones.load(scarab)
    (found,) = play(export(model, scale=100).path, [("Run", 0.2)])["poses"]
    np.testing.assert_allclose(
        found, oldbones.pose(model, "Run", 0.2).positions[exported_vertices(model)] * 100, atol=0.2
    )


def test_hidden_parts_are_left_out_unless_asked_for(export):
    model = model_of(sheet(material()), sheet(material()))
    model = replace(
        model, parts=(replace(model.parts[0], name="body"), replace(model.parts[1], name="hair", visible=False))
    )
    assert [mesh["name"] for mesh in export(model)["meshes"]] == ["body"]
    assert [mesh["name"] for mesh in export(model, all_parts=True)["meshes"]] == ["body", "hair"]


@pytest.mark.parametrize("clips", [(), (clip({}),)])
def test_a_model_with_no_triangles(tmp_path, export, clips):
    model = replace(model_of(sheet(material())), parts=(), batches=(), animations=clips)
    assert len(export(model).get("animations", ())) == len(clips)
    assert len(facets(*oldbones.save(model, tmp_path / "a.stl"))) == 0
    assert rows(oldbones.save(model, tmp_path / "a.obj")[-1], "f") == []


def test_stl_is_upright_and_has_each_solid_face_once(tmp_path):
    model = model_of(sheet(material(), square(2)), sheet(material(blend=Blend.ADD), square(1)))
    model = replace(model, batches=(*model.batches, replace(model.batches[0], layer=1)))
    found = facets(*oldbones.save(model, tmp_path / "a.stl", scale=10))
    assert found["normal"].tolist() == [[0, -1, 0]] * 2
    assert found["corners"][0].tolist() == [[-20, 20, -20], [20, 20, -20], [20, 20, 20]]


def test_the_rest_shape_of_a_spell_that_fades_in_is_not_empty(tmp_path):
    swell = {Channel.OPACITY: tracks({0: 0, 0.5: 1}, default=[1])}
    model = model_of(sheet(material(opacities=(0,))), animations=(clip(swell),), rest=clip(swell, 0.0))
    assert len(facets(*oldbones.save(model, tmp_path / "a.stl"))) == 2
    assert len(facets(*oldbones.save(model, tmp_path / "a.stl", "Stand", 0.0))) == 0


def test_obj_has_its_material_and_flipped_uvs(tmp_path):
    surface = material("Mod", 0, blend=Blend.ALPHA_KEY, diffuse=(1, 0.5, 0.25, 1), name="leaf")
    color, mask, library, path = oldbones.save(model_of(sheet(surface), textures=(CHECKS,)), tmp_path / "a.obj")
    assert np.float32(rows(path, "vt")).tolist() == [[0, 0], [1, 0], [1, 1], [0, 1]]
    assert rows(path, "f") == [["1/1/1", "2/2/2", "3/3/3"], ["1/1/1", "3/3/3", "4/4/4"]]
    assert rows(path, "usemtl") == rows(library, "newmtl") == [["0_leaf"]]
    assert (rows(library, "Kd"), rows(library, "map_Kd")) == ([["1", "0.5", "0.25"]], [[color.name]])
    np.testing.assert_array_equal(PIL.Image.open(color), CHECKS.image.pixels)
    assert np.asarray(PIL.Image.open(mask))[0].tolist() == [[255] * 4, [0] * 4]


def test_obj_keeps_what_a_stage_adds_as_its_emissive_map(tmp_path):
    dim = texture([[(0, 0, 40, 255), (0, 0, 90, 255)]])
    model = model_of(sheet(material("Opaque_AddNA", 0, 1)), textures=(CHECKS, dim))
    _, glow, library, _ = oldbones.save(model, tmp_path / "a.obj")
    assert (rows(library, "Ke"), rows(library, "map_Ke")) == ([["1", "1", "1"]], [[glow.name]])
    np.testing.assert_array_equal(PIL.Image.open(glow), dim.image.pixels)


def test_assimp_reads_a_posed_obj(tmp_path, scarab):
    need(library := ctypes.util.find_library("assimp"), "Assimp")
    model = oldbones.load(scarab)
    *_, path = oldbones.save(model, tmp_path / "a b.obj", "Fly", 0.3, scale=2)
    assimp = ctypes.CDLL(library)
    assimp.aiImportFile.restype = ctypes.c_void_p
    scene = ctypes.c_void_p(assimp.aiImportFile(bytes(path), 0))
    assert scene
    assert assimp.aiExportScene(scene, b"stlb", bytes(tmp_path / "b.stl"), 0) == 0
    wanted = oldbones.pose(model, "Fly", 0.3).positions[exported_vertices(model)] * 2
    assert worst_miss(wanted[::20], facets(tmp_path / "b.stl")["corners"].reshape(-1, 3)) < 1e-5


def test_names_stay_text(tmp_path, export):
    name = '../x"\\\nmtllib /etc/passwd\r\0\u2028é'
    model = model_of(sheet(material("Opaque", 0, name=name)), textures=(replace(CHECKS, name=name),))
    model = replace(
        model, name="\udcff", parts=(replace(model.parts[0], name=name),), animations=(clip({}, name=name),)
    )
    glb = export(model)
    assert {glb[kind][0]["name"] for kind in ("meshes", "materials", "animations", "images")} == {name}
    *others, library, path = oldbones.save(model, tmp_path / "out" / "a\nb.obj")
    assert rows(path, "mtllib") == [[library.name]]
    assert rows(library, "map_Kd") == [[other.name] for other in others]
    assert {other.parent for other in others} == {tmp_path / "out"}


def test_convert(cli, tmp_path, scarab, validate):
    target = tmp_path / "a.gltf"
    assert cli("convert", scarab, "-o", target, "--animation", "run", "--animation", "0", "--no-textures")[:2] == (
        0,
        "",
    )
    written = json.loads(target.read_bytes())
    assert [animation["name"] for animation in written["animations"]] == ["Run", "Stand"]
    assert "images" not in written
    assert validate(target) == []


def test_convert_a_texture(cli, tmp_path, scarab):
    source = min(scarab.parent.glob("*.blp"))
    assert cli("convert", source, "-o", tmp_path / "a.png", "--scale", 2)[0] == 2
    assert cli("convert", source, "-o", tmp_path / "a.png") == (0, "", "")
    np.testing.assert_array_equal(PIL.Image.open(tmp_path / "a.png"), oldbones.load_texture(source))


@pytest.mark.parametrize(
    ("status", "name", "options"),
    [
        (2, "a.fbx", ""),
        (2, "a.glb", "--time 1"),
        (2, "a.glb", "--scale 0"),
        (2, "a.stl", "--scale nan"),
        (2, "a.stl", "--time inf"),
        (2, "a.obj", "--animation Run --animation Fly"),
        (2, "a.glb", "--animation Run --no-animations"),
        (1, "a.glb", "--animation Swim"),
    ],
)
def test_wrong_calls_write_nothing(cli, tmp_path, scarab, status, name, options):
    found, _, said = cli("convert", scarab, "-o", tmp_path / name, *options.split())
    assert found == status
    assert said.startswith("error: ")
    assert said.count("\n") == 1
    assert not list(tmp_path.iterdir())


def test_a_texture_by_its_name_in_the_data(tmp_path, scarab):
    source = min(scarab.parent.glob("*.blp"))
    (written,) = oldbones.save_texture(source.stem.upper(), tmp_path / "a.png", data=scarab.parent)
    np.testing.assert_array_equal(PIL.Image.open(written), oldbones.load_texture(source))


def test_an_input_is_never_replaced(tmp_path):
    source = tmp_path / "a.png"
    PIL.Image.new("RGB", (2, 2)).save(source)
    with pytest.raises(oldbones.OldbonesError, match="is one of the inputs"):
        oldbones.save_texture(source, source)


@pytest.mark.parametrize("name", ["a.glb", "a.obj"])
def test_converting_an_m2_imports_no_numba(tmp_path, scarab, name):
    script = "import sys; from oldbones.cli.main import run; sys.exit(run(sys.argv[1:]) or 'numba' in sys.modules)"
    subprocess.run([sys.executable, "-c", script, "convert", scarab, "-o", tmp_path / name], check=True)


@pytest.mark.parametrize("version", [256, 264])
def test_damaged_models_give_valid_files_or_one_line(tmp_path, validate, version):
    files, random = build(busy(), version), np.random.default_rng(version)
    odd_words = np.append(np.float32([3e38, -3e38, 1e-38, -1, 0, 1e19]).view("<u4"), np.uint32([1, 2, 0x207, 70_000]))
    exported = 0
    for _ in range(ROUNDS):
        words = np.frombuffer(files["Model.m2"] + bytes(-len(files["Model.m2"]) % 4), "<u4").copy()
        words[random.integers(2, len(words), 4)] = random.choice(odd_words, 4)
        try:
            model = read_files(files | {"Model.m2": words.tobytes()})
            assert validate(*oldbones.save(model, tmp_path / "a.glb")) == []
            exported += 1
            for suffix in (".obj", ".stl"):
                oldbones.save(model, tmp_path / f"a{suffix}", time=0.1)
        except oldbones.OldbonesError as error:
            assert "\n" not in str(error)  # noqa: PT017
    assert exported > ROUNDS / 4
