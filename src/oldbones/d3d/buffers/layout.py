"""Where each element goes in the new vertex, and what is carried along with it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from oldbones.d3d.buffers.routes import Recode, Route
from oldbones.d3d.elements import Element, Type


class Move(NamedTuple):
    """One run of bytes in each vertex: an element, or a gap, whose type is UNUSED."""

    stream: int
    start: int
    size: int
    offset: int  # in the new vertex
    type: Type = Type.UNUSED
    route: Route = Route(Type.UNUSED)

    @property
    def new_size(self) -> int:
        return self.route.type.size or self.size


class Stream(NamedTuple):
    """A stream of the result. Bytes that no move fills are zero."""

    stride: int
    moves: tuple[Move, ...]
    sources: Mapping[int, int]  # the stride of each original stream that it draws on

    @property
    def in_place(self) -> bool:
        """Everything keeps its offset and size."""
        kept = all((move.start, move.size) == (move.offset, move.new_size) for move in self.moves)
        return kept and list(self.sources.values()) == [self.stride]

    @property
    def untouched(self) -> bool:
        return self.in_place and all(move.route.recode is Recode.COPY for move in self.moves)


class Layout(NamedTuple):
    streams: dict[int, Stream]
    placed: dict[Element, Element]  # each original element as it is in the result


def keeping_gaps(routes: Mapping[Element, Route], strides: Mapping[int, int]) -> Layout:
    """Elements move only as far as alignment, overlap and growth push them. Gaps keep their bytes."""
    layout = Layout({}, {})
    for number, stride in strides.items():
        moves, read, written = [], 0, 0
        for element in sorted(element for element in routes if element.stream == number):
            if element.offset > read:
                moves.append(Move(number, read, element.offset - read, written))
                written += _whole_dwords(element.offset - read)
            moves.append(_place(element, routes[element], number, written, layout))
            read, written = max(read, element.end), written + moves[-1].new_size
        if stride > read:
            moves.append(Move(number, read, stride - read, written))
            written += _whole_dwords(stride - read)
        layout.streams[number] = Stream(written, tuple(moves), {number: stride})
    return layout


def tight(
    order: Mapping[int, Sequence[Element]], routes: Mapping[Element, Route], strides: Mapping[int, int]
) -> Layout:
    """Each stream holds the elements that `order` gives it, with no gaps."""
    layout = Layout({}, {})
    for number, elements in order.items():
        moves, written = [], 0
        for element in elements:
            moves.append(_place(element, routes[element], number, written, layout))
            written += moves[-1].new_size
        layout.streams[number] = Stream(written, tuple(moves), {move.stream: strides[move.stream] for move in moves})
    return layout


def _place(element: Element, route: Route, stream: int, offset: int, layout: Layout) -> Move:
    layout.placed[element] = element._replace(stream=stream, offset=offset, type=route.type)
    return Move(element.stream, element.offset, element.type.size, offset, element.type, route)


def _whole_dwords(size: int) -> int:
    return size + -size % 4
