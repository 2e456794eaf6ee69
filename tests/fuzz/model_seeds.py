"""Small sound models that use as much of their formats as they can."""

from dataclasses import replace

import numpy as np
from support import effects
from support.effects import emitter, ribbon
from support.m2 import QUARTER_TURN_ABOUT_Z, busy, triangle
from support.x_files import ARM, HEADER, IDENTITY

from oldbones.formats.m2 import shaders
from oldbones.sample.blp import write_blp
from oldbones.sample.builder import ENV, Batch, Bone, FileIds, Texture, Track, Transform, build

PIXELS = np.random.default_rng(0).integers(0, 256, (8, 12, 4), np.uint8)
_TEXTURES = {"a.blp": write_blp(PIXELS[:, :8], "dxt5"), "shine.blp": write_blp(PIXELS[:4, :4], "palette0")}


def layered():
    """Billboards, bones that ignore their parents, moving textures, and every kind of batch."""
    plan, uvs = busy(), [(0, 0), (1, 0), (0, 1)]
    spin = Track({0: {0: (0, 0, 0, 1), 400: QUARTER_TURN_ABOUT_Z, 1000: (0, 0, 1, 0)}})
    grow = Track({0: {0: (1, 1, 1), 300: (2, 0, 1)}}, interpolation=0)
    return replace(
        plan,
        bones=[*plan.bones, Bone(2, (1, 0, 0), flags=0x8), Bone(3, flags=0x40, scale=grow), Bone(1, flags=0x6)],
        sections=[
            triangle(uvs=uvs, bones=[[0], [1], [2]]),
            triangle(uvs=uvs, second_uvs=uvs, bones=(1, 3, 4, 5), weights=(4, 3, 2, 1), geoset=101),
            triangle(uvs=uvs, bones=(3,), geoset=102),
        ],
        textures=[Texture("a.blp", file_id=5), *plan.textures[1:]],
        transforms=[*plan.transforms, Transform(rotation=spin, scale=grow)],
        batches=[
            Batch(0, [0], blend=1, color=0, weight=0, transforms=[1]),
            Batch(0, [1], coords=[ENV], blend=6, layer=1),
            Batch(0, [0], blend=2, layer=2, material_flags=0x15),
            Batch(1, [0, 1], coords=[0, 1], operations=[shaders.MOD, shaders.ADD], transforms=[0, 1]),
            Batch(2, [2], blend=4, priority=-3),
        ],
    )


def sparkling(version):
    """Every shape of emitter, a ribbon, lights and a camera."""
    moving, blinking = Track({0: {0: 1, 500: 20}}), Track.looping(0, {0: 1, 200: 0})
    ramps = {"sizes": {0: (1, 1), 1: (2, 2)}, "head_cells": {0: 0, 1: 3}, "alphas": {0: 1, 0.5: 0.5}, "spin": 2}
    common = {"rate": moving, "speed": 1, "gravity": 1, "width": 0.2, "length": 1, "latitude": 1, "drag": 0.5}
    common |= {"rows": 2, "columns": 2} | (ramps if version >= 264 else {"sizes": (1, 2, 1), "middle": 0.5})
    trailing = effects.HEAD | effects.TAIL | effects.SORTED | effects.FOLLOWS | effects.INHERITS
    path = Track({0: {0: (0, 0, 0), 900: (1, 2, 3)}}, interpolation=2)
    return replace(
        busy(),
        particles=[
            emitter(**common, flags=trailing, enabled=blinking, tail_length=0.2, bone=1),
            emitter(**common, flags=effects.HEAD | effects.BURST, shape=3, spline=np.eye(4, 3)),
            emitter(**common, flags=effects.HEAD | effects.ATTACHED | effects.FLAT, shape=2, bone=2, blend=2),
        ],
        ribbons=[ribbon(above=moving, rows=1, columns=2, cell=1)],
        lights=[{"diffuse_color": (1, 1, 1)}, {"kind": 1, "diffuse_color": (1, 1, 1), "diffuse_level": moving}],
        cameras=[{"field_of_view": 1, "zoom": 1, "eye_base": (5, 0, 0), "eye": path, "roll": moving}],
    )


def effect_files():
    return [build(sparkling(version), version) | _TEXTURES for version in (256, 260, 264, 272)]


def m2_files(*versions, ids=None):
    return [build(plan, version, ids) | _TEXTURES for version in versions for plan in (busy(), layered())]


def m2_family():
    """A model whose skeleton has a parent, with a listfile that names it."""
    parent = build(replace(busy(), name="Parent"), 274, FileIds(skeleton=8))
    child = build(layered(), 274, FileIds(skeleton=7, parent_skeleton=8))
    del parent["Parent.m2"], parent["Parent00.skin"]
    return child | parent | _TEXTURES | {"listfile.csv": b"5;a.blp\n8;Parent.skel\r\n2001;Parent0005-00.anim\n"}


_TRIANGLE = "3; 0.0;0.0;0.0;, 1.0;0.0;0.0;, 0.0;1.0;1.0;; 1; 3;0,1,2;;"
_ONE = 0x3F800000
_GLASS = "1.0;0.5;0.5;0.5;; 4.0; 0.0;0.0;0.0;; 0.0;0.0;0.0;;"
SCENE = f"""Header {{ 1; 0; 1; }}
Mesh Shared {{ {_TRIANGLE}
 MeshVertexColors {{ 2; 0;1.0;0.0;0.0;1.0;;, 2;0.0;1.0;0.0;0.5;;; }}
 DeclData {{ 2; 1;0;5;0;, 4;0;3;0;; 9; 0,0,255, {_ONE},0,65280, 0,{_ONE},16711680; }}
 MeshMaterialList {{ 1; 1; 0;;
  Material {{ {_GLASS} TextureFilename {{ "a.blp*shine.sph"; }} }}
 }}
}}
Frame Root {{
 FrameTransformMatrix {{ -2.0,0.0,0.0,0.0, 0.5,1.0,0.0,0.0, 0.0,0.0,1.0,0.0, 1.0,2.0,3.0,1.0;; }}
 {{ Shared }}
 Frame Leaf {{ <3cf169ce-ff7c-44ab-93c0-f78f62d172e2>
  {{ Shared }}
  Mesh {{ {_TRIANGLE}
   FVFData {{ 320; 9; 4278190335,0,0, 65280,{_ONE},0, 255,0,{_ONE}; }}
   VertexDuplicationIndices {{ 3; 2; 0,1,1; }}
   SkinWeights {{ "Nobody"; 1; 0; 0.5; {IDENTITY} }}
   MeshMaterialList {{ 1; 1; 0;;
    Material {{ {_GLASS}
     EffectInstance {{ "x.fx"; EffectParamString {{ "Diffuse"; "shine.png"; }} }}
    }}
   }}
  }}
 }}
}}
Frame Again {{
 {{ Leaf }}
}}
AnimationSet Grow {{
 Animation {{
  {{ Root }}
  AnimationOptions {{ 1; 0; }}
  AnimationKey {{ 1; 2; 0;3;1.0,1.0,1.0;;, 4800;3;2.0,0.5,1.0;;; }}
  AnimationKey {{ 2; 3; 0;3;0.0,0.0,0.0;;, 100;3;1.0,0.0,0.0;;, 200;3;1.0,2.0,0.0;;; }}
 }}
 Animation {{
  AnimationKey {{ 4; 2; 0;16;{IDENTITY},
   960;16;0.0,2.0,0.0,0.0, -1.0,0.0,0.0,0.0, 0.0,0.0,1.0,0.0, 1.0,0.0,0.0,1.0;;; }}
  {{ Leaf }}
 }}
}}
Animation {{ {{ Again }} AnimationKey {{ 0; 1; 5;4;0.0,1.0,0.0,0.0;;; }} }}
"""


def x_files(encode=lambda text: (HEADER + text).encode()):
    images = {"cloth.png": _TEXTURES["a.blp"], "shine.sph": _TEXTURES["shine.blp"], **_TEXTURES}
    clips = encode(ARM[ARM.index("AnimationSet") :])
    return [
        {"Model.x": encode(text)} | images | more for text, more in [(ARM, {}), (SCENE, {}), (ARM, {"clips.x": clips})]
    ]
