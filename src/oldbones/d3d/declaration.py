"""A vertex declaration, whichever form it came in, and Direct3D 9's forms of it."""

import struct
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from oldbones.d3d.elements import Element, Method, Semantic, Type, Usage, vertex_size
from oldbones.d3d.fvf import fvf_elements
from oldbones.d3d.tokens import STREAMS, read_tokens
from oldbones.d3d.vs.program import Vector
from oldbones.d3d.words import Words, c_array
from oldbones.errors import OldbonesError
from oldbones.notices import Kind, Notice

type Form = Literal["d3d9", "d3d8", "fvf"]
type Row = tuple[str, Sequence[int]]  # where an element is, and its numbers

MOST_ELEMENTS = 64
_RECORD = struct.Struct("<2H4B")
_END = (0xFF, 0, Type.UNUSED, 0, 0, 0)


@dataclass(frozen=True)
class Declaration:
    elements: tuple[Element, ...]  # in the order given; no two share a usage and index
    form: Form = "d3d9"
    constants: Mapping[int, Vector] = field(default_factory=dict)  # Direct3D 8's CONST
    sizes: Mapping[int, int] = field(default_factory=dict)  # each stream's bytes, with the SKIPs that end it
    name: str = "declaration"  # for C source
    origin: str = "declaration"  # for messages
    notices: tuple[Notice, ...] = ()
    paths: tuple[Path, ...] = ()  # the files that it was read from

    @property
    def strides(self) -> dict[int, int]:
        """The least stride of each stream that holds anything."""
        streams = sorted({element.stream for element in self.elements if element.type.size})
        return {stream: max(vertex_size(self.elements, stream), self.sizes.get(stream, 0)) for stream in streams}

    def refuse(self, element: Element, reason: str, way_out: str) -> OldbonesError:
        return OldbonesError(f"{self.origin}: {label(element)}: {reason}. {way_out}")


def label(element: Element) -> str:
    return f"{element.semantic} ({element.type.name}, stream {element.stream}, offset {element.offset})"


def from_rows(rows: Iterable[Row], origin: str) -> Declaration:
    """The end marker is optional."""
    elements: dict[Semantic, Element] = {}
    notices = []
    remaining = iter(rows)
    for where, numbers in remaining:
        if numbers and numbers[0] == _END[0]:
            if any(any(later) and later[0] != _END[0] for _, later in remaining):
                notices.append(
                    Notice(Kind.SKIPPED, f"{where}: what follows D3DDECL_END() is no part of the declaration")
                )
            break
        element = _element(numbers, where)
        if element.semantic in elements:
            raise OldbonesError(f"{where}: {element.semantic} is declared twice: give one another usage index")
        if len(elements) == MOST_ELEMENTS:
            raise OldbonesError(f"{where}: a declaration holds at most {MOST_ELEMENTS} elements")
        elements[element.semantic] = element
    return _filled(Declaration(tuple(elements.values()), origin=origin, notices=tuple(notices)))


def from_records(data: bytes, origin: str) -> Declaration:
    """D3DVERTEXELEMENT9s as they lie in memory. What follows the end marker there is arbitrary."""
    rows = []
    for index, numbers in enumerate(_RECORD.iter_unpack(data[: len(data) - len(data) % _RECORD.size])):
        rows.append((f"{origin}: element {index}", numbers))
        if numbers[0] == _END[0] or index > MOST_ELEMENTS:
            return from_rows(rows, origin)
    if len(data) % _RECORD.size:
        raise OldbonesError(f"{origin}: {len(data):,} bytes is not a whole number of {_RECORD.size}-byte elements")
    return from_rows(rows, origin)


def from_tokens(data: bytes, origin: str) -> Declaration:
    tokens = read_tokens(Words(data, origin))
    return _filled(Declaration(tuple(tokens.registers.values()), "d3d8", tokens.constants, tokens.sizes, origin=origin))


def from_fvf(code: int, origin: str) -> Declaration:
    return _filled(Declaration(tuple(fvf_elements(code, origin)), "fvf", origin=origin))


def elements_bytes(elements: Iterable[Element]) -> bytes:
    return b"".join(_RECORD.pack(*row) for row in (*elements, _END))


def elements_source(elements: Iterable[Element], name: str = "declaration") -> str:
    lines = [
        f"{{ {stream}, {offset:2}, D3DDECLTYPE_{kind.name + ',':<10} D3DDECLMETHOD_{method.name}, "
        f"D3DDECLUSAGE_{usage.name + ',':<13} {index} }},"
        for stream, offset, kind, method, usage, index in elements
    ]
    return c_array("D3DVERTEXELEMENT9", name, [*lines, "D3DDECL_END()"])


def _filled(declaration: Declaration) -> Declaration:
    if not declaration.strides:
        raise OldbonesError(f"{declaration.origin}: the declaration has no elements that hold data")
    return declaration


def _element(numbers: Sequence[int], where: str) -> Element:
    if len(numbers) != len(Element._fields):
        raise OldbonesError(
            f"{where}: an element has 6 fields (stream, offset, type, method, usage, usage index), not {len(numbers)}"
        )
    allowed: tuple[Container[int], ...] = (range(STREAMS), range(1 << 16), Type, Method, Usage, range(16))
    for name, number, values in zip(Element._fields, numbers, allowed, strict=True):
        if number not in values:
            limit = f": the last is {values[-1]}" if isinstance(values, range) else ""
            raise OldbonesError(f"{where}: Direct3D has no {name.replace('_', ' ')} {number}{limit}")
    stream, offset, kind, method, usage, index = map(int, numbers)
    if kind == Type.UNUSED and method not in (Method.UV, Method.LOOKUPPRESAMPLED):
        raise OldbonesError(f"{where}: the type UNUSED is only for the end marker and what the tessellator generates")
    if method == Method.UV:  # it reads nothing, whatever the other fields say
        stream, offset, kind = 0, 0, Type.UNUSED
    return Element(stream, offset, Type(kind), Method(method), Usage(usage), index)
