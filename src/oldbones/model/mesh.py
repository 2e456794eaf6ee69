"""Vertices, triangles, and the batches that draw them."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from oldbones.arrays import Floats, Ints
from oldbones.model.guarantees import freeze, require, require_indices
from oldbones.model.material import Material


@dataclass(frozen=True, eq=False)
class Mesh:
    positions: Floats  # (V, 3)
    normals: Floats  # (V, 3), of unit length
    uvs: Floats  # (V, 2, 2): two sets of (u, v); zeros where the file has none
    weights: Floats  # (V, k), k >= 1, heaviest first; each row sums to 1
    joints: Ints  # (V, k): indices into the skeleton's palette, valid even where the weight is 0
    triangles: Ints  # (T, 3)
    colors: Floats | None = None  # (V, 4) RGBA, 0 to 1

    def __post_init__(self) -> None:
        freeze(self, "positions", np.float32, None, 3)
        vertices = len(self.positions)
        freeze(self, "normals", np.float32, vertices, 3)
        freeze(self, "uvs", np.float32, vertices, 2, 2)
        freeze(self, "weights", np.float32, vertices, None)
        freeze(self, "joints", np.int32, *self.weights.shape)
        freeze(self, "triangles", np.int32, None, 3)
        if self.colors is not None:
            freeze(self, "colors", np.float32, vertices, 4)
        require(self.weights.shape[1], "weights", "a vertex needs at least one")
        require_indices(self.triangles, vertices, "triangles")


@dataclass(frozen=True)
class Part:
    """A run of triangles that is shown or hidden as one: an M2's section, or one material of a .x mesh."""

    name: str
    first_triangle: int
    triangle_count: int
    visible: bool = True
    group: int = 0  # an M2's geoset id
    sort_center: tuple[float, float, float] = (0.0, 0.0, 0.0)  # in mesh space; orders transparent batches
    sort_radius: float = 0.0
    sort_joint: int = 0  # the joint that moves sort_center

    @property
    def span(self) -> slice:
        """Its rows of `Mesh.triangles`."""
        return slice(self.first_triangle, self.first_triangle + self.triangle_count)


@dataclass(frozen=True)
class Batch:
    """One pass over a part."""

    part: int
    material: Material | None  # None for a batch that is not drawn, such as a layer merged into its base
    layer: int = 0  # the passes over one surface are drawn in this order
    transparent: bool = False  # drawn after the opaque batches, far to near. A faded batch joins these
    priority: int = 0  # lower is drawn first, among transparent batches at the same distance
    sort_shift: int = 0  # -1 sorts by the near edge of the part's sphere, 1 by the far edge
    details: Mapping[str, object] = field(default_factory=dict, repr=False, compare=False)  # as JSON values
