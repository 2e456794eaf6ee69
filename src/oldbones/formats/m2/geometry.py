"""The mesh, from the model's vertices and one skin profile."""

import numpy as np

from oldbones import limits
from oldbones.arrays import Array, Floats, Ints
from oldbones.formats.m2.axes import to_model_axes
from oldbones.formats.m2.blocks import Block
from oldbones.formats.m2.file import M2File
from oldbones.formats.m2.influences import read_influences
from oldbones.formats.m2.profiles import vertex_lookup
from oldbones.model import Mesh
from oldbones.notices import Kind

_CENTER_TOLERANCE = 0.01  # of a section's size
_TRIANGLES_JUDGED, _LEAST_FACING = 256, 0.6


def read_mesh(m2: M2File, profile: Block, joint_count: int) -> Mesh:
    vertices = m2.body.table("vertices")
    limits.VERTICES.check(len(vertices), m2.origin)
    triangles = _triangles(m2, profile, len(vertices))
    positions = to_model_axes(vertices["position"])
    if not np.isfinite(positions).all():
        raise m2.body.binary.error("vertices", "a position is not a number")
    weights, joints = read_influences(m2, profile, vertices, joint_count)
    normals = _normals(m2, vertices, positions, triangles)
    mesh = Mesh(positions, normals, _uvs(m2, vertices), weights, joints, triangles)
    if profile.count("vertex_lookup") != len(vertices) and _is_anothers(m2, profile, mesh):
        what = f"the triangles of {profile.binary.origin} do not fit the vertices: is this another model's skin?"
        m2.warn(Kind.GUESSED, "skin", what)
    return mesh


def _triangles(m2: M2File, profile: Block, vertex_count: int) -> Ints:
    lookup, indices = vertex_lookup(m2, profile), profile.table("indices")
    count = len(indices) // 3
    limits.TRIANGLES.check(count, profile.binary.origin)
    if count and indices.max() >= len(lookup):
        raise profile.binary.error("indices", f"one is {indices.max()}, but the skin has {len(lookup)} vertices")
    corners = lookup.take(indices[: count * 3])
    if count and corners.max() >= vertex_count:
        cause = f"it uses vertex {corners.max()}, but the model has {vertex_count}: is this another model's skin?"
        raise profile.binary.error("vertices", cause)
    return corners.reshape(count, 3)


def _is_anothers(m2: M2File, profile: Block, mesh: Mesh) -> bool:
    """Its stored centre is off, and its triangles face away from the normals. An edited model may show one sign."""
    lookup, sections = vertex_lookup(m2, profile), profile.table("sections")
    if not len(sections) or not len(mesh.triangles):
        return False
    own = lookup[sections[0]["first_vertex"] :][: sections[0]["vertex_count"]]
    points = mesh.positions.take(own, axis=0, mode="clip").astype(np.float64)
    center = to_model_axes(sections["center"][:1])
    if len(points) and np.abs(points.mean(axis=0) - center).max() <= _CENTER_TOLERANCE * np.ptp(points, axis=0).max():
        return False
    some = mesh.triangles[:: len(mesh.triangles) // _TRIANGLES_JUDGED + 1].T
    first, second, third = mesh.positions[some].astype(np.float64)
    faces_with_normals = (np.vecdot(mesh.normals[some], np.cross(second - first, third - first)) > 0).all(axis=0)
    return bool(faces_with_normals.mean() < _LEAST_FACING)


def _normals(m2: M2File, vertices: Array, positions: Floats, triangles: Ints) -> Floats:
    normals = to_model_axes(vertices["normal"])
    with np.errstate(all="ignore"):
        squares = np.einsum("ij,ij->i", normals, normals)
        if (np.abs(squares - 1) < 1e-5).all():
            return normals
        normals /= np.sqrt(squares)[:, None]
        broken = ~((squares > 1e-12) & (squares < np.inf))
    if broken.any():
        m2.warn(Kind.REPAIRED, "vertices", f"{broken.sum():,} have no normal, and were given their triangles'")
        normals[broken] = _surface_normals(positions, triangles[broken[triangles].any(axis=1)])[broken]
    return normals


def _surface_normals(positions: Floats, triangles: Ints) -> Array:
    """The mean normal of the triangles round each vertex, or straight up where they have none."""
    first, second, third = positions[triangles.T].astype(np.float64)
    sums = np.zeros(positions.shape)
    np.add.at(sums, triangles, np.cross(second - first, third - first)[:, None])
    sums[~sums.any(axis=1), 1] = 1
    sums /= np.abs(sums).max(axis=1, keepdims=True)
    return np.asarray(sums / np.linalg.norm(sums, axis=1, keepdims=True))


def _uvs(m2: M2File, vertices: Array) -> Floats:
    # As one 16-byte item a vertex, the copy is several times faster.
    uvs: Floats = vertices["uvs"].reshape(-1, 4).view("V16").copy().view("<f4").reshape(-1, 2, 2)
    if not (finite := np.isfinite(uvs)).all():
        m2.warn(Kind.REPAIRED, "vertices", "some texture coordinates are not numbers, and were set to 0")
        uvs[~finite] = 0
    return uvs
