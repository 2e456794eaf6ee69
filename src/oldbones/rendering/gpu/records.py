"""The structs of surface.wgsl, as NumPy lays them out."""

import numpy as np

from oldbones.model.formula import MOST_STAGES

FIRST_INFLUENCES = 4  # these are vertex attributes, and any more are read from storage

VERTEX = np.dtype(
    [
        ("position", "f4", 3),
        ("normal", "f4", 3),
        ("uvs", "f4", 4),
        ("color", "f4", 4),
        ("weights", "f4", FIRST_INFLUENCES),
        ("joints", "i4", FIRST_INFLUENCES),
    ]
)

_SCALARS = {"f": "float32", "i": "sint32"}

VERTEX_LAYOUT = {
    "array_stride": VERTEX.itemsize,
    "attributes": [
        {"shader_location": location, "offset": offset, "format": f"{_SCALARS[field.base.kind]}x{field.shape[0]}"}
        for location, (field, offset, *_) in enumerate((VERTEX.fields or {}).values())
    ],
}

INFLUENCE = np.dtype([("weight", "f4"), ("joint", "i4")])

# The lights follow it.
FRAME = np.dtype([("lens", "f4", 4), ("ambient", "f4", 3), ("near", "f4"), ("light_count", "u4"), ("pad", "u4", 3)])

LIGHT = np.dtype([("color", "f4", 4), ("place", "f4", 4), ("falloff", "f4", 4)])

# Padded to 256 bytes, the coarsest alignment that an adapter may ask of a uniform's offset.
DRAW = np.dtype(
    [
        ("color", "f4", 4),
        ("emissive", "f4", 3),
        ("alpha_cutoff", "f4"),
        ("fog_color", "f4", 3),
        ("fog_end", "f4"),
        ("fog_rate", "f4"),
        ("first_joint", "i4"),
        ("pad", "f4", 2),
        ("uv_matrices", "f4", (MOST_STAGES, 2, 4)),
        ("tail", "f4", 16),
    ]
)
