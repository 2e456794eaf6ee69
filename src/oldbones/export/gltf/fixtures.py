"""Cameras and lights, and a node for each emitter and ribbon with its settings in `extras`."""

from math import pi

import numpy as np

from oldbones.animate.sampling import Times
from oldbones.animate.staging import light_colors, place_camera, usual_aspect
from oldbones.arrays import Array, Doubles
from oldbones.export.colors import GAMMA
from oldbones.export.floats import finite
from oldbones.export.gltf.animations import Animations
from oldbones.export.gltf.curves import FRAMES_A_SECOND, Curves
from oldbones.export.gltf.document import Document, Json, plain_text
from oldbones.export.gltf.matrices import split
from oldbones.export.gltf.reel import Reel
from oldbones.model import Animation, Channel, Lamp, Model
from oldbones.model.effect_facts import effect_facts
from oldbones.model.effects import Fixture
from oldbones.notices import Kind

_LIGHTS = "KHR_lights_punctual"
_SHINING_DOWN = (-(0.5**0.5), 0, 0, 0.5**0.5)  # glTF's lights shine along -Z
_MATCHED_DISTANCE = 5.0  # glTF's point lights fall off faster than the game's. They agree this far away
_BRIGHTEST = 1e6
_NEAREST = 1e-3
_MOST_FRAMES = 20_000  # of a camera, in one clip


def add_fixtures(
    document: Document,
    animations: Animations,
    model: Model,
    nodes: list[int],
    reel: Reel,
    shown: Animation,
) -> None:
    """`nodes` has one for each bone, then the model's own. Settings are those of the clip `shown`."""
    effects = model.effects
    for kind, label in (("emitters", "emitter"), ("ribbons", "ribbon")):
        for source, facts in zip(getattr(effects, kind), effect_facts(effects, kind, shown), strict=True):
            _add_mounted(document, nodes, source, extras={label: _with_texture_names(facts, model)})
    if effects.sources:
        model.warnings.add(Kind.SKIPPED, "glTF has no particles or ribbons: each is an empty node, described in extras")
    if effects.lights:
        colors = light_colors(effects, shown, Times.exactly(0.0))[0]
        document.extend(document.json, _LIGHTS, {"lights": list(map(_light, effects.lights, colors, strict=True))})
        for index, lamp in enumerate(effects.lights):
            node = _add_mounted(document, nodes, lamp, rotation=_SHINING_DOWN)
            document.extend(document.json["nodes"][node], _LIGHTS, {"light": index})
    for index, camera in enumerate(effects.cameras):
        node = _add_camera(document, model, index, nodes[-1], shown)
        if camera.name == "scene" and any(_moves(clip) for clip in reel.clips):
            _fly_camera(animations, model, index, node, reel)


def _add_mounted(document: Document, nodes: list[int], fixture: Fixture, **fields: object) -> int:
    return document.add_node(fixture.name, nodes[fixture.bone], translation=finite(np.array(fixture.offset)), **fields)


def _with_texture_names(facts: Json, model: Model) -> Json:
    """The images are not in the file, so an index would say nothing."""
    for each in facts["passes"]:
        each["texture"] = None if each["texture"] is None else plain_text(model.textures[each["texture"]].name)
    return facts | {"name": plain_text(facts["name"])}


def _light(lamp: Lamp, colors: Doubles) -> Json:
    ambient, diffuse = colors.clip(0, _BRIGHTEST)
    level = float(diffuse.max())
    light = {"name": plain_text(lamp.name), "color": ((diffuse / level) ** GAMMA).tolist() if level else [1, 1, 1]}
    if lamp.directional:
        return light | {"type": "directional", "intensity": pi * level, "extras": {"ambient": ambient.tolist()}}
    falloff = float(np.polyval(lamp.falloff[::-1], _MATCHED_DISTANCE))
    return light | {"type": "point", "intensity": pi * level * (_MATCHED_DISTANCE * lamp.scale) ** 2 / falloff}


def _add_camera(document: Document, model: Model, index: int, root: int, shown: Animation) -> int:
    camera = model.effects.cameras[index]
    placement, (field_of_view,) = place_camera(model.effects, index, shown, Times.exactly(0.0))
    (translation,), (rotation,), _ = split(placement)
    # With no far plane, as in our own pictures: the sky of a scene often lies beyond the one in the file.
    lens = {
        "yfov": field_of_view,
        "aspectRatio": usual_aspect(camera),
        "znear": max(camera.near * camera.scale, _NEAREST),
    }
    number = document.add("cameras", {"name": camera.name, "type": "perspective", "perspective": lens})
    return document.add_node(f"camera_{camera.name}", root, camera=number, translation=translation, rotation=rotation)


def _moves(clip: Animation) -> bool:
    return any((clip.needed(channel).key_counts > 1).any() for channel in (Channel.CAMERA_PATH, Channel.CAMERA_LENS))


def _fly_camera(animations: Animations, model: Model, index: int, node: int, reel: Reel) -> None:
    clips = reel.clips
    counts = [min(int(np.ceil(clip.duration * FRAMES_A_SECOND)), _MOST_FRAMES) * _moves(clip) + 1 for clip in clips]
    reel.budget.spend(sum(counts))
    times = [np.linspace(0, clip.duration, count) for clip, count in zip(clips, counts, strict=True)]
    lenses = (
        place_camera(model.effects, index, clip, Times.exactly(own)) for clip, own in zip(clips, times, strict=True)
    )
    translations, rotations, _ = split(np.concatenate([lens.camera_to_model for lens in lenses]))

    def curves(values: Array) -> Curves:
        return Curves(np.cumsum([0, *counts]), finite(np.concatenate(times)), values, np.zeros(len(clips), bool))

    animations.move([node], "translation", curves(translations))
    animations.move([node], "rotation", curves(rotations))
