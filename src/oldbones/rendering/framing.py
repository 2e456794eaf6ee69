"""Placing the camera so that what shows of a model fills the picture."""

from collections.abc import Sequence
from dataclasses import replace
from math import radians, tan
from typing import NamedTuple

import numpy as np

from oldbones.animate.posing import skin
from oldbones.arrays import Array, Floats
from oldbones.model import Blend
from oldbones.rendering.camera import Camera
from oldbones.rendering.cpu.renderer import CpuRenderer
from oldbones.rendering.lighting import Lighting
from oldbones.rendering.scene import Moment, Scene

FIELD_OF_VIEW = 30.0  # degrees, across the picture's shorter side
_FILL = 0.92  # of the picture's width or height
_PROBE_SIDE = 96
_PROBE_THRESHOLD = 6  # of 255: fainter than this may be cropped
_FARTHEST = 1e15  # vertices beyond this are left out, as squares of such numbers overflow


class Shot(NamedTuple):
    moment: Moment
    rotation: Floats  # (4, 4): which way the camera faces


class _Extent(NamedTuple):
    """The posed vertices of one shot, in its rotated space."""

    drawn: Floats  # (3, N)
    solid: Floats  # those of opaque batches, which show for certain


def frame_shots(scene: Scene, shots: Sequence[Shot], aspect: float, zoom: float, prober: CpuRenderer) -> Camera:
    """One steady camera that holds every shot. `aimed` turns it for each."""
    extents = [_extent(scene, shot) for shot in shots]
    camera = _fit([extent.drawn for extent in extents], aspect)
    boxes = [_projected_box(camera, extent.solid) for extent in extents if extent.solid.size]
    # Much of a glow or a leaf's card is empty, so only drawing it tells how far it reaches.
    for shot, extent in zip(shots, extents, strict=True):
        if extent.drawn.size > extent.solid.size and not _is_within(_projected_box(camera, extent.drawn), boxes):
            boxes += _probe(scene, shot, camera, aspect, prober)
    if not boxes:
        return replace(camera, focal=camera.focal * _FILL * zoom)
    low, high = np.min(boxes, axis=0)[0], np.max(boxes, axis=0)[1]
    scale = _FILL * zoom / max(float(((high - low) / (2 * aspect, 2)).max()), 1e-3)
    x, y = (-scale * (low + high) / 2).tolist()
    return replace(camera, focal=camera.focal * scale, shift=(x, y))


def aimed(camera: Camera, shot: Shot) -> Camera:
    return replace(camera, model_to_view=camera.model_to_view @ shot.rotation)


def bounds_of(scene: Scene, moment: Moment) -> Floats:
    """(2, 3): the corners of the box round what is drawn."""
    points = _extent(scene, Shot(moment, np.eye(4, dtype=np.float32))).drawn
    return np.array([points.min(axis=1), points.max(axis=1)]) if points.size else np.zeros((2, 3), np.float32)


def flattering_angles(bounds: Floats) -> tuple[float, float]:
    """Yaw and pitch for a three-quarter view: more from the side for a weapon, more from above for a floor."""
    width, height, length = (bounds[1] - bounds[0]).tolist()
    is_long = length > 2.5 * width and length > 1.2 * height
    is_flat = height < 0.2 * min(width, length)
    return 65.0 if is_long else 35.0, 45.0 if is_flat else 15.0


def _extent(scene: Scene, shot: Shot) -> _Extent:
    drawn, solid = [], []
    for index, (mesh, palette) in enumerate(scene.geometries(shot.moment, shot.rotation)):
        points = np.ascontiguousarray(skin(mesh, palette).positions.T)
        is_drawn, is_solid = np.zeros((2, len(mesh.positions)), bool)
        for draw in shot.moment.draws:
            if draw.geometry == index:
                (is_solid if draw.blend is Blend.OPAQUE else is_drawn).put(mesh.triangles[draw.triangles], True)
        is_near = np.abs(points).max(axis=0) < _FARTHEST
        drawn.append(points.compress((is_drawn | is_solid) & is_near, axis=1))
        solid.append(points.compress(is_solid & is_near, axis=1))
    return _Extent(np.concatenate(drawn, axis=1), np.concatenate(solid, axis=1))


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


def _probe(scene: Scene, shot: Shot, camera: Camera, aspect: float, prober: CpuRenderer) -> list[Array]:
    """The box of what shows in a small picture, if anything does."""
    width, height = (max(round(_PROBE_SIDE * share), 8) for share in (min(aspect, 1), min(1 / aspect, 1)))
    frame = scene.draw_list(shot.moment, aimed(camera, shot), Lighting.studio())
    shows = prober.draw(frame, width, height, threads=1)[::-1, :, 3] >= _PROBE_THRESHOLD
    columns, rows = shows.any(axis=0).nonzero()[0], shows.any(axis=1).nonzero()[0]
    if not len(columns):
        return []
    pixels = np.array([[columns[0], rows[0]], [columns[-1] + 1, rows[-1] + 1]])
    return [(2 * pixels - (width, height)) / height]
