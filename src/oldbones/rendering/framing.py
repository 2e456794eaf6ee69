"""Placing the camera so that what shows of a model fills the picture."""

from collections.abc import Sequence
from dataclasses import replace
from math import radians, tan
from typing import NamedTuple

import numpy as np

from oldbones.animate.posing import skin
from oldbones.animate.transforms import FARTHEST
from oldbones.arrays import Array, Bytes, Floats
from oldbones.model import Blend, Mesh
from oldbones.rendering.camera import Camera
from oldbones.rendering.cpu.renderer import CpuRenderer
from oldbones.rendering.draw_list import Geometry
from oldbones.rendering.lighting import Lighting
from oldbones.rendering.scene import Moment, Scene

FIELD_OF_VIEW = 30.0  # degrees, across the picture's shorter side
_FILL = 0.92  # of the picture's width or height
_PROBE_SIDE = 96
_PROBE_THRESHOLD = 6  # of 255: fainter than this may be cropped
_STRAY_LIGHT = 0.001  # the share of the effects that may be cropped on each side
# How far past a model's body its effects are followed, in lengths of that body.
_CREATURE_REACH = 0.15
_THING_REACH = 0.75


class Shot(NamedTuple):
    moment: Moment
    rotation: Floats  # (4, 4): which way the camera faces


class _Extent(NamedTuple):
    """The posed vertices of one shot, in its rotated space."""

    drawn: Floats  # (3, N)
    solid: Floats  # those of opaque batches, which show for certain
    effects: Floats  # the corners of particles and ribbons, pulled in to within reach of the model's body


def frame_shots(scene: Scene, shots: Sequence[Shot], aspect: float, zoom: float, prober: CpuRenderer) -> Camera:
    """One steady camera that holds every shot. `aimed` turns it for each."""
    extents = [_extent(scene, shot) for shot in shots]
    camera = _holding(extents, aspect)
    boxes = [_projected_box(camera, extent.solid) for extent in extents if extent.solid.size]
    # Much of a glow or a leaf's card is empty, so only drawing it tells how far it reaches.
    for shot, extent in zip(shots, extents, strict=True):
        if extent.drawn.size > extent.solid.size and not _is_within(_projected_box(camera, extent.drawn), boxes):
            bare = shot._replace(moment=shot.moment._replace(swarm=None))
            boxes += _box_of(glimpse(scene, bare, camera, aspect, prober)[..., 3], 0.0)
    if lively := [shot for shot, extent in zip(shots, extents, strict=True) if extent.effects.size]:
        boxes += _effects_box(scene, lively, camera, aspect, prober)
    if not boxes:
        return replace(camera, focal=camera.focal * _FILL * zoom)
    return _closing_in(camera, np.array([np.min(boxes, axis=0)[0], np.max(boxes, axis=0)[1]]), aspect, _FILL * zoom)


def hold_all(scene: Scene, shots: Sequence[Shot]) -> Camera:
    """A camera for a square picture that misses nothing, found without drawing."""
    return _holding([_extent(scene, shot) for shot in shots], 1.0)


def glimpse(scene: Scene, shot: Shot, camera: Camera, aspect: float, prober: CpuRenderer) -> Bytes:
    """A small picture."""
    width, height = (max(round(_PROBE_SIDE * share), 8) for share in (min(aspect, 1), min(1 / aspect, 1)))
    return prober.draw(scene.draw_list(shot.moment, aimed(camera, shot), Lighting.studio()), width, height, threads=1)


def aimed(camera: Camera, shot: Shot) -> Camera:
    return replace(camera, model_to_view=camera.model_to_view @ shot.rotation)


def bounds_of(scene: Scene, moment: Moment) -> Floats:
    """(2, 3): the corners of the box round what is drawn. Effects count if nothing is solid."""
    extent = _extent(scene, Shot(moment, np.eye(4, dtype=np.float32)))
    points = extent.drawn if extent.solid.size else np.concatenate([extent.drawn, extent.effects], axis=1)
    return np.array([points.min(axis=1), points.max(axis=1)]) if points.size else np.zeros((2, 3), np.float32)


def flattering_angles(bounds: Floats, is_creature: bool) -> tuple[float, float]:
    """Yaw and pitch for a three-quarter view: more from the side for a weapon, more from above for a floor."""
    width, height, length = (bounds[1] - bounds[0]).tolist()
    # A beast is known by its face, however long it is; an axe or a shield only by its side.
    is_long = length > 2.5 * width and length > 1.2 * height if is_creature else length > 2 * width
    is_flat = height < 0.2 * min(width, length)
    return 65.0 if is_long else 35.0, 45.0 if is_flat else 15.0


def _extent(scene: Scene, shot: Shot) -> _Extent:
    (mesh, palette), *others = scene.geometries(shot.moment, shot.rotation)
    points, is_near = _posed(mesh, palette)
    is_drawn, is_solid, is_body = np.zeros((3, len(mesh.positions)), bool)
    for draw in shot.moment.draws:
        (is_solid if draw.blend is Blend.OPAQUE else is_drawn).put(mesh.triangles[draw.triangles], True)
        if others and draw.blend is Blend.ALPHA_KEY:
            is_body.put(mesh.triangles[draw.triangles], True)
    drawn, solid = (points.compress(chosen & is_near, axis=1) for chosen in (is_drawn | is_solid, is_solid))
    if not others:
        return _Extent(drawn, solid, points[:, :0])
    body = points.compress((is_body | is_solid) & is_near, axis=1)
    return _Extent(
        drawn, solid, _effect_points(others[0], body, _CREATURE_REACH if scene.is_creature else _THING_REACH)
    )


def _posed(mesh: Mesh, palette: Floats) -> tuple[Floats, Array]:
    """(3, V), and which of them are near enough to count."""
    points = np.ascontiguousarray(skin(mesh, palette).positions.T)
    return points, np.abs(points).max(axis=0) < FARTHEST


def _effect_points(geometry: Geometry, body: Floats, reach: float) -> Floats:
    corners, is_near = _posed(*geometry)
    assert geometry.mesh.colors is not None
    points = corners.compress(is_near & (geometry.mesh.colors[:, 3] * 255 >= _PROBE_THRESHOLD), axis=1)
    if not body.size:
        return points
    low, high = body.min(axis=1, keepdims=True), body.max(axis=1, keepdims=True)
    margin = reach * (high - low).max()
    return points.clip(low - margin, high + margin) if margin else points


def _holding(extents: list[_Extent], aspect: float) -> Camera:
    return _fit([cloud for extent in extents for cloud in (extent.drawn, extent.effects)], aspect)


def _fit(clouds: list[Floats], aspect: float) -> Camera:
    """The nearest camera that faces down -Z and sees every point. Each cloud is (3, N)."""
    slope_y = tan(radians(FIELD_OF_VIEW) / 2) / min(aspect, 1)
    slope_x = slope_y * aspect
    # How far the points reach past each side of a frustum whose apex is at the origin, then toward and away from it.
    sides = np.array([[1, 0, slope_x], [-1, 0, slope_x], [0, 1, slope_y], [0, -1, slope_y], [0, 0, 1], [0, 0, -1]])
    reaches = [(sides @ points).max(axis=1) for points in clouds if points.size] or [np.ones(6)]
    right, left, top, bottom, front, back = np.max(reaches, axis=0).tolist()
    z = max((right + left) / (2 * slope_x), (top + bottom) / (2 * slope_y))
    depth = max(z, front) + back or 1.0
    z = max(z, front + depth / 4)  # something long that points at the camera must not touch it
    model_to_view = np.eye(4, dtype=np.float32)
    model_to_view[:3, 3] = (left - right) / 2, (bottom - top) / 2, -z
    return Camera(model_to_view, 1 / slope_y, near=depth / 100)


def _projected_box(camera: Camera, points: Floats) -> Array:
    """(2, 2): the lower left and upper right corners, in half heights."""
    in_view = points + camera.model_to_view[:3, 3:].astype(np.float64)
    projected = camera.focal * in_view[:2] / np.maximum(-in_view[2], camera.near)
    return np.array([projected.min(axis=1), projected.max(axis=1)])


def _is_within(box: Array, others: list[Array]) -> bool:
    return bool(others and (box[0] >= np.min(others, axis=0)[0]).all() and (box[1] <= np.max(others, axis=0)[1]).all())


def _closing_in(camera: Camera, box: Array, aspect: float, fill: float) -> Camera:
    """The same view, enlarged until the box fills so much of the picture."""
    low, high = box
    scale = fill / max(float(((high - low) / (2 * aspect, 2)).max()), 1e-3)
    x, y = (-scale * (low + high) / 2).tolist()
    return replace(camera, focal=camera.focal * scale, shift=(x, y))


def _effects_box(scene: Scene, shots: list[Shot], camera: Camera, aspect: float, prober: CpuRenderer) -> list[Array]:
    """The box of nearly all their light, so that a few stray sparks do not shrink the rest."""

    def look(through: Camera) -> list[Array]:
        alone = (shot._replace(moment=shot.moment._replace(draws=[])) for shot in shots)
        alphas = np.max([glimpse(scene, shot, through, aspect, prober)[..., 3] for shot in alone], axis=0)
        return [(box - through.shift) * camera.focal / through.focal for box in _box_of(alphas, _STRAY_LIGHT)]

    boxes = look(camera)
    closer = _closing_in(camera, boxes[0], aspect, 0.7) if boxes else camera
    return look(closer) or boxes if closer.focal > 2 * camera.focal else boxes


def _box_of(alphas: Array, stray: float) -> list[Array]:
    """The box of what shows in a picture, if anything does, less a share of it on each side."""
    light = np.where(alphas >= _PROBE_THRESHOLD, alphas, 0)[::-1]
    if not (total := light.sum()):
        return []
    limits = stray * total + 0.5, (1 - stray) * total - 0.5
    pixels = np.array([light.sum(axis=axis).cumsum().searchsorted(limits) for axis in (0, 1)]).T
    pixels[1] += 1
    height, width = alphas.shape
    return [(2 * pixels - (width, height)) / height]
