"""Chooses each element's route, and gives the shader the fix-ups that it has room for."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np

from oldbones.d3d.buffers.routes import Route, compact_route, wide_route
from oldbones.d3d.converting.options import Options
from oldbones.d3d.elements import Element, Method, Type
from oldbones.d3d.tokens import CONST_REGISTERS, feeds
from oldbones.d3d.vs.fixups import NoConstant, NoRoom, patch
from oldbones.d3d.vs.flow import addresses, comparisons, first_indexed
from oldbones.d3d.vs.program import Bank, Shader


class Patching(NamedTuple):
    shader: Shader
    routes: dict[Element, Route]
    fixes: dict[Element, str]  # what the shader does about an element
    widened: dict[Element, str]  # why an element could not stay small


def preferred_routes(elements: Collection[Element], options: Options, has_shader: bool) -> dict[Element, Route]:
    """Of the stored elements. The tessellator runs before the shader, so what it reads cannot wait for a fix-up."""
    return {
        element: wide_route(element.type, options.ubyte4)
        if options.strategy == "widen" or any(feeds(element, other) for other in elements)
        else compact_route(element.type, options.ubyte4, has_shader)
        for element in elements
        if element.method is Method.DEFAULT
    }


def patch_shader(
    shader: Shader,
    registers: Mapping[int, Element],
    preferred: Mapping[Element, Route],
    options: Options,
    unfit: Mapping[Element, str],
) -> Patching:
    """`unfit` elements are widened for the reason given. Where room is short, it goes to those that save most."""
    routes, fixes, widened = dict(preferred), {}, {}
    unfit = {**unfit, **_beyond_checking(shader, registers, preferred)}
    spare, indexed = _spare_constants(shader, registers, options)

    def saving(number: int) -> int:
        element = registers[number]
        return wide_route(element.type, options.ubyte4).type.size - routes[element].type.size

    for number in sorted((n for n, element in registers.items() if element in routes), key=saving, reverse=True):
        element = registers[number]
        if (fixup := routes[element].fixup) is None:
            continue
        try:
            if element in unfit:
                raise NoRoom(unfit[element])
            remark = f"{element.semantic} as {element.type.name}"
            shader, fixes[element] = patch(shader, number, fixup, spare, remark)
        except NoRoom as lack:
            routes[element] = wide_route(element.type, options.ubyte4)
            widened[element] = str(lack) + (indexed if isinstance(lack, NoConstant) else "")
    return Patching(shader, routes, fixes, widened)


def _beyond_checking(
    shader: Shader, registers: Mapping[int, Element], routes: Mapping[Element, Route]
) -> dict[Element, str]:
    """Rounding that shows only with the program's own constants, which the check does not have."""
    indices = {registers[number] for each in addresses(shader) if each.constants for number in each.inputs}
    compared = {registers[number] for each in comparisons(shader) if each.constants for number in each.inputs}
    unfit = {}
    for element, route in routes.items():
        if route.fixup is None or route.fixup.is_free:
            continue
        if element in indices and element.type.format.divisor != 1:
            unfit[element] = "a0 is computed from it, and rounding could tip the index"
        elif element in compared and element.type is Type.UBYTE4:
            unfit[element] = "it is compared with a constant, and its fix-up gives a little more than a whole number"
    return unfit


def _spare_constants(shader: Shader, registers: Mapping[int, Element], options: Options) -> tuple[list[int], str]:
    """From the top down, as programs allot theirs from c0 up. Also what a0 is taken to reach, in words."""
    signed = [number for number, element in registers.items() if np.dtype(element.type.format.storage).kind != "u"]
    first = first_indexed(shader, signed)
    indexed, words = options.palette or (), ""
    if options.palette is None and first is not None:
        indexed = range(first, options.constants)
        words = f", as a0 may reach any from c{first} up (--palette says which it really does)"
    taken = {*shader.numbers_read(Bank.CONSTANT), *shader.constants, *indexed, *options.reserved}
    return [number for number in reversed(range(min(options.constants, CONST_REGISTERS))) if number not in taken], words
