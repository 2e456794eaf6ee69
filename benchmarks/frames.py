"""Antialiased frames: the CPU renderer against Mesa's lavapipe, on the same draw lists and the same cores.

Both hand back the pixels as an array. Mesa is timed multisampled, and drawn at twice the size and scaled down;
the quicker counts. Posing the skeleton, moving the particles and ordering the draws are outside both times.
"""

import json
import os
import platform
import statistics
import subprocess
import sys
from functools import cache, partial

from harness import Row, best, corpus_file, main

import oldbones
from oldbones.rendering.camera import orbit
from oldbones.rendering.cpu.renderer import CpuRenderer
from oldbones.rendering.framing import Shot, aimed, frame_shots
from oldbones.rendering.gpu.renderer import GpuRenderer
from oldbones.rendering.scene import Scene
from oldbones.rendering.staging import choose_camera, own_camera

MODELS = ("Rabbit.m2", "creature.m2", "tank.m2", "OgreMale.M2", "ClockworkHorse.M2", "TyraelMount.M2", "tiny.x")
AT_OTHER_SIZES = "TyraelMount.M2"
FILLING = "ui_worgen.m2"  # a login scene, which its own camera sees from inside
FLOOR = 2.0


@cache
def frame_of(name):
    """Through a scene's own camera, or else one that holds the model. Particles and ribbons are in it."""
    model = oldbones.load(corpus_file(name))
    scene = Scene(model)
    shot = Shot(scene.moment(model.idle, 0.0), orbit(35, 15))
    if (own := choose_camera(model)) is None:
        camera = aimed(frame_shots(scene, [shot], 1.0, 1.0, CpuRenderer()), shot)
    else:
        camera = own_camera(model, own, model.idle, 0.0, 1.0)
    return scene.draw_list(shot.moment, camera, scene.lighting(shot.moment, camera))


@cache
def mesa():
    os.environ["WGPUPY_WGPU_ADAPTER_NAME"] = "(CPU) via Vulkan"
    os.environ["LP_NUM_THREADS"] = str(cores() if cores() > 1 else 0)  # with 0, it draws on its queue's thread
    return {"multisampled": GpuRenderer(), "scaled down": GpuRenderer(supersample=True)}


def cores():
    return len(os.sched_getaffinity(0))


def race(name, side=512, floor=None):
    frame = frame_of(name)
    ours = partial(CpuRenderer().draw, frame, side, side, threads=cores())
    theirs, way = min((best(partial(renderer.draw, frame, side, side)), way) for way, renderer in mesa().items())
    triangles = sum(draw.triangles.stop - draw.triangles.start for draw in frame.draws)
    covered = (ours()[..., 3] > 0).mean()
    job = f"{name}, {triangles:,} triangles over {covered:.0%} of {side}², {cores()} x {platform.machine()}"
    return Row(job, best(ours), f"{version()}, {way}", theirs, floor)


def version():
    return "lavapipe " + mesa()["multisampled"].device.adapter.info["description"].split()[1]


def each_model():
    timed = [race(name, floor=FLOOR) for name in MODELS]
    middle = statistics.median_low(row.theirs / row.ours for row in timed)
    median = next(row for row in timed if row.theirs / row.ours == middle)
    return [*timed, median._replace(job=f"The median of those {len(timed)}", floor=None)]


def on_one_core():
    """In a process of its own, since Mesa counts its threads once."""
    command = ["taskset", "--cpu-list", str(min(os.sched_getaffinity(0))), sys.executable, __file__, "--models"]
    return [Row(*row) for row in json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)]


def rows():
    yield from each_model()
    for side in (128, 1024, 2048):
        yield race(AT_OTHER_SIZES, side)
    yield race(FILLING)
    if cores() > 1:
        yield from on_one_core()


if __name__ == "__main__":
    if "--models" in sys.argv:
        print(json.dumps(each_model()))
    else:
        main(rows)
