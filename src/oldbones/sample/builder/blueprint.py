"""What a model is to hold. Things refer to each other by their index in the blueprint's lists."""

from collections import abc
from dataclasses import KW_ONLY, dataclass, field

from numpy.typing import ArrayLike

from oldbones.formats.m2.shaders import ENV_COORD
from oldbones.model import Blend

STAND, WALK, RUN = 0, 4, 5
ENV = ENV_COORD

type Vector = abc.Sequence[float]
type Fields = abc.Mapping[str, object]  # of a record, as the `effects` module describes
type Keys = abc.Mapping[int, ArrayLike]  # milliseconds to value. A rotation is (x, y, z, w)


@dataclass(frozen=True)
class Track:
    """Keys by sequence index. A sequence that is left out has none."""

    keys: abc.Mapping[int, Keys] = field(default_factory=dict)
    _: KW_ONLY
    interpolation: int = 1  # 0 steps
    loop: int | None = None  # an index into Blueprint.loops; the keys are then those under 0

    @classmethod
    def looping(cls, loop: int, keys: Keys, interpolation: int = 1) -> Track:
        """A track that runs on a global sequence, whatever is playing."""
        return cls({0: keys}, interpolation=interpolation, loop=loop)


type Animated = Track | ArrayLike | None  # a plain value holds in every sequence


@dataclass(frozen=True)
class Sequence:
    id: int = STAND
    duration: int = 1000
    _: KW_ONLY
    variation: int = 0
    once: bool = False
    external: bool = False  # its keys go to an .anim file, in the versions that have those
    alias_of: int | None = None
    blend_time: int = 150
    speed: float = 0.0


@dataclass(frozen=True)
class Bone:
    parent: int = -1
    pivot: Vector = (0, 0, 0)
    _: KW_ONLY
    translation: Animated = None
    rotation: Animated = None
    scale: Animated = None
    flags: int = 0  # billboard and parent-ignore bits
    animated: bool = True  # sets flag 0x200, without which the client ignores the tracks
    key: int = -1  # which key bone it is: 6 is the head


@dataclass(frozen=True)
class Section:
    positions: ArrayLike  # (V, 3)
    triangles: ArrayLike  # (T, 3), counter-clockwise, into this section's own positions
    _: KW_ONLY
    normals: ArrayLike = (1, 0, 0)  # this and the next four broadcast over the vertices
    uvs: ArrayLike = (0, 0)
    second_uvs: ArrayLike = (0, 0)
    bones: ArrayLike = (0,)  # (V, k), k <= 4
    weights: ArrayLike = (1,)  # (V, k); scaled to sum to 255
    geoset: int = 0


@dataclass(frozen=True)
class Texture:
    name: str = ""
    _: KW_ONLY
    slot: int = 0  # 11 is a creature's first replaceable skin
    repeat_u: bool = True
    repeat_v: bool = True
    file_id: int = 0  # in a chunked file, written in place of the name


@dataclass(frozen=True)
class Batch:
    """One pass over a section. `textures`, `coords`, `operations` and `transforms` have an entry for each stage."""

    section: int = 0
    textures: abc.Sequence[int] = (0,)
    _: KW_ONLY
    coords: abc.Sequence[int] = ()  # 0, 1 or ENV; 0 where left out
    operations: abc.Sequence[int] = ()  # from formats.m2.shaders. Using any sets header flag 0x8
    transforms: abc.Sequence[int | None] = ()
    blend: int = Blend.OPAQUE
    material_flags: int = 0  # formats.m2.layouts.MaterialFlag
    same_material: bool = False  # share the batch before's, which makes this one a repeat to layer merging
    layer: int = 0
    color: int | None = None
    weight: int | None = None  # by default, one that is always 1
    priority: int = 0
    flags: int = 0
    shader: int | None = None  # the value on disk, if it is not to be worked out


@dataclass(frozen=True)
class Color:
    tint: Animated = (1, 1, 1)
    alpha: Animated = 1


@dataclass(frozen=True)
class Transform:
    translation: Animated = None  # three numbers, as is the scale
    rotation: Animated = None
    scale: Animated = None


@dataclass(frozen=True)
class Attachment:
    id: int
    bone: int = 0
    position: Vector = (0, 0, 0)  # in the model's space


@dataclass(frozen=True)
class Blueprint:
    name: str = "Model"
    _: KW_ONLY
    sections: abc.Sequence[Section] = ()
    batches: abc.Sequence[Batch] = ()
    textures: abc.Sequence[Texture] = ()
    bones: abc.Sequence[Bone] = (Bone(),)
    sequences: abc.Sequence[Sequence] = (Sequence(),)
    loops: abc.Sequence[int] = ()  # the lengths of the global sequences
    colors: abc.Sequence[Color] = ()
    weights: abc.Sequence[Animated] = ()
    transforms: abc.Sequence[Transform] = ()
    attachments: abc.Sequence[Attachment] = ()
    particles: abc.Sequence[Fields] = ()
    ribbons: abc.Sequence[Fields] = ()
    lights: abc.Sequence[Fields] = ()
    cameras: abc.Sequence[Fields] = ()
    flags: int = 0
