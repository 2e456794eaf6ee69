"""Runs the kernels over a draw list."""

from itertools import accumulate
from threading import Lock

import numpy as np

from oldbones import limits
from oldbones.animate.posing import skin
from oldbones.arrays import Array, Bytes, Ints
from oldbones.model import Blend
from oldbones.model.formula import MOST_STAGES
from oldbones.model.surfaces import Surface
from oldbones.rendering.cpu.atlas import Atlas
from oldbones.rendering.cpu.clipping import POLYGON_FLOATS
from oldbones.rendering.cpu.records import DRAW, LIGHT, STATE, TILE, TRIANGLE, Frame, Tile, Vertices
from oldbones.rendering.cpu.states import make_state
from oldbones.rendering.cpu.tiles import draw_tiles
from oldbones.rendering.cpu.triangles import bin_triangles, set_up_triangles
from oldbones.rendering.cpu.vertices import shade_vertices
from oldbones.rendering.draw_list import TRANSPARENT, Draw, DrawList, Rgba
from oldbones.rendering.lighting import Fog
from oldbones.threads import in_parallel, thread_count

_NO_COLORS = np.empty((0, 4), np.float32)
_NO_COLORS.setflags(write=False)
_UNUSED_MATRICES = (np.zeros((2, 3), np.float32),) * MOST_STAGES
_USUAL_PIXELS = 512 * 512  # a smaller picture may have more layers, for the same cost
_TOUCHES_A_THREAD = 64  # a frame with less to draw is done before another thread wakes


class CpuRenderer:
    """Keeps the textures and materials that it has drawn. It may be used from several threads."""

    def __init__(self) -> None:
        self._atlas = Atlas()
        self._states = np.empty(0, STATE)
        self._state_indices: dict[tuple[Surface, Blend, bool], int] = {}
        self._lock = Lock()

    def draw(
        self, frame: DrawList, width: int, height: int, background: Rgba = TRANSPARENT, threads: int | None = None
    ) -> Bytes:
        limits.PICTURE_SIDE.check(max(width, height), "size")
        prepared = self._prepare(frame, width, height, threads)
        picture = np.empty((_whole_tiles(height) * TILE, _whole_tiles(width) * TILE), np.uint32)
        clear, next_tile = _premultiplied(background), np.zeros(1, np.int64)
        workers = min(thread_count(threads), 1 + len(prepared.bins) // _TOUCHES_A_THREAD)
        in_parallel(lambda _: draw_tiles(prepared, Tile.allocate(), clear, picture, next_tile), range(workers), workers)
        return np.ascontiguousarray(picture[:height, :width]).view(np.uint8).reshape(height, width, 4)

    def _prepare(self, frame: DrawList, width: int, height: int, threads: int | None) -> Frame:
        with self._lock:
            state_indices = self._learn(frame.draws)
            states, levels, texels = self._states, self._atlas.levels, self._atlas.texels
        vertices, corners = _vertices(frame, height, threads), _corners(frame)
        draws = _draw_records(frame, state_indices)

        room = sum(draw.triangles.stop - draw.triangles.start for draw in frame.draws)
        polygon, near = np.empty(POLYGON_FLOATS, np.float32), float(frame.camera.near)
        while True:  # twice at most: clipping may make more triangles than went in
            triangles = np.empty(room + 1, TRIANGLE)
            count, touches, pixels = set_up_triangles(
                vertices.clip, corners, draws, states, (width, height), near, polygon, triangles
            )
            if count <= room:
                break
            room = count

        limits.TILE_TOUCHES.check(touches, "picture")
        limits.OVERDRAW.check(pixels / max(width * height, _USUAL_PIXELS), "picture")
        bin_starts = np.zeros(_whole_tiles(width) * _whole_tiles(height) + 2, np.int64)
        bins = np.empty(touches, np.uint32)
        bin_triangles(triangles[:count], _whole_tiles(width), bin_starts, bins)
        return Frame(
            vertices.colors, vertices.coordinates, corners, triangles, bin_starts, bins, draws, states, levels, texels
        )

    def _learn(self, draws: list[Draw]) -> list[int]:
        """Each draw's index in the states, which are made for those not met before."""
        keys = [(draw.surface, draw.blend, draw.depth_only) for draw in draws]
        if new := {key: draw for key, draw in zip(keys, draws, strict=True) if key not in self._state_indices}:
            self._atlas.add([sampler for draw in new.values() for sampler in draw.surface.samplers])
            known = len(self._states)
            records = [self._states, *(make_state(draw, self._atlas) for draw in new.values())]
            self._states = np.frombuffer(b"".join(record.tobytes() for record in records), STATE).copy()
            self._state_indices |= {key: known + index for index, key in enumerate(new)}
        return [self._state_indices[key] for key in keys]


def _vertices(frame: DrawList, height: int, threads: int | None) -> Vertices:
    """Those of all the geometries, end to end."""
    count = sum(len(geometry.mesh.positions) for geometry in frame.geometries)
    vertices = Vertices(*(np.empty((count, *shape), np.float32) for shape in ((4,), (2, 4), (3, 2))))
    lens = np.array([value * height / 2 for value in (frame.camera.focal, *frame.camera.shift)], np.float32)
    ambient = ((*frame.lighting.ambient, 1), (0,) * 4, (0,) * 4)
    others = [((*light.color, 0), light.place, (*light.falloff, 0)) for light in frame.lighting.lights]
    lights = np.array([ambient, *others], LIGHT)
    start = 0
    for mesh, palette in frame.geometries:
        positions, normals = skin(mesh, palette, threads)
        assert normals is not None
        own = Vertices(*(array[start : start + len(positions)] for array in vertices))
        shade_vertices(
            positions, normals, mesh.uvs, _NO_COLORS if mesh.colors is None else mesh.colors, lens, lights, own
        )
        start += len(positions)
    return vertices


def _corners(frame: DrawList) -> Ints:
    meshes = [geometry.mesh for geometry in frame.geometries]
    if len(meshes) == 1:
        return meshes[0].triangles
    starts = accumulate((len(mesh.positions) for mesh in meshes), initial=0)
    corners = np.concatenate([mesh.triangles + start for mesh, start in zip(meshes, starts, strict=False)])
    corners.setflags(write=False)
    return corners


def _draw_records(frame: DrawList, state_indices: list[int]) -> Array:
    starts = list(accumulate((len(geometry.mesh.triangles) for geometry in frame.geometries), initial=0))
    rows, phase, was_solid, lowered_depth = [], 0, True, False
    for draw, state in zip(frame.draws, state_indices, strict=True):
        material = draw.surface.material
        solid = draw.blend is Blend.OPAQUE and not draw.alpha_cutoff and material.depth_test and material.depth_write
        # Queued quads must be shaded before a later draw writes depth early, or tests against depth still to be undone.
        phase += (solid and not was_solid) or lowered_depth
        was_solid, lowered_depth = solid, material.depth_write and not material.depth_test
        matrices = (draw.uv_matrices + _UNUSED_MATRICES)[:MOST_STAGES]
        first, end = starts[draw.geometry] + draw.triangles.start, starts[draw.geometry] + draw.triangles.stop
        fog = _fog(draw, frame.lighting.fog)
        rows.append(
            (draw.color, matrices, *fog, draw.alpha_cutoff, state, first, end, phase, solid, draw.smooth_cutout)
        )
    return np.array(rows, DRAW)


def _fog(draw: Draw, fog: Fog | None) -> tuple[Rgba | float, float, float]:
    if fog is None or not draw.surface.material.fogged:
        return 0.0, 0.0, 0.0
    return (*draw.fog_color(fog.color), 0.0), fog.end, fog.rate


def _premultiplied(color: Rgba) -> int:
    red, green, blue, alpha = color
    return int.from_bytes(bytes(round(255 * alpha * value) for value in (red, green, blue, 1)), "little")


def _whole_tiles(pixels: int) -> int:
    return -(-pixels // TILE)
