"""Converts a declaration, with any shader, to Direct3D 9. The vertices never change."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from oldbones.d3d.converting.account import constant_names, spelling_changes
from oldbones.d3d.converting.binding import bind_shader
from oldbones.d3d.converting.comparing import Check, Program, compare, paired, sample_constants, sample_vertices
from oldbones.d3d.declaration import Declaration, elements_bytes, elements_source, from_records
from oldbones.d3d.elements import Element, Type
from oldbones.d3d.fvf import FVF, elements_fvf, require_fvf
from oldbones.d3d.reading import DeclarationLike, ShaderLike, read_declaration, read_shader
from oldbones.d3d.vs.bytecode import from_bytecode, to_bytecode
from oldbones.d3d.vs.listing import disassemble, vector_text
from oldbones.d3d.vs.program import Shader
from oldbones.d3d.vs.rules import MOST_CONSTANTS, check_shader
from oldbones.d3d.vs.spelling import respelled
from oldbones.notices import Kind, Notice, Notices


@dataclass(frozen=True)
class Upgrade:
    original: Declaration
    elements: tuple[Element, ...]
    shader: Shader | None  # with `dcl` and `def`
    changes: tuple[str, ...]
    notices: tuple[Notice, ...]
    check: Check

    @property
    def source(self) -> str:
        """The declaration as a C array."""
        return elements_source(self.elements, self.original.name)

    @property
    def assembly(self) -> str | None:
        return disassemble(self.shader) if self.shader else None

    @property
    def bytecode(self) -> bytes | None:
        return to_bytecode(self.shader) if self.shader else None

    @property
    def strides(self) -> dict[int, int]:
        return self.original.strides

    @property
    def fvf(self) -> int | None:
        return elements_fvf(self.elements)


def to_fvf(declaration: DeclarationLike) -> Upgrade:
    """The result's `fvf` has exactly this layout, or it is refused. `repack_as_fvf` changes the layout to fit one."""
    original = read_declaration(declaration)
    code = require_fvf(original.elements, original.origin)
    result = to_d3d9(original)
    later = [flag.name for flag in (FVF.XYZW, FVF.LASTBETA_D3DCOLOR) if code & flag == flag]
    notices = [
        Notice(Kind.APPROXIMATED, f"Direct3D 8 has no D3DFVF_{name}: --fixed-function repacks") for name in later
    ]
    return replace(result, notices=(*result.notices, *notices))


def to_d3d9(declaration: DeclarationLike, shader: ShaderLike | None = None) -> Upgrade:
    """Each register gets the usage that fixed function gives it, and the shader declares the same."""
    original = read_declaration(declaration)
    for element in original.elements:
        if element.type > Type.UNUSED:
            way_out = f"Declare {element.type.name}N and multiply by 65535 in the shader"
            raise original.refuse(element, "Direct3D 9 has no such type", way_out)
    elements, notices = tuple(sorted(original.elements)), Notices(original.notices)
    if shader is None:
        for number, values in original.constants.items():
            message = f"Direct3D 9 declarations hold no constants: set c{number} to ({vector_text(values)}) yourself"
            notices.add(Kind.SKIPPED, message)
        return Upgrade(original, elements, None, (), tuple(notices), Check())

    given = read_shader(shader)
    given = replace(given, constants={**original.constants, **given.constants})
    notices = Notices([*notices, *check_shader(given, MOST_CONSTANTS)])
    registers = bind_shader(original, given, notices)
    inputs = {number: element.semantic for number, element in registers.items()}
    upgraded = replace(respelled(given), inputs=inputs, minor_version=1)
    check = _check(original, Program(given, registers), elements, upgraded)
    return Upgrade(original, elements, upgraded, tuple(_changes(original, given, upgraded)), tuple(notices), check)


def _check(original: Declaration, before: Program, elements: tuple[Element, ...], shader: Shader) -> Check:
    declaration, shader = from_records(elements_bytes(elements), original.origin), from_bytecode(to_bytecode(shader))
    after = Program(shader, bind_shader(declaration, shader, Notices()))
    buffers, constants = sample_vertices(elements, original.strides), sample_constants(shader)
    return compare(paired(before.run(buffers, constants), after.run(buffers, constants)), len(buffers[min(buffers)]))


def _changes(original: Declaration, before: Shader, after: Shader) -> Iterator[str]:
    if not after.inputs.items() <= before.inputs.items():
        yield "The shader gets a dcl for each input. The usages are only labels: those of fixed function's registers."
    if original.constants:
        yield (
            f"CONST of {constant_names(original.constants)} becomes def in the shader. "
            "The program can no longer overwrite such constants, and other shaders no longer see them."
        )
    yield from spelling_changes(before)
