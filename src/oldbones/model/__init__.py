"""The neutral model, which every reader makes and every renderer and exporter reads.

Axes are glTF's: right-handed, +Y up, the model facing +Z. Front faces are counter-clockwise. Matrices act on
column vectors. Quaternions are (x, y, z, w). UVs start at the top left. Time is in seconds.

Each class checks its guarantees when it is made and freezes its arrays. Kernels rely on that: they check no bounds.
"""

from oldbones.model.animation import Animation, Channel, Interpolation, Tracks
from oldbones.model.combiners import COMBINERS, Combiner
from oldbones.model.effects import Effects, Emission, Emitter, Lamp, Ramp, Ribbon, Shape, Style, Viewpoint
from oldbones.model.image import Blocks, Image, ImageSource, Texture
from oldbones.model.material import Blend, Coordinates, Material, Stage
from oldbones.model.mesh import Batch, Mesh, Part
from oldbones.model.model import Model
from oldbones.model.skeleton import Attachment, Billboard, Ignore, Skeleton

__all__ = [
    "COMBINERS",
    "Animation",
    "Attachment",
    "Batch",
    "Billboard",
    "Blend",
    "Blocks",
    "Channel",
    "Combiner",
    "Coordinates",
    "Effects",
    "Emission",
    "Emitter",
    "Ignore",
    "Image",
    "ImageSource",
    "Interpolation",
    "Lamp",
    "Material",
    "Mesh",
    "Model",
    "Part",
    "Ramp",
    "Ribbon",
    "Shape",
    "Skeleton",
    "Stage",
    "Style",
    "Texture",
    "Tracks",
    "Viewpoint",
]
