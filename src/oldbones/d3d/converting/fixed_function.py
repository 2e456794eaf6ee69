"""The rules of Direct3D 8's fixed-function pipeline, which reads a declaration that comes with no shader."""

from collections.abc import Iterator, Mapping

from oldbones.d3d.buffers.routes import Recode, Route, fixed_route
from oldbones.d3d.declaration import Declaration, label
from oldbones.d3d.elements import Element, Method, Type, Usage
from oldbones.d3d.registers import FIXED_REGISTERS, MEANINGS
from oldbones.notices import Kind, Notices


def faults(elements: list[Element], strides: Mapping[int, int]) -> Iterator[str]:
    """Why fixed function would refuse or misread these Direct3D 8 elements."""
    if not any(FIXED_REGISTERS.get(element.semantic) == 0 for element in elements):
        yield "there is no POSITION0"
    for element in elements:
        if element.semantic not in FIXED_REGISTERS:
            yield f"it has no register for {element.semantic}"
        elif element.method is Method.DEFAULT and fixed_route(element).type is not element.type:
            accepted = MEANINGS[FIXED_REGISTERS[element.semantic]].types
            wanted = accepted[0].name if len(accepted) == 1 else "floats"
            yield f"{element.semantic} is {element.type.name}, not {wanted}"
    for stream, stride in strides.items():
        stored = sorted(each for each in elements if each.stream == stream and each.method is Method.DEFAULT)
        if sum(element.type.size for element in stored) < stride:
            yield f"stream {stream} has gaps"
        order = [FIXED_REGISTERS[element.semantic] for element in stored if element.semantic in FIXED_REGISTERS]
        if order != sorted(order):
            yield f"stream {stream} is not in the order of its registers, which some drivers need"


def checked_route(declaration: Declaration, element: Element, ubyte4: bool, notices: Notices) -> Route:
    """The element's route, with a warning of anything that it loses."""
    route, kind = fixed_route(element), element.type
    if route.type is Type.UBYTE4 and not ubyte4:
        reason = "fixed function reads indices only as UBYTE4, which this device lacks"
        raise declaration.refuse(element, reason, "Blend in a shader, which can read them as D3DCOLOR")
    if route.recode is Recode.INDICES and kind.format.divisor != 1:
        raise declaration.refuse(element, "fractions cannot index matrices", "Store the indices as UBYTE4")
    if element.usage is Usage.BLENDINDICES and kind is Type.D3DCOLOR:
        notices.add(
            Kind.GUESSED, f"{label(element)}: the indices are taken in a colour's order: red, green, blue, alpha"
        )
    if route.recode in (Recode.COLOR, Recode.INDICES):
        notices.add(Kind.APPROXIMATED, f"{label(element)} is cut down to {route.type.name}, as fixed function needs")
    elif route.type.components < kind.components:
        lost = "xyzw"[route.type.components : kind.components]
        notices.add(Kind.APPROXIMATED, f"{label(element)} loses .{lost}, as fixed function needs {route.type.name}")
    return route
