"""The scarab as the game would store it: an M2, its skin, and BLP textures."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from operator import attrgetter

import numpy as np

from oldbones.arrays import Array
from oldbones.formats.m2.layouts import MaterialFlag
from oldbones.formats.m2.names import CREATURE_SKINS
from oldbones.model import Blend, Shape
from oldbones.sample.blp import Encoding, write_blp
from oldbones.sample.builder import ENV, Batch, Blueprint, Bone, Section, Sequence, Texture, Track, build
from oldbones.sample.scarab import anatomy, lights, painting
from oldbones.sample.scarab.motion import LOOPS
from oldbones.sample.scarab.pieces import Finish, Piece
from oldbones.sample.scarab.shapes import FORWARD
from oldbones.sample.scarab.skeleton import JOINTS, SUN
from oldbones.sample.scarab.turns import turn

NAME = "Scarab"

# Texture 0 is the replaceable skin; these follow it.
_FIXED_TEXTURES: dict[str, tuple[Callable[[], Array], Encoding]] = {
    "Gleam": (lights.gleam, "bgra"),
    "Gold": (painting.gold, "palette0"),
    "Reflect": (lights.metal, "bgra"),
    "Gem": (lights.gem, "bgra"),
    "Wing": (painting.wing, "dxt5"),
    "Glow": (lights.glow, "bgra"),
}
_SKIN, _GLEAM, _GOLD, _REFLECT, _GEM, _WING, _GLOW = range(1 + len(_FIXED_TEXTURES))
_BONES = {name: index for index, name in enumerate(JOINTS)}
_SPHERICAL_BILLBOARD = 0x8
_MOST_INFLUENCES = 4
_SECOND = 0  # the one global sequence
_PULSE = 0  # the one weight track

_SHEER = MaterialFlag.UNLIT | MaterialFlag.TWO_SIDED | MaterialFlag.NO_DEPTH_WRITE
# The client merges each of the first two pairs into one pass: shaders 0x8002 and 0x000E.
_LAYERS = {
    Finish.ENAMEL: [Batch(textures=[_SKIN]), Batch(textures=[_GLEAM], coords=[ENV], blend=Blend.ADD)],
    Finish.GOLD: [Batch(textures=[_GOLD]), Batch(textures=[_REFLECT], coords=[ENV], blend=Blend.MOD2X)],
    Finish.GEM: [
        Batch(textures=[_GEM], coords=[ENV], material_flags=MaterialFlag.UNLIT),
        Batch(textures=[_GLOW], coords=[ENV], blend=Blend.ADD, material_flags=_SHEER, weight=_PULSE),
    ],
    Finish.WING: [Batch(textures=[_WING], blend=Blend.ALPHA, material_flags=_SHEER)],
    Finish.GLOW: [Batch(textures=[_GLOW], blend=Blend.ADD, material_flags=_SHEER, weight=_PULSE)],
}

# Motes of light drift out of the gem.
_MOTES = {
    "flags": 0x20011,  # unlit heads, which move with the bone
    "bone": _BONES["head"],
    "position": SUN,
    "texture": _GLOW,
    "shape": Shape.SPHERE,
    "rate": 12,
    "lifespan": 1.5,
    "speed": 0.14,
    "speed_variation": 0.5,
    "latitude": np.pi / 2,
    "longitude": np.pi,
    "width": 0.2,
    "length": 0.28,
    "gravity": -0.12,
    "alphas": {0: 0, 0.2: 1, 1: 0},
    "sizes": {0: (0.05, 0.05), 0.2: (0.085, 0.085), 1: (0.03, 0.03)},
    "size_variation": (0.4, 0),
}
_PORTRAIT = {"kind": 0, "field_of_view": 0.85, "eye_base": (3.8, 1.2, 1.7), "target_base": (1.0, 0, 1.25)}


def scarab_files() -> dict[str, bytes]:
    skins = {f"Skin{name}": write_blp(painting.skin(scheme), "palette0") for name, scheme in painting.SCHEMES.items()}
    fixed = {name: write_blp(paint(), encoding) for name, (paint, encoding) in _FIXED_TEXTURES.items()}
    return {f"{NAME}{name}.blp": data for name, data in (skins | fixed).items()} | build(_blueprint())


def _blueprint() -> Blueprint:
    pieces = anatomy.pieces()
    named = [Texture(f"Creature\\{NAME}\\{NAME}{name}.blp") for name in _FIXED_TEXTURES]
    textures = [Texture(slot=CREATURE_SKINS[0]), *named]
    pulse = {time: 0.8 + 0.2 * np.cos(2 * np.pi * time / 1000) for time in range(0, 1001, 100)}
    return Blueprint(
        NAME,
        sections=[_section([piece for piece in pieces if piece.swatch.finish is finish]) for finish in _LAYERS],
        batches=[
            replace(batch, section=section, layer=layer)
            for section, layers in enumerate(_LAYERS.values())
            for layer, batch in enumerate(layers)
        ],
        textures=[replace(texture, repeat_u=False, repeat_v=False) for texture in textures],
        bones=_bones(),
        sequences=[Sequence(loop.id, loop.milliseconds, speed=loop.speed) for loop in LOOPS],
        loops=[1000],
        weights=[Track.looping(_SECOND, pulse)],
        particles=[_MOTES],
        cameras=[_PORTRAIT],
    )


def _section(pieces: list[Piece]) -> Section:
    def joined(read: Callable[[Piece], Array]) -> Array:
        return np.concatenate([values.reshape(-1, values.shape[-1]) for values in map(read, pieces)])

    starts = np.cumulative_sum([piece.surface.points.size // 3 for piece in pieces[:-1]], include_initial=True)
    weights = joined(_weight_of_each_bone)
    bones = np.argsort(-weights, axis=1, kind="stable")[:, :_MOST_INFLUENCES]
    return Section(
        joined(attrgetter("surface.points")),
        np.concatenate([piece.surface.triangles + start for piece, start in zip(pieces, starts, strict=True)]),
        normals=joined(attrgetter("surface.normals")),
        uvs=joined(attrgetter("uvs")),
        bones=bones,
        weights=np.take_along_axis(weights, bones, axis=1),
    )


def _weight_of_each_bone(piece: Piece) -> Array:
    return piece.weights @ np.eye(len(_BONES))[[_BONES[name] for name in piece.joints]]


def _bones() -> list[Bone]:
    keys = [loop.keys() for loop in LOOPS]
    bones = [
        Bone(
            _BONES[joint.parent] if joint.parent else -1,
            joint.pivot.tolist(),
            translation=_track(name, [each.translations for each in keys]),
            rotation=_track(name, [each.rotations for each in keys]),
            scale=_track(name, [each.scales for each in keys]),
            flags=_SPHERICAL_BILLBOARD if joint.billboard else 0,
        )
        for name, joint in JOINTS.items()
    ]
    # The gear turns by one tooth, where it looks as it did at the start.
    ticking = Track.looping(_SECOND, {0: turn(FORWARD, 0), 1000: turn(FORWARD, 360 / anatomy.GEAR_TEETH)})
    bones[_BONES["gear"]] = replace(bones[_BONES["gear"]], rotation=ticking)
    return bones


def _track(joint: str, values_by_loop: list[Mapping[str, Array]]) -> Track | None:
    keys = {}
    for index, (loop, values) in enumerate(zip(LOOPS, values_by_loop, strict=True)):
        if joint in values:
            steps = np.atleast_2d(values[joint])  # a value that holds still needs one key
            keys[index] = {step * loop.milliseconds // loop.steps: value for step, value in enumerate(steps)}
    return Track(keys) if keys else None
