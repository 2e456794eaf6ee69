"""No name inside a file reads from outside the places in docs/limits.md, or writes outside the output folder."""

import numpy as np
import PIL.Image
import pytest
from support.dbc_files import write_table
from support.m2 import simple
from support.mpq_files import write_archive, write_tree
from support.x_files import HEADER, mesh

import oldbones
from oldbones import OldbonesError, d3d
from oldbones.sample.blp import write_blp
from oldbones.sample.builder import Texture, build

BLP = write_blp(np.full((4, 4, 4), 255, np.uint8), "dxt1")
# With the links of `root`, each is a way from download/model to a file in private/, as a system would read it.
WAYS = ["../../private/{}", "..\\..\\private\\{}", "ROOT/private/{}", "C:ROOT/private/{}", "door/{}", "links/{}", "{}"]


@pytest.fixture
def root(tmp_path):
    home, private = tmp_path / "download/model", tmp_path / "private"
    write_tree(private, {"sizes.h": b"#define SIZE 12"})
    PIL.Image.new("RGB", (2, 2), "red").save(private / "photo.png")
    (home / "links").mkdir(parents=True)
    for name in ("photo.png", "sizes.h"):
        (home / "links" / name).symlink_to(private / name)
    for folder in (home / "door", home / "texture", home.parent / "textures", home.parent / "patch-2.mpq"):
        folder.symlink_to(private, target_is_directory=True)
    return tmp_path


def x_file(texture, name=""):
    material = f'Material {name} {{ 1;1;1;1;; 0; 0;0;0;; 0;0;0;; TextureFilename {{ "{texture}"; }} }}'
    members = f"MeshTextureCoords {{ 3; 0;0;, 0;1;, 1;0;; }} MeshMaterialList {{ 1; 1; 0;; {material} }}"
    return {"Model.x": (HEADER + mesh(members, name=name)).encode()}


def m2_file(texture, name="Model"):
    return build(simple(name=name, textures=[Texture(texture)]))


def files_below(folder):
    return {path for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("files", [x_file, m2_file])
def test_a_model_cannot_name_a_private_picture(root, files, way):
    files = files(way.format("photo.png").replace("ROOT", str(root)))
    path = write_tree(root / "download/model", files) / next(iter(files))
    for data in (None, root / "download"):
        assert oldbones.load(path, data=data).textures[0].source.image is None
    assert oldbones.load(path, data=root / "private").textures[0].source.image is not None


@pytest.mark.parametrize("way", WAYS)
def test_an_include_cannot_name_a_private_file(root, way):
    name = way.format("sizes.h").replace("ROOT", str(root))
    path = root / "download/model/main.vsh"
    path.write_text(f'vs_1_1\n#include "{name}"\nmov oPos, c[SIZE]')
    with pytest.raises(OldbonesError, match=r"sizes\.h"):
        d3d.read_shader(path)
    write_tree(path.parent, {"own/sizes.h": b"#define SIZE 12"})
    path.write_text('vs_1_1\n#include "own/sizes.h"\nmov oPos, c[SIZE]')
    assert "c12" in d3d.disassemble(d3d.read_shader(path))


@pytest.mark.parametrize("name", ["../../private/Model", "ROOT/private/Model", "model/door/Model"])
def test_a_table_cannot_name_a_model_outside_the_data(root, name):
    (root / "download/patch-2.mpq").unlink()
    write_tree(root / "private", m2_file("a.blp"))
    rows = [{"ID": 1, "Name": name.replace("ROOT", str(root))}]
    write_tree(root / "download", {"GameObjectDisplayInfo.dbc": write_table("GameObjectDisplayInfo", rows)})
    with pytest.raises(OldbonesError, match="was not found"):
        oldbones.load(object=1, data=root / "download")


def test_a_linked_archive_folder_still_gives_the_games_own_files(root):
    write_tree(root / "private", m2_file("a.blp") | {"a.blp": BLP})
    assert oldbones.load("Model.m2", data=root / "download").textures[0].source.image is not None


def test_a_link_in_a_folder_cannot_pass_a_private_picture_off_as_a_blp(root):
    write_tree(root, {"library/shared.blp": BLP})
    (root / "download/shared.blp").symlink_to(root / "library/shared.blp")
    (root / "download/photo.blp").symlink_to(root / "private/photo.png")
    report = oldbones.convert_all(root / "download", root / "out", "png")
    assert [path.name for path in (root / "out").glob("*.png")] == ["shared.png"]
    assert ["photo.blp: is a link" in warning.message for warning in report.warnings] == [True]


def test_an_archives_names_stay_in_the_output_folder(tmp_path):
    names = ["../../up.blp", "/rooted.blp", "C:/drive.blp", "a/.. /NUL.blp", "linked/through.blp"]
    archive = write_archive(tmp_path / "a.mpq", dict.fromkeys([*names, "up.blp", "rooted.blp", "drive.blp"], BLP))
    out = tmp_path / "deep/er/out"
    out.mkdir(parents=True)
    (out / "linked").symlink_to(tmp_path / "deep", target_is_directory=True)
    report = oldbones.convert_all("*.blp", out, reading={"data": archive})
    assert ["leads outside" in outcome.error for outcome in report.failures] == [True]
    written = {path.relative_to(out).as_posix() for path in files_below(tmp_path) if path.suffix == ".png"}
    assert written == {"up.png", "rooted.png", "drive.png", "a/.._/_NUL.png"}


@pytest.mark.parametrize("files", [x_file, m2_file])
def test_a_models_names_stay_in_the_output_folder(tmp_path, files):
    files = files("../../skin.blp", '"../../name"') | {"skin.blp": BLP}
    path = write_tree(tmp_path / "in", files) / next(iter(files))
    before, out = files_below(tmp_path), tmp_path / "deep/er/out"
    model = oldbones.load(path)
    assert len(oldbones.save(model, out / "a.obj")) == 3
    oldbones.port(model, out / "port", "geforce3")
    oldbones.extract(path, output=out / "copy")
    assert files_below(tmp_path) - before == files_below(out)


def test_a_link_at_an_outputs_name_is_not_written_through(root):
    path = write_tree(root / "in", m2_file("a.blp")) / "Model.m2"
    (root / "out.glb").symlink_to(root / "private/sizes.h")
    oldbones.save(oldbones.load(path), root / "out.glb")
    assert (root / "private/sizes.h").read_bytes() == b"#define SIZE 12"
