"""Small neutral models, and a camera under which pixels can be worked out by hand."""

from dataclasses import replace

import numpy as np

from oldbones.model import (
    COMBINERS,
    Animation,
    Batch,
    Image,
    Interpolation,
    Material,
    Mesh,
    Model,
    Part,
    Skeleton,
    Stage,
    Texture,
    Tracks,
)
from oldbones.model.image import GivenImage
from oldbones.rendering.camera import Camera
from oldbones.rendering.cpu.renderer import CpuRenderer
from oldbones.rendering.lighting import Lighting
from oldbones.rendering.scene import Scene

# At the origin, with a right angle of view: a square from -d to d at z = -d fills the picture.
CAMERA = Camera(np.eye(4, dtype=np.float32), focal=1.0, near=0.1)
FULL_LIGHT = Lighting((1.0, 1.0, 1.0))
make_renderer = CpuRenderer  # the rendering tests swap in the GPU's
SQUARE_UVS = [(0, 1), (1, 1), (1, 0), (0, 0)]


def texture(pixels, repeat=True, levels=()):
    """From rows of RGBA, from one colour, or from None for a texture that is missing."""
    stored = dict(enumerate((np.array(level, np.uint8, ndmin=3) for level in levels), 1))
    image = None if pixels is None else Image(np.array(pixels, np.uint8, ndmin=3), stored.get)
    return Texture("test", GivenImage(image), repeat, repeat)


def material(combiner="Diffuse", *stages, **fields):
    return Material(COMBINERS[combiner], tuple(s if isinstance(s, Stage) else Stage(s) for s in stages), **fields)


def square(depth=1.0, half=1.0):
    """Counter-clockwise corners. `half` is its share of the picture."""
    side = depth * half
    return [(-side, -side, -depth), (side, -side, -depth), (side, side, -depth), (-side, side, -depth)]


def sheet(surface, corners=None, uvs=SQUARE_UVS, uvs1=None, normal=(0, 0, 1), colors=None, **batch):
    """One convex polygon with its batch, for `model_of`."""
    corners = np.array(square() if corners is None else corners, float)
    count = len(corners)
    sets = np.stack([np.resize(uvs, (count, 2)), np.resize(uvs if uvs1 is None else uvs1, (count, 2))], axis=1)
    batch.setdefault("transparent", surface.blend > 1)
    return corners, np.resize(normal, (count, 3)), sets, colors, Batch(0, surface, **batch)


def model_of(*sheets, textures=(), **fields):
    parts, batches, triangles, first = [], [], [], 0
    for corners, *_, batch in sheets:
        batches.append(replace(batch, part=len(parts)))
        parts.append(Part("sheet", len(triangles), len(corners) - 2, sort_center=tuple(corners.mean(axis=0))))
        triangles += [(first, first + last - 1, first + last) for last in range(2, len(corners))]
        first += len(corners)
    positions, normals, uvs = (np.concatenate([entry[column] for entry in sheets]) for column in range(3))
    colors = None if sheets[0][3] is None else np.concatenate([entry[3] for entry in sheets])
    mesh = Mesh(positions, normals, uvs, np.ones((first, 1)), np.zeros((first, 1)), triangles, colors)
    fields.setdefault("skeleton", skeleton([-1]))
    return Model("test", "test", "x", 0, mesh, parts=tuple(parts), batches=tuple(batches), textures=textures, **fields)


def skeleton(parents, pivots=None, billboards=None, ignores=None):
    """As an M2 has it: at rest, bones are not rotated and vertices are in model space."""
    count = len(parents)
    pivots = np.zeros((count, 3)) if pivots is None else np.array(pivots, float)
    rest, bind = np.tile(np.eye(4), (2, count, 1, 1))
    rest[:, :3, 3] = pivots - np.append(pivots, [[0, 0, 0]], axis=0)[parents]
    bind[:, :3, 3] = -pivots
    plain = [0] * count
    return Skeleton(("",) * count, parents, rest, billboards or plain, ignores or plain, range(count), bind)


def tracks(*keys, default, interpolation=Interpolation.LINEAR, period=-1, tangents=None):
    """Each track is a dict from time to value."""
    defaults = np.broadcast_to(default, (len(keys), np.shape(default)[-1]))
    return Tracks(
        np.cumsum([0, *map(len, keys)]),
        [time for track in keys for time in track],
        np.reshape([value for track in keys for value in track.values()], (-1, defaults.shape[1])),
        np.broadcast_to(interpolation, len(keys)),
        np.broadcast_to(period, len(keys)),
        defaults,
        tangents,
    )


def clip(channels, duration=1.0, name="Stand", **fields):
    return Animation(name, duration, channels.get, **fields)


def draw(model, size=8, background=(0, 0, 0, 1), lighting=FULL_LIGHT, time=0.0, camera=CAMERA, **more):
    scene = Scene(model)
    frame = scene.draw_list(scene.moment(model.idle, time), camera, lighting)
    width, height = size if isinstance(size, tuple) else (size, size)
    return make_renderer().draw(frame, width, height, background, **more)


def assert_color(pixels, fractions, tolerance=1.01):
    """`fractions` run from 0 to 1, and the tolerance is in 255ths."""
    wanted = np.clip(fractions, 0, 1) * 255
    found = pixels[..., : wanted.shape[-1]]
    np.testing.assert_allclose(found, np.broadcast_to(wanted, found.shape), atol=tolerance)
