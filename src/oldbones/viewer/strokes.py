"""Lines of a given width in pixels, as ordinary entries of a draw list, so that either renderer draws them."""

import numpy as np
from numpy.typing import ArrayLike

from oldbones.animate.transforms import FARTHEST, unit
from oldbones.arrays import Array
from oldbones.model import COMBINERS, Batch, Blend, Material, Mesh, Part
from oldbones.model.surfaces import Surface
from oldbones.rendering.draw_list import Draw, DrawList, Geometry, Rgba

_IN_VIEW_SPACE = np.eye(4, dtype=np.float32)[None]
_SIDES = np.array([[1], [-1]], np.float32)
_TWO_TRIANGLES = np.array([(0, 1, 2), (2, 1, 3)], np.int32)


def plain_surface(lit: bool, depth_test: bool, depth_write: bool) -> Surface:
    """Untextured and two-sided."""
    material = Material(
        COMBINERS["Diffuse"], (), lit=lit, fogged=False, two_sided=True, depth_test=depth_test, depth_write=depth_write
    )
    return Surface(Batch(0, material), Part("overlay", 0, 0), material, ())


def with_strokes(frame: DrawList, surface: Surface, ends: Array, widths: ArrayLike, color: Rgba) -> DrawList:
    """`ends` is (N, 2, 3), in view space. `widths` is for both ends or for each, in heights of the picture."""
    ends = ends[(np.abs(ends) < FARTHEST).all(axis=(1, 2))]
    if not len(ends):
        return frame
    # The plane through the eye and a line meets the screen in that line, so its normal lies across it.
    across = np.cross(unit(ends[:, 0]), unit(ends[:, 1]))
    across[:, 2] = 0
    reach = -ends[..., 2] * np.asarray(widths, np.float32) / frame.camera.focal
    corners = ends[:, :, None] + (unit(across)[:, None] * reach[..., None])[:, :, None] * _SIDES
    triangles = (4 * np.arange(len(ends), dtype=np.int32)[:, None, None] + _TWO_TRIANGLES).reshape(-1, 3)
    span = slice(0, len(triangles))
    draw = Draw(surface, len(frame.geometries), span, np.array(color, np.float32), (), Blend.ALPHA, 0.0)
    geometry = Geometry(_bare_mesh(corners.reshape(-1, 3), triangles), _IN_VIEW_SPACE)
    return frame._replace(geometries=[*frame.geometries, geometry], draws=[*frame.draws, draw])


def _bare_mesh(positions: Array, triangles: Array) -> Mesh:
    count = len(positions)
    normals, uvs = np.full((count, 3), (0, 0, 1), np.float32), np.zeros((count, 2, 2), np.float32)
    return Mesh(positions, normals, uvs, np.ones((count, 1), np.float32), np.zeros((count, 1), np.int32), triangles)
