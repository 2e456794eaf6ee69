"""The kernel that turns particles into quads for one camera."""

from typing import Any

import numpy as np

from oldbones.animate.effects.records import FRAME, Quads
from oldbones.animate.effects.steps import Frame, cell_box, frame_in, is_usable, length, put_corner, turned, unit, xyz
from oldbones.arrays import Array, Floats
from oldbones.jit import inline, kernel
from oldbones.model import Style
from oldbones.simd import Vector, dot, load

_HEAD, _TAIL, _ATTACHED, _FLAT = int(Style.HEAD), int(Style.TAIL), int(Style.ATTACHED), int(Style.FLAT)
_SIZED_BY_BONE, _ALONG_VELOCITY, _TAIL_GROWS = (
    int(Style.SIZED_BY_BONE),
    int(Style.ALONG_VELOCITY),
    int(Style.TAIL_GROWS),
)
_SHORTEST_TAIL = 1 / 36  # across the view. The client draws a shorter one as a head
_STILL = 2.4e-7  # a squared speed


@kernel
def face_camera(
    emitters: Array, frames: Floats, eye: Floats, particles: Array, ends: Array, quads: Quads, quad_ends: Array
) -> None:
    """`frames` holds the model's own frame and then each emitter's. `eye` is the camera's, in the model's space."""
    camera, model = frame_in(eye, 0), frame_in(frames, 0)
    start = count = 0
    for index in range(len(emitters)):
        emitter, frame = emitters[index], frame_in(frames, FRAME * (index + 1))
        space = frame if emitter.style & _ATTACHED else model
        scale = length(frame.x) if emitter.style & _SIZED_BY_BONE else emitter.scale
        for place in range(start, ends[index]):
            count = _add_particle(emitter, particles[place], space, scale, camera, quads, count)
        start, quad_ends[index] = ends[index], count


@inline
def _add_particle(
    emitter: Any, particle: Any, space: Frame, scale: float, camera: Frame, quads: Quads, count: int
) -> int:
    center = space.origin + turned(space, load(particle.position, 0, 4))
    backward = turned(space, load(particle.velocity, 0, 4)) * -1
    width, height, color = particle.size[0] * scale, particle.size[1] * scale, load(particle.color, 0, 4)
    if emitter.style & _HEAD:
        right, up = _head_axes(emitter, particle.angle, backward, space, camera)
        cell = cell_box(particle.head_cell, emitter.rows, emitter.columns)
        count += _put_quad(quads, count, center, right * width, up * height, cell, color)
    if emitter.style & _TAIL:
        seconds = min(emitter.tail_length, particle.age) if emitter.style & _TAIL_GROWS else emitter.tail_length
        shift, right, up = _tail_axes(backward * seconds, width, height, emitter.scale, camera)
        cell = cell_box(particle.tail_cell, emitter.rows, emitter.columns)
        count += _put_quad(quads, count, center + shift, right, up, cell, color)
    return count


@inline
def _head_axes(emitter: Any, angle: float, backward: Vector, space: Frame, camera: Frame) -> tuple[Vector, Vector]:
    if emitter.style & _ALONG_VELOCITY and dot(backward, backward) > _STILL:
        x, y = dot(backward, camera.x), dot(backward, camera.y)
        # It is foreshortened as it turns toward the camera.
        return (camera.x * x + camera.y * y) / length(backward), unit(camera.y * x - camera.x * y)
    right, up = camera.x, camera.y
    if emitter.style & _FLAT:
        right, up = unit(space.x), unit(space.z) * -1
    if not angle:
        return right, up
    cosine, sine = np.cos(angle), np.sin(angle)
    return right * cosine + up * sine, up * cosine - right * sine


@inline
def _tail_axes(tail: Vector, width: float, height: float, scale: float, camera: Frame) -> tuple[Vector, Vector, Vector]:
    """From the particle to the quad's centre, and from there to its right and top edges."""
    x, y = dot(tail, camera.x), dot(tail, camera.y)
    across = length(xyz(x, y, 0))
    if across < _SHORTEST_TAIL * scale:
        return xyz(0, 0, 0), camera.x * width, camera.y * height
    return tail * 0.5, tail * 0.5, (camera.y * (x * width) - camera.x * (y * height)) / across


@inline
def _put_quad(quads: Quads, index: int, center: Vector, right: Vector, up: Vector, cell: Vector, color: Vector) -> bool:
    put_corner(quads, 4 * index, center - right + up, cell[0], cell[1], color)
    put_corner(quads, 4 * index + 1, center - right - up, cell[0], cell[1] + cell[3], color)
    put_corner(quads, 4 * index + 2, center + right + up, cell[0] + cell[2], cell[1], color)
    put_corner(quads, 4 * index + 3, center + right - up, cell[0] + cell[2], cell[1] + cell[3], color)
    return is_usable(center) and is_usable(right) and is_usable(up)
