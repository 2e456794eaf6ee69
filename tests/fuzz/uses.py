"""All that a user does with what was read. Each use may be refused, and then the next is still tried."""

import json
import re
import shutil
from contextlib import contextmanager
from pathlib import Path

import numpy as np

import oldbones
from oldbones import OldbonesError, d3d
from oldbones.animate.cutting import cut
from oldbones.cli import info
from oldbones.export.d3d8.porting import port
from oldbones.model import Channel

_SIDE = 24


@contextmanager
def refusable():
    try:
        yield
    except OldbonesError as error:
        require_one_line(error)


def require_one_line(error):
    if len(str(error).splitlines()) != 1:
        raise AssertionError(f"not one line: {str(error)!r:.300}") from error


def use_model(model, chance, everything=False):
    """Decodes all its keys, and then makes one use of it, since drawing and export take far longer than reading."""
    clips = [model.rest, *model.animations]
    with refusable():
        facts = oldbones.describe(model)
        assert json.dumps(facts, allow_nan=False)
        assert list(info._lines(facts))
    for clip in clips[:8]:
        with refusable():
            for channel in Channel:
                clip.tracks(channel)
    for use in _MODEL_USES if everything else [chance.choice(_MODEL_USES)]:
        with refusable():
            use(model, chance.choice(clips), chance)


def _time(chance):
    return chance.choice((0.0, 0.3, 1.0, 1234.5))


def _pose(model, clip, chance):
    assert oldbones.pose(model, clip, _time(chance)).positions.shape == model.mesh.positions.shape


def _thumbnail(model, clip, chance):
    assert oldbones.render(model, size=_SIDE).shape == (_SIDE, _SIDE, 4)


def _still(model, clip, chance):
    camera = chance.choice((None, "orbit", 0)) if model.effects.cameras else None
    oldbones.render(model, clip, _time(chance), size=(40, 9), zoom=chance.choice((1, 30)), camera=camera)


def _film(model, clip, chance):
    name = chance.choice(("out.gif", "out.apng", "out.webp"))
    oldbones.save_picture(model, name, clip, turntable=chance.random() < 0.3, seconds=0.5, fps=4, size=_SIDE)


def _gltf(model, clip, chance):
    oldbones.save(model, "out.glb", all_parts=chance.random() < 0.3)
    content = Path("out.glb").read_bytes()
    end = 20 + int.from_bytes(content[12:16], "little")
    assert not re.search(rb"[\[,]null[\],]", content[20:end]), "glTF holds a number that is not finite"
    document = json.loads(content[20:end])
    for accessor in document.get("accessors", ()):
        if accessor["componentType"] == 5126:
            start = document["bufferViews"][accessor["bufferView"]].get("byteOffset", 0) + accessor.get("byteOffset", 0)
            count = accessor["count"] * {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}[accessor["type"]]
            numbers = np.frombuffer(content, "<f4", count, end + 8 + start)
            assert np.isfinite(numbers).all(), f"a {accessor['type']} in glTF is not finite"


def _obj(model, clip, chance):
    written = oldbones.save(model, "obj/out.obj", clip, _time(chance))
    text = Path("obj/out.obj").read_bytes()
    for path in written:
        path.unlink()
    assert not re.search(rb"(?m)^v[nt]? .*(nan|inf|null)", text), "OBJ holds a number that is not finite"


def _stl(model, clip, chance):
    oldbones.save(model, "out.stl", clip)


def _cut(model, clip, chance):
    shorter = cut(model, chance.choice(("1:", "3:500", "part=0:15")))
    _gltf(shorter, shorter.idle, chance)


def _port(model, clip, chance):
    profile = chance.choice(list(d3d.PROFILES))
    port(model, "port", profile, drop_influences=chance.random() < 0.5, all_parts=chance.random() < 0.3)
    shutil.rmtree("port")


_MODEL_USES = (_pose, _thumbnail, _still, _film, _gltf, _obj, _stl, _cut, _port)


def use_image(image):
    sizes = [level.shape for level in image.levels]
    assert sizes[0] == image.pixels.shape
    assert sizes[-1] == (1, 1, 4)
    assert image.opaque == (image.pixels[..., 3].min() == 255)
    assert image.blocks is None or image.blocks.levels


def use_declaration(declaration, shader, chance, everything=False):
    options = {"strategy": chance.choice(("compact", "widen")), "ubyte4": chance.random() < 0.7}
    uses = [lambda: d3d.convert(declaration, shader, **options), lambda: d3d.to_d3d9(declaration, shader)]
    if shader is None:
        uses += [
            lambda: d3d.convert(declaration, fixed_function=True, **options),
            lambda: d3d.repack_as_fvf(declaration),
            lambda: d3d.to_fvf(declaration),
        ]
    for use in uses if everything else [chance.choice(uses)]:
        with refusable():
            result = use()
            assert result.check.passed or result.notices
            d3d.conversion_files(result)
