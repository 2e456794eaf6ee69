"""Particles and ribbons as a geometry and draws like any others, so that no renderer knows of them."""

from functools import cache

import numpy as np

from oldbones.animate.appearance import Appearance
from oldbones.animate.effects.simulation import Simulation, Swarm
from oldbones.arrays import Array, Floats
from oldbones.model import Mesh, Model
from oldbones.model.surfaces import effect_surfaces
from oldbones.rendering.draw_list import Draw, Geometry, draw_of

_QUAD = np.array([(0, 1, 2), (3, 2, 1)], np.int32)


class EffectLayer:
    """`geometry` is the place that its mesh will have in a draw list."""

    def __init__(self, model: Model, geometry: int) -> None:
        effects, surfaces = effect_surfaces(model)
        self.simulation = Simulation(effects, model.skeleton, model.warnings)
        unanimated = Appearance(1, None, None, None)
        self._draws = [draw_of(surface, unanimated)._replace(geometry=geometry) for surface in surfaces]

    @np.errstate(over="ignore", invalid="ignore")
    def stage(self, swarm: Swarm, bone_to_model: Floats, model_to_view: Floats) -> tuple[list[Geometry], list[Draw]]:
        """Nothing at all if nothing is alive. The palette has the model's own joint, then one at each source."""
        quads, ends, sources_to_model = self.simulation.sheets(swarm, bone_to_model, model_to_view)
        count = ends[-1]
        if not count:
            return [], []
        normals, weights, joints, triangles = _unchanging(1 << count.bit_length())
        corners = slice(4 * count)
        mesh = Mesh(
            quads.positions,
            normals[corners],
            quads.uvs,
            weights[corners],
            joints[corners],
            triangles[: 2 * count],
            quads.colors,
        )
        starts, draws = [0, *ends], []
        for surface, geometry, _, color, uv_matrices, blend, cutoff, _ in self._draws:
            start, end = starts[surface.batch.part], ends[surface.batch.part]
            if end > start:
                draws.append(Draw(surface, geometry, slice(2 * start, 2 * end), color, uv_matrices, blend, cutoff))
        return [Geometry(mesh, model_to_view @ sources_to_model)], draws


@cache
def _unchanging(quads: int) -> tuple[Array, Array, Array, Array]:
    """Normals, weights, joints and triangles. As in the client, a lit particle is lit as if it faced up."""
    normals = np.tile(np.array([0, 1, 0], np.float32), (4 * quads, 1))
    triangles = (np.arange(0, 4 * quads, 4, dtype=np.int32)[:, None, None] + _QUAD).reshape(-1, 3)
    return normals, np.ones((4 * quads, 1), np.float32), np.zeros((4 * quads, 1), np.int32), triangles
