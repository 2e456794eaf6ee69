"""Small models with effects. Settings are in M2's terms (+X forward, +Z up); results are in the model's (+Y up)."""

import numpy as np

from oldbones.rendering.scene import Scene
from oldbones.sample.blp import write_blp
from oldbones.sample.builder import Blueprint, Sequence, Texture, build
from support.m2 import read_files

UNLIT, SORTED, ALONG_VELOCITY, ATTACHED, SIZED_BY_BONE, INHERITS = 0x1, 0x2, 0x4, 0x10, 0x20, 0x40
DIES_AT_CENTER, RISES, EITHER_WAY, TAIL_GROWS, FLAT, GROUNDED = 0x80, 0x100, 0x200, 0x400, 0x1000, 0x2000
FOLLOWS, BURST, RANDOM_CELL, HEAD, TAIL = 0x4000, 0x8000, 0x10000, 0x20000, 0x40000
WHITE = write_blp(np.full((4, 4, 4), 255, np.uint8), "bgra")
FROM_THE_FRONT = np.eye(4, dtype=np.float32)


def emitter(**changes):
    """One particle, born half a second into each second, that lives for one and stays where it is."""
    return {"flags": HEAD | UNLIT, "rate": 1, "lifespan": 1, **changes}


def ribbon(**changes):
    return {"textures": [0], "materials": [0], "rate": 10, "lifespan": 0.5, "above": 1, "below": 2, **changes}


def blueprint(**changes):
    return Blueprint(**{"textures": [Texture("a.blp")], "sequences": [Sequence(duration=4000)], **changes})


def model_of(version=264, texture=WHITE, **changes):
    return read_files(build(blueprint(**changes), version) | ({"a.blp": texture} if texture else {}))


def particles_of(model, time, animation=None, **play):
    """Records, oldest first."""
    return Scene(model).moment(model.animation(animation) if animation else model.idle, time, **play).swarm.particles


def quads_of(model, time, model_to_view=FROM_THE_FRONT, **play):
    """Positions in the model's space, UVs and colours, each (quads, 4, n)."""
    scene = Scene(model)
    _, *effects = scene.geometries(scene.moment(model.idle, time, **play), model_to_view)
    if not effects:
        return np.empty((3, 0, 4, 3))
    mesh = effects[0].mesh
    return [array.reshape(-1, 4, array.shape[-1]) for array in (mesh.positions, mesh.uvs[:, 0], mesh.colors)]
