"""Runs inside Blender: `blender --background --python in_blender.py -- JOBS.json`. Results go back into that file."""

import json
import sys
from pathlib import Path

import bpy
import numpy as np

# Blender 3.4's importer uses a name that NumPy 1.24 dropped, and Debian 12 ships the two together.
np.bool = bool

FRAMES_A_SECOND = 24


def posed_points(scene):
    graph = bpy.context.evaluated_depsgraph_get()
    meshes = [item.evaluated_get(graph) for item in scene.objects if item.type == "MESH" and item.material_slots]
    points = [mesh.matrix_world @ vertex.co for mesh in meshes for vertex in mesh.data.vertices]
    return [(point.x, point.z, -point.y) for point in points]


def inspect(job):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=job["path"])
    scene = bpy.context.scene
    frame = job["time"] * FRAMES_A_SECOND
    scene.frame_set(int(frame), subframe=frame % 1)
    return {
        "points": posed_points(scene),
        "armatures": [[bone.name for bone in armature.bones] for armature in bpy.data.armatures],
        "actions": [action.name for action in bpy.data.actions],
        "images": {image.name: list(image.size) for image in bpy.data.images},
    }


jobs = Path(sys.argv[-1])
jobs.write_text(json.dumps([inspect(job) for job in json.loads(jobs.read_text())]))
