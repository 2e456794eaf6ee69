"""Effects through joining, scaling, display colours and glTF."""

from math import pi

import numpy as np
import pytest
from support import effects as e
from support import small_game
from support.dbc_files import write_table
from support.effects import blueprint, emitter, model_of, particles_of, quads_of, ribbon
from support.gltf import Glb, node_script
from support.m2 import messages, triangle
from support.mpq_files import write_tree

import oldbones
from oldbones.model.joining import attach
from oldbones.model.reshaping import faded, scaled
from oldbones.sample.builder import Attachment, Batch, Bone, Texture, Track, build

DRAWN = {"sections": [triangle()], "batches": [Batch()]}
SLIDING = Bone(pivot=(1, 0, 0), translation=Track({0: {0: (0, 0, 0), 4000: (0, 8, 0)}}))


def lively(**changes):
    forces = {"speed": 2, "latitude": 1, "gravity": 3, "wind": (1, 0, 0), "wind_time": 0.5, "position": (1, 2, 3)}
    styles = e.HEAD, e.TAIL | e.SIZED_BY_BONE, e.HEAD | e.ATTACHED
    particles = [emitter(flags=flags, rate=5, tail_length=1, **forces) for flags in styles]
    return model_of(**DRAWN, particles=particles, ribbons=[ribbon(gravity=2)], bones=[SLIDING], **changes)


def test_scaling_scales_every_length():
    assert quads_of(scaled(lively(), 3), 1.3)[0] == pytest.approx(3 * quads_of(lively(), 1.3)[0], abs=1e-4)


def test_a_scaled_scene_looks_the_same():
    lamp = {"kind": 1, "position": (2, 0, 0), "diffuse_color": (1, 0, 0)}
    model = model_of(**DRAWN, lights=[lamp], cameras=[{"kind": -1, "field_of_view": 2, "eye_base": (6, 0, 0)}])
    small, large = (oldbones.render(each, size=48).astype(int) for each in (model, scaled(model, 4)))
    assert small.any()
    assert np.abs(small - large).max() <= 1


def test_a_faded_models_particles_fade():
    model = faded(model_of(particles=[emitter()]), 0.25)
    assert oldbones.render(model, size=16, yaw=0, pitch=0)[8, 8, 3] == pytest.approx(64, abs=1)


def test_a_weapon_keeps_its_effects():
    host = model_of(**DRAWN, attachments=[Attachment(1, 0, (0, 0, 5))], textures=[Texture("a.blp")] * 2)
    guest = lively(cameras=[{"field_of_view": 1}], lights=[{"kind": 1}])
    joined = attach(host, guest, host.attachments[0], "Hand")
    assert quads_of(joined, 1.3)[0] == pytest.approx(quads_of(guest, 1.3)[0] + (0, 5, 0), abs=1e-4)
    assert set(joined.effects.textures()) == {2}
    assert (len(joined.effects.lights), joined.effects.cameras) == (1, ())


@pytest.mark.parametrize(
    ("display", "name"), [({"creature": small_game.WOLF}, "Wolf"), ({"item": small_game.AXE}, "Axe")]
)
def test_a_display_recolours_the_emitters_of_its_slots(tmp_path, display, name):
    folder = {"Wolf": "Creature/Wolf", "Axe": "Item/ObjectComponents/Weapon"}[name]
    plan = blueprint(name=name, particles=[emitter(color_slot=slot) for slot in (0, 12)])
    files = small_game.game_files() | {f"{folder}/{file}": data for file, data in build(plan).items()}
    assert any(
        "ParticleColor.dbc was not found" in text
        for text in messages(oldbones.load(**display, data=write_tree(tmp_path / "a", files)))
    )

    row = {"Start": [0, 0xFF0000], "Middle": [0, 0x00FF00], "End": [0, 0x0000FF]}
    files["DBFilesClient/ParticleColor.dbc"] = write_table("ParticleColor", [row | {"ID": 7}, row | {"ID": 9}])
    model = oldbones.load(**display, data=write_tree(tmp_path / "b", files))
    assert particles_of(model, 1.25)["color"] == pytest.approx(np.array([(1, 1, 1, 1), (0, 0.5, 0.5, 1)]))


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    camera = {"kind": -1, "field_of_view": 1, "eye_base": (5, 0, 0), "eye": Track({0: {0: (0, 0, 0), 4000: (0, 0, 8)}})}
    lights = [{"diffuse_color": (1, 0, 0), "diffuse_level": 2, "ambient_color": (0, 0, 0.5)}, {"kind": 1}]
    path = tmp_path_factory.mktemp("gltf") / "out.glb"
    oldbones.save(lively(cameras=[camera], lights=lights), path)
    return Glb(path)


def test_gltf_has_them_all(exported):
    nodes = {node["name"]: node for node in exported["nodes"]}
    settings = nodes["Emitter0"]["extras"]["emitter"]
    assert (settings["speed"], settings["gravity"], settings["passes"][0]["texture"]) == (2, [0, -3, 0], "a.blp")
    assert nodes["Emitter0"]["translation"] == [2, 3, 0]
    assert exported["nodes"].index(nodes["Ribbon0"]) in nodes["bone_0"]["children"]

    sun, point = exported["extensions"]["KHR_lights_punctual"]["lights"]
    assert (sun["type"], sun["color"], sun["intensity"]) == ("directional", [1, 0, 0], pytest.approx(2 * pi))
    assert (sun["extras"]["ambient"], point["type"]) == ([0, 0, 0.5], "point")

    assert exported["cameras"][nodes["camera_scene"]["camera"]]["perspective"]["yfov"] == pytest.approx(0.6)
    times, places = exported.channels()["camera_scene", "translation"]
    assert places[:-1] == pytest.approx(np.array([(0, 2 * time, 5) for time in times[:-1]]), abs=1e-4)


def test_the_validator_accepts_them(exported):
    with node_script("validate.mjs") as ask:
        assert ask(exported.path) == []
