"""What flows where in a shader. vs_1_1 has no branches, so one pass in either direction tells all."""

from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

from oldbones.d3d.vs.program import A0, Bank, Op, Register, Shader, Target


class Addressing(NamedTuple):
    """What a0 is computed from."""

    inputs: set[int]
    constants: set[int]
    subtracts: bool  # something on the way can make it negative

    def first_indexed(self, shader: Shader, signed_inputs: Collection[int]) -> int | None:
        """The lowest constant that a0 can reach, given that the program's own constants do not make it negative."""
        sources = (source for instruction in shader.instructions for source in instruction.sources)
        bases = [source.register.number for source in sources if source.relative]
        return None if not bases else 0 if self.subtracts or self.inputs & set(signed_inputs) else min(bases)


def addressing(shader: Shader) -> Addressing:
    inputs, constants, subtracts = set(), set(), False
    needed: set[tuple[Register, int]] = set()
    for instruction in reversed(shader.instructions):
        if instruction.target is None:
            continue
        register = instruction.target.register
        parts = tuple(part for part in instruction.written if (register, part) in needed or (register, part) == (A0, 0))
        if not parts:
            continue
        needed -= {(register, part) for part in parts}
        subtracts |= instruction.op in (Op.SUB, Op.LOG, Op.LOGP)
        for source, read in replace(instruction, target=Target(register, parts)).reads():
            bank, number = source.register
            defined = shader.constants.get(number) if bank is Bank.CONSTANT else None
            subtracts |= source.negated or (defined is not None and any(defined[part] < 0 for part in read))
            needed |= {(source.register, part) for part in read}
            if bank is Bank.INPUT:
                inputs.add(number)
            elif bank is Bank.CONSTANT:
                constants.add(number)
    return Addressing(inputs, constants, subtracts)


def idle_temporaries(shader: Shader, first: int, last: int, count: int) -> list[int]:
    """Those that hold nothing of use from instruction `first` to `last`. Any that it never uses come first."""
    used = {each.target.register for each in shader.instructions if each.target}
    busy = {each.target.register for each in shader.instructions[first : last + 1] if each.target}
    overwritten: set[tuple[Register, int]] = set()
    for instruction in shader.instructions[first:]:
        for source, parts in instruction.reads():
            if any((source.register, part) not in overwritten for part in parts):
                busy.add(source.register)
        if instruction.target:
            overwritten |= {(instruction.target.register, part) for part in instruction.written}
    idle = [number for number in reversed(range(count)) if Register(Bank.TEMPORARY, number) not in busy]
    return sorted(idle, key=lambda number: Register(Bank.TEMPORARY, number) in used)
