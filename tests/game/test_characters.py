import numpy as np
import pytest
from support import small_game as g
from support.m2 import CORNERS, QUARTER_TURN_ABOUT_Z, messages
from support.mpq_files import write_tree
from support.small_game import shown, slot_grey

from oldbones import load, pose
from oldbones.animate.hierarchy import local_pose
from oldbones.animate.sampling import Times
from oldbones.formats.dbc_layouts import ItemDisplay
from oldbones.game.geosets import worn_variants
from oldbones.game.outfit import Slot
from oldbones.notices import Kind

# Left, top, right and bottom in the client's texture of 256 texels.
BOXES = {
    "ArmUpper": (0, 0, 128, 64),
    "ArmLower": (0, 64, 128, 128),
    "Hand": (0, 128, 128, 160),
    "HeadUpper": (0, 160, 128, 192),
    "HeadLower": (0, 192, 128, 256),
    "TorsoUpper": (128, 0, 256, 64),
    "TorsoLower": (128, 64, 256, 96),
    "LegUpper": (128, 96, 256, 160),
    "LegLower": (128, 160, 256, 224),
    "Foot": (128, 224, 256, 256),
}
NAKED = dict.fromkeys(BOXES, g.SKIN) | {
    "HeadUpper": g.FACE_UPPER,
    "HeadLower": g.FACE_LOWER,
    "TorsoUpper": g.BRA,
    "LegUpper": g.BRIEFS,
}
BARE = {0, 1, 101, 201, 301, 401, 501, 702, 1301, 1501}


def regions(model):
    """The one grey of each region."""
    pixels = model.textures[0].image.pixels
    assert (pixels[..., 3] == 255).all()
    boxes = {name: np.multiply(box, len(pixels)) // 256 for name, box in BOXES.items()}
    return {name: np.unique(pixels[y0:y1, x0:x1, :3]).item() for name, (x0, y0, x1, y1) in boxes.items()}


def wearing(data, sex=0, **equipment):
    return load(race="gnoll", sex=sex, equipment=equipment, data=data)


def test_the_plain_character(any_client):
    gnoll = load(race="Hyena Folk", data=any_client)
    assert regions(gnoll) == NAKED
    assert shown(gnoll) == BARE
    assert slot_grey(gnoll, 6) == g.HAIR  # bald, but a beard would need it
    assert not gnoll.warnings
    assert regions(load(creature=g.PLAYER, data=any_client)) == NAKED


def test_features(any_client):
    gnoll = load(race=3, skin=1, hair_style=1, facial_hair=1, data=any_client)
    bearded = round(g.BEARD * 0.4 + g.FACE_LOWER * 0.6)
    assert regions(gnoll).items() >= {"Hand": g.DARK_SKIN, "HeadUpper": g.SCALP, "HeadLower": bearded}.items()
    assert shown(gnoll) == BARE - {1, 101, 201, 301} | {3, 102, 203, 304}
    assert slot_grey(load(race=3, hair_style=1, hair_color=1, data=any_client), 6) == g.RED_HAIR
    assert load(race=3, sex="female", data=any_client).name == "GnollFemale"


def test_a_death_knights_face_glows(packed):
    assert shown(load(race=3, face=1, data=packed)) == BARE | {1703}


@pytest.mark.parametrize(
    ("equipment", "painted", "added", "removed"),
    [
        ({"shirt": g.SHIRT}, {g.SHIRT: "ArmUpper ArmLower TorsoUpper TorsoLower"}, {802, 1002}, set()),
        (
            {"shirt": g.SHIRT, "chest": g.VEST, "waist": g.BELT, "wrists": g.BRACERS},
            {g.SHIRT: "ArmUpper", g.BRACERS: "ArmLower", g.VEST: "TorsoUpper", g.BELT: "TorsoLower"},
            {1002, 1802},
            set(),
        ),
        ({"legs": g.PANTS}, {g.PANTS: "LegUpper LegLower"}, {902, 1102}, set()),
        ({"legs": g.PANTS, "feet": g.BOOTS}, {g.PANTS: "LegUpper", g.BOOTS: "LegLower Foot"}, {502, 1102}, {501}),
        ({"tabard": g.TABARD, "chest": g.VEST}, {g.TABARD: "TorsoUpper TorsoLower"}, {1202}, set()),
        (
            {"chest": g.ROBE, "wrists": g.BRACERS, "legs": g.PANTS, "feet": g.BOOTS, "tabard": g.TABARD},
            {g.ROBE: "ArmUpper ArmLower LegUpper LegLower", g.TABARD: "TorsoUpper TorsoLower", g.BOOTS: "Foot"},
            {803, 1302},
            {501, 1301},
        ),
        (
            {"chest": g.ROBE, "hands": g.GLOVES},
            {g.ROBE: "ArmUpper TorsoUpper TorsoLower LegUpper LegLower", g.GLOVES: "ArmLower Hand"},
            {402, 1302},
            {401, 501, 1301},
        ),
        ({"back": g.CLOAK}, {}, {1503}, {1501}),
    ],
    ids=lambda value: "+".join(value) if isinstance(value, dict) and all(isinstance(key, str) for key in value) else "",
)
def test_armour(any_client, equipment, painted, added, removed):
    gnoll = wearing(any_client, **equipment)
    assert regions(gnoll) == NAKED | {name: item for item, names in painted.items() for name in names.split()}
    assert shown(gnoll) == BARE - removed | added
    assert not gnoll.warnings


@pytest.mark.parametrize(
    ("shapes", "expected"),
    [
        ({"legs": (3, 0, 0)}, {11: 4, 13: -1}),  # these pants take the place of the legs
        ({"legs": (3, 0, 0), "tabard": (1, 0, 0)}, {11: 4, 12: 2, 13: -1}),
        ({"legs": (1, 0, 0), "tabard": (1, 0, 0)}, {12: 2}),
        ({"legs": (3, 0, 0), "chest": (0, 0, 1)}, {5: -1, 11: -1, 13: 2}),
        ({"legs": (1, 0, 1), "shirt": (0, 1, 0)}, {5: -1, 10: 2, 11: 2, 13: 2}),
        ({"chest": (0, 1, 0)}, {}),
    ],
)
def test_shapes_that_cross(shapes, expected):
    """As `GeosRenderPrep` of build 12340 has them. -1 is a group that shows nothing."""
    worn = {Slot(slot): ItemDisplay(1, (), (), geosets, (), ("",) * 8) for slot, geosets in shapes.items()}
    assert worn_variants(worn) == expected


def test_each_sex_has_its_own_cut_and_a_cloak_its_texture(packed):
    gnoll = wearing(packed, "female", chest=g.VEST, cloak=g.CLOAK)
    assert regions(gnoll)["TorsoUpper"] == g.VEST + 50
    assert slot_grey(gnoll, 2) == g.STEEL


def test_hooves_stay_bare(tmp_path):
    painted = regions(wearing(write_tree(tmp_path, g.game_files(race_flags=2)), feet=g.BOOTS))
    assert [painted["LegLower"], painted["Foot"]] == [g.BOOTS, g.SKIN]


@pytest.mark.parametrize(("skin", "glove", "side"), [(1024, 8, 1024), (64, 256, 512), (64, 4096, 2048), (100, 8, 104)])
def test_the_body_is_as_fine_as_its_finest_layer(tree, skin, glove, side):
    glove_name = f"Item/TextureComponents/HandTexture/Cloth{g.GLOVES}_U.blp"
    write_tree(tree, {f"Character/Gnoll/{g.SKIN}.blp": g.grey(g.SKIN, skin, skin), glove_name: g.grey(9, glove, 4)})
    gnoll = wearing(tree, hands=g.GLOVES)
    assert gnoll.textures[0].image.pixels.shape == (side, side, 4)
    assert regions(gnoll) == NAKED | {"Hand": 9, "ArmLower": g.GLOVES}


def test_a_wide_skin_has_the_head_on_its_right(tree):
    write_tree(tree, {f"Character/Gnoll/{g.SKIN}.blp": g.grey(g.SKIN, 128, 64)})
    gnoll = wearing(tree)
    assert regions(gnoll) == NAKED | {"HeadUpper": g.SKIN, "HeadLower": g.SKIN}
    assert (gnoll.textures[0].image.pixels[:, 64:, 0] == g.FACE_LOWER).all()


def test_what_is_missing_is_left_out_with_a_warning(tree):
    (tree / f"Item/TextureComponents/FootTexture/Cloth{g.BOOTS}_U.blp").unlink()
    (tree / f"Item/TextureComponents/LegLowerTexture/Cloth{g.BOOTS}_U.blp").write_bytes(b"BLP2")
    (tree / "Item/ObjectComponents/Head/Helm_GlM.m2").unlink()
    gnoll = load(race=3, hair_style=1, equipment={"feet": g.BOOTS, "head": g.HELM, "mainhand": g.BELT}, data=tree)
    assert regions(gnoll)["LegLower"] == regions(gnoll)["Foot"] == g.SKIN
    assert 3 in shown(gnoll)
    assert len(messages(gnoll, Kind.MISSING)) == 3
    assert "shows nothing in the mainhand slot" in messages(gnoll, Kind.SKIPPED)[0]


def test_a_helm_hides_by_race_and_sex(any_client):
    helmed = {"race": 3, "hair_style": 1, "equipment": {"head": g.HELM}, "data": any_client}
    assert shown(load(facial_hair=1, **helmed)) == BARE - {201, 301, 702} | {203, 304, 701}
    assert shown(load(sex=1, **helmed)) == BARE - {1} | {3}


@pytest.mark.parametrize(
    ("slot", "item", "hung"),
    [
        ("head", g.HELM, {"Helm_GlM": 11}),
        ("shoulders", g.PAULDRONS, {"LShoulder": 6, "RShoulder": 5}),
        ("mainhand", g.AXE, {"Axe": 1}),
        ("offhand", g.AXE, {"Axe": 2}),
        ("offhand", g.SHIELD, {"Buckler": 0}),
        ("ranged", g.BOW, {"Bow_Short": 2}),
    ],
)
def test_items_hang_from_their_points(any_client, slot, item, hung):
    gnoll = wearing(any_client, **{slot: item})
    assert [piece["model"].rpartition("/")[2] for piece in gnoll.details["attached"]] == [f"{name}.m2" for name in hung]
    risen = np.concatenate([np.add(CORNERS, g.POINTS[point]) + np.array([0, 0, 1]) for point in hung.values()])
    np.testing.assert_allclose(pose(gnoll, "Stand", 0.5).positions[-len(risen) :], risen[:, [1, 2, 0]], atol=1e-5)
    assert slot_grey(gnoll, 2, 1) == g.STEEL


def test_a_hand_holds_one_thing_and_any_creature_may_have_one(packed):
    assert "is taken" in messages(wearing(packed, offhand=g.AXE, ranged=g.BOW), Kind.SKIPPED)[0]
    wolf = load(creature=g.WOLF, equipment={"mainhand": g.AXE, "offhand": g.SHIELD}, data=packed)
    np.testing.assert_allclose(pose(wolf).positions[-3:], 3 * np.add(CORNERS, 1)[:, [1, 2, 0]])
    assert "Shield, is not on Wolf" in messages(wolf, Kind.SKIPPED)[0]


def test_only_a_hand_with_a_weapon_closes(any_client):
    gnoll = wearing(any_client, mainhand=g.AXE, offhand=g.SHIELD)
    turns = local_pose(gnoll.animation("Run"), Times.exactly(0.3)).rotations[0, 1:4]
    fist = np.take(QUARTER_TURN_ABOUT_Z, [1, 2, 0, 3])
    np.testing.assert_allclose(turns, [fist, fist, (0, 0, 0, 1)], atol=1e-4)


def test_npcs(any_client):
    guard = load(creature=g.GUARD, equipment={"mainhand": g.AXE}, data=any_client)
    assert slot_grey(guard, 1) == g.BAKED
    assert shown(guard) == BARE - {501, 702} | {502, 701}
    assert [piece["item"] for piece in guard.details["attached"]] == [g.HELM, g.AXE]
    painted = regions(load(creature=g.UNBAKED_GUARD, data=any_client))
    assert painted.items() >= {"Hand": g.DARK_SKIN, "Foot": g.BOOTS}.items()
    changed = load(creature=g.GUARD, equipment={"head": 0, "feet": 0}, data=any_client)
    assert regions(changed)["Foot"] == g.DARK_SKIN
    assert shown(changed) == BARE - {1} | {3}


def test_a_race_model_by_path_can_be_dressed(tree):
    gnoll = load(tree / "Character/Gnoll/Female/GnollFemale.m2", skin=1, equipment={"chest": g.VEST})
    assert regions(gnoll).items() >= {"Hand": g.DARK_SKIN, "TorsoUpper": g.VEST + 50}.items()
