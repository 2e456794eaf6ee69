"""A declaration and its shader as Direct3D 8 takes them, with the means to repack and check vertices."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from oldbones.arrays import Bytes, Floats
from oldbones.d3d.buffers.layout import Stream
from oldbones.d3d.buffers.repack import Vertices, repack, split_vertices
from oldbones.d3d.buffers.routes import Recode, Route
from oldbones.d3d.converting.comparing import (
    Buffers,
    Check,
    Outputs,
    Program,
    compare,
    paired,
    read_input,
    sample_constants,
    sample_vertices,
)
from oldbones.d3d.declaration import Declaration
from oldbones.d3d.elements import Element, Method, Type, Usage
from oldbones.d3d.fvf import elements_fvf
from oldbones.d3d.tokens import Tokens, read_tokens
from oldbones.d3d.vs.bytecode import from_bytecode, to_bytecode
from oldbones.d3d.vs.fixups import patch
from oldbones.d3d.vs.interpreter import run_shader
from oldbones.d3d.vs.listing import disassemble
from oldbones.d3d.vs.program import POSITION, Bank, Instruction, Op, Register, Shader, Source, Target
from oldbones.d3d.words import Words
from oldbones.notices import Notice

_BLOCK = 1 << 14  # vertices that are checked at a time
_BLOCK_BYTES = 1 << 24
_PASS_THROUGH = Shader((Instruction(Op.MOV, Target(POSITION), (Source(Register(Bank.INPUT, 0)),)),))


class Input(NamedTuple):
    """One line of the register map."""

    register: int
    before: Element
    after: Element
    route: Route


@dataclass(frozen=True)
class Conversion:
    original: Declaration
    original_shader: Shader | None
    original_strides: Mapping[int, int]
    declaration: Tokens | None  # None for transformed vertices, which only an FVF can describe
    shader: Shader | None  # with no `dcl` and no `def`
    inputs: tuple[Input, ...]
    streams: Mapping[int, Stream]
    fixed_function: bool  # it meets that pipeline's rules
    changes: tuple[str, ...]  # a plain account of each
    notices: tuple[Notice, ...]
    palette: Sequence[int] | None = None  # the constants that the caller says a0 can reach
    check: Check = field(default_factory=Check)
    buffers: Mapping[int, Bytes] = field(default_factory=dict)  # the vertices that were given, repacked

    @property
    def tokens(self) -> list[int]:
        return self.declaration.words() if self.declaration else []

    @property
    def source(self) -> str:
        """The declaration as a C array."""
        return self.declaration.source(self.original.name, named=self.fixed_function) if self.declaration else ""

    @property
    def assembly(self) -> str | None:
        return disassemble(self.shader) if self.shader else None

    @property
    def bytecode(self) -> bytes | None:
        return to_bytecode(self.shader) if self.shader else None

    @property
    def strides(self) -> dict[int, int]:
        """What to pass to SetStreamSource."""
        return {number: stream.stride for number, stream in self.streams.items()}

    @property
    def fvf(self) -> int | None:
        """The FVF that Direct3D 8's fixed function can take in place of the declaration, if there is one."""
        return elements_fvf([each.after for each in self.inputs]) if self.fixed_function else None

    def repack(self, vertices: Vertices) -> dict[int, Bytes]:
        """(V, stride) bytes by stream. A stream that needs no change is a view of what was given."""
        buffers = split_vertices(vertices, self.original_strides)
        for _, element, _, route in self.inputs:
            if route.recode is Recode.INDICES and element.stream in buffers:
                indices = element.read(buffers[element.stream])
                if ((indices < 0) | (indices > 255)).any():
                    reason = "the vertices hold an index outside 0 to 255, which fixed function cannot reach"
                    raise self.original.refuse(element, reason, "Split the mesh, so that each part has fewer bones")
        return repack(self.streams, buffers)

    def verify(self, vertices: Vertices | None = None, constants: Mapping[int, ArrayLike] | None = None) -> Check:
        """Compare the original with the result on these vertices and constants. Samples stand in for any not given."""
        samples = sample_vertices(self.original.elements, self.original_strides)
        buffers = samples if vertices is None else split_vertices(vertices, self.original_strides)
        repacked, repacked_samples = repack(self.streams, buffers), repack(self.streams, samples)
        outputs = _Pipelines(self, constants or {}).outputs
        total = max(map(len, buffers.values()), default=0)
        step = min(_BLOCK, _BLOCK_BYTES // sum(self.original_strides.values()))
        result = Check()
        for start in range(0, total, step):
            block = slice(start, min(start + step, total))
            old, new = _block(buffers, samples, block), _block(repacked, repacked_samples, block)
            result |= compare(outputs(old, new), block.stop - start)
        return result


def _block(given: Buffers, samples: Buffers, block: slice) -> Buffers:
    """Some vertices of every stream, with the samples repeated in any stream that was not given."""
    numbers = np.arange(block.start, block.stop)
    return {
        stream: given[stream][block] if stream in given else rows[numbers % len(rows)]
        for stream, rows in samples.items()
    }


class _Pipelines:
    """The new side is read back from the tokens and bytecode that are handed out, so those are what is checked."""

    def __init__(self, conversion: Conversion, constants: Mapping[int, ArrayLike]) -> None:
        self._inputs = conversion.inputs
        self._fixed_function = conversion.fixed_function
        self._tokens = Tokens({each.register: each.after for each in conversion.inputs})
        if conversion.declaration:
            self._tokens = read_tokens(Words(bytes(conversion.declaration), "the converted declaration"))
        self._programs = None
        if conversion.original_shader and conversion.bytecode:
            # The program's values overwrite CONST, as they could not overwrite a Direct3D 9 shader's def.
            overwritten = constants.keys() - conversion.original.constants.keys()
            kept = {number: values for number, values in self._tokens.constants.items() if number not in overwritten}
            converted = replace(from_bytecode(conversion.bytecode), constants=kept)
            self._programs = (
                Program(conversion.original_shader, {each.register: each.before for each in self._inputs}),
                Program(converted, self._tokens.registers),
            )
            # Stand-in constants can send a0 anywhere, so where the palette is known, both sides get the same beyond it.
            beyond = {} if conversion.palette is None else self._tokens.constants
            self._constants = {**sample_constants(conversion.original_shader), **beyond, **constants}

    def outputs(self, old: Buffers, new: Buffers) -> Outputs:
        if self._programs:
            before, after = self._programs
            return paired(before.run(old, self._constants), after.run(new, self._constants))
        return (self._input_alone(each, old, new) for each in self._inputs)

    def _input_alone(self, each: Input, old: Buffers, new: Buffers) -> tuple[str, Floats, Floats]:
        """With no shader, what the register holds is compared, after the fix-up that was advised for it."""
        before, after = read_input(each.before, old), read_input(self._tokens.registers[each.register], new)
        if each.route.fixup:
            after = run_shader(patch(_PASS_THROUGH, 0, each.route.fixup, [0]).shader, {0: after})[str(POSITION)]
        if self._fixed_function and each.before.method is Method.DEFAULT:
            before = _as_fixed_function_uses(each, before)
            after = after[:, : before.shape[1]]
        return f"v{each.register}", before, after


def _as_fixed_function_uses(each: Input, values: Floats) -> Floats:
    if each.after.type is Type.D3DCOLOR:
        return values.clip(0, 1)
    if each.before.usage is Usage.BLENDINDICES:
        kind = each.before.type
        return np.rint(values * 255) if kind.format.divisor == 255 else values[:, : kind.components]
    return values[:, : each.after.type.components]
