"""Real files, against what independent readers get from them."""

import json
import shutil

import numpy as np
import pytest
from support.corpus import corpus_file, each_file, each_row, worst_miss

import oldbones
from oldbones.files.finder import Finder
from oldbones.files.folder import file_at
from oldbones.formats.m2 import open_m2, profile_numbers, read_m2
from oldbones.formats.m2.profiles import open_profile
from oldbones.formats.options import ReadOptions
from oldbones.formats.reading import read_model
from oldbones.model import Channel


def records(path):
    return open_m2(path.read_bytes(), file_at(path), Finder.on_disk(path))


def has_a_skin(path):
    return records(path).version < 264 or any(path.parent.glob(f"{path.stem}*.skin", case_sensitive=False))


@each_row("m2-counts")
def test_counts(row):
    if has_a_skin(row["path"]):
        facts = oldbones.describe(oldbones.load(row["path"]))
        found = {key: len(value) if isinstance(value, list) else value for key, value in facts.items()}
        json.dumps(facts, allow_nan=False)
    else:
        with pytest.raises(oldbones.OldbonesError, match=r"00\.skin, which holds the triangles, was not found in"):
            oldbones.load(row["path"])
        m2 = records(row["path"])
        found = {name: len(m2.body.table(name)) for name in ("vertices", "bones", "textures")}
        found |= {"version": m2.version, "animations": len(m2.body.table("sequences"))}
    expected = {key: value for key, value in row.items() if key not in ("file", "path", "has_skin")}
    assert {key: found[key] for key in expected} == expected


@each_row("m2-effects")
def test_effects(row):
    keys = ("shader", "vertex_shader", "pixel_shader")
    batches = oldbones.describe(oldbones.load(row["path"]))["batches"]
    assert [{key: batch[key] for key in keys} for batch in batches] == row["batches"]


@each_row("m2-poses")
def test_poses(row):
    posed = oldbones.pose(oldbones.load(row["path"]), row["animation"], row["time"])
    assert worst_miss(row["points"], posed.positions) <= 0.002 * row["size"]


@each_file("*.m2")
def test_every_track_decodes_and_has_a_unique_clip_name(path):
    if not has_a_skin(path):
        return
    model = oldbones.load(path)
    assert len({clip.name.casefold() for clip in model.animations}) == len(model.animations)
    for clip in model.animations:
        for channel in Channel:
            tracks = clip.tracks(channel)
            assert tracks is None or (tracks.times >= 0).all()


@pytest.mark.parametrize(
    ("model", "skins"),
    [
        ("Rabbit.m2", ["RabbitSkin.blp"]),
        ("Hobgoblin.M2", ["Hobgoblin1Green.blp", "Hobgoblin2.blp"]),
        ("GoblinMale.M2", ["GoblinMaleSkin00_00.blp", "hair00_00.blp"]),
        ("5408474.m2", ["5408474_5408779.blp", "5408474_5408780.blp"]),
        ("7152354.m2", ["7152354_7152750.blp"]),
    ],
)
def test_textures_are_found_without_help(model, skins):
    path = corpus_file(model)
    textures = read_model(file_at(path), Finder.on_disk(path)).textures  # `load` would use the tables above it
    paths = [texture.source.path for texture in textures]
    assert sorted(path.name for path in paths if path and path.name in skins) == skins


@pytest.mark.parametrize("name", ["5408474.m2", "6025944.m2"])
def test_each_level_of_detail_has_the_vertices_that_its_stored_centre_is_the_mean_of(name):
    path = corpus_file(f"m2/retail-md21/resources/M2/{name}")
    numbers = profile_numbers(records(path))
    assert max(numbers) > 0
    for number in numbers:
        model = read_m2(path.read_bytes(), file_at(path), Finder.on_disk(path), ReadOptions(), profile=number)
        used = np.unique(model.mesh.triangles[model.parts[0].span])
        stored = open_profile(records(path), number)[1].table("sections")["center"][0]
        np.testing.assert_allclose(model.mesh.positions[used].mean(axis=0), stored[[1, 2, 0]], atol=1e-5)
        assert "another model" not in str(model.warnings)


def test_another_models_skin_is_noticed(tmp_path):
    helms = "m2/worgoblin/data/patch/ITEM/OBJECTCOMPONENTS/HEAD"
    shutil.copy(corpus_file(f"{helms}/Helm_Leather_Zulaman_D_02_GoM.M2"), tmp_path / "helm.m2")
    shutil.copy(corpus_file(f"{helms}/Helm_Robe_RaidWarlock_E_01_GoM00.skin"), tmp_path / "helm00.skin")
    assert "is this another model's skin?" in str(oldbones.load(tmp_path / "helm.m2").warnings)
