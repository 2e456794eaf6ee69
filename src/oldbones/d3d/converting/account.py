"""The changes to a declaration, in plain words."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from oldbones.d3d.buffers.layout import Stream
from oldbones.d3d.buffers.routes import Recode
from oldbones.d3d.converting.conversion import Input
from oldbones.d3d.declaration import Declaration
from oldbones.d3d.elements import Element, Method
from oldbones.d3d.vs.listing import instruction_text
from oldbones.d3d.vs.program import Shader
from oldbones.d3d.vs.spelling import respelled

_TOKENS = {Method.CROSSUV: "TESSNORMAL", Method.UV: "TESSUV"}


def element_changes(declaration: Declaration, inputs: Sequence[Input], fixes: Mapping[Element, str]) -> Iterator[str]:
    """`fixes` says what the shader does about an element."""
    places = [element[:2] for element in declaration.elements if element.method is Method.DEFAULT]
    if places != sorted(places):
        yield "The elements are sorted by stream and offset, as tokens have no offsets."
    for each in sorted(inputs, key=lambda each: each.before):
        before, after = each.before, each.after
        if before.method in _TOKENS:
            yield f"{before.semantic}: the method {before.method.name} becomes a {_TOKENS[before.method]} token."
            continue
        parts = [f"{before.type.name} becomes {after.type.name}"] if before.type is not after.type else []
        parts += [each.route.recode.value] if parts or each.route.recode is not Recode.COPY else []
        parts += [fixes[before]] if before in fixes else []
        parts += [_move(each, inputs)] if before[:2] != after[:2] else []
        if parts:
            yield f"{before.semantic}: {'; '.join(parts)}."


def stream_changes(inputs: Sequence[Input], streams: Mapping[int, Stream]) -> Iterator[str]:
    for number, stream in streams.items():
        end = 0
        for element in sorted(e.after for e in inputs if e.after.stream == number and e.after.method is Method.DEFAULT):
            if element.offset > end:
                yield f"Stream {number}: SKIP passes over the {element.offset - end} bytes at offset {end}."
            end = element.end
        if len(stream.sources) > 1:
            yield f"The streams {list(stream.sources)} must be merged into one, with a stride of {stream.stride}."
        elif not stream.untouched:
            [old] = stream.sources.values()
            stride = f"stays {old}" if old == stream.stride else f"goes from {old} to {stream.stride}"
            yield f"Stream {number}: the vertices must be repacked; the stride {stride}."


def shader_changes(
    declaration: Declaration, read: Collection[Element], shader: Shader, fixup_constants: Collection[int]
) -> Iterator[str]:
    for element in declaration.elements:
        if element not in read:
            yield f"{element.semantic}: the shader does not read it, so it is skipped."
    if shader.inputs:
        yield "The shader's dcl lines are dropped: the declaration now fills those registers."
    if shader.constants:
        yield f"The shader's def of {constant_names(shader.constants)} becomes CONST in the declaration."
    if loaded := {*shader.constants, *fixup_constants}:
        yield (
            f"Your program must leave {constant_names(loaded)} alone: CONST is loaded when the shader is set, "
            "later calls overwrite it, and other shaders see it."
        )
    yield from spelling_changes(shader)


def spelling_changes(shader: Shader) -> Iterator[str]:
    for before, after in zip(shader.instructions, respelled(shader).instructions, strict=True):
        if before != after:
            yield f"`{instruction_text(before)}` is spelled `{instruction_text(after)}`, which every runtime takes."


def constant_names(numbers: Iterable[int]) -> str:
    return ", ".join(f"c{number}" for number in sorted(numbers))


def _move(each: Input, inputs: Sequence[Input]) -> str:
    before, after = each.before, each.after
    if before.stream != after.stream:
        return f"it moves to stream {after.stream}, offset {after.offset}"
    earlier = (other.before for other in inputs if other.before.method is Method.DEFAULT and other.before < before)
    overlapped = [other for other in earlier if other.stream == before.stream and other.end > before.offset]
    reason = ", as offsets must be multiples of 4" if before.offset % 4 else ""
    if overlapped:
        reason = f", as it cannot share bytes with {overlapped[0].semantic}"
    return f"it moves from offset {before.offset} to {after.offset}{reason}"
