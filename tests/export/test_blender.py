"""Real exports, imported and posed by Blender."""

import json
import shutil
import subprocess

import numpy as np
from support.corpus import corpus_file, need, worst_miss
from support.gltf import SCRIPTS, Glb, exported_vertices

import oldbones

MODELS = {"Rabbit.m2": 1, "Hobgoblin.M2": 100, "ClockworkHorse.M2": 1, "tiny.x": 0.01, "irrlicht/dwarf.x": 1}
TIME = 0.25


def test_blender_gets_one_armature_that_moves_as_ours(tmp_path):
    need(shutil.which("blender"), "Blender")
    models = [oldbones.load(corpus_file(name)) for name in MODELS]
    paths = [tmp_path / f"{model.name}.glb" for model in models]
    for model, path, scale in zip(models, paths, MODELS.values(), strict=True):
        oldbones.save(model, path, model.idle, scale=scale)
    jobs = tmp_path / "jobs.json"
    jobs.write_text(json.dumps([{"path": str(path), "time": TIME} for path in paths]))
    command = ["blender", "--background", "--python-exit-code", "1", "--python", SCRIPTS / "in_blender.py", "--", jobs]
    # Blender would take a virtual environment on the path for its own Python.
    subprocess.run([shutil.which(command[0]), *command[1:]], check=True, env={"PATH": "/usr/bin:/bin"}, timeout=120)

    for model, path, scale, found in zip(models, paths, MODELS.values(), json.loads(jobs.read_text()), strict=True):
        glb = Glb(path)
        (bones,) = found["armatures"]
        assert {glb["nodes"][node]["name"] for node in glb["skins"][0]["joints"]} <= set(bones)
        assert [action.startswith(model.idle.name) for action in found["actions"]] == [True]
        assert all(min(found["images"][image["name"]]) > 0 for image in glb["images"])
        wanted = oldbones.pose(model, model.idle, TIME).positions[exported_vertices(model)] * scale
        assert worst_miss(wanted[::10], np.array(found["points"])) < 0.005 * np.linalg.norm(np.ptp(wanted, axis=0))
