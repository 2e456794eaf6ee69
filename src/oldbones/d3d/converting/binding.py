"""Which input register reads which element, and the refusal of what Direct3D 8 cannot express."""

from oldbones.d3d.declaration import Declaration, label
from oldbones.d3d.elements import Element, Method, Semantic, Usage
from oldbones.d3d.fvf import elements_fvf, fvf_source
from oldbones.d3d.registers import FIXED_REGISTERS, MEANINGS
from oldbones.d3d.tokens import feeds
from oldbones.d3d.vs.program import Bank, Shader
from oldbones.d3d.vs.rules import INPUTS
from oldbones.errors import OldbonesError
from oldbones.notices import Kind, Notices

type Registers = dict[int, Element]

# Texture registers first: should fixed function meet a stray element there, it does the least harm.
_SPARE_ORDER = (*range(14, 6, -1), 15, 6, 5, 4, 2, 1, 3, 0)
_TRANSFORMED = Semantic(Usage.POSITIONT)


def bind_shader(declaration: Declaration, shader: Shader, notices: Notices) -> Registers:
    """By its `dcl`s. A shader with none reads the fixed-function registers."""
    read = shader.numbers_read(Bank.INPUT)
    wanted = {number: MEANINGS[number].semantic for number in sorted(read)}
    if _ignores_dcl(declaration, shader, wanted):
        notices.add(Kind.GUESSED, f"{shader.origin}: its dcl lines are passed over, as the tokens fill its registers")
    elif shader.inputs:
        wanted = dict(shader.inputs)
    elif declaration.form == "d3d9":
        notices.add(Kind.GUESSED, f"{shader.origin}: has no dcl, so each register keeps its fixed-function meaning")
    for number in sorted(read - wanted.keys()):
        raise OldbonesError(f"{shader.origin}: reads v{number}, which has no dcl: add one")
    elements = {element.semantic: element for element in declaration.elements}
    registers: Registers = {}
    for number, semantic in wanted.items():
        if semantic in elements and elements[semantic] in registers.values():
            raise OldbonesError(f"{shader.origin}: declares {semantic} in two registers: read one of them for both")
        if semantic in elements:
            registers[number] = elements[semantic]
        elif number in read:
            _refuse_transformed(declaration, elements.get(_TRANSFORMED))
            raise OldbonesError(
                f"{shader.origin}: reads {semantic} as v{number}, which {declaration.origin} lacks: "
                "add the element, or have the shader read a constant"
            )
    return registers


def _ignores_dcl(declaration: Declaration, shader: Shader, numbered: dict[int, Semantic]) -> bool:
    """Direct3D 8's tokens name registers, not usages, so a `dcl` may be no more than a label."""
    present = {element.semantic for element in declaration.elements}
    if declaration.form != "d3d8" or not shader.inputs or not present.issuperset(numbered.values()):
        return False
    declared = {number: shader.inputs.get(number) for number in numbered}
    if declared != numbered and present.issuperset(declared.values()):
        number = next(number for number in numbered if declared[number] != numbered[number])
        raise OldbonesError(
            f"{shader.origin}: v{number} could be what {declaration.origin} puts in that register, or its "
            f"{declared[number]}: remove the dcl lines for the first, or give Direct3D 9 elements for the second"
        )
    return declared != numbered


def bind_by_usage(declaration: Declaration, needs_shader: bool) -> Registers:
    """Each usage gets its fixed-function register, and the others get what is left."""
    strays = [element for element in declaration.elements if element.semantic not in FIXED_REGISTERS]
    usable = INPUTS if needs_shader or strays else len(MEANINGS)  # no shader can read NORMAL2's register
    homes = {element: FIXED_REGISTERS.get(element.semantic, usable) for element in declaration.elements}
    registers = {number: element for element, number in homes.items() if number < usable}
    for element in (element for element, number in homes.items() if number >= usable):
        registers[_spare(registers, declaration, element)] = element
    return registers


def bind_fixed_function(declaration: Declaration, notices: Notices) -> Registers:
    homes = FIXED_REGISTERS | {_TRANSFORMED: 0}
    registers: Registers = {}
    for element in declaration.elements:
        if element.semantic not in homes:
            notices.add(Kind.SKIPPED, f"{label(element)} is left out: fixed function has no register for it")
        elif registers.setdefault(homes[element.semantic], element) != element:
            raise declaration.refuse(element, "a vertex cannot have both POSITION and POSITIONT", "Remove one")
    if 0 not in registers:
        raise OldbonesError(
            f"{declaration.origin}: has no POSITION0, which fixed function needs: add it, or use a shader"
        )
    return registers


def make_expressible(declaration: Declaration, registers: Registers, as_fvf: bool = False) -> Registers:
    """Refuses what no token can say. Adds a register for whatever the tessellator reads and nothing else does."""
    registers = dict(registers)
    for element in list(registers.values()):
        if element.usage is Usage.POSITIONT and not as_fvf:
            _refuse_transformed(declaration, element)
        if element.method not in (Method.DEFAULT, Method.CROSSUV, Method.UV):
            reason = f"Direct3D 8's tessellator has no method {element.method.name}"
            raise declaration.refuse(element, reason, "Compute it beforehand and store it in the vertices")
        if element.method is Method.CROSSUV and not any(feeds(other, element) for other in registers.values()):
            origin = next((other for other in declaration.elements if feeds(other, element)), None)
            if origin is None:
                reason = "Direct3D 8 makes a normal only from another input, and none has this type and offset"
                raise declaration.refuse(element, reason, "Declare one there, with D3DDECLMETHOD_DEFAULT")
            registers[_spare(registers, declaration, origin)] = origin
    return dict(sorted(registers.items()))


def _spare(registers: Registers, declaration: Declaration, element: Element) -> int:
    for number in _SPARE_ORDER:
        if number not in registers:
            return number
    reason = f"all {INPUTS} input registers are taken"
    raise declaration.refuse(element, reason, "Give the shader with --shader, so that what it does not read is skipped")


def _refuse_transformed(declaration: Declaration, element: Element | None) -> None:
    if element is None:
        return
    code = elements_fvf(declaration.elements)
    way_out = "Repack it as an FVF with D3DFVF_XYZRHW, using --to fvf --fixed-function"
    if code is not None:
        way_out = f"Pass its FVF to SetVertexShader instead (--to fvf): 0x{code:X}, {fvf_source(code)}"
    raise declaration.refuse(element, "Direct3D 8 declarations cannot hold transformed positions", way_out)
