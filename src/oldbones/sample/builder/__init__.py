"""Writing M2 models from a description, in M2's own terms: +X forward, +Z up, and time in milliseconds.

blueprint = Blueprint(
    "Flag",
    sequences=[Sequence(STAND, 1000)],
    bones=[Bone(translation=Track({0: {0: (0, 0, 0), 1000: (0, 0, 1)}}))],
    textures=[Texture("Flag.blp")],
    sections=[Section([(0, 0, 0), (0, 1, 0), (0, 0, 1)], [(0, 1, 2)])],
    batches=[Batch(section=0, textures=[0])],
)
files = build(blueprint)  # {"Flag.m2": ..., "Flag00.skin": ...}
"""

from oldbones.sample.builder.blueprint import (
    ENV,
    RUN,
    STAND,
    WALK,
    Attachment,
    Batch,
    Blueprint,
    Bone,
    Color,
    Section,
    Sequence,
    Texture,
    Track,
    Transform,
)
from oldbones.sample.builder.files import FileIds, build

__all__ = [
    "ENV",
    "RUN",
    "STAND",
    "WALK",
    "Attachment",
    "Batch",
    "Blueprint",
    "Bone",
    "Color",
    "FileIds",
    "Section",
    "Sequence",
    "Texture",
    "Track",
    "Transform",
    "build",
]
