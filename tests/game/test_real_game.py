"""The corpus's goblin and hobgoblin, loose and packed."""

import numpy as np
import pytest
from support.corpus import CORPUS, need
from support.gltf import Glb, node_script, three_js, worst_stray
from support.mpq_files import write_archive, write_tree

from oldbones import load, pose, render
from oldbones.sample.blp import write_blp
from oldbones.saving import save

MOD, ITEMS = CORPUS / "m2/worgoblin/data/patch", CORPUS / "m2/mpq-stygian/Client"
WEAPONS = CORPUS / "m2/vjeux/assets"
HOBGOBLIN, GUARD, AXE, HELM = 32385, 36446, 39563, 1128
ARMED = {"race": "goblin", "face": 1, "hair_style": 3, "equipment": {"mainhand": AXE, "head": HELM}}
BLUE = write_blp(np.full((16, 16, 4), (0, 0, 255, 255), np.uint8))


@pytest.fixture
def loose():
    need(MOD.is_dir(), "the corpus")
    return [MOD, ITEMS, WEAPONS]


def files_of(root, *patterns):
    paths = (path for pattern in patterns for path in root.glob(pattern, case_sensitive=False) if path.is_file())
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in paths}


def picture(data, **keywords):
    return render(load(data=data, **keywords), size=128)


def blue_pixels(image):
    return ((image[..., 2] > 60) & (image[..., :2].max(axis=2) < 20)).sum()


def test_a_packed_game_gives_the_same_pixels_and_a_patch_overrides(loose, tmp_path):
    data = tmp_path / "game/Data"
    creature = files_of(MOD, "Creature/Hobgoblin/*")
    wrong = {name: BLUE for name in creature if name.endswith(".blp")}
    write_archive(data / "common.MPQ", creature | wrong | files_of(MOD, "Character/**/*", "Textures/**/*"), version=1)
    models = files_of(MOD, "Item/**/Helm_Plate_D_02_*") | files_of(WEAPONS, "Item/**/*")
    write_archive(data / "lichking.MPQ", models, listfile=False)
    write_archive(data / "enUS/locale-enUS.MPQ", files_of(MOD, "DBFilesClient/*"))
    (ITEMS / "Data/Patch-Z.mpq").copy(data / "Patch-Z.mpq")
    assert blue_pixels(picture(data.parent, creature=HOBGOBLIN)) > 1000
    write_archive(data / "patch-2.MPQ", {name: creature[name] for name in wrong})
    for keywords in ({"creature": HOBGOBLIN}, {"creature": GUARD}, {"item": AXE}, ARMED):
        packed = picture(data.parent, **keywords)
        assert packed[..., 3].mean() > 10
        np.testing.assert_array_equal(packed, picture(loose, **keywords))


def test_the_armed_goblin_in_a_picture_and_a_glb(loose, tmp_path):
    data = [write_tree(tmp_path / "built", {"Item/ObjectComponents/Head/Helm_Plate_D_02Silver.blp": BLUE}), *loose]
    goblin = load(data=data, **ARMED)
    image = render(goblin, size=128)
    assert blue_pixels(image[:64]) > 200
    assert blue_pixels(image[64:]) == 0
    for change in ({"face": 0}, {"hair_style": 1}, {"equipment": {}}):
        bareheaded = ARMED | {"equipment": {"mainhand": AXE}}
        assert (picture(data, **bareheaded) != picture(data, **bareheaded | change)).any()
    save(goblin, tmp_path / "goblin.glb", "Run")
    glb = Glb(tmp_path / "goblin.glb")
    assert {"Helm", "HandRight"} <= {node.get("name") for node in glb["nodes"]}
    assert {"Helm_Body", "HandRight_Body", "Hair4"} <= {mesh["name"] for mesh in glb["meshes"]}
    assert len(glb["images"]) >= 4
    with node_script("validate.mjs") as validate:
        assert validate(tmp_path / "goblin.glb") == []
    with three_js() as play:
        moments = [("Run", 0.0), ("Run", 0.4)]
        assert worst_stray(goblin, moments, play(tmp_path / "goblin.glb", moments)["poses"]) < 0.002


def test_the_axe_stays_in_the_fist(loose):
    goblin = load(data=loose, **ARMED)
    axe = np.unique(goblin.mesh.triangles[goblin.parts[-1].span])
    finger = goblin.mesh.joints[:, 0] == goblin.skeleton.names.index("MiddleFingerR")
    grip = axe[np.linalg.norm(load(item=AXE, data=loose).mesh.positions, axis=1)[axe - axe[0]].argmin()]
    hands = []
    for clip, time in (("Stand", 0), ("Run", 0.3), ("Attack1H", 0.4)):
        positions = pose(goblin, clip, time).positions
        hands.append(positions[finger].mean(axis=0))
        # The file keys the point apart from the hand, so the two are close but not rigid.
        assert np.linalg.norm(positions[grip] - hands[-1]) < 0.15
    assert np.ptp(hands, axis=0).max() > 1
