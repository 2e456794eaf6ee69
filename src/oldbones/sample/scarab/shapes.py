"""Smooth surfaces, made by sweeping an ellipse along a spline."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from oldbones.animate.transforms import unit
from oldbones.arrays import Array

FORWARD, LEFT, UP = np.eye(3)
MIRROR = np.array([1, -1, 1])
_THINNEST = 1e-3  # a tip keeps this radius, so that it has normals
_FINE_STEPS = 200


@dataclass(frozen=True)
class Surface:
    """A grid of (rings, spokes) points. V runs along the rings and U around the spokes."""

    points: Array
    normals: Array

    @property
    def uvs(self) -> Array:
        rings, spokes, _ = self.points.shape
        return np.dstack(np.meshgrid(np.linspace(0, 1, spokes), np.linspace(0, 1, rings)))

    @property
    def triangles(self) -> Array:
        """Counter-clockwise as seen from where the normals point, so mirroring needs no care."""
        corners = np.arange(self.points.size // 3).reshape(self.points.shape[:2])
        near, far, next_near, next_far = corners[:-1, :-1], corners[1:, :-1], corners[:-1, 1:], corners[1:, 1:]
        triangles = np.stack([near, far, next_near, next_near, far, next_far], axis=-1).reshape(-1, 3)
        first, second, third = self.points.reshape(-1, 3)[triangles.T]
        facing = np.vecdot(np.cross(second - first, third - first), self.normals.reshape(-1, 3)[triangles[:, 0]])
        return triangles if facing.sum() > 0 else triangles[:, ::-1]

    def moved(self, offset: Array) -> Surface:
        return replace(self, points=self.points + offset)

    def mirrored(self) -> Surface:
        return Surface(self.points * MIRROR, self.normals * MIRROR)

    def lining(self, depth: float) -> Surface:
        """The inside of a shell, at half its detail."""
        return Surface((self.points - depth * self.normals)[::2, ::2], -self.normals[::2, ::2])


def spline(controls: ArrayLike, count: int) -> Array:
    """Evenly spaced points of the cubic B-spline that starts and ends on its controls, in any number of dimensions."""
    points = np.asarray(controls, float)
    degree = min(3, len(points) - 1)
    knots = np.pad(np.linspace(0, 1, len(points) - degree + 1), degree, mode="edge")
    at = np.linspace(0, 1 - 1e-9, _FINE_STEPS)[:, None]
    basis = ((knots[:-1] <= at) & (at < knots[1:])).astype(float)
    for order in range(1, degree + 1):
        rising = (at - knots[:-order]) / np.maximum(knots[order:] - knots[:-order], 1e-12)
        basis = rising[:, :-1] * basis[:, :-1] + (1 - rising[:, 1:]) * basis[:, 1:]
    fine = basis @ points
    travelled = np.cumulative_sum(np.linalg.norm(np.diff(fine, axis=0), axis=1), include_initial=True)
    stops = np.linspace(0, travelled[-1], count)
    return np.stack([np.interp(stops, travelled, column) for column in fine.T], axis=1)


def sweep(path: Array, radii: ArrayLike, spokes: int, side: Array = LEFT, arc: Sequence[float] = (0, 360)) -> Surface:
    """`radii` holds each ring's reach toward `side` and across it. `arc` is in degrees, from across toward `side`."""
    along = unit(np.gradient(path, axis=0))
    across = unit(np.cross(along, side))
    wide, high = np.maximum(np.broadcast_to(radii, (len(path), 2)), _THINNEST).T[..., None, None]
    to_side, to_top = wide * np.cross(across, along)[:, None], high * across[:, None]
    angles = np.radians(np.linspace(arc[0], arc[1], spokes + 1))[:, None]
    points = path[:, None] + to_side * np.sin(angles) + to_top * np.cos(angles)
    around = to_side * np.cos(angles) - to_top * np.sin(angles)
    onward = np.gradient(points, axis=0, edge_order=2 if len(path) > 2 else 1)
    return Surface(points, unit(np.cross(onward, around)))


def tube(controls: ArrayLike, rings: int, spokes: int, side: Array = LEFT) -> Surface:
    """Each control is (x, y, z, radius), or has the two radii that `sweep` takes."""
    stations = spline(controls, rings + 1)
    return sweep(stations[:, :3], stations[:, 3:], spokes, side)


def hull(controls: ArrayLike, level: float, rings: int, spokes: int, arc: Sequence[float]) -> Surface:
    """The left part of a body along X, from its ridge downward. Each control is (x, half width, height)."""
    stations = spline(controls, rings + 1)
    return sweep(stations[:, :1] * FORWARD + level * UP, stations[:, 1:], spokes, LEFT, arc)


def spindle(start: Array, end: Array, profile: ArrayLike, rings: int, spokes: int, side: Array = FORWARD) -> Surface:
    """A straight turned piece. Each control of `profile` is (share of the way, radius)."""
    stations = spline(profile, rings + 1)
    return sweep(start + stations[:, :1] * (end - start), stations[:, 1:], spokes, side)


def ball(centre: Array, radius: float, rings: int = 5) -> Surface:
    latitudes = np.linspace(0.02, np.pi - 0.02, rings + 1)[:, None]
    sphere = sweep(-np.cos(latitudes) * UP, np.sin(latitudes), 2 * rings - 2).points
    return Surface(centre + radius * sphere, unit(sphere))


def piping(edge: Array, normals: Array, radius: float) -> Surface:
    """A wire along a row or column of a surface."""
    return sweep(edge, radius, 4, normals, (45, 405))


def circle(axis: Array, steps: int) -> Array:
    """Unit directions around an axis. The last is the first again."""
    angles = np.linspace(0, 2 * np.pi, steps + 1)[:, None]
    level = unit(np.cross(UP, axis))
    directions: Array = np.cos(angles) * np.cross(axis, level) + np.sin(angles) * level
    return directions


def ring(centre: Array, axis: Array, radius: float, wire: float, steps: int) -> Surface:
    outward = circle(axis, steps)[:, None]
    normals = np.concatenate([outward * across + axis * along for _, across, along in circle(FORWARD, 5)], axis=1)
    return Surface(centre + radius * outward + wire * normals, normals)


def sheet(points: Array) -> Surface:
    return Surface(points, unit(np.cross(*np.gradient(points, axis=(0, 1)))))


def card(centre: Array, reach: float) -> Surface:
    """A square that faces +X, the side that a billboard turns to the viewer."""
    ends = np.array([reach, -reach])
    return sheet(centre + ends[:, None, None] * UP - ends[:, None] * LEFT)
