"""Converts a declaration, with any shader and vertices, to Direct3D 8."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Unpack

from oldbones.d3d.buffers.layout import Layout, keeping_gaps, tight
from oldbones.d3d.buffers.repack import Vertices
from oldbones.d3d.buffers.routes import Route
from oldbones.d3d.converting import binding, fixed_function
from oldbones.d3d.converting.account import element_changes, shader_changes, stream_changes
from oldbones.d3d.converting.conversion import Conversion, Input
from oldbones.d3d.converting.options import Options, OptionValues
from oldbones.d3d.converting.patching import patch_shader, preferred_routes
from oldbones.d3d.declaration import Declaration, label
from oldbones.d3d.elements import Element, Method, Usage
from oldbones.d3d.fvf import require_fvf
from oldbones.d3d.reading import DeclarationLike, ShaderLike, read_declaration, read_shader
from oldbones.d3d.tokens import CONST_REGISTERS, MOST_VERTEX_BYTES, Tokens, feeds
from oldbones.d3d.vs.program import Shader, Vector
from oldbones.d3d.vs.rules import check_shader
from oldbones.d3d.vs.spelling import respelled
from oldbones.errors import OldbonesError, UsageError
from oldbones.notices import Kind, Notices

_UNFIT = "the check shows that this shader is sensitive to a fix-up"


def convert(
    declaration: DeclarationLike,
    shader: ShaderLike | None = None,
    vertices: Vertices | None = None,
    **options: Unpack[OptionValues],
) -> Conversion:
    """Direct3D 8's form of a declaration, of the vs_1_1 shader that reads it, and of its vertices.

    The result has checked itself, on samples and on any vertices given. See `Options` for the keywords.
    """
    converter = Converter(read_declaration(declaration), Options(**options))
    return converter.convert(None if shader is None else read_shader(shader), vertices)


def repack_as_fvf(
    declaration: DeclarationLike, vertices: Vertices | None = None, **options: Unpack[OptionValues]
) -> Conversion:
    """A conversion for fixed function with everything in stream 0, so that the result has an `fvf`."""
    converter = Converter(read_declaration(declaration), replace(Options(**options), fixed_function=True))
    conversion = converter.for_fixed_function(as_fvf=True)
    require_fvf([each.after for each in conversion.inputs], converter.declaration.origin)
    return checked(conversion, vertices)


class Converter:
    """With `shared`, even what a shader does not read is converted, so that all shaders can use one buffer."""

    def __init__(self, declaration: Declaration, options: Options, shared: bool = False) -> None:
        self.declaration, self.options, self._shared = declaration, options, shared
        self.strides = options.original_strides(declaration)

    def convert(self, shader: Shader | None, vertices: Vertices | None = None) -> Conversion:
        if shader and self.options.fixed_function:
            raise UsageError("fixed function runs no shader: give a shader or ask for fixed function, not both")
        if shader:
            return self._checked_with_shader(shader, vertices)
        return checked(self.for_fixed_function() if self.options.fixed_function else self._alone(), vertices)

    def routes(self, read: Collection[Element]) -> dict[Element, Route]:
        """For a shader that reads these elements."""
        return preferred_routes(self.declaration.elements if self._shared else read, self.options, has_shader=True)

    def for_fixed_function(self, as_fvf: bool = False) -> Conversion:
        """As an FVF, everything is gathered in stream 0."""
        declaration, notices = self.declaration, Notices(self.declaration.notices)
        registers = binding.bind_fixed_function(declaration, notices)
        registers = binding.make_expressible(declaration, registers, as_fvf)
        stored = [element for element in registers.values() if element.method is Method.DEFAULT]
        routes = {
            each: fixed_function.checked_route(declaration, each, self.options.ubyte4, notices) for each in stored
        }
        order = {stream: [each for each in stored if each.stream == stream] for stream in self.strides}
        order = {0: stored} if as_fvf else {stream: elements for stream, elements in order.items() if elements}
        layout = tight(order, routes, self.strides)
        return replace(self._result(registers, routes, layout, {}, declaration.constants, notices), fixed_function=True)

    def _alone(self) -> Conversion:
        """With no shader to say what is read, everything is, and in the register that fixed function would use."""
        declaration, notices = self.declaration, Notices(self.declaration.notices)
        routes = preferred_routes(declaration.elements, self.options, has_shader=False)
        layout = keeping_gaps(routes, self.strides)
        elements = [layout.placed.get(element, element) for element in declaration.elements]
        faults = list(fixed_function.faults(elements, {n: stream.stride for n, stream in layout.streams.items()}))
        fixups = {element: route.fixup for element, route in routes.items() if route.fixup}
        registers = binding.make_expressible(declaration, binding.bind_by_usage(declaration, bool(faults or fixups)))
        fixes = {each: f"your shader must {fixups[each].advice(n)}" for n, each in registers.items() if each in fixups}
        if fixups:
            notices.add(
                Kind.APPROXIMATED,
                f"only a shader can restore {', '.join(str(element.semantic) for element in fixups)}: "
                "give it with --shader to have that done, or use --strategy widen",
            )
        if faults:
            notices.add(
                Kind.APPROXIMATED,
                f"this declaration needs a shader, as fixed function would refuse it: {'; '.join(faults)}. "
                "--fixed-function repacks to meet its rules",
            )
        result = self._result(registers, routes, layout, fixes, declaration.constants, notices)
        return replace(result, fixed_function=not (faults or fixups))

    def _checked_with_shader(self, shader: Shader, vertices: Vertices | None) -> Conversion:
        """Rounding can tip a comparison or an index. The elements at fault are then widened, which is exact."""
        conversion = checked(self._with_shader(shader, ()), vertices)
        if conversion.check.passed:
            return conversion
        rounded = {each.before for each in conversion.inputs if each.route.fixup and not each.route.fixup.is_free}
        culprits = [e for e in rounded if not checked(self._with_shader(shader, rounded - {e}), vertices).check.passed]
        for unfit in (culprits, self.declaration.elements):
            conversion = checked(self._with_shader(shader, unfit), vertices)
            if conversion.check.passed:
                return conversion
        raise OldbonesError(f"{shader.origin}: the converted shader fails its check, in {conversion.check.output}")

    def _with_shader(self, given: Shader, unfit: Collection[Element]) -> Conversion:
        declaration = self.declaration
        shader = replace(given, constants={**declaration.constants, **given.constants})
        notices = Notices([*declaration.notices, *check_shader(shader, self.options.constants)])
        if (last := max(shader.constants, default=0)) >= CONST_REGISTERS:
            raise OldbonesError(
                f"{shader.origin}: def c{last}: CONST tokens reach only c{CONST_REGISTERS - 1}. "
                "Remove the def, and set it with SetVertexShaderConstant"
            )
        registers = binding.make_expressible(declaration, binding.bind_shader(declaration, shader, notices))
        preferred = self.routes(registers.values())
        patched, routes, fixes, widened = patch_shader(
            respelled(shader), registers, preferred, self.options, dict.fromkeys(unfit, _UNFIT)
        )
        check_shader(patched, self.options.constants)
        for element, reason in widened.items():
            notices.add(
                Kind.REPAIRED, f"{label(element)} is widened in the vertices, not fixed up in the shader: {reason}"
            )
        result = self._result(registers, routes, keeping_gaps(routes, self.strides), fixes, patched.constants, notices)
        added = patched.constants.keys() - shader.constants.keys()
        return replace(
            result,
            original_shader=shader,
            palette=self.options.palette,
            shader=replace(patched, inputs={}, constants={}),
            changes=(*result.changes, *shader_changes(declaration, registers.values(), given, added)),
        )

    def _result(
        self,
        registers: Mapping[int, Element],
        routes: Mapping[Element, Route],
        layout: Layout,
        fixes: Mapping[Element, str],
        constants: Mapping[int, Vector],
        notices: Notices,
    ) -> Conversion:
        for stream in layout.streams.values():
            if stream.stride > MOST_VERTEX_BYTES:
                raise OldbonesError(f"{self.declaration.origin}: a vertex of {stream.stride:,} bytes is too large")
        inputs = tuple(_input(number, element, routes, layout) for number, element in registers.items())
        sizes = {} if self.options.fixed_function else self._declared_sizes(layout)
        tokens = Tokens({each.register: each.after for each in inputs}, constants, sizes)
        return Conversion(
            original=self.declaration,
            original_shader=None,
            original_strides=self.strides,
            declaration=None if any(each.after.usage is Usage.POSITIONT for each in inputs) else tokens,
            shader=None,
            inputs=inputs,
            streams=layout.streams,
            fixed_function=False,
            changes=(*element_changes(self.declaration, inputs, fixes), *stream_changes(inputs, layout.streams)),
            notices=tuple(notices),
        )

    def _declared_sizes(self, layout: Layout) -> dict[int, int]:
        """Unread elements at a stream's end become SKIPs too, but the padding beyond them does not."""
        padding = {number: self.strides[number] - least for number, least in self.declaration.strides.items()}
        return {number: stream.stride - padding[number] for number, stream in layout.streams.items()}


def _input(register: int, element: Element, routes: Mapping[Element, Route], layout: Layout) -> Input:
    if element.method is Method.DEFAULT:
        return Input(register, element, layout.placed[element], routes[element])
    origins = [placed for origin, placed in layout.placed.items() if feeds(origin, element)]
    after = Element(*origins[0][:3], *element[3:]) if origins else element
    return Input(register, element, after, Route(after.type))


def checked(conversion: Conversion, vertices: Vertices | None) -> Conversion:
    """With its check made, and the vertices repacked."""
    if vertices is None:
        return replace(conversion, check=conversion.verify())
    check = conversion.verify() | conversion.verify(vertices)
    return replace(conversion, check=check, buffers=conversion.repack(vertices))
