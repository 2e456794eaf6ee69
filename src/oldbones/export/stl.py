"""Binary STL, with Z up and the model facing -Y, as slicers expect."""

import numpy as np

from oldbones.animate.transforms import unit
from oldbones.export.still import Still
from oldbones.model import Model
from oldbones.notices import Kind

_HEADER = b"oldbones".ljust(80)  # never "solid", which marks a text STL
_FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attributes", "<u2")])


def encode_stl(model: Model, still: Still) -> bytes:
    solid = [surface for surface in still.surfaces if surface.material.blend.state.covers] or still.surfaces
    is_kept = np.zeros(len(model.mesh.triangles), bool)
    for surface in solid:
        is_kept[surface.part.span] = True
    if not all(is_kept[surface.part.span.start] for surface in still.surfaces):
        model.warnings.add(Kind.SKIPPED, "glows and shadows are not solid, and are left out of the STL")

    upright = still.positions[:, [0, 2, 1]] * np.array([1, -1, 1], np.float32)
    corners = upright[model.mesh.triangles[is_kept]]
    edges = corners[:, 1:].astype(np.float64) - corners[:, :1]
    facets = np.zeros(len(corners), _FACET)
    facets["normal"], facets["corners"] = unit(np.cross(edges[:, 0], edges[:, 1])), corners
    return _HEADER + len(facets).to_bytes(4, "little") + facets.tobytes()
