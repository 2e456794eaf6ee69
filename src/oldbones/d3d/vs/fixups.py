"""Makes a shader undo a change to one of its inputs, within the room that it has left."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from oldbones.d3d.vs.flow import idle_temporaries
from oldbones.d3d.vs.listing import instruction_text, suffix, vector_text
from oldbones.d3d.vs.program import XYZW, Bank, Components, Instruction, Op, Register, Shader, Source, Target, Vector
from oldbones.d3d.vs.rules import SLOTS, TEMPORARIES


class NoRoom(Exception):
    """The message says what the shader lacks."""


class NoConstant(NoRoom):
    pass


class Fixup(NamedTuple):
    """The original input is `v.swizzle * scale + bias` in its first `components`, and `v` in the rest."""

    swizzle: Components = XYZW
    scale: float = 1
    bias: float = 0
    components: int = 4

    @property
    def is_free(self) -> bool:
        """A swizzle alone folds into the instructions that read the input."""
        return (self.scale, self.bias) == (1, 0)

    @property
    def constant(self) -> Vector:
        return tuple(np.array([self.scale, self.bias, 0, 1], np.float32).tolist())

    def instruction(self, temporary: int, register: int, constant: int) -> Instruction:
        """One constant serves as both operands, as an instruction may read no second."""
        rest = 4 - self.components
        scale = Source(Register(Bank.CONSTANT, constant), (0,) * self.components + (3,) * rest)
        bias = Source(Register(Bank.CONSTANT, constant), (1,) * self.components + (2,) * rest)
        sources = Source(Register(Bank.INPUT, register), self.swizzle), scale, bias
        return Instruction(Op.MAD, Target(Register(Bank.TEMPORARY, temporary)), sources)

    def advice(self, register: int) -> str:
        """What to write in a shader that we were not given."""
        if self.is_free:
            return f"read v{register} as v{register}{suffix(self.swizzle)}"
        code = instruction_text(self.instruction(0, register, 0)).replace("r0", "rN").replace("c0", "cN")
        return f"start with `{code}`, where cN = ({vector_text(self.constant)}), and read rN for v{register}"


class Patched(NamedTuple):
    shader: Shader  # with any new constant as a `def`
    done: str  # in words


def patch(shader: Shader, register: int, fixup: Fixup, spare: Sequence[int], remark: str = "") -> Patched:
    """`spare` constants are those that the original shader cannot read, the best first. Raises NoRoom."""
    original = Register(Bank.INPUT, register)
    uses = [at for at, each in enumerate(shader.instructions) if original in (s.register for s in each.operands)]
    if not uses:
        return Patched(shader, "the shader never reads it")
    if any(_in_matrix(shader.instructions[at], original) for at in uses):
        raise NoRoom("the shader reads it as a row of a matrix")
    if fixup.is_free:
        swizzled = _rewrite(shader, original, lambda old: old._replace(swizzle=_through(fixup.swizzle, old.swizzle)))
        return Patched(replace(shader, instructions=swizzled), f"the shader reads it as {suffix(fixup.swizzle)}")

    if shader.slots >= SLOTS:
        raise NoRoom(f"all {SLOTS} instruction slots are in use")
    constant = _constant(shader, fixup, spare)
    temporaries = idle_temporaries(shader, uses[0], uses[-1], TEMPORARIES)
    if not temporaries:
        raise NoRoom(f"all {TEMPORARIES} temporaries are in use while it is read")
    added = replace(fixup.instruction(temporaries[0], register, constant), remark=remark)
    rest = _rewrite(shader, original, lambda old: old._replace(register=Register(Bank.TEMPORARY, temporaries[0])))
    instructions = (*rest[: uses[0]], added, *rest[uses[0] :])
    return Patched(
        replace(shader, instructions=instructions, constants={**shader.constants, constant: fixup.constant}),
        f"the shader gains `{instruction_text(added)}`, with c{constant} = ({vector_text(fixup.constant)})",
    )


def _constant(shader: Shader, fixup: Fixup, spare: Sequence[int]) -> int:
    shared = [number for number in spare if shader.constants.get(number) == fixup.constant]
    for number in shared or [number for number in spare if number not in shader.constants]:
        return number
    raise NoConstant("no constant is free")


def _in_matrix(instruction: Instruction, register: Register) -> bool:
    return bool(instruction.op.rows) and any(row.register == register for row in instruction.operands[1:])


def _through(inner: Components, outer: Components) -> Components:
    return tuple(inner[part] for part in outer)


def _rewrite(shader: Shader, register: Register, change: Callable[[Source], Source]) -> tuple[Instruction, ...]:
    return tuple(
        replace(each, sources=tuple(change(old) if old.register == register else old for old in each.sources))
        for each in shader.instructions
    )
