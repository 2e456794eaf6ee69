"""A whole model as a glTF document."""

from collections.abc import Sequence

import numpy as np

from oldbones.animate.showing import best_time
from oldbones.export.gltf.animations import Animations
from oldbones.export.gltf.bone_motion import add_bone_motion, keyed_bones
from oldbones.export.gltf.bones import add_bones
from oldbones.export.gltf.document import Document
from oldbones.export.gltf.fixtures import add_fixtures
from oldbones.export.gltf.material_motion import MaterialMotion
from oldbones.export.gltf.materials import add_material
from oldbones.export.gltf.meshes import Pass, add_meshes
from oldbones.export.gltf.reel import Reel
from oldbones.export.gltf.textures import Textures
from oldbones.export.looks import Look, looks
from oldbones.model import Animation, Model
from oldbones.model.surfaces import surfaces


def build_document(
    model: Model, clips: Sequence[Animation], scale: float = 1.0, threads: int | None = None
) -> Document:
    document, reel = Document(model.origin), Reel(clips, model.origin)
    animations = Animations(document, clips)
    root = document.add_node(model.name or "model", None, **({} if scale == 1 else {"scale": [scale] * 3}))

    keyed = keyed_bones(reel, model.skeleton)
    rig = add_bones(document, model, root, keyed.any(axis=0))
    add_bone_motion(animations, model, reel, rig, keyed, threads)
    add_meshes(document, model, rig, _add_materials(document, animations, model, reel, threads))
    add_fixtures(document, animations, model, rig.nodes, reel, _shown(model, reel))

    if clips and not animations.move_nodes:
        _hold_still(animations, reel, root)
    animations.finish()
    return document


def _add_materials(
    document: Document, animations: Animations, model: Model, reel: Reel, threads: int | None
) -> list[Pass]:
    drawn = sorted(surfaces(model), key=lambda surface: (surface.batch.part, surface.batch.layer))
    textures, motion = Textures(document), MaterialMotion(model, reel)
    shown = _shown(model, reel)
    indices: dict[Look, int] = {}
    passes = []
    dressings = looks(model, drawn, shown, best_time(drawn, shown), motion.fades, threads)
    for surface, (look, shades) in zip(drawn, dressings, strict=True):
        if look not in indices:
            written = add_material(document, textures, model, look)
            motion.add(animations, look, written)
            indices[look] = written.number
        shades = None if shades is None else look.multipliers(shades)
        passes.append(Pass(surface.batch.part, indices[look], look.coordinates, shades))
    textures.finish(threads)
    return passes


def _shown(model: Model, reel: Reel) -> Animation:
    """The clip that gives their values to the things that a viewer may not animate."""
    return model.idle if model.idle in reel.clips or not reel.clips else reel.clips[0]


def _hold_still(animations: Animations, reel: Reel, root: int) -> None:
    """An animation needs a channel that every viewer knows, to have a name and a length."""
    knots = reel.knots([], dense=False)
    animations.move([root], "translation", reel.curves(knots, np.zeros((len(knots), 3))))
