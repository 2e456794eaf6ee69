"""Reading glTF back, and the outside programs that judge it. `npm install` in tests/export fetches them."""

import json
import shutil
import struct
import subprocess
from base64 import b64decode
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path

import numpy as np
import PIL.Image

import oldbones
from oldbones.animate.showing import best_time
from oldbones.model.surfaces import surfaces
from oldbones.rendering.camera import orbit
from oldbones.rendering.cpu.renderer import CpuRenderer
from oldbones.rendering.framing import Shot, aimed, frame_shots
from oldbones.rendering.lighting import Lighting
from oldbones.rendering.scene import Scene
from support.corpus import need

SCRIPTS = Path(__file__).parents[1] / "export"
_DTYPES = {5121: "u1", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}


class Glb(dict):
    """The JSON of a GLB file, with ways to reach its buffer."""

    def __init__(self, path):
        self.path, data = path, path.read_bytes()
        (length,) = struct.unpack_from("<I", data, 12)
        super().__init__(json.loads(data[20 : 20 + length]))
        self.buffer = data[28 + length :]

    def view(self, index):
        view = self["bufferViews"][index]
        return self.buffer[view["byteOffset"] :][: view["byteLength"]]

    def array(self, index):
        accessor = self["accessors"][index]
        dtype, width = _DTYPES[accessor["componentType"]], _WIDTHS[accessor["type"]]
        data = self.view(accessor["bufferView"])
        return np.frombuffer(data, dtype, accessor["count"] * width, accessor.get("byteOffset", 0)).reshape(-1, width)

    def pixels(self, reference):
        image = self["images"][self["textures"][reference["index"]]["source"]]
        return np.asarray(PIL.Image.open(BytesIO(self.view(image["bufferView"]))))

    def channels(self, animation=0):
        """(times, values) by pointer, or by (node name, path)."""
        found, clip = {}, self["animations"][animation]
        for channel in clip["channels"]:
            target, sampler = channel["target"], clip["samplers"][channel["sampler"]]
            pointer = target.get("extensions", {}).get("KHR_animation_pointer", {}).get("pointer")
            key = pointer or (self["nodes"][target["node"]]["name"], target["path"])
            found[key] = self.array(sampler["input"])[:, 0], self.array(sampler["output"])
        return found


@contextmanager
def node_script(name, *arguments):
    """One process for many jobs. Gives a function that sends it a line, and returns the JSON of its answer."""
    need(shutil.which("node") and (SCRIPTS / "node_modules").is_dir(), "Node, or tests/export/node_modules,")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(["node", SCRIPTS / name, *arguments], encoding="utf-8", **pipes) as process:

        def ask(line):
            print(line, file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())

        yield ask


@contextmanager
def three_js():
    """Gives `play(path, moments, shot)`, where a moment is a clip's name, or None, and a time."""
    need(shutil.which("chromium"), "Chromium")
    with node_script("play.mjs", shutil.which("chromium")) as ask:

        def play(path, moments, shot=None):
            answer = ask(json.dumps({"path": str(path), "moments": moments, "shot": shot}))
            poses = [b"".join(map(b64decode, meshes)) for meshes in answer["poses"]]
            answer["poses"] = [np.frombuffer(pose, "<f4").reshape(-1, 3) for pose in poses]
            if shot:
                answer["picture"] = np.asarray(PIL.Image.open(BytesIO(b64decode(answer["picture"]))).convert("RGB"))
            return answer

        yield play


def exported_vertices(model):
    """The model's vertex behind each of the file's, mesh by mesh."""
    parts = sorted({surface.batch.part for surface in surfaces(model)})
    return np.concatenate([np.unique(model.mesh.triangles[model.parts[part].span]) for part in parts])


def worst_stray(model, moments, poses):
    """How far any vertex is from `oldbones.pose`, as a share of the model's size."""
    used = exported_vertices(model)
    strays = []
    for (name, time), found in zip(moments, poses, strict=True):
        wanted = oldbones.pose(model, name, time).positions[used]
        size = max(np.linalg.norm(np.ptp(shape, axis=0)) for shape in (wanted, oldbones.pose(model).positions[used]))
        strays.append(np.linalg.norm(found - wanted, axis=1).max() / (size or 1))
    return max(strays)


def both_pictures(model, path, play, size=128, grey=0.2, sun=0.0, yaw=35.0):
    """Our RGB picture of a model, and three.js's of its export, through one camera. With no sun, the light is equal."""
    scene, renderer, clip = Scene(model, effects=False), CpuRenderer(), model.idle
    time = best_time(scene.surfaces, clip)
    shot = Shot(scene.moment(clip, time), orbit(yaw, 15))
    camera, lighting = aimed(frame_shots(scene, [shot], 1.0, 1.0, renderer), shot), Lighting.studio(1 - sun / 2, sun)
    ours = renderer.draw(scene.draw_list(shot.moment, camera, lighting), size, size, (grey, grey, grey, 1))
    lens = {"view": camera.model_to_view.tolist(), "focal": camera.focal, "near": camera.near, "shift": camera.shift}
    light = {"ambient": (1 - sun / 2) ** 2.2, "sun": sun * 1.5, "toSun": lighting.lights[0].place[:3]}
    moment = (clip.name if model.animations else None, time)
    return ours[..., :3], play(path, [moment], lens | light | {"size": size, "background": [grey] * 3})["picture"]
