"""The manifest, as records. `oldbones_d3d8.h` has a struct for each, with the same fields, and says what they mean.

A list is a count and a pointer in C, a tuple an array, and None is -1.
"""

from typing import NamedTuple

from oldbones.d3d.planning import Blending
from oldbones.d3d.states import RenderState, StageState, VertexBlend

VERSION = 1

type Numbers = tuple[float, ...]


class Words(list[int]):
    """DWORDs, which read best in hex."""


class VertexBuffer(NamedTuple):
    offset: int
    vertex_count: int
    stride: int
    fvf: int
    declaration: Words


class Shader(NamedTuple):
    source: str
    file: str
    declaration: Words
    function: Words


class Texture(NamedTuple):
    name: str
    file: str
    width: int
    height: int
    levels: int
    format: int


class Draw(NamedTuple):
    buffer: int
    base_vertex: int
    vertex_count: int
    first_index: int
    triangle_count: int
    vertex_blend: VertexBlend
    joints: list[int]


class Part(NamedTuple):
    name: str
    group: int
    visible: bool
    vertex_colors: bool
    sort_joint: int
    sort_center: Numbers
    sort_radius: float
    draws: list[Draw]


class Stage(NamedTuple):
    texture: int | None
    coordinates: int
    transform: int | None
    states: dict[StageState, int]


class Pass(NamedTuple):
    shader: int | None
    alpha_ref: int
    alpha_ref_fades: bool
    states: dict[RenderState, int]
    stages: list[Stage]


class Batch(NamedTuple):
    name: str
    combiner: str
    part: int
    layer: int
    transparent: bool
    writes_depth: bool
    priority: int
    sort_shift: int
    lit: bool
    diffuse: Numbers
    emissive: Numbers
    tint: int | None
    opacities: list[int]
    passes: list[Pass]
    faded_passes: list[Pass]


class Bone(NamedTuple):
    name: str
    parent: int
    billboard: int
    ignores: int
    origin: Numbers
    rest: Numbers


class Joint(NamedTuple):
    bone: int
    mesh_to_bone: Numbers


class Attachment(NamedTuple):
    name: str
    id: int
    bone: int
    offset: Numbers


class Bank(NamedTuple):
    channel: int
    track_count: int
    width: int
    starts: int
    interpolations: int
    periods: int
    defaults: int
    times: int
    values: int
    tangents: int | None


class Clip(NamedTuple):
    name: str
    duration: float
    loops: bool
    blend_time: float
    banks: list[Bank]


class Model(NamedTuple):
    version: int
    name: str
    blending: Blending
    palette_size: int
    sort_by_priority: bool
    center: Numbers
    radius: float
    vertex_file: str
    index_file: str
    index_count: int
    key_file: str
    vertex_buffers: list[VertexBuffer]
    shaders: list[Shader]
    textures: list[Texture]
    parts: list[Part]
    batches: list[Batch]
    bones: list[Bone]
    joints: list[Joint]
    attachments: list[Attachment]
    idle: int | None
    rest: Clip
    clips: list[Clip]
