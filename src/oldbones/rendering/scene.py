"""From a model at a moment to a draw list, in the order of the 3.3.5a client."""

from math import inf
from typing import NamedTuple

import numpy as np

from oldbones.animate.appearance import INVISIBLE, UNFADED, Appearance
from oldbones.animate.effects.births import Loop
from oldbones.animate.effects.history import Mounts
from oldbones.animate.effects.simulation import Swarm
from oldbones.animate.hierarchy import Fade, bones_to_model, bones_to_parents, local_pose, palettes
from oldbones.animate.sampling import Times
from oldbones.animate.staging import light_colors
from oldbones.animate.transforms import transform_points, unit
from oldbones.arrays import Array, Floats
from oldbones.model import Animation, Blend, Mesh, Model
from oldbones.model.surfaces import Surface, surfaces
from oldbones.rendering.camera import Camera
from oldbones.rendering.draw_list import Draw, DrawList, Geometry, draw_of
from oldbones.rendering.effects import EffectLayer
from oldbones.rendering.lighting import Lighting
from oldbones.rendering.staging import Lamps, choose_camera, own_lighting

_GAITS = "Walk", "Run", "Swim", "Fly"
_STUDIO = Lighting.studio()


class Moment(NamedTuple):
    """A model's state at one time, before any camera looks at it."""

    bone_to_parent: Floats  # (1, B, 4, 4)
    draws: list[Draw]  # of its own triangles, in file order
    swarm: Swarm | None = None
    lamps: Lamps | None = None


class _Key(NamedTuple):
    """Transparent draws go in ascending order of this."""

    nearness: float
    has_color: bool
    priority: int
    own_nearness: float
    layer: int


class Scene:
    """A model made ready to draw: its textures are read once. It may be used from several threads."""

    def __init__(self, model: Model, effects: bool = True) -> None:
        # Not the model itself, so that a scene can be cached for as long as its model lives.
        self.surfaces = surfaces(model)
        self.mesh = _without_hidden_vertices(model.mesh, self.surfaces)
        self.skeleton = model.skeleton
        self.is_creature = any(clip.name in _GAITS for clip in model.animations)
        self.effects = EffectLayer(model, geometry=1) if effects and model.effects.sources else None
        self._own = model.effects
        self._is_set = choose_camera(model) is not None
        self._light_mounts = Mounts(model.effects.lights)
        self._sort_by_priority = model.sort_by_priority

    def moment(
        self,
        animation: Animation,
        time: float,
        fading: Fade | None = None,
        *,
        loop: Loop | None = None,
        speed: float | None = None,
        seed: int = 0,
    ) -> Moment:
        """The keywords are for effects. `speed` is how fast the model travels: by default, as the clip says."""
        times = Times.playing(animation, time)
        appearance = Appearance.at(animation, times)
        draws = [draw_of(surface, appearance) for surface in self.surfaces]
        visible = [draw for draw in draws if draw.color[3] >= INVISIBLE]
        bone_to_parent = bones_to_parents(self.skeleton, local_pose(animation, times, fading))
        travel = animation.speed if speed is None else speed
        swarm = (
            self.effects.simulation.at(animation, time, loop=loop, travel=travel, seed=seed) if self.effects else None
        )
        return Moment(bone_to_parent, visible, swarm, self._lamps(animation, times, bone_to_parent))

    def lighting(self, moment: Moment, camera: Camera, studio: Lighting = _STUDIO) -> Lighting:
        """The model's own lights, with the studio's unless it is a scene or has a sun."""
        return own_lighting(moment.lamps, camera, studio, self._is_set) if moment.lamps else studio

    def geometries(self, moment: Moment, model_to_view: Floats) -> list[Geometry]:
        return self.stage(moment, model_to_view)[0]

    @np.errstate(over="ignore", invalid="ignore")
    def stage(self, moment: Moment, model_to_view: Floats) -> tuple[list[Geometry], list[Draw]]:
        """The model's geometry, then that of its effects if any are alive, and the draws of both, unsorted."""
        bone_to_model = bones_to_model(self.skeleton, moment.bone_to_parent, model_to_view)
        own = Geometry(self.mesh, model_to_view @ palettes(self.skeleton, bone_to_model)[0])
        if not (self.effects and moment.swarm):
            return [own], moment.draws
        geometries, draws = self.effects.stage(moment.swarm, bone_to_model, model_to_view)
        return [own, *geometries], moment.draws + draws

    def draw_list(self, moment: Moment, camera: Camera, lighting: Lighting) -> DrawList:
        geometries, draws = self.stage(moment, camera.model_to_view)
        opaque: list[Draw] = []
        transparent: list[Draw] = []
        for draw in draws:
            (transparent if _is_transparent(draw) else opaque).append(draw)
        opaque.sort(key=lambda draw: draw.surface.batch.layer)
        return DrawList(geometries, opaque + self._far_to_near(transparent, geometries, camera), camera, lighting)

    def _lamps(self, animation: Animation, times: Times, bone_to_parent: Floats) -> Lamps | None:
        if not self._own.lights:
            return None
        placed = self._light_mounts.placed(bones_to_model(self.skeleton, bone_to_parent))
        return Lamps(self._own.lights, placed[0], light_colors(self._own, animation, times)[0])

    def _far_to_near(self, draws: list[Draw], geometries: list[Geometry], camera: Camera) -> list[Draw]:
        origin = camera.model_to_view[:3, 3].astype(np.float64)
        model_distance = float(origin @ origin)
        keyed: list[tuple[_Key, Draw]] = []
        for draw, distance in zip(draws, self._squared_distances(draws, geometries), strict=True):
            batch, material = draw.surface.batch, draw.surface.material
            # Z-fill: depth goes down first, so that a fading model shows only its nearest surface.
            fills_depth = material.depth_write and draw.geometry == 0
            first = model_distance if fills_depth or self._sort_by_priority else distance
            second = inf if fills_depth else distance
            key = _Key(-first, True, batch.priority, -second, batch.layer)
            keyed.append((key, draw))
            if fills_depth:
                keyed.append((key._replace(has_color=False), draw._replace(depth_only=True)))
        return [draw for _, draw in sorted(keyed, key=lambda entry: entry[0])]

    @np.errstate(over="ignore", invalid="ignore")
    def _squared_distances(self, draws: list[Draw], geometries: list[Geometry]) -> list[float]:
        if not draws:
            return []
        parts = [draw.surface.part for draw in draws]
        joints = np.array([geometries[draw.geometry].palette[draw.surface.part.sort_joint] for draw in draws])
        centers = transform_points(joints, np.array([part.sort_center for part in parts]))
        shifts = np.array([0 if self._sort_by_priority else draw.surface.batch.sort_shift for draw in draws])
        if shifts.any():
            radii = np.array([part.sort_radius for part in parts]) * np.linalg.norm(joints[:, :3, 0], axis=1)
            centers += unit(centers) * (shifts * radii)[:, None]
        behind = (shifts != 0) & (centers[:, 2] > 0)
        distances: list[float] = (np.vecdot(centers, centers) * np.where(behind, -1, 1)).tolist()
        return distances


def _without_hidden_vertices(mesh: Mesh, shown: list[Surface]) -> Mesh:
    """Most of a character is hairstyles and clothes that it does not wear. Triangles keep their places."""
    used = np.zeros(len(mesh.positions), bool)
    for surface in shown:
        used.put(mesh.triangles[surface.part.span], True)
    kept = used.nonzero()[0]
    if not 0 < len(kept) < 0.75 * len(used):
        return mesh
    vertices: tuple[Array, ...] = (mesh.positions, mesh.normals, mesh.uvs, mesh.weights, mesh.joints)
    positions, normals, uvs, weights, joints = (array.take(kept, axis=0) for array in vertices)
    triangles = np.maximum(used.cumsum(dtype=np.int32) - 1, 0).take(mesh.triangles)
    return Mesh(positions, normals, uvs, weights, joints, triangles, None if mesh.colors is None else mesh.colors[kept])


def _is_transparent(draw: Draw) -> bool:
    batch = draw.surface.batch
    # A base that hides all behind it and says so in the depth buffer looks the same, and costs less, drawn early.
    is_solid_base = draw.blend is Blend.OPAQUE and batch.layer == 0 and draw.surface.material.depth_write
    return bool(draw.color[3] < UNFADED) or (batch.transparent and not is_solid_base)
