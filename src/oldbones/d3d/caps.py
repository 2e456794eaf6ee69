"""What a device can do, as data: the fields of D3DCAPS8 that bear on drawing a model."""

import json
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from difflib import get_close_matches
from pathlib import Path

from oldbones import limits
from oldbones.d3d.states import WORLD_MATRICES, TextureOp
from oldbones.errors import OldbonesError, UsageError

VS_1_1 = 0xFFFE0101
_HARDWARE_TRANSFORMS = 0x10000  # D3DDEVCAPS_HWTRANSFORMANDLIGHT
_NO_UBYTE4 = 0x80
_POW2, _SQUARE_ONLY = 0x2, 0x20
_USUAL_OPS = 0xFFFF | 0x1E0000  # D3DTOP_DISABLE to BLENDCURRENTALPHA, and the four MODULATE..._ADD...


@dataclass(frozen=True)
class Caps:
    """Each field but the first and last is that of D3DCAPS8. The defaults are a two-stage card that cannot blend."""

    name: str = "custom"
    dev_caps: int = _HARDWARE_TRANSFORMS
    max_vertex_blend_matrices: int = 0
    max_vertex_blend_matrix_index: int = 0
    vertex_shader_version: int = 0
    max_vertex_shader_const: int = 0
    vertex_processing_caps: int = 0
    max_texture_blend_stages: int = 2
    max_simultaneous_textures: int = 2
    texture_op_caps: int = _USUAL_OPS
    texture_caps: int = _POW2
    max_texture_width: int = 2048
    max_texture_height: int = 2048
    max_texture_aspect_ratio: int = 0  # 0 for any
    max_primitive_count: int = 0xFFFF
    max_vertex_index: int = 0xFFFF
    dxt: bool = True  # CheckDeviceFormat accepts DXT1, DXT3 and DXT5

    def __post_init__(self) -> None:
        for field in fields(self):
            value, least = getattr(self, field.name), _LEAST.get(field.name, 0)
            if field.type is int and not (type(value) is int and least <= value < 1 << 32):
                raise UsageError(f"{_c_name(field.name)} must be a whole number from {least} up, not {value!r:.40}")
        if type(self.dxt) is not bool:
            raise UsageError(f"DXT must be true or false, not {self.dxt!r:.40}")

    @property
    def transforms_vertices(self) -> bool:
        return bool(self.dev_caps & _HARDWARE_TRANSFORMS)

    @property
    def runs_shaders(self) -> bool:
        """vs_1_1 or later. Version 1.0 has no address register, so it cannot index a palette."""
        return self.vertex_shader_version & 0xFFFF >= VS_1_1 & 0xFFFF

    @property
    def reads_ubyte4(self) -> bool:
        return not self.vertex_processing_caps & _NO_UBYTE4

    @property
    def needs_powers_of_two(self) -> bool:
        return bool(self.texture_caps & _POW2)

    @property
    def longest_aspect(self) -> int:
        return 1 if self.texture_caps & _SQUARE_ONLY else self.max_texture_aspect_ratio or 1 << 32

    @property
    def texture_ops(self) -> frozenset[TextureOp]:
        return frozenset(op for op in TextureOp if self.texture_op_caps & op.cap)

    def indexed_palette(self, normals: bool) -> int:
        """The matrices that fixed function can index: half as many with normals, and none if the cap is 0."""
        size = self.max_vertex_blend_matrix_index + 1 if self.max_vertex_blend_matrix_index else 0
        return min(size // 2 if normals else size, WORLD_MATRICES)

    def as_json(self) -> dict[str, object]:
        """In the form that `read_caps` reads."""
        return {_c_name(field.name): getattr(self, field.name) for field in fields(self)[1:]}


_LEAST = {
    "max_texture_blend_stages": 1,
    "max_simultaneous_textures": 1,
    "max_texture_width": 1,
    "max_texture_height": 1,
    "max_primitive_count": 1,
    "max_vertex_index": 3,
}

PROFILES = {
    caps.name: caps
    for caps in (
        Caps("geforce2", max_vertex_blend_matrices=2),
        Caps(
            "geforce3",
            max_vertex_blend_matrices=4,
            vertex_shader_version=VS_1_1,
            max_vertex_shader_const=96,
            vertex_processing_caps=_NO_UBYTE4,
            max_texture_blend_stages=8,
            max_simultaneous_textures=4,
            max_texture_width=4096,
            max_texture_height=4096,
        ),
        Caps(
            "indexed",
            max_vertex_blend_matrices=4,
            max_vertex_blend_matrix_index=57,
            max_texture_blend_stages=8,
            max_simultaneous_textures=4,
        ),
        Caps("software", dev_caps=0),
    )
}


def read_caps(profile: str | os.PathLike[str] | Caps) -> Caps:
    """A profile by name, or a JSON file of D3DCAPS8 fields, which may start from a profile: {"base": "geforce3"}."""
    if isinstance(profile, Caps):
        return profile
    if isinstance(profile, str) and profile.casefold() in PROFILES:
        return PROFILES[profile.casefold()]
    path = Path(profile)
    if path.suffix.casefold() != ".json" and not os.path.isfile(path):  # noqa: PTH113 - this one never raises
        raise UsageError(f"{profile} is not a profile: use {', '.join(PROFILES)}, or a .json file of caps")
    try:
        with path.open("rb") as file:
            content = file.read(limits.SOURCE_BYTES.most + 1)
        if len(content) > limits.SOURCE_BYTES.most:
            raise ValueError("it is far larger than any list of caps")
        return _from_json(json.loads(content), path.stem)
    except OSError as error:
        raise OldbonesError(f"{path}: cannot be read: {error.strerror}") from error
    except UsageError as error:
        raise OldbonesError(f"{path}: {error}") from None
    except (ValueError, RecursionError) as error:
        raise OldbonesError(f"{path}: is not JSON: {error}") from None


def _from_json(given: object, name: str) -> Caps:
    if not isinstance(given, Mapping):
        raise UsageError('must hold one object, such as {"MaxVertexBlendMatrices": 4}')
    values = {_plain(key): value for key, value in given.items()}
    base = PROFILES.get(str(values["base"]).casefold()) if "base" in values else Caps()
    if base is None:
        raise UsageError(f"base must be one of {', '.join(PROFILES)}")
    known = {_plain(field.name): field.name for field in fields(Caps)[1:]}
    # A whole D3DCAPS8 may be pasted in, so other fields pass, but a slip in one that matters must not.
    for key in given:
        near = get_close_matches(_plain(key), known, 1, 0.9)
        if near and _plain(key) not in (*known, *_LOOKALIKES):
            raise UsageError(f"{key!r} is not a cap: is it {_c_name(known[near[0]])}?")
    changes = {known[key]: _number(key, value) for key, value in values.items() if key in known}
    if not changes and "base" not in values:
        raise UsageError("holds no field of D3DCAPS8, such as MaxVertexBlendMatrices, and no base")
    return replace(base, name=name, **changes)  # type: ignore[arg-type]


_LOOKALIKES = ("pixelshaderversion", "texturefiltercaps")


def _number(key: str, value: object) -> object:
    """Caps viewers print flags in hex, and a shader version as 1.1."""
    if key == "vertexshaderversion" and (match := re.fullmatch(r"(?:vs[._])?(\d)[._](\d)", str(value))):
        return 0xFFFE0000 | int(match[1]) << 8 | int(match[2])
    if isinstance(value, str) and re.fullmatch(r"0[xX][0-9a-fA-F]{1,8}|[0-9]{1,10}", value):
        return int(value, 16 if "x" in value.casefold() else 10)
    return value


def _plain(key: str) -> str:
    return key.replace("_", "").casefold()


def _c_name(field: str) -> str:
    return "DXT" if field == "dxt" else field.title().replace("_", "")
