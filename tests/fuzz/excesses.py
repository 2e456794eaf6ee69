"""Small inputs that ask for too much, each with the limit that stops it.

`python -m fuzz.excesses NAME` tries one in the current folder, under caps on memory and time, and prints the refusal.
"""

import os
import resource
import struct
import sys
import time
from collections.abc import Callable
from functools import partial
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
from support.dbc_files import write_table
from support.effects import emitter
from support.m2 import read_built, simple, triangle
from support.mpq_files import write_archive, write_tree
from support.x_files import ARM, IDENTITY, clip, frame, keys, mesh, read

import oldbones
from fuzz.costly import blank_png, copies, m2, packed_x, x
from oldbones import d3d, limits
from oldbones.model import Channel
from oldbones.sample.blp import write_blp
from oldbones.sample.builder import Batch, Bone, Sequence, Texture, Track, Transform, build

_SECONDS = 10  # of CPU time
_GIGABYTE = 1 << 30


def _info(path):
    return oldbones.describe(oldbones.load(path))


def _port(path):
    return oldbones.port(oldbones.load(path), None, "geforce3")


def _gltf(path):
    return oldbones.save(oldbones.load(path), "out.glb")


def _every_clip(path):
    return [animation.tracks(Channel.TRANSLATION) for animation in oldbones.load(path).animations]


def _shown(show, path, **view):
    return show(oldbones.load(path), **view)


def _drawing(**view):
    return partial(_shown, oldbones.render, **view)


def _filming(**view):
    return partial(_shown, oldbones.film, **view)


def _object(path):
    return oldbones.load(object=1, data=path)


def _names(path):
    return oldbones.find_models(data=path)


def _warnings(path):
    """Effects that cannot be read are left out, and the model is not refused."""
    model = oldbones.load(path)
    assert not model.effects.lights
    print(*(notice.message for notice in model.warnings))


def _grown(path):
    os.truncate(path, limits.FILE_BYTES.most + 1)
    return _info(path)


class Excess(NamedTuple):
    limit: str | None  # None if it is dealt with cheaply, and not refused
    files: Callable  # the first is the one to open
    use: Callable = _info
    memory: int = _GIGABYTE


def _archive(name, filling, times):
    return {"a.mpq": write_archive(Path("a.mpq"), {name: filling * times}, listfile=False).read_bytes()}


def _namesakes():
    """No display's skin is there, so all are tried."""
    rows = {"CreatureModelData": {"ID": 1, "Name": "Model.m2"}, "CreatureDisplayInfo": {"Model": 1, "Skins": ["a"]}}
    tables = {f"{name}.dbc": write_table(name, [row] * 3000) for name, row in rows.items()}
    return build(simple(textures=[Texture(slot=11)])) | tables


def _moving(key_count=2, clips=1):
    track = Track({number: {at: (0, 0, at % 3) for at in range(key_count)} for number in range(clips)})
    return simple(bones=[Bone(translation=track)], sequences=[Sequence(number) for number in range(clips)])


def _sheets(count):
    """Glass triangles, all in one place."""
    glass = Batch(blend=2, material_flags=0x14)
    return simple(sections=[triangle(triangles=[(0, 1, 2)] * count)], batches=[glass])


def _textured(names, image):
    plan = simple(textures=list(map(Texture, names)), batches=[Batch(0, [index]) for index in range(len(names))])
    return build(plan) | dict.fromkeys(names, image)


def _endless_spin():
    spin = Transform(rotation=Track({0: {0: (0, 0, 0, 1), 400_000_000: (0, 0, 1, 0)}}))
    plan = simple(sequences=[Sequence(duration=400_000_000)], transforms=[spin], batches=[Batch(transforms=[0])])
    return build(plan) | {"a.blp": blank_png(8)}


def _flickering():
    flicker = Track({0: {at: at % 2 for at in range(16_000)}})
    plan = simple(weights=[flicker], sequences=[Sequence(duration=16_000)], batches=[Batch(weight=0, blend=2)])
    return m2(plan, materials=2000, batches=(2000, {"material": np.arange(2000)})) | {"a.blp": blank_png(8)}


def _long_limb():
    """Its last bone ignores the turning of all the others, which glTF can show only by baking."""
    turning = Bone(rotation=Track({0: {2_000_000 * at: (0, 0, at % 2, 1 - at % 2) for at in range(10)}}))
    chain = {"parent": np.arange(3000) - 1, "flags": [0x200] * 2999 + [0x204]}
    return m2(simple(bones=[turning], sequences=[Sequence(duration=20_000_000)]), bones=(3000, chain))


def _pairs():
    names = "abcdefghijklmnopqrst"
    batches = [Batch(0, pair, operations=[1, 4], blend=2) for pair in product(range(len(names)), repeat=2)]
    return build(simple(textures=list(map(Texture, names)), batches=batches)) | dict.fromkeys(names, blank_png(2048))


def _flood(size):
    return m2(
        simple(particles=[emitter(rate=1e9, lifespan=9, sizes={0: (size, size)}, width=9, length=9)]), particles=200
    )


def _strip(vertices, faces):
    points = [(at, at % 7, at % 3) for at in range(vertices)]
    return mesh(points=points, faces=[np.arange(3 * at, 3 * at + 3) % vertices for at in range(faces)], name="Strip")


def _bound(count):
    return frame("A", mesh(f'SkinWeights {{ "A"; 1; 0; 1.0; {IDENTITY} }}' * count))


def _unused_vertices():
    """Only the first three are in a face."""
    block, rest = b"0;0;0;" * 5000, _bound(64).partition("SkinWeights")[2].encode()
    return packed_x(b"Frame A { Mesh { 5000000;", block, 1000, b"1; 3;0,1,2; SkinWeights" + rest)


def _many_keys():
    return x(mesh() + frame("A") + copies("A", 11) + clip("A", keys(2, dict.fromkeys(range(9000), (0, 0, 0)))))


_SHIFT = clip("A", keys(2, {0: (0, 0, 0), 5: (1, 1, 1)}))
_TRIANGLE = mesh().encode()
_LONG_STRING = f'#define S "{"a" * 100_000}"\nconst char s[] = "vs_1_1\\n" {"S " * 50_000};'
_DOUBLINGS = "#define A0 1\n" + "".join(f"#define A{n + 1} A{n} + A{n}\n" for n in range(40)) + "A40"


def _wide_blp():
    data = write_blp(np.zeros((4, 4, 4), np.uint8), "dxt1")
    return {"a.blp": data[:12] + struct.pack("<2I", 1 << 16, 1 << 16) + data[20:]}


EXCESSES = {
    "huge file": Excess("FILE_BYTES", m2, _grown),
    "zip bomb": Excess("UNPACKED_BYTES", lambda: packed_x(_TRIANGLE + b"Other {", b"0,", 40_000, b"}")),
    "packed table": Excess("TABLE_BYTES", lambda: _archive("GameObjectDisplayInfo.dbc", bytes(160), 10**6), _object),
    "packed listfile": Excess("LISTED_NAMES", lambda: _archive("(listfile)", b"ab\n", 30_000_000), _names),
    "deep braces": Excess("NESTING", lambda: x("Frame {" * 100_000)),
    "packed frames": Excess("OBJECTS", lambda: packed_x(_TRIANGLE, b"Frame{}", 1300, b" ")),
    "packed meshes": Excess("BATCHES", lambda: packed_x(_TRIANGLE, b"Mesh{0;0;}", 390, b" ")),
    "packed name": Excess("NAME_BYTES", lambda: packed_x(_TRIANGLE + b"Frame ", b"\xe9\x83", 1000, b"{}")),
    "copied name": Excess("NAME_BYTES", lambda: x(frame("W", mesh(name="n" * 200_000)) + copies("W", 14))),
    "copied vertices": Excess("VERTICES", lambda: x(_strip(3000, 1000) + copies("Strip", 13))),
    "copied triangles": Excess("TRIANGLES", lambda: x(_strip(3, 3000) + copies("Strip", 13))),
    "copied frames": Excess("BONES", lambda: x(mesh() + frame("A") + copies("A", 16))),
    "copied keys": Excess("KEYS", _many_keys),
    "copies without end": Excess("REPEATS", lambda: x(mesh() + frame("A") + copies("A", 60))),
    "bones on a vertex": Excess("INFLUENCES", lambda: x(_bound(65))),
    "vertices times influences": Excess("WEIGHTS", lambda: x(_bound(64) + _strip(3000, 1000) + copies("Strip", 12))),
    "unused vertices times influences": Excess("WEIGHTS", _unused_vertices),
    "frames times clips": Excess(
        "TRACKS", lambda: x(frame("A", mesh()) + frame("B") + copies("B", 14) + _SHIFT * 2000), _gltf
    ),
    "bones times sequences": Excess("TRACKS", lambda: m2(_moving(), sequences=4000, bones=3000), _gltf),
    "bones times sequences, ported": Excess("TRACKS", lambda: m2(_moving(), sequences=4000, bones=3000), _port),
    "opacities times sequences": Excess("TRACKS", lambda: m2(sequences=4000, weights=20_000), _gltf),
    "sequences": Excess("ANIMATIONS", lambda: m2(sequences=20_000)),
    "textures": Excess("TABLE_ROWS", lambda: m2(textures=70_000)),
    "lights": Excess("EFFECTS", lambda: m2(simple(lights=[{}]), lights=2000), _warnings),
    "shared keys": Excess("KEYS", lambda: m2(_moving(16_000), bones=2000), _every_clip),
    "keys in each clip": Excess("ALL_KEYS", lambda: m2(_moving(16_000, 20), bones=250), _every_clip, 3 * _GIGABYTE),
    "shared sections": Excess("REUSED", lambda: m2(_sheets(20_000), sections=800)),
    "shared batches": Excess("REUSED", lambda: m2(_sheets(20_000), batches=800), _drawing()),
    "stacked glass": Excess("OVERDRAW", lambda: m2(_sheets(20_000), batches=40), _drawing()),
    "stacked particles": Excess("OVERDRAW", lambda: _flood(5), _drawing(size=64, time=9)),
    "stacked glass, poster size": Excess("TILE_TOUCHES", lambda: m2(_sheets(5000)), _drawing(size=8192, zoom=9)),
    "baked spin": Excess(None, _endless_spin, _gltf),
    "materials times keys": Excess("BAKED_FRAMES", _flickering, _gltf),
    "ancestors times frames": Excess("KEYS", _long_limb, _gltf),
    "pairs of textures": Excess("MODEL_TEXELS", _pairs, _gltf),
    "wide texture": Excess("TEXTURE_SIDE", _wide_blp, oldbones.load_texture),
    "wide PNG": Excess("TEXTURE_SIDE", lambda: {"a.png": blank_png(9000)}, oldbones.load_texture),
    "large textures": Excess("MODEL_TEXELS", lambda: _textured("abcdef", blank_png(8192)), _drawing(), 3 * _GIGABYTE),
    "wide picture": Excess("PICTURE_SIDE", m2, _drawing(size=(100_000, 8))),
    "long film": Excess("FRAMES", m2, _filming(seconds=1e6)),
    "large film": Excess("MOVIE_PIXELS", m2, _filming(size=4096, seconds=10)),
    "long source": Excess("SOURCE_BYTES", lambda: {"a.h": b" " * 5_000_000}, d3d.read_declaration),
    "doubling macros": Excess("SOURCE_TOKENS", lambda: {"a.h": _DOUBLINGS.encode()}, d3d.read_declaration),
    "repeated string": Excess("SOURCE_TOKENS", lambda: {"a.h": _LONG_STRING.encode()}, d3d.read_shader),
    "self-inclusion": Excess("SOURCE_NESTING", lambda: {"a.h": b'#include "a.h"\n' * 2}, d3d.read_declaration),
    "one broken texture, often": Excess(None, lambda: _textured(["a"] * 2000, blank_png(8192, 8191)), _drawing()),
    "one large texture, often": Excess(None, lambda: _textured(["a"] * 2000, blank_png(2048)), _drawing()),
    "one model in every row": Excess(None, _namesakes, lambda path: oldbones.load(path, data=".")),
    "a chain of bones": Excess(None, lambda: m2(_moving(), bones=(30_000, {"parent": np.arange(30_000) - 1})), _gltf),
    "a flood of particles": Excess(None, lambda: _flood(0.01), _drawing(size=64, time=9)),
}


def _compile_kernels(path, use):
    """A first run's compiling must not count against the caps."""
    if path.suffix == ".x":
        oldbones.describe(read(ARM))
    elif isinstance(use, partial):
        for plan in (simple(), simple(particles=[emitter()])):
            oldbones.render(read_built(plan), size=8)


def main(name):
    excess = EXCESSES[name]
    files = excess.files()
    path = write_tree(Path(), files) / next(iter(files))
    _compile_kernels(path, excess.use)
    seconds = int(time.process_time()) + _SECONDS
    resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
    resource.setrlimit(resource.RLIMIT_DATA, (excess.memory, excess.memory))
    try:
        excess.use(path)
    except oldbones.OldbonesError as error:
        print(error)


if __name__ == "__main__":
    main(*sys.argv[1:])
