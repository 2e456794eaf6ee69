"""The vertex stage, after skinning: projection, lighting and sphere mapping."""

import numpy as np

from oldbones.arrays import Array, Floats
from oldbones.jit import inline, kernel
from oldbones.rendering.cpu.records import Vertices
from oldbones.simd import Vector, dot, full, load, store, vector_of

_TINY = np.float32(1e-20)


@kernel
def shade_vertices(
    positions: Floats, normals: Floats, uvs: Floats, colors: Floats, lens: Floats, lights: Array, out: Vertices
) -> None:
    """`lens` is the focal length and the shift, in pixels. The first light is the ambient. `colors` may be empty."""
    for vertex in range(len(positions)):
        position, normal = _load_xyz(positions, vertex), _load_xyz(normals, vertex)
        w = -position[2]
        x, y = lens[0] * position[0] + lens[1] * w, lens[0] * position[1] + lens[2] * w
        store(out.clip, 4 * vertex, vector_of(np.float32, (x, -y, w, 0)))

        color = load(colors, 4 * vertex, 4) if len(colors) else full(np.float32, 4, 1)
        store(out.colors, 8 * vertex, color)
        store(out.colors, 8 * vertex + 4, color * _light(position, normal, lights))

        store(out.coordinates, 6 * vertex, load(uvs, 4 * vertex, 4))
        store(out.coordinates, 6 * vertex + 4, _sphere_map(position, normal))


@inline
def _load_xyz(array: Floats, vertex: int) -> Vector:
    xyz = load(array, 3 * vertex, 3)
    return vector_of(np.float32, (xyz[0], xyz[1], xyz[2], 0))


@inline
def _light(position: Vector, normal: Vector, lights: Array) -> Vector:
    total = load(lights[0].color, 0, 4)
    for index in range(1, len(lights)):
        light = lights[index]
        toward = load(light.place, 0, 4) - position * light.place[3]
        distance = np.sqrt(dot(toward, toward) + _TINY)
        falloff = light.falloff[0] + distance * (light.falloff[1] + distance * light.falloff[2])
        total += load(light.color, 0, 4) * (max(dot(normal, toward), np.float32(0)) / (distance * falloff))
    return total


@inline
def _sphere_map(position: Vector, normal: Vector) -> Vector:
    sight = position / np.sqrt(dot(position, position) + _TINY)
    halfway = sight - normal * (2 * dot(sight, normal)) + vector_of(np.float32, (0, 0, 1, 0))
    return 0.5 - vector_of(np.float32, (halfway[0], halfway[1])) * (0.5 / np.sqrt(dot(halfway, halfway) + _TINY))
