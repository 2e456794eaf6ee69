"""The vs_1_1 skinning shaders. `oldbones_d3d8.h` lists their constants."""

from collections.abc import Iterator
from typing import NamedTuple

from oldbones.d3d.caps import Caps
from oldbones.d3d.elements import Type
from oldbones.d3d.planning import RESERVED_CONSTANTS
from oldbones.d3d.tokens import Tokens
from oldbones.d3d.vs.assembler import assemble
from oldbones.d3d.vs.bytecode import to_bytecode
from oldbones.d3d.vs.rules import check_shader
from oldbones.d3d.words import Words
from oldbones.export.d3d8 import records
from oldbones.export.d3d8.buffers import Layout
from oldbones.model import Coordinates

_LITERALS, _UV_MATRICES = 8, 9
# A little above three times each index, since some devices floor the address and others round it.
_INDEX_SCALES = {Type.UBYTE4: 3.0, Type.D3DCOLOR: 765.01}
_NEARLY_ZERO = 1e-30  # a bone that is scaled to nothing must not divide by zero
_ROWS = ("r3", "r4", "r5")
_BONE = tuple(f"c[a0.x + {RESERVED_CONSTANTS + row}]" for row in range(3))


class Mapping(NamedTuple):
    """How one stage gets its coordinates."""

    coordinates: Coordinates
    is_transformed: bool


class Shaders:
    """One for each layout and way of mapping textures."""

    def __init__(self, caps: Caps, uneven_scale: bool) -> None:
        self._caps, self._uneven_scale = caps, uneven_scale
        self._numbers: dict[tuple[Layout, tuple[Mapping, ...]], int] = {}
        self.records: list[records.Shader] = []
        self.files: dict[str, bytes] = {}

    def number(self, layout: Layout, mappings: tuple[Mapping, ...]) -> int:
        if (layout, mappings) not in self._numbers:
            self._numbers[layout, mappings] = len(self.records)
            self._add(layout, mappings)
        return self._numbers[layout, mappings]

    def _add(self, layout: Layout, mappings: tuple[Mapping, ...]) -> None:
        stem, literals = (
            f"shader{len(self.records)}",
            (_INDEX_SCALES[layout.index_type or Type.UBYTE4], 1.0, 0.5, _NEARLY_ZERO),
        )
        lines = [
            "vs.1.1",
            "; " + ", ".join(f"v{number} {element.semantic}" for number, element in layout.registers.items()),
            f"; The declaration sets c{_LITERALS} to {', '.join(f'{value:g}' for value in literals)}.",
            *_skin(layout, self._uneven_scale),
            *_light(layout.has_color),
            *_map_textures(mappings),
        ]
        source = "\n".join(lines) + "\n"
        shader = assemble(source, f"{stem}.vsh")
        check_shader(shader, self._caps.max_vertex_shader_const)
        code = to_bytecode(shader)
        self.files |= {f"{stem}.vsh": source.encode(), f"{stem}.vso": code}
        declaration = records.Words(Tokens(layout.registers, {_LITERALS: literals}).words())
        function = records.Words(Words(code, stem).take_many(len(code) // 4))
        self.records.append(records.Shader(f"{stem}.vsh", f"{stem}.vso", declaration, function))


def _skin(layout: Layout, uneven_scale: bool) -> Iterator[str]:
    yield "\n; The blended matrix goes in r3 to r5, the position in r6 and the normal in r7, all for view space."
    yield "mul r0, v2.zyxw, c8.x" if layout.index_type is Type.D3DCOLOR else "mul r0, v2, c8.x"
    if layout.matrices > 1:
        yield from ("dp3 r1.x, v1, c8.y", "add r1.x, c8.y, -r1.x ; the last weight is what the others leave")
    weights = [*(f"v1.{lane}" for lane in "xyz"[: layout.matrices - 1]), "r1.x" if layout.matrices > 1 else None]
    for slot, weight in enumerate(weights):
        yield f"mov a0.x, r0.{'xyzw'[slot]}"
        yield from (_accumulate(row, bone, weight, slot) for row, bone in zip(_ROWS, _BONE, strict=True))
        if uneven_scale:
            yield from _inverse_transpose()
            yield _accumulate("r7.xyz", "r2", weight, slot)
    yield from (f"dp4 r6.{lane}, v0, {row}" for lane, row in zip("xyz", _ROWS, strict=True))
    yield from ("mov r6.w, c8.y", "m4x4 oPos, r6, c0")
    if not uneven_scale:
        yield from (f"dp3 r7.{lane}, v3, {row}" for lane, row in zip("xyz", _ROWS, strict=True))
    yield from _normalize("r7")


def _accumulate(total: str, term: str, weight: str | None, slot: int) -> str:
    if weight is None:
        return f"mov {total}, {term}"
    return f"mad {total}, {term}, {weight}, {total.split('.')[0]}" if slot else f"mul {total}, {term}, {weight}"


def _inverse_transpose() -> Iterator[str]:
    """The normal through one bone's inverse transpose, into r2: its triple products with the rows, over theirs."""
    first, second, third = _BONE
    yield f"mov r9, {first} ; this bone may be scaled unevenly, so the normal takes its inverse transpose"
    yield from _cross("r10", third, "v3")
    yield from (f"dp3 r2.x, r10, {second}", "dp3 r2.y, r10, -r9")
    yield from _cross("r10", "r9", second)
    yield from ("dp3 r2.z, r10, v3", f"dp3 r2.w, r10, {third}")
    yield from ("mad r10.w, r2.w, r2.w, c8.w", "rcp r10.w, r10.w", "mul r2.w, r2.w, r10.w", "mul r2.xyz, r2, r2.w")


def _cross(result: str, left: str, right: str) -> Iterator[str]:
    yield f"mul {result}, {left}.yzxw, {right}.zxyw"
    yield f"mad {result}, -{left}.zxyw, {right}.yzxw, {result}"


def _normalize(vector: str) -> Iterator[str]:
    yield from (f"dp3 r2.w, {vector}, {vector}", "rsq r2.w, r2.w", f"mul {vector}.xyz, {vector}, r2.w")


def _light(has_color: bool) -> Iterator[str]:
    yield "\n; One light."
    yield from ("dp3 r0.x, r7, c4", "max r0.x, r0.x, c8.w", "mul r0, r0.x, c5", "add r0, r0, c6")
    yield "mad oD0, r0, v5, c7" if has_color else "add oD0, r0, c7"


def _map_textures(mappings: tuple[Mapping, ...]) -> Iterator[str]:
    if any(mapping.coordinates is Coordinates.SPHERE for mapping in mappings):
        yield "\n; The sphere map goes in r8: halfway between the reflected line of sight and the way to the viewer."
        yield from _normalize("r6")
        yield from ("dp3 r0.x, r6, r7", "add r0.x, r0.x, r0.x", "mad r8.xyz, r7, -r0.x, r6", "add r8.z, r8.z, -c8.y")
        yield from _normalize("r8")
        yield "mad r8.xy, r8, -c8.z, c8.z"
    yield from [""] * bool(mappings)
    for stage, (coordinates, is_transformed) in enumerate(mappings):
        source = "r8" if coordinates is Coordinates.SPHERE else f"v{7 + coordinates}"
        if is_transformed:
            yield f"dp4 oT{stage}.x, {source}, c{_UV_MATRICES + 2 * stage}"
            yield f"dp4 oT{stage}.y, {source}, c{_UV_MATRICES + 2 * stage + 1}"
        else:
            yield f"mov oT{stage}.xy, {source}"
