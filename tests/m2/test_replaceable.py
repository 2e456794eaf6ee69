"""Choosing skins by name, and the caller's overrides."""

import PIL.Image
import pytest
from support.m2 import messages, read_files, simple, write_built

import oldbones
from oldbones.files.finder import Finder
from oldbones.files.source import Memory
from oldbones.formats.m2.replaceable import skin_sets
from oldbones.notices import Kind
from oldbones.sample.builder import Texture, build


def sets(model, slots, names, fixed=()):
    files = [name if "." in name else f"{name}.blp" for name in names.split()]
    source = Memory({f"Race/Here/{name}".replace("Here/../", ""): b"" for name in [f"{model}.m2", *files]})
    textures = [*(Texture(slot=slot) for slot in slots), *map(Texture, fixed)]
    found = skin_sets(model, textures, Finder.inside(source, f"Race/Here/{model}.m2"))
    return [" ".join(choice[slot].name[:-4] for slot in slots if slot in choice) for choice in found]


@pytest.mark.parametrize(
    ("model", "slots", "names", "expected"),
    [
        ("Wolf", [11], "WolfSkinBlack WolfSkin WolfEyeGlow ArmorReflect4", ["WolfSkin", "WolfSkinBlack"]),
        ("Rat2", [11], "WhiteSkin2 BROWNSkin2", ["BROWNSkin2", "WhiteSkin2"]),
        ("Glowworm", [11], "GlowwormRed Glowworm_glow", ["GlowwormRed"]),
        ("Ogre", [11], "OgreMage.m2 OgreMageSkinBlue OgreSkinRed", ["OgreSkinRed"]),
        ("OgreMage", [11], "Ogre.m2 OgreMageSkinBlue OgreSkinRed", ["OgreMageSkinBlue", "OgreSkinRed"]),
        ("Horse", [11], "HorseArmor HorseWhite", ["HorseWhite"]),
        ("Bear", [11], "Wolf.m2 WolfSkin Holiday", []),
        (
            "Drake",
            [11, 12, 13],
            "DrakeSkin1Red DrakeSkin2Red DrakeSkin3Red DrakeSkin1Tan DrakeSkin2Tan DrakeSkin3Tan",
            ["DrakeSkin1Red DrakeSkin2Red DrakeSkin3Red", "DrakeSkin1Tan DrakeSkin2Tan DrakeSkin3Tan"],
        ),
        (
            "Imp2",
            [11, 12],
            "Imp2Blue_01 Imp2Blue_02 Imp2Gold_01 Imp2_02",
            ["Imp2Blue_01 Imp2Blue_02", "Imp2Gold_01 Imp2_02"],
        ),
        ("Kodo", [11, 12], "KodoSkinTan KodoSaddleRed KodoSaddleTan", ["KodoSkinTan KodoSaddleTan"]),
        (
            "Helm_Plate_D_02_HuM",
            [2],
            "Helm_Plate_D_01Red Helm_Plate_D_02Red Helm_Plate_D_02_Blue Helm_Plate_D_023 Helm_Plate_D_02_OrF.m2 "
            "Helm_Plate_D_02Horned_HuM.m2 Helm_Plate_D_02HornedRed Helm_Plate_D_02Glow",
            ["Helm_Plate_D_02_Blue", "Helm_Plate_D_02Red"],
        ),
        ("LShoulder_Mail_A_01", [2], "Shoulder_Mail_A_01Red Shoulder_Mail_A_02Red", ["Shoulder_Mail_A_01Red"]),
        ("Helm_Cloth_A_01_GoM", [2], "Helm_Cloth_B_01_GoM.m2 Helm_Cloth_B_01Red", []),
        ("Sword", [2], "Steel", ["Steel"]),
        (
            "RaceMale",
            [1, 6, 8, 2],
            "RaceMaleFaceLower00_00 RaceMaleNakedPelvisSkin00_00 RaceMaleSkin00_00 RaceMaleSkin00_00_Extra "
            "RaceMaleSkin00_01 ../Hair00_00.blp",
            ["RaceMaleSkin00_00 Hair00_00 RaceMaleSkin00_00_Extra", "RaceMaleSkin00_01 Hair00_00"],
        ),
    ],
)
def test_skin_sets(model, slots, names, expected):
    assert sets(model, slots, names) == expected


@pytest.mark.parametrize("folder", ["Models/Textures", "texture"])
def test_a_kindred_skin_in_a_texture_folder(tmp_path, folder):
    (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "Models").mkdir(exist_ok=True)
    path = write_built(tmp_path / "Models", simple(name="Wolf", textures=[Texture(slot=11)]))
    chosen = []
    for name in (f"{folder}/BearSkin.blp", f"{folder}/WolfSkinRed.blp", "Models/WolfSkinTan.blp"):
        (tmp_path / name).touch()
        chosen.append(oldbones.load(path).textures[0].source.path)
    assert chosen == [None, tmp_path / folder / "WolfSkinRed.blp", tmp_path / "Models/WolfSkinTan.blp"]


def test_a_fixed_texture_is_not_a_skin():
    assert sets("Wolf", [11], "Wolf WolfTeeth WolfWhite", ["Creature\\Wolf\\WOLFTEETH.BLP", "wolf.blp"]) == [
        "WolfWhite"
    ]
    assert sets("Wolf", [11], "WolfTeeth", ["WolfTeeth.blp"]) == []


TEXTURED = simple(textures=[Texture(slot=12), Texture(slot=11), Texture("Spells\\Glow.blp")])
IMAGES = Memory({"a.png": b"", "b.png": b""})
A, B = IMAGES.find("a.png"), IMAGES.find("b.png")


def test_the_choice_is_told_once_it_is_used():
    model = read_files(build(TEXTURED) | {"ModelSkin.blp": b""})
    assert list(model.input_paths()) == messages(model) == []
    assert [texture.source.origin for texture in model.textures[:2]] == [None, "ModelSkin.blp"]
    assert "ModelSkin.blp" in messages(model, Kind.GUESSED)[0]
    assert "12 (skin2)" in messages(model, Kind.MISSING)[0]


@pytest.mark.parametrize(
    ("options", "origins"),
    [
        ({"skins": [A, B]}, ["b.png", "a.png", None]),
        ({"textures": {12: A, "SKIN1": B}}, ["a.png", "b.png", None]),
        *(({"textures": {key: A}}, [None, None, "a.png"]) for key in ("glow", "GLOW.blp", "spells/glow.blp")),
    ],
)
def test_overrides(options, origins):
    assert [texture.source.origin for texture in read_files(build(TEXTURED), **options).textures] == origins


@pytest.mark.parametrize("options", [{"skins": [A, B, A]}, {"textures": {13: A}}, {"textures": {"low.blp": A}}])
def test_an_override_that_matches_nothing_lists_what_there_is(options):
    with pytest.raises(oldbones.OldbonesError, match=r"It has 11 \(skin1\), 12 \(skin2\), Spells\\Glow.blp"):
        read_files(build(TEXTURED), **options)


def test_an_override_must_exist(tmp_path):
    with pytest.raises(oldbones.OldbonesError, match=r"typo\.png.*no such file"):
        oldbones.load(write_built(tmp_path, TEXTURED), textures=tmp_path / "typo.png")


@pytest.mark.parametrize("in_data", [False, True])
def test_a_character_without_tables_wears_the_underwear_beside_it(tmp_path, in_data):
    home = tmp_path / "tree" / "Elf"
    home.mkdir(parents=True)
    path = write_built(home, simple(name="ElfFemale", textures=[Texture(slot=1)]))
    colors = {"Skin00_00": "red", "nakedpelvisskin00_00": "lime", "NakedTorsoSkin00_00": "blue"}
    for name, color in (colors | {"NakedTorsoSkin00_01": "white"}).items():
        PIL.Image.new("RGB", (64, 64), color).save(home / f"ElfFemale{name}.blp", "PNG")
    source = {"path": "Elf/ElfFemale.m2", "data": home.parent} if in_data else {"path": path}

    model, copies = oldbones.extract(**source, output=tmp_path / "copy")
    pixels = model.textures[0].image.pixels
    eighth = len(pixels) // 8
    arm, torso, hips = (pixels[y * eighth, x * eighth, :3].tolist() for x, y in ((1, 1), (6, 1), (6, 4)))
    assert (arm, torso, hips) == ([255, 0, 0], [0, 0, 255], [0, 255, 0])
    assert "ElfFemaleSkin00_00.blp" in messages(model, Kind.GUESSED)[0]
    used = {f"ElfFemale{name}.blp" for name in colors}
    assert used <= {file.name for file in model.input_paths()}
    assert sorted(file.name for file in copies if file.suffix == ".blp") == sorted(used)
